"""A block of numbers from the clipboard."""

import re

import numpy as np

from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model.notation import typed_number

_LONGEST = 10_000_000


def pasted_numbers(text: str, shape: tuple[int, ...]) -> Floats:
    """Rows from a spreadsheet, or typed with spaces or semicolons. `shape` is the matrix that they go into.

    A comma separates numbers only where it cannot be a decimal comma.
    """
    if len(text) > _LONGEST:
        raise NnsimError("That is far more than a layer's numbers.")
    lines = [line.strip(" []") for line in re.sub(r"\]\s*,?\s*\[", "\n", text).splitlines() if line.strip(" \t[]")]
    if "\t" in text or ";" in text:
        separator = r"[\t;]"
    elif "." in text or ", " in text or any(re.search(r",\S*,", line) for line in lines):
        separator = r"\s*,\s*|\s+"
    elif shape[1] > 1 and re.search(r"^\s*\S+,\S+\s*$", text, re.MULTILINE) and len(lines) > 1:
        raise NnsimError(
            "The commas could be decimal commas, or stand between numbers. Put tabs or spaces between numbers."
        )
    else:
        separator = r"\s+"
    rows = [[typed_number(cell) for cell in re.split(separator, line.strip(" ,"))] for line in lines]
    if not rows or len(set(map(len, rows))) != 1:
        raise NnsimError("To paste into a matrix, copy rows of numbers that are all equally long.")
    values = np.array(rows)
    return values.T if shape[1] == 1 and values.shape == (1, shape[0]) else values
