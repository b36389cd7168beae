"""Reading a table from a file or from pasted text. Any thread may call."""

import contextlib
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

from nnsim.errors import NnsimError
from nnsim.files.atomic import PathLike
from nnsim.files.tables.arff import is_arff, read_arff
from nnsim.files.tables.cells import Cells, Row, quoted
from nnsim.files.tables.columns import Source, read_columns
from nnsim.files.tables.decoding import FORMS, encoding_of, lines_of
from nnsim.files.tables.gathering import gather
from nnsim.files.tables.labels import cleaned
from nnsim.files.tables.layout import HEAD, Layout, layout_of
from nnsim.files.tables.splitting import dialect_of, split_rows
from nnsim.files.tables.table import ENCODINGS, Progress, Reading, Table, part_of
from nnsim.files.tables.workbook import is_workbook, read_sheet
from nnsim.model import limits

Item = TypeVar("Item")

# The endings to offer in a file dialog. What a file is, is decided by what it holds.
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".arff", ".xlsx", ".xlsm", ".xls", ".ods")
_HEAD_CHARACTERS = 300_000


class _Found(NamedTuple):
    """The rows of data, and what the form of the file says about them."""

    rows: Iterator[Row]
    layout: Layout
    decimal: str | None = None
    commas_separate: bool = False
    declared: Sequence[bool] = ()
    encoding: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def _head(items: Iterator[Item], weight: Callable[[Item], float]) -> list[Item]:
    """The first items, until their weights add up to 1."""
    head, total = [], 0.0
    for item in items:
        head.append(item)
        if (total := total + weight(item)) >= 1:
            break
    return head


def _laid_out(rows: Iterator[Row], header: bool | None, word: str) -> tuple[Iterator[Row], Layout]:
    def is_filled(row: Row) -> bool:
        return any(cell.strip() for cell in row[1])

    head = _head(rows, lambda row: min(max(1 / HEAD, len(row[1]) / 100_000), 0.05) if is_filled(row) else 1e-5)
    filled = [row for row in head if is_filled(row)]
    if not filled:
        raise NnsimError("It is empty.")
    layout = layout_of(filled, header, word)
    above = filled[layout.start - 1][0] if layout.start else filled[0][0] - 1
    return chain((row for row in head if row[0] > above), rows), layout


def _check_length(file: BinaryIO) -> None:
    """Refuse a file that is plainly too long, without splitting a million rows first."""
    file.seek(0)
    least = 0
    for block in iter(lambda: file.read(1 << 20), b""):
        if b'"' not in block:  # or a line might be only part of a row
            codes = np.frombuffer(block, np.uint8)
            ends = (codes[1:] == ord("\n")) | (codes[1:] == ord("\r"))
            last = codes[:-1][ends]
            least += int(np.count_nonzero((last >= ord("0")) & (last != ord(";"))))
        if least > limits.ROWS.most + 100 * HEAD:
            raise NnsimError(f"nnsim takes at most {limits.ROWS.most:,} rows, and this table has more.")


def _in_text(lines: Iterator[str], reading: Reading) -> _Found:
    head = _head(lines, lambda line: min(len(line) / _HEAD_CHARACTERS, 0.05))
    if is_arff(head):
        attributes, rows = read_arff(chain(head, lines))
        layout = Layout([attribute.name for attribute in attributes], 0, len(attributes), len(attributes))
        return _Found(rows, layout, ".", declared=[bool(attribute.values) for attribute in attributes])
    if "".join(head[:5]).lstrip().lower().startswith(("<!doctype", "<html", "<?xml", '{"', "[{", "{\n", "[\n", "%pdf")):
        raise NnsimError(f"It is not a table. {FORMS}")
    dialect = dialect_of(head)
    rows, layout = _laid_out(split_rows(head, lines, dialect), reading.header, "line")
    return _Found(rows, layout, commas_separate=dialect.separator == ",")


def _in_workbook(file: BinaryIO, reading: Reading, progress: Progress) -> _Found:
    if reading.encoding is not None:
        raise NnsimError("It is a workbook, which has no encoding to choose.")
    sheet = read_sheet(file, reading.sheet, progress)
    rows, layout = _laid_out(sheet.rows, reading.header, "row")
    if reading.sheet is None and len(sheet.names) > 1:
        note = f"Read the sheet {quoted(sheet.name)}, one of {len(sheet.names)}."
        layout = layout._replace(notes=(note, *layout.notes))
    return _Found(rows, layout, sheets=sheet.names, sheet=sheet.name)


def _sources(columns: list[Cells], found: _Found) -> list[Source]:
    """With distinct names, and without the empty margins left and right of the table."""
    names = [cleaned(name) for name in found.layout.names or ()]
    names += [""] * (len(columns) - len(names))
    used = [p for p, cells in enumerate(columns) if names[p] or any(c.strip("\0 \t") for c in cells.chunks)]
    if not used:
        raise NnsimError("It has no rows of data.")
    sources: dict[str, Source] = {}
    repeats: dict[str, int] = {}
    for place in range(used[0], used[-1] + 1):
        name = given = names[place] or f"column {place - used[0] + 1}"
        while name in sources:
            repeats[given] = repeats.get(given, 1) + 1
            name = f"{given} ({repeats[given]})"
        sources[name] = Source(name, bool(names[place]), columns[place], bool(found.declared and found.declared[place]))
    return list(sources.values())


def _table(name: str, found: _Found, reading: Reading, progress: Progress) -> Table:
    gathered = gather(found.rows, found.layout)
    word = "row" if found.sheets else "line"
    columns = read_columns(
        _sources(gathered.columns, found),
        reading.decimal or found.decimal,
        found.commas_separate,
        lambda row: f"{word} {gathered.lines[row]:,}",
        progress,
    )
    progress(1)
    return Table(
        name=name,
        columns=columns,
        lines=gathered.lines,
        faults=gathered.faults,
        blanks=gathered.blanks,
        header=found.layout.names is not None,
        encoding=found.encoding,
        sheets=found.sheets,
        sheet=found.sheet,
        notes=found.layout.notes,
    )


def _read(file: BinaryIO, name: str, reading: Reading, progress: Progress | None, pasted: bool = False) -> Table:
    if reading.decimal not in (None, ".", ","):
        raise NnsimError(f"The decimal mark is “.” or “,”, not {reading.decimal!r}.")
    splitting, interpreting = part_of(progress, 0, 0.5), part_of(progress, 0.5, 1)
    size = file.seek(0, io.SEEK_END)
    limits.FILE_BYTES.check(size)
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    if is_workbook(start):
        return _table(name, _in_workbook(file, reading, splitting), reading, interpreting)
    if reading.sheet is not None:
        raise NnsimError("It is not a workbook, so it has no sheet to choose.")
    if size > 2 * limits.ROWS.most:
        _check_length(file)
    encoding = "utf-8" if pasted else encoding_of(file, reading.encoding)
    with contextlib.closing(lines_of(file, encoding, splitting)) as lines:
        found = _in_text(lines, reading)._replace(encoding=None if pasted else encoding)
        if encoding == "cp1252" and reading.encoding is None:
            note = f"Read the text as {ENCODINGS[encoding]}. If names look wrong, choose another encoding."
            found = found._replace(layout=found.layout._replace(notes=(note, *found.layout.notes)))
        return _table(name, found, reading, interpreting)


def read_table(path: PathLike, reading: Reading | None = None, progress: Progress | None = None) -> Table:
    file = Path(path)
    try:
        with file.expanduser().open("rb") as stream:
            # A pipe can be read only once.
            seekable = stream if stream.seekable() else io.BytesIO(stream.read(limits.FILE_BYTES.most + 1))
            # A name in another encoding than the system's arrives with surrogates, which cannot be saved.
            name = file.stem.encode(errors="surrogateescape").decode(errors="replace")
            return _read(seekable, name, reading or Reading(), progress)
    except NnsimError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.strerror or 'It is damaged'}."
    raise NnsimError(f"Cannot read “{file.name}”. {cause}")


def pasted_table(text: str, reading: Reading | None = None, progress: Progress | None = None) -> Table:
    """Cells copied from a spreadsheet, or the text of any file that `read_table` reads."""
    try:
        return _read(io.BytesIO(text.encode(errors="replace")), "Pasted table", reading or Reading(), progress, True)
    except NnsimError as error:
        raise NnsimError(f"Cannot read the pasted text. {error}") from None
