"""A SOURCE, as the commands and the window take it: a saved experiment, a table, a link or a built-in name."""

import os
import re
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from nnsim.errors import NnsimError
from nnsim.files.atomic import PathLike, checked_path
from nnsim.files.built_in import BUILT_IN_NAMES, BUILT_IN_TABLES, built_in_dataset, built_in_text
from nnsim.files.document import Document
from nnsim.files.experiment_file import is_experiment_file, read_document
from nnsim.files.pictures.built_in import BUILT_IN_PICTURES, built_in_pictures
from nnsim.files.playground import is_playground_link, playground_document
from nnsim.files.tables.importing import Report, Request, imported
from nnsim.files.tables.reading import pasted_table, read_table
from nnsim.files.tables.table import Progress, part_of
from nnsim.files.training_setup import Setup
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.holdout import BY_COLUMN, BY_COPIES
from nnsim.model.experiment import Experiment


class SourceKind(Enum):
    EXPERIMENT = auto()
    TABLE = auto()
    LINK = auto()
    BUILT_IN = auto()


class Opened(NamedTuple):
    document: Document
    report: Report


def source_kind(source: PathLike) -> SourceKind:
    """Quick, whatever the size of the file. A file comes before a built-in name. Raises if there is no such thing."""
    text = os.fspath(source)
    # Unlike pathlib's, these functions take any text, however long or odd, without raising.
    path = os.path.expanduser(text)  # noqa: PTH111
    is_folder = os.path.isdir(path)  # noqa: PTH112
    if os.path.exists(path) and not is_folder:  # noqa: PTH110
        return SourceKind.EXPERIMENT if is_experiment_file(Path(path)) else SourceKind.TABLE
    if is_playground_link(text):
        return SourceKind.LINK
    if text.lower() in (*BUILT_IN_NAMES, *BUILT_IN_PICTURES):
        return SourceKind.BUILT_IN
    if is_folder:
        raise NnsimError(f"“{text}” is a folder. Choose a file in it.")
    if re.match("https?://", text):
        raise NnsimError("The only links that nnsim opens are TensorFlow Playground's. Download the file first.")
    if re.search(r"[./\\]", text):
        raise NnsimError(f"There is no file “{text}”.")
    names = ", ".join(name for name in BUILT_IN_NAMES if not name.startswith("playground"))
    raise NnsimError(f"There is no file or built-in data set called “{text}”. Built in are: {names}.")


def table_dataset(path: PathLike, request: Request, progress: Progress | None = None) -> tuple[Dataset, Report]:
    table = read_table(path, request.reading, part_of(progress, 0, 0.95))
    dataset, report = imported(table, request, part_of(progress, 0.95, 1))
    return dataset.changed(source=checked_path(path).resolve()), report


def _built_in(name: str, request: Request, seed: int) -> tuple[Dataset, Report]:
    dataset = built_in_dataset(name, seed)
    if request == Request():
        return dataset, Report()
    chosen, report = imported(pasted_table(built_in_text(name), request.reading), request)
    return chosen.changed(name=dataset.name, credit=dataset.credit), report


def _on_pictures(name: str) -> Experiment[Any]:
    from nnsim.model.convolutional.presets import experiment_for_pictures  # no dense launch waits for this

    return experiment_for_pictures(built_in_pictures(name))


def open_source(
    source: PathLike, request: Request | None = None, setup: Setup | None = None, progress: Progress | None = None
) -> Opened:
    """An experiment that is ready to train. All of `request` and `setup` is either applied or refused."""
    kind, text, request, setup = source_kind(source), os.fspath(source), request or Request(), setup or Setup()
    measured = kind is SourceKind.TABLE or (kind is SourceKind.BUILT_IN and text.lower() in BUILT_IN_TABLES)
    if not measured and request != Request():
        built_in = "a set of pictures" if text.lower() in BUILT_IN_PICTURES else "generated data"
        what = {SourceKind.EXPERIMENT: "a saved experiment", SourceKind.LINK: "a link"}.get(kind, built_in)
        raise NnsimError(
            f"The target, inputs, task, gaps, split and the options on reading go with a table, and this is {what}."
        )
    if measured and setup.test_fraction is not None:
        if request.split == BY_COLUMN:
            raise NnsimError("The table's own column says which rows are test rows, so it takes no test fraction.")
        if kind is SourceKind.TABLE:
            request = request._replace(split=request.split or BY_COPIES)
    if kind in (SourceKind.EXPERIMENT, SourceKind.LINK):
        document = read_document(source) if kind is SourceKind.EXPERIMENT else playground_document(text)
        experiment, notices = setup.applied(document.experiment)
        told = (document.notice,) if document.notice else ()
        return Opened(document.with_experiment(experiment), Report(notices=(*told, *notices)))
    if kind is SourceKind.BUILT_IN and text.lower() in BUILT_IN_PICTURES:
        return Opened(Document(setup.applied(_on_pictures(text.lower()))[0]), Report())
    settings = setup.settings()
    if kind is SourceKind.TABLE:
        dataset, report = table_dataset(source, request, progress)
    else:
        dataset, report = _built_in(text.lower(), request, settings.seed)
    return Opened(Document(setup.new_experiment(dataset, standardise=measured)), report)
