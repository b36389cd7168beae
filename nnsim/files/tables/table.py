"""A table that has been read, as plain frozen values."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from nnsim.engine.names import Flags, Floats, Integers
from nnsim.files.tables.cells import Cells

# Is told the share that is done, from 0 to 1, and may raise `Cancelled`.
Progress = Callable[[float], None]

# The encodings to offer, with their titles. Any other that Python knows works too.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Chinese, simplified (GB 18030)",
    "big5": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
}


@dataclass(frozen=True)
class Reading:
    """How to read a table. Whatever is None is worked out from the file."""

    sheet: str | int | None = None  # a name, or a number from 1
    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None  # "." or ",": settles numbers like 1,234


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"  # text with few values
    TEXT = "text"
    DATE = "date"
    EMPTY = "empty"


@dataclass(frozen=True, eq=False)
class TableColumn:
    name: str
    named: bool  # False where the file gives no name, so that `name` is "column 3"
    kind: Kind
    cells: Cells
    missing: Flags  # (rows,)
    stray: Flags  # (rows,) neither missing nor a number, in a column of numbers
    numbers: Floats | None  # (rows,), NaN where there is none; None unless the column holds numbers
    labels: tuple[str, ...]  # the distinct values, in order; empty where there are too many to be categories
    codes: NDArray[np.int16] | None  # (rows,) places among the labels, −1 where there is none
    distinct: int  # of text with too many values, at least this many
    notes: tuple[str, ...] = ()  # how the cells were interpreted, where that is not obvious
    doubt: str = ""  # names a number that can be read in two ways, and how to settle it

    @property
    def filled(self) -> int:
        return len(self.missing) - int(np.count_nonzero(self.missing))

    @property
    def unusable(self) -> str:
        """Why the column can be neither an input nor a target, or nothing if it can."""
        if self.kind is Kind.EMPTY:
            return "it has no values"
        if self.numbers is None and self.codes is None:
            return "it holds dates or times" if self.kind is Kind.DATE else "it is text with too many different values"
        return ""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[TableColumn, ...]
    lines: Integers  # (rows,) where each row starts in the file, from 1
    faults: Mapping[str, Integers]  # for each reason, the rows that no choice of columns can use
    blanks: Integers  # for each row of empty cells inside the table, the row that follows it
    header: bool
    encoding: str | None  # None for a workbook or pasted text
    sheets: tuple[str, ...]  # empty unless it is a workbook
    sheet: str | None
    notes: tuple[str, ...]  # what was passed over or assumed in the file as a whole

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def line_word(self) -> str:
        """What the user's own program calls the things that `lines` counts."""
        return "row" if self.sheets else "line"

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]:,}"

    def preview(self, rows: int = 20) -> tuple[tuple[str, ...], ...]:
        """The first rows as they are written."""
        return tuple(zip(*(column.cells.first(rows) for column in self.columns), strict=True))


def part_of(progress: Progress | None, start: float, end: float) -> Progress:
    """The progress of one step, which takes the whole from `start` to `end`."""

    def report(share: float) -> None:
        if progress:
            progress(start + (end - start) * min(share, 1.0))

    return report


def is_whole(numbers: Floats) -> bool:
    """Whether all that are not missing are whole numbers."""
    return math.isclose(np.fmax.reduce(np.abs(numbers - np.rint(numbers)), initial=0.0), 0)
