"""From rows to packed columns, setting aside the rows that are not data."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nnsim.engine.names import Integers
from nnsim.errors import NnsimError
from nnsim.files.tables.cells import BETWEEN, Cells, Row
from nnsim.files.tables.layout import Layout
from nnsim.files.tables.numbers import is_number
from nnsim.model import limits
from nnsim.model.notation import counted

_CELLS_AT_ONCE = 20_000
_MOST_ROWS_AT_ONCE = 4_000
_LAST_ROWS = 4
_TOTAL = re.compile(
    r"(?:grand |sub)?(?:totals?|totale|totaal|sum|summe|somme|suma|gesamt|average|mean|mittelwert|moyenne):?",
    re.IGNORECASE,
)


class Gathered(NamedTuple):
    columns: list[Cells]
    lines: Integers
    faults: dict[str, Integers]
    blanks: Integers


def _is_total(row: list[str], chunks: list[list[str]], block: list[list[str]]) -> bool:
    """Its first cell says so, and no other row has that word there, as it would if it were a class."""
    place = next((place for place, cell in enumerate(row) if cell.strip()), 0)
    if not _TOTAL.fullmatch(row[place].strip()) or not any(map(is_number, row[place + 1 :])):
        return False
    elsewhere = any(row[place] in chunk for chunk in chunks[place])
    return not elsewhere and sum(other[place] == row[place] for other in block) == 1


def _check_size(rows: int, width: int) -> None:
    for limit, amount in ((limits.ROWS, rows), (limits.CELLS, rows * width)):
        if amount > limit.most:
            raise NnsimError(f"nnsim takes at most {limit.most:,} {limit.what}, and this table has more.")


def gather(rows: Iterable[Row], layout: Layout) -> Gathered:
    """A row that is set aside keeps its place, with empty cells."""
    usual, reach, names = layout.width, layout.reach, layout.names
    width = max(usual, reach)
    empty = [""] * width
    at_once = min(max(_CELLS_AT_ONCE // width, 4 * _LAST_ROWS), _MOST_ROWS_AT_ONCE)
    chunks: list[list[str]] = [[] for _ in empty]
    faults: defaultdict[str, list[int]] = defaultdict(list)
    block: list[list[str]] = []
    lines: list[int] = []
    line_parts: list[Integers] = []
    blanks: list[int] = []
    done = 0

    def pack(count: int) -> None:
        nonlocal done
        done += count
        _check_size(done, reach)
        for column, cells in zip(chunks, zip(*block[:count], strict=True), strict=True):
            column.append(BETWEEN.join(cells))
        line_parts.append(np.array(lines[:count], np.int64))
        del block[:count], lines[:count]

    for line, row in rows:
        if not row[0].strip() and not "".join(row).strip():
            if len(row) > 1 and len(blanks) < limits.ROWS.most:
                blanks.append(done + len(block))
            continue
        if row == names:
            faults["it repeats the header"].append(done + len(block))
            row = empty
        elif len(row) != width:
            # Separators at the end may come and go, but any other gap leaves no telling which cell is which.
            if len(row) == usual or (len(row) >= reach and not "".join(row[reach:]).strip()):
                row = (row + empty)[:width]
            else:
                amount = "more" if len(row) > usual else "fewer"
                faults[f"it has {amount} than the table's {counted(reach, 'cell')}"].append(done + len(block))
                row = empty
        block.append(row)
        lines.append(line)
        if len(block) == at_once + _LAST_ROWS:
            pack(at_once)
    if not block:
        raise NnsimError("It has a header, but no rows of data.")
    for index in range(len(block) - 1, max(len(block) - 1 - _LAST_ROWS, 1), -1):
        if _is_total(block[index], chunks, block):
            faults["it is a row of totals"].insert(0, done + index)
            block[index] = empty
    pack(len(block))
    inside = np.array(blanks, np.int64)
    return Gathered(
        [Cells(tuple(column)) for column in chunks],
        np.concatenate(line_parts),
        {reason: np.array(found, np.int64) for reason, found in faults.items()},
        inside[inside < done],
    )
