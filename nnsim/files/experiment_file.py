"""The .nnsim file: a zip of one versioned JSON document and its arrays as .npy. Nothing is pickled."""

import contextlib
import errno
import math
import re
import struct
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from nnsim.analysis.timeline import Recording
from nnsim.errors import NnsimError
from nnsim.files import schema
from nnsim.files.atomic import PathLike, checked_path, is_same_file, replacing
from nnsim.files.document import Document, Work
from nnsim.files.migrations import from_format_1
from nnsim.files.recordings import BUDGET, RecordingSection, recording_section, restored_recording
from nnsim.files.restoring import Shared, restored_experiment, restored_view
from nnsim.files.storing import experiment_section, view_section
from nnsim.model import limits
from nnsim.model.any_model import M
from nnsim.model.evaluation import require_experiment
from nnsim.model.experiment import Experiment

SUFFIX = ".nnsim"
VERSION = 2
_CONTENTS = "experiment.json"
_CONTENTS_BYTES = limits.Limit(50_000_000, "bytes of names and text in a file")
# Compressing more than this would make Save slow, and measurements hardly shrink anyway.
_COMPRESS_UP_TO = 1_000_000
_NPY_HEADER = re.compile(
    rb"\x93NUMPY\x01\x00..\{'descr': '(?P<type>[<>|](b1|[iu][1248]|f[48]))', "
    rb"'fortran_order': (?P<fortran>True|False), 'shape': \((?P<shape>[\d, ]{0,60})\), \} *\n",
    re.DOTALL,
)


class _Header(msgspec.Struct):
    format: str
    version: int


class _WorkSection(schema.Section):
    lesson: str
    student: str
    step: schema.Count
    experiments: dict[schema.Count, schema.ExperimentSection]
    answers: dict[schema.Count, str]
    recordings: dict[schema.Count, RecordingSection] = {}


class _Contents(schema.Section):
    format: str
    version: int
    experiment: schema.ExperimentSection
    view: schema.ViewSection
    hidden: list[str] = []
    locked: list[str] = []
    work: _WorkSection | None = None
    recording: RecordingSection | None = None


def is_experiment_file(file: Path) -> bool:
    """By its ending, or by its contents where it was saved without one."""
    if file.suffix.lower() == SUFFIX or not file.is_file():
        return file.suffix.lower() == SUFFIX
    try:
        with zipfile.ZipFile(file) as archive:
            return _CONTENTS in archive.namelist()
    except OSError, zipfile.BadZipFile, ValueError, NotImplementedError:
        return False


def table_source(experiment: Experiment) -> Path | None:
    """The file that the data was read from, unless that is an experiment, which may be saved over itself."""
    source = experiment.dataset.source
    return None if source is None or is_experiment_file(source) else source


def write_document(document: Document, path: PathLike) -> None:
    arrays: dict[object, tuple[str, NDArray[Any]]] = {}
    runs = [document.recording, *(document.work.recordings.values() if document.work else ())]
    budget = BUDGET // max(1, sum(run is not None and run.latest.progress.updates > 0 for run in runs))

    def store(name: str, values: NDArray[Any]) -> str:
        memory = (values.ctypes.data, values.shape, values.strides, values.dtype)
        return arrays.setdefault(memory, (f"{len(arrays)}-{name}.npy", values))[0]

    contents = _Contents(
        format="nnsim",
        version=VERSION,
        experiment=experiment_section(document.experiment, store),
        view=view_section(document.view),
        hidden=sorted(document.hidden),
        locked=sorted(document.locked),
        recording=document.recording and recording_section(document.recording, document.experiment, store, budget),
    )
    if work := document.work:
        contents.work = _WorkSection(
            lesson=work.lesson,
            student=work.student,
            step=work.step,
            experiments={step: experiment_section(e, store) for step, e in work.experiments.items()},
            answers=dict(work.answers),
            recordings={
                step: recording_section(run, work.experiments[step], store, budget)
                for step, run in work.recordings.items()
            },
        )
    try:
        text = msgspec.json.format(msgspec.json.encode(contents))
    except UnicodeError:
        raise NnsimError("A name in the experiment is not valid text, so it cannot be saved.") from None
    _CONTENTS_BYTES.check(len(text))
    size = len(text) + sum(values.nbytes + 256 for _, values in arrays.values())
    limits.SAVED_BYTES.check(size)
    compression = zipfile.ZIP_DEFLATED if size < _COMPRESS_UP_TO else zipfile.ZIP_STORED
    with (
        replacing(path, table_source(document.experiment)) as scratch,
        zipfile.ZipFile(scratch, "w", compression, compresslevel=1) as archive,
    ):
        archive.writestr(_CONTENTS, text)
        for name, values in arrays.values():
            with archive.open(name, "w") as member:
                np.save(member, values, allow_pickle=False)


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    """Never more than the member claims to hold. zipfile can stop there only with these two methods."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _array(content: bytes) -> NDArray[Any]:
    """The numbers in a .npy file. NumPy's reader would evaluate the header, and reserve whatever it claims."""
    found = _NPY_HEADER.match(content)
    if not found or found.end() != 10 + int.from_bytes(content[8:10], "little"):
        raise ValueError
    shape = [int(length) for length in found["shape"].replace(b",", b" ").split()]
    limits.PIXEL_VALUES._replace(what="values in an array").check(math.prod(max(length, 1) for length in shape))
    values = np.frombuffer(content, found["type"].decode(), offset=found.end())
    return values.reshape(shape, order="F" if found["fortran"] == b"True" else "C")


def _read(archive: zipfile.ZipFile, source: Path, with_runs: bool) -> Document:
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    limits.SAVED_BYTES.check(sum(sizes.values()))
    _CONTENTS_BYTES.check(sizes[_CONTENTS])
    text = _unpacked(archive, _CONTENTS)
    header = msgspec.json.decode(text, type=_Header)
    if header.format != "nnsim" or header.version < 1:
        raise KeyError(_CONTENTS)
    if header.version > VERSION:
        raise NnsimError(f"A newer nnsim saved it, in format {header.version}. Update nnsim to open it.")
    contents = msgspec.json.decode(text, type=_Contents)
    fetched, shared = 0, Shared(source)

    def fetch(name: str) -> NDArray[Any]:
        nonlocal fetched
        fetched += sizes[name]  # a member may be named any number of times
        limits.SAVED_BYTES.check(fetched // 8)
        return _array(_unpacked(archive, name))

    def restored(section: schema.ExperimentSection) -> Experiment:
        # A few bytes could otherwise ask for a million points or weights, any number of times.
        networks = [section.network, *([section.progress.first] if section.progress else [])]
        if section.data.inputs is None or any(network.weights is None and not network.tape for network in networks):
            raise NnsimError("It is damaged: its points or its weights are missing.")
        experiment = restored_experiment(section, fetch, shared)
        return from_format_1(experiment) if header.version == 1 else experiment

    def run(section: RecordingSection, shown: Experiment) -> Recording:
        return restored_recording(section, shown, restored, fetch)

    work = None
    if stored := contents.work:
        experiments = {step: restored(section) for step, section in stored.experiments.items()}
        runs = {step: run(section, experiments[step]) for step, section in stored.recordings.items() if with_runs}
        work = Work(stored.lesson, stored.student, stored.step, experiments, stored.answers, runs)
    experiment, view = restored(contents.experiment), restored_view(contents.view)
    # The open step is stored twice. In format 1, `nnsim train` advanced only the copy outside the work.
    own = work.experiments.get(work.step) if work else None
    if work and own and (own == experiment or own.progress.updates < experiment.progress.updates):
        work = replace(work, experiments={**work.experiments, work.step: experiment})
    recording = run(contents.recording, experiment) if contents.recording and with_runs else None
    return Document(experiment, view, frozenset(contents.hidden), frozenset(contents.locked), work, "", recording)


def read_document(path: PathLike, with_runs: bool = True) -> Document:
    """Without its runs' checkpoints, which only rewinding and saving need, it is read faster."""
    file = checked_path(path)
    try:
        limits.SAVED_BYTES.check(file.stat().st_size)
        if not file.is_file():
            raise NnsimError("It is a folder or a device, not a file.")
        with zipfile.ZipFile(file) as archive:
            return _read(archive, file.resolve(), with_runs)
    except NnsimError as error:
        cause = str(error)
    except OSError as error:
        # A damaged zip can point to before its own start, which the system calls an invalid argument.
        cause = f"{error.strerror}." if error.strerror and error.errno != errno.EINVAL else "It is damaged."
    except msgspec.ValidationError as error:
        cause = f"It is damaged: {error}."
    except _DAMAGE:
        cause = "It is damaged, or it is not an nnsim experiment."
    raise NnsimError(f"Cannot open “{file.name}”. {cause}")


# What zipfile, msgspec and NumPy raise on broken bytes. RuntimeError covers deep nesting and encryption.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    OverflowError,
    msgspec.DecodeError,
    KeyError,
    ValueError,
    TypeError,
    EOFError,
    RuntimeError,
    MemoryError,
)


def save(experiment: Experiment[M], path: PathLike) -> None:
    """Write a .nnsim file, from which training goes on with exactly the same results.

    Saved over the file that it was loaded from, it keeps the rest of that file, such as a student's answers.
    """
    document = Document(require_experiment(experiment))
    if is_same_file(path, experiment.dataset.source):
        with contextlib.suppress(NnsimError):
            document = read_document(path).with_experiment(document.experiment)
    write_document(document, path)


def load(path: PathLike) -> Experiment[Any]:
    """Read a .nnsim file."""
    return read_document(path, with_runs=False).experiment
