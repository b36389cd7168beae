"""Opening data from Python. What the commands print as notices goes to the logger "nnsim"."""

import logging
from typing import Any

from nnsim.files.atomic import PathLike
from nnsim.files.source import open_source, table_dataset
from nnsim.files.tables.importing import Report, Request
from nnsim.files.tables.proposal import Columns
from nnsim.files.tables.table import Reading
from nnsim.files.training_setup import Setup
from nnsim.model.data.dataset import Dataset
from nnsim.model.experiment import Experiment


def _tell(report: Report) -> None:
    # As warnings, since Python shows nothing lower unless it is asked to.
    for notice in report.notices:
        logging.getLogger("nnsim").warning(notice)


def read_table(
    path: PathLike,
    target: Columns | None = None,
    inputs: Columns | None = None,
    task: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    *,
    header: bool | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    gaps: str = "fill",
    split: str | None = None,
) -> Dataset:
    """Read a CSV, TSV, aligned text, ARFF, XLSX or ODS file. Whatever is None is worked out from the file.

    A column or a sheet is a name or a number from 1. The values keep their own units: nothing is scaled.
    A missing number is NaN in `inputs`, for the experiment to fill; with `gaps="skip"` its row is skipped.
    `split` is "column" (the table's own), "copies" (at random, with copies of a row together) or "rows".
    """
    reading = Reading(sheet, encoding, header, decimal, separator)
    dataset, report = table_dataset(path, Request(target, inputs, task, reading, gaps, split))
    _tell(report)
    return dataset


def open(
    source: PathLike,
    *,
    model: str | None = None,
    form: str | None = None,
    gaps: str | None = None,
    split: str | None = None,
) -> Experiment[Any]:
    """The experiment that `nnsim train` starts from: for a .nnsim file, a table, pictures, a link or a built-in name.

    `model` and `form` are the command's --model and --as. `gaps` and `split` go with a table, as in `read_table`.
    """
    document, report = open_source(source, Request(gaps=gaps, split=split), Setup(model=model, form=form))
    _tell(report)
    return document.experiment
