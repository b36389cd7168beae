"""What a column's cells are: numbers, categories, free text or dates."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnsim.engine.names import Floats
from nnsim.files.tables.cells import BETWEEN, EXACT, Cells, quoted
from nnsim.files.tables.labels import is_missing, read_labels
from nnsim.files.tables.numbers import Notation, decimal_marks, is_nothing, read_numbers, usual_unit, written
from nnsim.files.tables.table import Kind, Progress, TableColumn
from nnsim.model import limits
from nnsim.model.dataset import label_text

# Text with more values than this is not proposed as an input, and cannot be the classes.
FEW = limits.CLASSES.most
_SAMPLE = 200
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d{{4}}-[01]\d|\d\d?[ -]{_MONTH}[ ,-]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
    r"|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)(?:[ T].*)?",
    re.IGNORECASE,
)
_THREE_DIGITS = re.compile(r"(?<![^\0]) *-?\d{3} *(?![^\0])")


class Source(NamedTuple):
    """A column as the file has it."""

    name: str
    named: bool
    cells: Cells
    declared: bool  # the file says that it holds categories


def _number_labels(column: TableColumn, values: Floats, unit: str) -> TableColumn:
    """By value, so that 1, 1.0 and 1,0 are one class."""
    ordered = np.sort(values)[: np.count_nonzero(~np.isnan(values))]
    distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    if len(distinct) > FEW:
        return replace(column, distinct=len(distinct))
    codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values)).astype(np.int16)
    if unit:
        labels = tuple(column.cells[int(np.argmax(codes == code))] for code in range(len(distinct)))
    else:
        labels = tuple(map(label_text, distinct.tolist()))
    return replace(column, labels=labels, codes=codes, distinct=len(distinct))


def _of_numbers(
    source: Source, notation: Notation, place: Callable[[int], str], step: Callable[[], None]
) -> TableColumn:
    values, stray, two_ways = read_numbers(source.cells, notation, step)
    notes, doubt = [], ""
    if notation.unit:
        notes.append(f"read the numbers without their unit {quoted(notation.unit)}")
    if two_ways:
        row, text = two_ways
        if notation.decimal:
            notes.append(f"read {quoted(text)} ({place(row)}) as {label_text(float(values[row]))}, and others alike")
        else:
            doubt = (
                f"In {place(row)}, {quoted(source.name)} is {quoted(text)}, which could be {values[row]:g} or "
                f"{values[row] * 1000:.0f}. Choose the decimal mark: point or comma (--decimal)."
            )
    missing = np.isnan(values) & ~stray
    column = TableColumn(
        source.name, source.named, Kind.NUMBER, source.cells, missing, stray, values, (), None, 0, tuple(notes), doubt
    )
    return _number_labels(column, values, notation.unit)


def _of_text(source: Source, sample: list[str], step: Callable[[], None]) -> TableColumn:
    if labels := read_labels(source.cells, source.declared, step):
        names, codes, notes, missing = labels.names, labels.codes, labels.notes, labels.codes < 0
        distinct = len(names)
    else:
        names, codes, notes, distinct = (), None, (), limits.INPUTS.most + 1
        missing = np.concatenate([np.fromiter(map(is_missing, c.split(BETWEEN)), bool) for c in source.cells.chunks])
    filled = len(missing) - np.count_nonzero(missing)
    if not distinct:
        kind = Kind.EMPTY
    elif sum(bool(_DATE.fullmatch(cell.strip()[:60])) for cell in sample) > 0.8 * len(sample) > 0:
        kind = Kind.DATE
    elif distinct <= FEW and (source.declared or distinct <= 3 or 2 * distinct <= filled):
        kind = Kind.CATEGORY
    else:
        kind = Kind.TEXT
    stray = np.zeros(len(missing), bool)
    return TableColumn(
        source.name, source.named, kind, source.cells, missing, stray, None, names, codes, distinct, notes
    )


def _has_words_among_numbers(column: TableColumn) -> bool:
    """Like 0, 1, 2 and 3+, where the text is too common to be a slip."""
    return column.distinct <= FEW and int(np.count_nonzero(column.stray)) > max(2, 0.02 * column.filled)


def _column(
    source: Source, sample: list[str], notation: Notation | None, place: Callable[[int], str], step: Callable[[], None]
) -> TableColumn:
    if notation is None:
        return _of_text(source, sample, step)
    numbers = _of_numbers(source, notation, place, step)
    if source.declared:
        return replace(_of_text(source, sample, step), numbers=None if numbers.stray.any() else numbers.numbers)
    if _has_words_among_numbers(numbers) and (text := _of_text(source, sample, step)).kind is Kind.CATEGORY:
        return text
    return numbers


def _decimal_mark(cells: Cells, own: set[str], everywhere: set[str], commas_separate: bool) -> str | None:
    """What settles 1,234 in a column: its other numbers, or else those of the other columns."""
    if marks := own or everywhere:
        return next(iter(marks)) if len(marks) == 1 else None
    head = cells.chunks[:4]
    if any("," in chunk and any(map(written, (c for c in chunk.split(BETWEEN) if "," in c))) for chunk in cells.chunks):
        return None
    # Always three decimals is a usual way to print. Beside 950, though, 1.234 looks like a thousand and more.
    mixed = any(_THREE_DIGITS.search(chunk) for chunk in head if "." in chunk and EXACT not in chunk)
    return None if mixed and not commas_separate else "."


def read_columns(
    sources: Sequence[Source],
    decimal: str | None,
    commas_separate: bool,
    place: Callable[[int], str],
    progress: Progress,
) -> tuple[TableColumn, ...]:
    """`place` says where a row is in the file."""
    samples, units, marks = [], [], []
    for source in sources:
        samples.append([cell for cell in source.cells.sample(_SAMPLE) if not is_nothing(cell)])
        unit, share = usual_unit(samples[-1])
        units.append(unit if share > 0.5 else None)
        marks.append(decimal_marks(source.cells) if share > 0.5 and not decimal else set())
        progress(0)
    everywhere = set().union(*marks)
    columns: list[TableColumn] = []
    steps = 0

    def step() -> None:
        nonlocal steps
        steps += 1
        progress((len(columns) + min(steps / len(sources[0].cells.chunks), 1)) / len(sources))

    for source, sample, usual, own in zip(sources, samples, units, marks, strict=True):
        notation, steps = None, 0
        if usual is not None:
            notation = Notation(decimal or _decimal_mark(source.cells, own, everywhere, commas_separate), usual)
        columns.append(_column(source, sample, notation, place, step))
    return tuple(columns)
