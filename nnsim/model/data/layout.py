"""What a data set's rows are: points in a table, pictures, or stretches of a text or a series."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from nnsim.engine.names import Floats, Integers
from nnsim.engine.tape.layout import TapeRows, single_steps
from nnsim.model import limits
from nnsim.model.data.holdout import copy_groups
from nnsim.model.data.row_keys import fingerprints
from nnsim.model.value import Value

Inputs = NDArray[Any]  # a data set's `inputs`, which have one row for each of its rows


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Layout(Value):
    """This one is a table's: each row holds a value for each input column. The others are its subclasses."""

    name: ClassVar[str] = "table"
    noun: ClassVar[str] = "point"  # what the window calls a row
    tasks: ClassVar[tuple[str, ...]] = ("classification", "regression", "generation")

    @property
    def is_in_order(self) -> bool:
        """Whether later rows follow from earlier ones, so that only the end is fit for testing."""
        return False

    def worded(self, text: str) -> str:
        """A sentence of nnsim's own about points, as it reads for these rows."""
        return re.sub(r"\bpoint(?=s?\b)", self.noun, text)

    def fits(self, inputs: Inputs, columns: int, targets: int) -> bool:
        """By the shapes alone. Raises if they are past a limit."""
        limits.INPUTS.check(columns)
        limits.CELLS.check(len(inputs) * (columns + targets))
        return columns > 0 and inputs.shape[1:] == (columns,) and inputs.dtype == np.float64

    def check_rows(self, inputs: Inputs) -> None:
        """Raise unless every row makes sense. A table's columns see to that themselves."""

    def fingerprints(self, inputs: Inputs) -> Integers:
        return fingerprints(inputs)

    def copies(self, inputs: Inputs) -> Integers | None:
        return copy_groups(inputs)

    def longest(self, inputs: Inputs) -> int:
        """The steps of the longest row."""
        return 1

    def counted_steps(self, inputs: Inputs) -> Integers:
        """For each row, how many of its steps have a target that counts."""
        return np.ones(len(inputs), np.int64)

    @property
    def is_scored_whole(self) -> bool:
        """Whether accuracy counts rows that are wholly right, and not single steps."""
        return True

    def samples(self, inputs: Inputs, rows: Integers, targets: Floats, scaled: Callable[[Floats], Floats]) -> TapeRows:
        """Some of the rows, as a tape takes them."""
        return single_steps(scaled(inputs[rows]), targets)

    def describe(self, inputs: Inputs) -> str:
        return f"{len(inputs):,} rows of {inputs.shape[1]} inputs"


TABLE = Layout.assembled()
