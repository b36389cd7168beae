"""Which of a table's columns are a network's inputs."""

import re

import numpy as np

from nnsim.errors import NnsimError
from nnsim.files.tables.labels import loosely
from nnsim.files.tables.proposal import listed, named_column
from nnsim.files.tables.table import Table, TableColumn
from nnsim.model.dataset import Column, Dataset
from nnsim.model.experiment import Experiment
from nnsim.model.notation import counted


def needed_inputs(experiment: Experiment) -> list[int]:
    """The places of the input columns that some feature reads."""
    features = experiment.encoding.features
    return sorted({f.column for f in features} | {f.other for f in features if f.kind == "product"})


def _positions(columns: tuple[Column, ...]) -> list[int] | None:
    """Where the columns stood in a file without a header, which their names record."""
    found = [re.fullmatch(r"column ([1-9]\d{0,5})", column.name) for column in columns]
    return [int(match[1]) - 1 for match in found if match] if all(found) else None


def _arrangements(dataset: Dataset, width: int) -> list[list[int]]:
    """The places that the inputs may have in a table of that width, the likeliest first."""
    count, outputs = len(dataset.input_columns), len(dataset.target_columns)
    inputs, targets = _positions(dataset.input_columns), _positions(dataset.target_columns)
    if inputs and targets:
        without_targets = [place - sum(target < place for target in targets) for place in inputs]
        options = [inputs, without_targets, *([list(range(count))] if width == count else [])]
    elif width == count + outputs:
        options = [list(range(count)), list(range(outputs, width))]
    else:
        options = [list(range(count))] if width == count else []
    return [places for places in options if max(places) < width]


def _strangeness(dataset: Dataset, place: int, column: TableColumn) -> float:
    """From 0, where the values look like those that the network learnt from, to 1."""
    if categories := dataset.input_columns[place].categories:
        known = set(map(loosely, categories))
        return float(np.mean([loosely(label) not in known for label in column.labels] or [True]))
    if column.numbers is None:
        return 1.0
    learnt, values = dataset.inputs[:, place], column.numbers[:1000]
    return float(np.mean(~((values >= learnt.min(initial=np.inf)) & (values <= learnt.max(initial=-np.inf)))))


def match_columns(experiment: Experiment, table: Table) -> tuple[dict[int, int], list[str]]:
    """For each input that is needed, its place in the table; and what to tell the user."""
    dataset, needed = experiment.dataset, needed_inputs(experiment)
    names = [dataset.input_columns[place].name for place in needed]
    if table.header and not _positions(dataset.input_columns):
        places = [named_column(table, name) for name in names]
        if lacking := [name for name, place in zip(names, places, strict=True) if place is None]:
            raise NnsimError(f"The network needs {listed(lacking)}, but the table has only {listed(table.names)}.")
        return {need: place for need, place in zip(needed, places, strict=True) if place is not None}, []
    options = _arrangements(dataset, len(table.columns))
    if not options:
        advice = "" if table.header else " Add a header that names them, or keep just those columns, in that order."
        raise NnsimError(
            f"The network needs {listed(names)}, but the table has {counted(len(table.columns), 'column')}.{advice}"
        )
    best = min(options, key=lambda places: sum(_strangeness(dataset, n, table.columns[places[n]]) for n in needed))
    taken = listed([table.columns[best[need]].name for need in needed])
    return {need: best[need] for need in needed}, [f"Matched the inputs by position, and took {taken}."]
