"""Reading a table from a file or from pasted text. Any thread may call."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from nnsim.errors import NnsimError
from nnsim.files.atomic import PathLike
from nnsim.files.tables.arff import ARFF, read_arff
from nnsim.files.tables.cells import Row, quoted
from nnsim.files.tables.columns import read_columns
from nnsim.files.tables.decoding import decoded, lines_of
from nnsim.files.tables.forms import WORKBOOKS, check_form, unpacked
from nnsim.files.tables.gathering import gather
from nnsim.files.tables.labels import cleaned
from nnsim.files.tables.layout import HEAD, Outline, layout_of
from nnsim.files.tables.orange import orange_layout
from nnsim.files.tables.splitting import dialect_of, split_rows
from nnsim.files.tables.table import Declared, Progress, Reading, Table, TableColumn, part_of
from nnsim.files.tables.workbook import read_sheet
from nnsim.model import limits

# The rows of data, their layout, and the fields of `Table` that tell how the file was read.
_Found = tuple[Iterator[Row], Outline, dict[str, Any]]


def _laid_out(rows: Iterator[Row], reading: Reading, word: str) -> tuple[Iterator[Row], Outline]:
    head, share = [], 0.0
    while share < 1 and (row := next(rows, None)):  # fewer rows are looked at if they are very wide
        head.append(row)
        share += min(max(1 / HEAD, len(row[1]) / 100_000), 0.05) if "".join(row[1]).strip() else 1e-5
    filled = [row for row in head if "".join(row[1]).strip()]
    if not filled:
        raise NnsimError("It is empty.")
    layout = (reading.header is not False and orange_layout(filled)) or layout_of(filled, reading, word)
    above = filled[layout.start - 1][0] if layout.start else filled[0][0] - 1
    return chain((row for row in head if row[0] > above), rows), layout


def _in_text(text: str, encoding: str | None, reading: Reading, progress: Progress) -> _Found:
    if reading.sheet is not None:
        raise NnsimError("It is not a workbook, so it has no sheet to choose.")
    check_form(text)
    lines = lines_of(text, progress)
    if ARFF.match(text):
        return *read_arff(lines), {"encoding": encoding, "decimal": "."}
    head = list(islice(lines, HEAD))
    dialect = dialect_of(head, reading.separator)
    rows = split_rows(head, lines, dialect)
    return *_laid_out(rows, reading, "line"), {"encoding": encoding, "separator": dialect["delimiter"]}


def _check_length(data: bytes) -> None:
    """Refuse a file that is plainly too long, without splitting a million rows first. In quotes, a line is no row."""
    if data.count(b"\n") > (most := limits.ROWS.most + 100 * HEAD) and b'"' not in data:
        codes = np.frombuffer(data, np.uint8)[: 64 * most]
        last = codes[:-1][(codes[1:] == ord("\n")) | (codes[1:] == ord("\r"))]
        if np.count_nonzero((last >= ord("0")) & (last != ord(";"))) > most:
            raise NnsimError(f"nnsim takes at most {limits.ROWS.most:,} rows, and this table has more.")


def rows_in(data: bytes, reading: Reading, progress: Progress) -> _Found:
    if not data.startswith(WORKBOOKS):
        check_form(b"" if reading.encoding and re.search("16|32", reading.encoding) else data)
        _check_length(data)
        return _in_text(*decoded(data, reading.encoding), reading, progress)
    if reading.encoding is not None or reading.separator is not None:
        raise NnsimError("It is a workbook, which has no encoding or separator to choose.")
    rows, sheet, sheets = read_sheet(data, reading.sheet, progress)
    return *_laid_out(rows, reading, "row"), {"sheets": sheets, "sheet": sheet}


def _table(name: str, found: _Found, reading: Reading, progress: Progress) -> Table:
    """With distinct names, and without the empty margins left and right of it."""
    rows, layout, form = found
    cells, lines, faults, blanks = gather(rows, layout)
    names = [cleaned(name) for name in layout.names or ()] + [""] * len(cells)
    declared, no = [*layout.declared, *[Declared()] * len(cells)], np.zeros(len(lines), bool)
    used = [p for p, column in enumerate(cells) if names[p] or any(c.strip("\0 \t") for c in column.chunks)]
    if not used:
        raise NnsimError("It has no rows of data.")
    columns, repeats = dict[str, TableColumn](), dict[str, int]()
    for place in range(used[0], used[-1] + 1):
        own = given = names[place] or f"column {place - used[0] + 1}"
        while own in columns:
            repeats[given] = repeats.get(given, 1) + 1
            own = f"{given} ({repeats[given]})"
        columns[own] = TableColumn(own, bool(names[place]), cells[place], declared[place], no, no, no)
    margins = used[0], len(cells) - 1 - used[-1]
    table = Table(name, (*columns.values(),), lines, faults, blanks, layout.names is not None, margins, **form)
    notes = list(layout.notes)
    if table.encoding == "cp1252" and reading.encoding is None:
        notes.insert(0, "Read the text as Windows-1252. If names look wrong, choose another encoding.")
    if len(table.sheets) > 1 and reading.sheet is None:
        notes.insert(0, f"Read the sheet {quoted(str(table.sheet))}, one of {len(table.sheets)}.")
    table = replace(table, columns=(*read_columns(table, reading.decimal or table.decimal, progress),), notes=(*notes,))
    progress(1)
    return table


def read_table(path: PathLike, reading: Reading | None = None, progress: Progress | None = None) -> Table:
    file, reading = Path(path), reading or Reading()
    # A name in another encoding than the system's arrives with surrogates, which cannot be saved.
    name = re.sub(r"(?i)(?<=.)\.(gz|bz2|xz|zip)$", "", file.name).encode(errors="surrogateescape")
    try:
        with file.expanduser().open("rb") as stream:
            limits.FILE_BYTES.check(size := os.fstat(stream.fileno()).st_size)
            data = unpacked(stream.read(size or limits.FILE_BYTES.most + 1))  # a pipe has no size
        found = rows_in(data, reading, part_of(progress, 0, 0.5))
        del data
        return _table(Path(name.decode(errors="replace")).stem, found, reading, part_of(progress, 0.5, 1))
    except (NnsimError, OSError) as error:
        cause = f"{error.strerror or 'It is damaged'}." if isinstance(error, OSError) else str(error)
    raise NnsimError(f"Cannot read “{file.name}”. {cause}")


def pasted_table(text: str, reading: Reading | None = None, progress: Progress | None = None) -> Table:
    """Cells copied from a spreadsheet, or the text of any file that `read_table` reads."""
    reading = reading or Reading()
    try:
        limits.FILE_BYTES.check(len(text))
        found = _in_text(text.encode(errors="replace").decode(), None, reading, part_of(progress, 0, 0.5))
        return _table("Pasted table", found, reading, part_of(progress, 0.5, 1))
    except NnsimError as error:
        raise NnsimError(f"Cannot read the pasted text. {error}") from None
