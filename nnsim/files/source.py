"""A SOURCE, as the commands and the window take it: a saved experiment, data, a link or a built-in name."""

import os
import re
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from nnsim.errors import NnsimError
from nnsim.files.atomic import PathLike, checked_path
from nnsim.files.built_in import BUILT_IN_NAMES, BUILT_IN_TABLES, built_in_dataset, built_in_text
from nnsim.files.document import Document
from nnsim.files.experiment_file import is_experiment_file, read_document
from nnsim.files.pictures.built_in import BUILT_IN_PICTURES, built_in_pictures
from nnsim.files.pictures.forms import PictureForm, picture_form
from nnsim.files.playground import is_playground_link, playground_document
from nnsim.files.tables.importing import Report, Request, imported
from nnsim.files.tables.reading import pasted_table, read_table
from nnsim.files.tables.table import Progress, part_of
from nnsim.files.training_setup import Setup
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.holdout import BY_COLUMN, BY_COPIES

_TABLE_OPTIONS = "The target, inputs, task, gaps, split and the options on reading go with a table"


class SourceKind(Enum):
    EXPERIMENT = auto()
    TABLE = auto()
    PICTURES = auto()
    SCAN = auto()  # one picture
    LINK = auto()
    BUILT_IN = auto()


class Opened(NamedTuple):
    document: Document
    report: Report


def source_kind(source: PathLike) -> SourceKind:
    """Quick, whatever the file's size. The user's own comes before a built-in name. Raises if there is neither."""
    text = os.fspath(source)
    # Unlike pathlib's, these functions take any text, however long or odd, without raising.
    path = os.path.expanduser(text)  # noqa: PTH111
    is_folder = os.path.isdir(path)  # noqa: PTH112
    if os.path.exists(path):  # noqa: PTH110
        if not is_folder and is_experiment_file(Path(path)):
            return SourceKind.EXPERIMENT
        if form := picture_form(Path(path)):
            return SourceKind.SCAN if form is PictureForm.ONE else SourceKind.PICTURES
        if not is_folder:
            return SourceKind.TABLE
    if is_playground_link(text):
        return SourceKind.LINK
    if text.lower() in (*BUILT_IN_NAMES, *BUILT_IN_PICTURES):
        return SourceKind.BUILT_IN
    if is_folder:
        raise NnsimError(f"“{text}” is a folder, with no folders of pictures in it. Choose a file in it.")
    if re.match("https?://", text):
        raise NnsimError("The only links that nnsim opens are TensorFlow Playground's. Download the file first.")
    if re.search(r"[./\\]", text):
        raise NnsimError(f"There is no file “{text}”.")
    names = ", ".join(name for name in (*BUILT_IN_NAMES, *BUILT_IN_PICTURES) if not name.startswith("playground"))
    raise NnsimError(f"There is no file or built-in data set called “{text}”. Built in are: {names}.")


def table_dataset(path: PathLike, request: Request, progress: Progress | None = None) -> tuple[Dataset, Report]:
    table = read_table(path, request.reading, part_of(progress, 0, 0.95))
    dataset, report = imported(table, request, part_of(progress, 0.95, 1))
    return dataset.changed(source=checked_path(path).resolve()), report


def _as_table(file: Path, request: Request, setup: Setup, progress: Progress | None) -> tuple[Dataset, Report]:
    """With a word on pictures, where a wide table seems to hold some."""

    def advice() -> str:
        from nnsim.files.pictures.pixel_tables import looks_like_pixels

        is_meant = setup.form or setup.model or not file.is_file() or not looks_like_pixels(file)
        return (
            "" if is_meant else 'Its rows look like pictures. For those, use --as images, or form="images" in Python.'
        )

    try:
        dataset, report = table_dataset(file, request, progress)
    except NnsimError as error:
        raise NnsimError(f"{error} {advice()}".strip()) from None
    told = advice() if len(dataset.input_columns) > 30 else ""
    return dataset, report._replace(notices=(*report.notices, *filter(None, [told])))


def _built_in(name: str, request: Request, seed: int) -> tuple[Dataset, Report]:
    dataset = built_in_dataset(name, seed)
    if request == Request():
        return dataset, Report()
    chosen, report = imported(pasted_table(built_in_text(name), request.reading), request)
    return chosen.changed(name=dataset.name, credit=dataset.credit), report


def _on_pictures(
    source: PathLike, kind: SourceKind, request: Request, setup: Setup, progress: Progress | None
) -> Opened:
    from nnsim.files.pictures.haul import PictureWish  # no dense launch waits for these
    from nnsim.files.pictures.reading import read_pictures

    if setup.form == "table":
        raise NnsimError("Pictures and convolutional networks do not go with reading it as a table.")
    label, is_own = request.target if isinstance(request.target, str | int) else None, kind is not SourceKind.BUILT_IN
    if request != (Request(label, reading=request.reading) if is_own else Request()):
        raise NnsimError(f"{_TABLE_OPTIONS}, and this is a set of pictures.")
    if not is_own:
        return Opened(
            Document(setup.on_pictures(built_in_pictures(os.fspath(source).lower(), setup.seed or 0))), Report()
        )
    dataset, haul = read_pictures(checked_path(source), request.reading, PictureWish(label=label), progress)
    return Opened(
        Document(setup.on_pictures(dataset)), Report(len(haul.skipped), (*haul.notices, *haul.skip_notices()))
    )


def open_source(
    source: PathLike, request: Request | None = None, setup: Setup | None = None, progress: Progress | None = None
) -> Opened:
    """An experiment that is ready to train. All of `request` and `setup` is either applied or refused."""
    kind, name, request, setup = source_kind(source), os.fspath(source).lower(), request or Request(), setup or Setup()
    wants_pictures = setup.form == "images" or setup.model == "convolutional"
    if (
        kind in (SourceKind.PICTURES, SourceKind.SCAN)
        or (kind is SourceKind.TABLE and wants_pictures)
        or (kind is SourceKind.BUILT_IN and name in BUILT_IN_PICTURES)
    ):
        document, report = _on_pictures(source, kind, request, setup, progress)
    elif wants_pictures and kind is not SourceKind.EXPERIMENT:
        raise NnsimError(f"This holds points, not pictures. Built-in pictures are: {', '.join(BUILT_IN_PICTURES)}.")
    else:
        document, report = _on_others(source, kind, request, setup, progress)
    if kind is not SourceKind.BUILT_IN and name in (*BUILT_IN_NAMES, *BUILT_IN_PICTURES):
        own = f"Opened your own “{os.fspath(source)}”, and not the built-in data set of that name."
        report = report._replace(notices=(own, *report.notices))
    return Opened(document, report)


def _on_others(source: PathLike, kind: SourceKind, request: Request, setup: Setup, progress: Progress | None) -> Opened:
    text = os.fspath(source)
    measured = kind is SourceKind.TABLE or (kind is SourceKind.BUILT_IN and text.lower() in BUILT_IN_TABLES)
    if not measured and request != Request():
        what = {SourceKind.EXPERIMENT: "a saved experiment", SourceKind.LINK: "a link"}.get(kind, "generated data")
        raise NnsimError(f"{_TABLE_OPTIONS}, and this is {what}.")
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
    settings = setup.settings()
    if kind is SourceKind.TABLE:
        dataset, report = _as_table(checked_path(source), request, setup, progress)
    else:
        dataset, report = _built_in(text.lower(), request, settings.seed)
    return Opened(Document(setup.new_experiment(dataset, standardise=measured)), report)
