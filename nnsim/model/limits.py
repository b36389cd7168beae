"""How large things may be. Whatever fits these limits can be trained, saved and opened again."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nnsim.errors import NnsimError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise NnsimError(f"nnsim takes at most {self.most:,} {self.what}, and this needs {amount:,}.")


HIDDEN_LAYERS = Limit(12, "hidden layers")
NEURONS = Limit(256, "neurons in a layer")
INPUTS = Limit(1024, "inputs")
CLASSES = Limit(128, "classes")
OUTPUTS = Limit(128, "outputs")
DEGREE = Limit(6, "factors in a power or a product")
ROWS = Limit(1_000_000, "rows")
CELLS = Limit(20_000_000, "cells in a table")
ENCODED = Limit(100_000_000, "input values in all rows together, with each category as an input of its own")
FILE_BYTES = Limit(500_000_000, "bytes in a file (500 MB)")
UNPACKED_BYTES = Limit(4_000_000_000, "bytes in a zip of pictures, unpacked (4 GB)")
SAVED_BYTES = Limit(1_000_000_000, "bytes in an experiment's file (1 GB)")

# The families that run on the tape.
PARAMETERS = Limit(1_000_000, "parameters in a model")
LAYERS = Limit(12, "layers or blocks")
FILTERS = Limit(256, "filters in a layer")
UNITS = Limit(256, "units in a layer")
WIDTH = Limit(256, "values across a Transformer's stream or a GAN's noise")
ROW_BYTES = Limit(64_000_000, "bytes of values as one row passes through a model (64 MB)")
PICTURE_SIDE = Limit(64, "pixels along the side of a picture or a filter")
PICTURES = Limit(100_000, "pictures")
PIXEL_VALUES = Limit(100_000_000, "values in all pictures together")
TEXT_BYTES = Limit(20_000_000, "bytes of text (20 MB)")
SYMBOLS = Limit(512, "symbols")
STEPS = Limit(256, "symbols or values in a line or a context")
SERIES = Limit(1_000_000, "values in a series")
FAKE_VALUES = Limit(1024, "values in a GAN's row")
GENERATED = Limit(100_000_000, "generated values or symbols at once")

# Beyond this, the square of a data value, times a weight, could overflow.
LARGEST_VALUE = 1e100


def check_size(values: NDArray[Any], gaps: bool = False) -> None:
    """With `gaps`, a value may be NaN."""
    high, low = (np.fmax, np.fmin) if gaps else (np.maximum, np.minimum)
    if (
        not max(float(high.reduce(values, None, initial=0)), -float(low.reduce(values, None, initial=0)))
        <= LARGEST_VALUE
    ):
        raise NnsimError(f"Data values must be numbers within ±{LARGEST_VALUE:g}.")
