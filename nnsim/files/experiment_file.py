"""The .nnsim file: a zip of one versioned JSON document and its arrays as .npy. Nothing is pickled."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from nnsim.errors import NnsimError
from nnsim.files import schema
from nnsim.files.atomic import PathLike, replacing
from nnsim.files.document import Document, Work
from nnsim.files.restoring import restored_experiment, restored_view
from nnsim.files.storing import experiment_section, view_section
from nnsim.model import limits
from nnsim.model.evaluation import require_experiment
from nnsim.model.experiment import Experiment

SUFFIX = ".nnsim"
VERSION = 1
_CONTENTS = "experiment.json"
_LARGEST_CONTENTS = 50_000_000
# Compressing more than this would make Save slow, and measurements hardly shrink anyway.
_COMPRESS_UP_TO = 1_000_000


class _Header(msgspec.Struct):
    format: str
    version: int


class _WorkSection(schema.Section):
    lesson: str
    student: str
    step: schema.Count
    experiments: dict[schema.Count, schema.ExperimentSection]
    answers: dict[schema.Count, str]


class _Contents(schema.Section):
    format: str
    version: int
    experiment: schema.ExperimentSection
    view: schema.ViewSection
    hidden: list[str] = []
    locked: list[str] = []
    work: _WorkSection | None = None


def write_document(document: Document, path: PathLike) -> None:
    arrays: dict[int, tuple[str, NDArray[Any]]] = {}

    def store(name: str, values: NDArray[Any]) -> str:
        return arrays.setdefault(id(values), (f"{len(arrays)}-{name}.npy", values))[0]

    contents = _Contents(
        format="nnsim",
        version=VERSION,
        experiment=experiment_section(document.experiment, store),
        view=view_section(document.view),
        hidden=sorted(document.hidden),
        locked=sorted(document.locked),
    )
    if work := document.work:
        contents.work = _WorkSection(
            lesson=work.lesson,
            student=work.student,
            step=work.step,
            experiments={step: experiment_section(e, store) for step, e in work.experiments.items()},
            answers=dict(work.answers),
        )
    try:
        text = msgspec.json.format(msgspec.json.encode(contents))
    except UnicodeError:
        raise NnsimError("A name in the experiment is not valid text, so it cannot be saved.") from None
    limits.Limit(_LARGEST_CONTENTS, "bytes of names and text in a file").check(len(text))
    size = len(text) + sum(values.nbytes + 256 for _, values in arrays.values())
    limits.FILE_BYTES.check(size)
    compression = zipfile.ZIP_DEFLATED if size < _COMPRESS_UP_TO else zipfile.ZIP_STORED
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w", compression, compresslevel=1) as archive:
        archive.writestr(_CONTENTS, text)
        for name, values in arrays.values():
            with archive.open(name, "w") as member:
                np.save(member, values, allow_pickle=False)


def _read(archive: zipfile.ZipFile) -> Document:
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    limits.FILE_BYTES.check(sum(sizes.values()))
    limits.Limit(_LARGEST_CONTENTS, "bytes of names and text in a file").check(sizes[_CONTENTS])
    text = archive.read(_CONTENTS)
    header = msgspec.json.decode(text, type=_Header)
    if header.format != "nnsim" or header.version < 1:
        raise KeyError(_CONTENTS)
    if header.version > VERSION:
        raise NnsimError(f"A newer nnsim saved it, in format {header.version}. Update nnsim to open it.")
    contents = msgspec.json.decode(text, type=_Contents)
    fetched = 0

    def fetch(name: str) -> NDArray[Any]:
        nonlocal fetched
        fetched += sizes[name]  # a member may be named any number of times
        limits.FILE_BYTES.check(fetched // 8)
        with archive.open(name) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    work = None
    if stored := contents.work:
        experiments = {step: restored_experiment(section, fetch) for step, section in stored.experiments.items()}
        work = Work(stored.lesson, stored.student, stored.step, experiments, stored.answers)
    experiment, view = restored_experiment(contents.experiment, fetch), restored_view(contents.view)
    return Document(experiment, view, frozenset(contents.hidden), frozenset(contents.locked), work)


def read_document(path: PathLike) -> Document:
    file = Path(path).expanduser()
    try:
        limits.FILE_BYTES.check(file.stat().st_size)
        with zipfile.ZipFile(file) as archive:
            return _read(archive)
    except NnsimError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.strerror}." if error.strerror else "It is damaged."
    except msgspec.ValidationError as error:
        cause = f"It is damaged: {error}."
    except _DAMAGE:
        cause = "It is damaged, or it is not an nnsim experiment."
    raise NnsimError(f"Cannot open “{file.name}”. {cause}")


# What zipfile, msgspec and NumPy raise on broken bytes. RuntimeError covers deep nesting and encryption.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.DecodeError,
    KeyError,
    ValueError,
    EOFError,
    RuntimeError,
    MemoryError,
)


def save(experiment: Experiment, path: PathLike) -> None:
    """Write a .nnsim file, from which training goes on with exactly the same results."""
    write_document(Document(require_experiment(experiment)), path)


def load(path: PathLike) -> Experiment:
    """Read a .nnsim file."""
    return read_document(path).experiment
