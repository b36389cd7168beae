"""A choice of columns: the rows that it can use, and the data set that it makes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnsim.engine.names import Flags, Floats
from nnsim.errors import NnsimError
from nnsim.files.tables.cells import quoted
from nnsim.files.tables.table import Kind, Progress, Table, TableColumn, part_of
from nnsim.model import limits
from nnsim.model.dataset import CLASSIFICATION, TASKS, Column, Dataset
from nnsim.model.notation import counted
from nnsim.model.value import one_of


@dataclass(frozen=True)
class Choice:
    """Columns are places in `Table.columns`, from 0."""

    targets: tuple[int, ...]
    task: str
    inputs: tuple[int, ...]


class Skip(NamedTuple):
    """Rows that are skipped for one reason. A row with several faults counts only for the first."""

    rows: int
    reason: str
    first: str  # where the first of them is, with its value if that says something

    def __str__(self) -> str:
        return f"{counted(self.rows, 'row')}: {self.reason} ({'first in ' if self.rows > 1 else ''}{self.first})"


@dataclass(frozen=True)
class Tally:
    used: int
    skipped: int
    skips: tuple[Skip, ...]
    classes: tuple[tuple[str, int], ...]  # each with its rows; empty in regression
    notes: tuple[str, ...]  # how the file and the chosen columns were interpreted
    problem: str  # why there can be no data set, or nothing if there can


def _usable_rows(table: Table, choice: Choice) -> tuple[Flags, tuple[Skip, ...]]:
    usable, skips = np.ones(len(table), bool), []
    for reason, rows in table.faults.items():
        usable[rows] = False
        skips.append(Skip(len(rows), reason, table.place(rows[0])))
    for place in dict.fromkeys((*choice.targets, *choice.inputs)):
        column = table.columns[place]
        for flags, fault in ((column.missing, "is missing"), (column.stray, "is not a number like the others")):
            if count := int(np.count_nonzero(struck := flags & usable)):
                row = int(struck.argmax())
                value = f": {quoted(cell)}" if (cell := column.cells[row]) else ""
                skips.append(Skip(count, f"{quoted(column.name)} {fault}", table.place(row) + value))
                usable &= ~struck
    return usable, tuple(skips)


def _label_counts(column: TableColumn, usable: Flags) -> dict[int, int]:
    """The labels that the usable rows have, by their codes."""
    counts = [] if column.codes is None else np.bincount(column.codes[usable]).tolist()
    return {code: count for code, count in enumerate(counts) if count}


def unfit_target(column: TableColumn, task: str) -> str:
    """Why a column cannot be the target of that task, or nothing if it can."""
    name = quoted(column.name)
    if column.unusable:
        return f"{name} cannot be the target: {column.unusable}."
    if task != CLASSIFICATION and column.numbers is None:
        return f"{name} holds text such as {quoted(column.labels[0])}, so it takes classification, not regression."
    if task == CLASSIFICATION and column.distinct > limits.CLASSES.most:
        advice = "Choose another target." if column.numbers is None else "To predict a number, choose regression."
        return f"nnsim takes at most {limits.CLASSES.most} classes, and {name} has {column.distinct:,} values. {advice}"
    return ""


def _check_columns(table: Table, choice: Choice) -> None:
    one_of(choice.task, TASKS, "task")
    if not choice.targets:
        raise NnsimError("Choose a target: the column that the network should predict.")
    if choice.task == CLASSIFICATION and len(choice.targets) > 1:
        raise NnsimError("Classification takes one target. Several targets need regression.")
    limits.OUTPUTS.check(len(choice.targets))
    for place in choice.targets:
        if reason := unfit_target(table.columns[place], choice.task):
            raise NnsimError(reason)
    if not choice.inputs:
        raise NnsimError("Choose at least one input: a column that the network predicts the target from.")
    limits.INPUTS.check(len(choice.inputs))
    for place in choice.inputs:
        column = table.columns[place]
        if place in choice.targets:
            raise NnsimError(f"{quoted(column.name)} cannot be both an input and a target.")
        if column.unusable:
            raise NnsimError(f"{quoted(column.name)} cannot be an input: {column.unusable}.")
    for place in (*choice.targets, *choice.inputs):
        if doubt := table.columns[place].doubt:
            raise NnsimError(doubt)


def _check_rows(table: Table, choice: Choice, usable: Flags, skips: tuple[Skip, ...]) -> None:
    if not usable.any():
        raise NnsimError(f"No row can be used. Skipped {max(skips)}.")
    inputs = (table.columns[place] for place in choice.inputs)
    limits.INPUTS.check(sum(1 if c.kind is Kind.NUMBER else len(_label_counts(c, usable)) for c in inputs))


def tally(table: Table, choice: Choice) -> Tally:
    """What a choice would give. It never raises, and is quick enough to follow each click."""
    usable, skips = _usable_rows(table, choice)
    try:
        _check_columns(table, choice)
        _check_rows(table, choice, usable, skips)
        problem = ""
    except NnsimError as error:
        problem = str(error)
    classes: tuple[tuple[str, int], ...] = ()
    if choice.task == CLASSIFICATION and not problem:
        target = table.columns[choice.targets[0]]
        classes = tuple((target.labels[code], count) for code, count in _label_counts(target, usable).items())
    chosen = (table.columns[place] for place in (*choice.targets, *choice.inputs))
    notes = (*table.notes, *(f"In {quoted(column.name)}, {note}." for column in chosen for note in column.notes))
    used = int(np.count_nonzero(usable))
    return Tally(used, len(table) - used, skips, classes, notes, problem)


def _stored(column: TableColumn, usable: Flags, as_numbers: bool) -> tuple[Column, Floats]:
    """Categories that only skipped rows have are dropped."""
    if as_numbers and column.numbers is not None:
        return Column(column.name), column.numbers[usable]
    assert column.codes is not None, "a column with neither numbers nor codes is unusable"
    present = list(_label_counts(column, usable))
    places = np.zeros(len(column.labels))
    places[present] = range(len(present))
    return Column(column.name, tuple(column.labels[code] for code in present)), places[column.codes[usable]]


def dataset_of(table: Table, choice: Choice, progress: Progress | None = None) -> Dataset:
    """The usable rows, not yet split. Raises what `tally` gives as its problem."""
    _check_columns(table, choice)
    usable, skips = _usable_rows(table, choice)
    _check_rows(table, choice, usable, skips)
    report, count = part_of(progress, 0, 1), int(np.count_nonzero(usable))
    inputs, targets = np.empty((count, len(choice.inputs))), np.empty((count, len(choice.targets)))
    input_columns, target_columns = [], []
    for number, place in enumerate(choice.inputs):
        column, inputs[:, number] = _stored(table.columns[place], usable, table.columns[place].kind is Kind.NUMBER)
        input_columns.append(column)
        report(number / len(choice.inputs))
    for number, place in enumerate(choice.targets):
        column, targets[:, number] = _stored(table.columns[place], usable, choice.task != CLASSIFICATION)
        target_columns.append(column)
    report(1)
    return Dataset.of_columns(
        choice.task, tuple(input_columns), tuple(target_columns), inputs, targets, name=table.name
    )
