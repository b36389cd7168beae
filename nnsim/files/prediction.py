"""A network's answer for each row of a table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from nnsim.engine.names import Flags, Floats, Integers
from nnsim.errors import NnsimError
from nnsim.files.spreadsheet import Cell, prediction_columns
from nnsim.files.tables.cells import BETWEEN, quoted
from nnsim.files.tables.labels import cleaned, is_missing, loosely
from nnsim.files.tables.matching import match_columns
from nnsim.files.tables.numbers import Notation, is_nothing, read_numbers, written
from nnsim.files.tables.table import Progress, Table, TableColumn, part_of
from nnsim.model.dataset import Column, label_text
from nnsim.model.experiment import Experiment
from nnsim.model.notation import counted

_ROWS_AT_ONCE = 5_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """An entry for each row of the table, in its order."""

    experiment: Experiment
    table: Table
    outputs: Floats  # (rows, outputs) in the targets' own units; NaN where there is a problem
    choices: Integers  # (rows,) class numbers; meaningless in regression, and where there is a problem
    problems: dict[int, str]  # for each row without an answer, why
    notices: tuple[str, ...]

    def rows(self) -> Iterator[list[Cell]]:
        """A header, then the table's own cells, the answer, and the problem if there is one. Empty rows stay."""
        answers = list(prediction_columns(self.experiment, self.outputs[:0], self.choices[:0]))
        added = [*answers, "problem"]
        yield [*(f"{name} (table)" if name in added else name for name in self.table.names), *added]
        own = zip(*(map(str.strip, column.cells) for column in self.table.columns), strict=True)
        blanks, no_answer = Counter(self.table.blanks.tolist()), [None] * len(answers)
        for start in range(0, len(self.table), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            found = zip(
                *prediction_columns(self.experiment, self.outputs[part], self.choices[part]).values(), strict=True
            )
            for row, (cells, answer) in enumerate(zip(islice(own, _ROWS_AT_ONCE), found, strict=True), start):
                for _ in range(blanks[row]):
                    yield [*[None] * len(cells), *no_answer, "the row is empty"]
                problem = self.problems.get(row)
                yield [*cells, *(no_answer if problem else answer), problem]


def _category_places(column: TableColumn, categories: tuple[str, ...]) -> Floats:
    exact = {name: place for place, name in enumerate(categories)}
    spellings = Counter(map(loosely, categories))
    loose = {loosely(name): place for name, place in exact.items() if spellings[loosely(name)] == 1}

    def place_of(cell: str) -> float:
        if (name := cleaned(cell)) in exact:
            return exact[name]
        if (number := written(cell)) and not number.unit and not number.two_ways:
            name = label_text(number.value)
        return np.nan if is_missing(name) else loose.get(loosely(name), np.nan)

    parts = []
    for chunk in column.cells.chunks:
        cells = chunk.split(BETWEEN)
        places = {cell: place_of(cell) for cell in set(cells)}
        parts.append(np.fromiter(map(places.__getitem__, cells), float, len(cells)))
    return np.concatenate(parts)


def _values(column: TableColumn, wanted: Column) -> Floats:
    """As a data set stores them, with NaN for what the network cannot take."""
    if wanted.categories:
        return _category_places(column, wanted.categories)
    if column.doubt:
        raise NnsimError(column.doubt)
    if column.numbers is not None:
        return column.numbers
    # Most of the column is text, so nothing in it settles what 1,234 means.
    values, _, two_ways = read_numbers(column.cells, Notation("."))
    if two_ways:
        values[[bool((number := written(cell)) and number.two_ways) for cell in column.cells]] = np.nan
    return values


def _problems(column: TableColumn, wanted: Column, rows: Flags) -> Iterator[tuple[int, str]]:
    name = quoted(column.name)
    fault = "which the network has not seen" if wanted.categories else "which is not a number like the others"
    is_absent = is_missing if wanted.categories else is_nothing
    if rows.any():
        for row, (cell, struck) in enumerate(zip(column.cells, rows, strict=True)):
            if struck:
                yield row, f"{name} is missing" if is_absent(cell) else f"{name} is {quoted(cell)}, {fault}"


def predict_table(experiment: Experiment, table: Table, progress: Progress | None = None) -> Predictions:
    """Columns are found by name, or by position where the table or the network's own data had no header."""
    columns = experiment.dataset.input_columns
    places, matched = match_columns(experiment, table)
    notices = [*table.notes, *matched]
    problems = {row: reason for reason, rows in table.faults.items() for row in rows.tolist()}
    inputs = np.zeros((len(table), len(columns)))
    for need, place in places.items():
        column = table.columns[place]
        inputs[:, need] = _values(column, columns[need])
        unfit = np.isnan(inputs[:, need])
        inputs[unfit, need] = 0
        for row, problem in _problems(column, columns[need], unfit):
            problems.setdefault(row, problem)
        notices += [f"In {quoted(column.name)}, {note}." for note in column.notes]
        part_of(progress, 0, 0.5)(need / len(columns))
    outputs, choices = np.empty((len(table), experiment.network.sizes[-1])), np.empty(len(table), np.int64)
    machine, encoding = experiment.network.machine(), experiment.encoding
    for start in range(0, len(table), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        found = machine.survey(encoding.encode(inputs[part]))
        outputs[part], choices[part] = encoding.decode(found.outputs.T), found.choices
        part_of(progress, 0.5, 1)(part.stop / len(table))
    for row in np.flatnonzero(~np.isfinite(outputs).all(axis=1)).tolist():
        problems.setdefault(row, "its numbers are too large for the network")
    if problems:
        outputs[list(problems)] = np.nan
        first = min(problems)
        notices.append(
            f"No prediction for {counted(len(problems), 'row')} of {len(table):,}. "
            f"In {table.place(first)}, {problems[first]}."
        )
    return Predictions(experiment, table, outputs, choices, problems, tuple(notices))
