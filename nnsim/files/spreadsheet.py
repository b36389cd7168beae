"""Results as CSV that a spreadsheet opens without running or misreading any of it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from nnsim.engine.names import Floats, Integers
from nnsim.files.atomic import PathLike, replacing
from nnsim.model.data.columns import MISSING, Column
from nnsim.model.evaluation import assess, require_experiment
from nnsim.model.experiment import Experiment
from nnsim.model.task import Record, without_unused_validation

Cell = str | float | int | None

# Some spreadsheets trim a cell first, and some take the full-width signs for the usual ones.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
# Where the list separator is a semicolon or a tab, Excel splits an unquoted cell there.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_CELLS_AT_ONCE = 200_000


def _text(text: str) -> str:
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _field(cell: Cell) -> str:
    if isinstance(cell, str):
        return _text(cell)
    return "" if cell is None or cell != cell else str(cell)


def write_rows(stream: TextIO, rows: Iterable[Iterable[Cell]], separator: str = ",") -> None:
    """Text that would start a formula gets a leading apostrophe. None and NaN are empty, and floats keep every digit.

    Lines end in a line feed.
    """
    # A line with nothing on it would be skipped by whoever reads it.
    stream.writelines((separator.join(map(_field, row)) or '""') + "\n" for row in rows)


def _unique(names: Iterable[str]) -> list[str]:
    """The names, with a number added to any that is in use already."""
    unique: dict[str, None] = {}
    for name in names:
        free, number = name, 1
        while free in unique:
            number += 1
            free = f"{name} ({number})"
        unique[free] = None
    return list(unique)


def output_names(experiment: Experiment) -> list[str]:
    """What each output stands for: a target, or a class. A single neuron speaks for the second class."""
    dataset = experiment.dataset
    if not dataset.classes:
        return [column.name for column in dataset.target_columns]
    return list(dataset.classes[-1:] if experiment.network.tensors[-1].size == 1 else dataset.classes)


def _predictions(experiment: Experiment, outputs: Floats, choices: Integers) -> list[tuple[Column, Floats | Integers]]:
    dataset, names = experiment.dataset, output_names(experiment)
    if not dataset.classes:
        return [(Column(f"predicted {name}"), values) for name, values in zip(names, outputs.T, strict=True)]
    target = dataset.target_columns[0]
    # With a single class there is an output neuron all the same, and it may choose a second one.
    chosen = Column(f"predicted {target.name}", target.categories), np.minimum(choices, len(dataset.classes) - 1)
    return [chosen, *((Column(f"output {name}"), values) for name, values in zip(names, outputs.T, strict=False))]


def prediction_columns(experiment: Experiment, outputs: Floats, choices: Integers) -> dict[str, list[Any]]:
    """By their headings: the predicted class and each output, or each predicted target.

    `outputs` is (rows, outputs) in the data's own units, and `choices` holds class numbers.
    """
    parts = _predictions(experiment, outputs, choices)
    return {
        name: [column.categories[place] for place in values.tolist()] if column.categories else values.tolist()
        for name, (column, values) in zip(_unique(column.name for column, _ in parts), parts, strict=True)
    }


def _fields(column: Column, values: Floats | Integers) -> Iterable[str]:
    if column.categories:
        texts = ["" if name == MISSING else _text(name) for name in column.categories]
        return map(texts.__getitem__, values.astype(np.int64).tolist())
    return map(_field if np.isnan(values).any() else repr, values.tolist())


def _lines(parts: list[tuple[Column, Floats | Integers]]) -> Iterator[str]:
    """Block after block of rows. Going by columns is quicker than `write_rows`, which looks at every cell's type."""
    step = max(1, _CELLS_AT_ONCE // len(parts))
    for start in range(0, len(parts[0][1]), step):
        columns = [_fields(column, values[start : start + step]) for column, values in parts]
        yield "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def _opened(scratch: Path) -> TextIO:
    """Excel reads a file as UTF-8 only if it begins with a byte-order mark."""
    return scratch.open("w", encoding="utf-8-sig", errors="replace", newline="")


def export_points(experiment: Experiment, path: PathLike) -> None:
    """Every row with its set and the network's answer. A row that was ever learnt from counts as `train`."""
    dataset, found = require_experiment(experiment).dataset, assess(experiment)
    parts: list[tuple[Column, Floats | Integers]] = [
        *(
            zip(dataset.input_columns, dataset.inputs.T, strict=True)
            if dataset.input_columns
            else [(Column(dataset.layout.noun), np.arange(1, len(dataset) + 1))]
        ),
        *zip(dataset.target_columns, dataset.targets.T, strict=True),
        (Column("set", ("train", "test", "validation")), experiment.scored + 2 * experiment.validated.astype(np.int64)),
        *_predictions(experiment, found.outputs, found.choices),
    ]
    with replacing(path, dataset.source) as scratch, _opened(scratch) as stream:
        write_rows(stream, [_unique(column.name for column, _ in parts)])
        stream.writelines(_lines(parts))


def export_history(experiment: Experiment, path: PathLike) -> None:
    """The loss history up to the present. What does not exist, such as accuracy in regression, is left empty."""
    history = without_unused_validation(assess(require_experiment(experiment)).history())
    counts = (Record.epoch, Record.train_mistakes, Record.test_mistakes, Record.validation_mistakes)
    rows = (
        [int(value) if place in counts and value.is_integer() else value for place, value in enumerate(entry)]
        for entry in history.tolist()
    )
    export_rows([[record.name for record in Record][: history.shape[1]], *rows], path, experiment.dataset.source)


def export_rows(rows: Iterable[Iterable[Cell]], path: PathLike, *sources: PathLike | None) -> None:
    with replacing(path, *sources) as scratch, _opened(scratch) as stream:
        write_rows(stream, rows)
