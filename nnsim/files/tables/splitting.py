"""From lines of text to rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from nnsim.errors import NnsimError
from nnsim.files.tables.cells import Row
from nnsim.files.tables.numbers import is_nothing, is_number

_SEPARATORS = ",;\t|"
_SNIFFED = 6_000  # characters: CleverCSV's time grows quickly with its sample
_COMPARED = 300  # lines
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
# A code fence, or the rule under the header of a Markdown or plain-text table.
_DECORATION = re.compile(r"\s*(?:```\w*\s*|[\s|+:=-]*)$")
_GAP = re.compile(r"\t\s*|\s{2,}")


class Dialect(NamedTuple):
    separator: str  # a space stands for any run of spaces and tabs
    quote: str = '"'
    escape: str | None = None
    runs: bool = False  # several separators in a row count as one

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )


def _split(lines: list[str], dialect: Dialect) -> list[list[str]]:
    try:
        return [row for row in dialect.reader(lines) if row]
    except csv.Error:
        return []


def _usual(widths: Iterable[int]) -> tuple[int, float]:
    """The commonest width, and the share of the rows that have it."""
    counts = Counter(widths)
    width = max(counts, key=lambda width: (counts[width], width), default=0)
    return width, counts[width] / max(counts.total(), 1)


def _sniffed(lines: list[str]) -> Dialect:
    from clevercsv import Detector

    sample: list[str] = []
    room = _SNIFFED
    # From the end, so that a title above the table counts for little.
    for line in reversed(lines):
        sample.append(line[: _SNIFFED // 2].rstrip("\n"))
        if (room := room - len(sample[-1])) < 0:
            break
    found = Detector().detect("\n".join(reversed(sample)), delimiters=_SEPARATORS)
    # Decimal commas split evenly too, so CleverCSV may take them for the separator or find no winner.
    # The other separators seldom stand evenly in every line by chance, so those that do come first.
    even = {s: _usual(map(len, _split(lines, Dialect(s)))) for s in "\t;|,"}
    fitting = [s for s, (width, share) in even.items() if width > 1 and share >= max(0.5, even[","][1] - 0.1)]
    separator = found.delimiter if found and found.delimiter in even and even[found.delimiter][0] > 1 else None
    if separator in (",", None) and fitting and (separator is None or _commas_are_decimal(lines, fitting[0])):
        separator = fitting[0]
    if not found or not separator or separator != found.delimiter:
        return Dialect(separator or ",")
    plain = Dialect(separator)
    special = Dialect(separator, "'" if found.quotechar == "'" else '"', "\\" if found.escapechar == "\\" else None)
    return special if _usual(map(len, _split(lines, special)))[1] >= even[separator][1] else plain


def _commas_are_decimal(lines: list[str], separator: str) -> bool:
    """Whether splitting at another separator leaves commas mostly inside numbers."""
    cells = [cell for row in _split(lines, Dialect(separator))[-20:] for cell in row[:100] if "," in cell]
    return 2 * sum(map(is_number, cells)) >= len(cells)


def _runs_together(row: list[str]) -> bool:
    """Whether a cell holds several numbers with spaces between them."""
    pieces = ((cell, cell.split()[:20]) for cell in row[:100] if " " in cell.strip())
    return any(all(is_number(p) or is_nothing(p) for p in parts) and not is_number(cell) for cell, parts in pieces)


def dialect_of(head: list[str]) -> Dialect:
    """`head` is the first lines of the file."""
    if head and (hint := _EXCEL_HINT.match(head[0])) and hint[1] not in '"\r\n':
        return Dialect(hint[1])
    lines = [line for line in head if not _DECORATION.match(line)]
    lines = [line for line in lines if not line.startswith("#")] or lines
    some = lines[:_COMPARED]
    dialect = _sniffed(some)
    rows, aligned = _split(some, dialect), _split(some, Dialect(" "))
    width, share = _usual(map(len, rows))
    aligned_width, aligned_share = _usual(map(len, aligned))
    if aligned_width > 1 and aligned_share >= 0.5 and (width < 2 or _commas_are_decimal(some, " ")):
        last = rows[-20:]
        if width < 2 or aligned_share > share + 0.3 or 2 * sum(map(_runs_together, last)) > len(last):
            return Dialect(" ")
    if dialect.separator == "\t":
        rows = _split(lines, dialect)
        if _usual(len(row) - row.count("") for row in rows)[1] > max(0.9, _usual(map(len, rows))[1]):
            return dialect._replace(runs=True)
    return dialect


def _aligned_row(line: str, row: list[str], width: int) -> list[str]:
    """A row with too many cells may have names with single spaces in them, or be a header behind a #."""
    line = line.strip().removeprefix("# ").strip()
    return next((cells for cells in (_GAP.split(line), line.split()) if len(cells) == width), row)


def split_rows(head: list[str], rest: Iterator[str], dialect: Dialect) -> Iterator[Row]:
    """Lines with nothing on them give no row."""
    record: list[str] = []

    def noted() -> Iterator[str]:
        top = ["\n" if _DECORATION.match(line) and "--" in line else line for line in head[:5]]
        top[:1] = ["\n" if _EXCEL_HINT.match(line) else line for line in top[:1]]
        for line in chain(top, head[5:], rest):
            record.append(line)
            yield "\n" if line.startswith("```") else line

    aligned = _usual(map(len, _split(head[:_COMPARED], dialect)))[0] if dialect.separator == " " else 0
    line = 1
    try:
        for row in dialect.reader(noted()):
            if len(record) > 1:
                # A quote that is never closed would swallow the rows after it.
                list(dialect.reader(record, strict=True))
            if dialect.runs:
                row = [cell for cell in row if cell]
            elif aligned and len(row) > aligned:
                row = _aligned_row(record[0], row, aligned)
            if row:
                yield line, row
            line += len(record)
            record.clear()
    except csv.Error:
        if len(record) > 1:
            cause = f"opens a quote ({dialect.quote}) that is not closed where the cell ends. Close or remove it"
        else:
            cause = f"has a cell of more than {csv.field_size_limit():,} characters"
        raise NnsimError(f"Line {line:,} {cause}.") from None
