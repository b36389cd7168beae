"""A network's answer for each of some picture files."""

import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nnsim.errors import NnsimError
from nnsim.files.pictures.decoding import SCAN_SIDE, as_scan
from nnsim.files.pictures.folders import opened_picture
from nnsim.files.pictures.forms import Member, PictureForm, is_idx_name, members_of, picture_form, plain_file, readable
from nnsim.files.pictures.haul import PictureWish
from nnsim.files.pictures.reading import read_haul
from nnsim.files.spreadsheet import Cell, prediction_columns
from nnsim.files.tables.table import Progress, Reading, part_of
from nnsim.model.data.fitting import Pixels
from nnsim.model.data.pictures import as_bytes, picture_shape
from nnsim.model.data.preparing import all_prepared
from nnsim.model.experiment import Experiment

_VALUES_AT_ONCE = 200_000
# A picture's name, and its pixels or why there are none.
_Found = Iterator[tuple[str, Pixels | str]]


def _in_files(named: Sequence[tuple[str, Member]], progress: Progress) -> _Found:
    for number, (name, member) in enumerate(named):
        progress(number / len(named))
        try:
            yield name, as_scan(opened_picture(member, SCAN_SIDE)[0])
        except NnsimError as error:
            yield name, str(error)


def _pictures_at(given: str, reading: Reading, notices: list[str], progress: Progress) -> _Found:
    path, name = Path(given).expanduser(), readable(given)
    if not path.exists():
        raise NnsimError(f"There is no file “{name}”.")
    form = picture_form(path)
    if form is PictureForm.ONE:
        yield from _in_files([(name, Member((path.name,), partial(plain_file, path)))], progress)
        return
    if path.is_dir() or (form is not PictureForm.NPZ and zipfile.is_zipfile(path) and path.suffix.lower() == ".zip"):
        with members_of(path) as found:
            members = list(found)
            if pictures := [(str(Path(name, *member.parts)), member) for member in members if member.is_picture]:
                yield from _in_files(pictures, progress)
                return
        if path.is_dir() and not any(is_idx_name(member.name) for member in members):
            raise NnsimError(f"“{name}” holds no pictures.")
    haul = read_haul(path, reading, PictureWish(), progress)
    notices += [*haul.notices, *haul.skip_notices()]
    for number, pixels in enumerate(haul.pixels, 1):
        yield f"{name}, picture {number}", as_bytes(pixels[0] if len(pixels) == 1 else pixels.transpose(1, 2, 0))


def classified(
    experiment: Experiment[Any], paths: Sequence[str], reading: Reading, progress: Progress
) -> tuple[list[list[Cell]], list[str]]:
    """A header and a row for each picture, and what to tell the user. Each is prepared like the training pictures."""
    names, stack, problems, notices = list[str](), list[Pixels](), dict[int, str](), list[str]()
    blank, waiting = np.zeros(picture_shape(experiment.dataset.layout)[1:], np.uint8), list[Pixels]()
    for number, path in enumerate(paths):
        share = part_of(progress, number / len(paths), (number + 1) / len(paths))
        for name, pixels in _pictures_at(path, reading, notices, share):
            if isinstance(pixels, str):
                problems[len(names)] = pixels
            names.append(name)
            waiting.append(blank if isinstance(pixels, str) else pixels)
            if len(waiting) * waiting[-1].size > _VALUES_AT_ONCE:
                stack += all_prepared(waiting, experiment.dataset)
                waiting.clear()
    stack += all_prepared(waiting, experiment.dataset)
    if len(problems) == len(names):
        raise NnsimError(f"Cannot read “{names[0]}”: {problems[0]}." if names else "There are no pictures.")
    outputs = experiment.predict(np.array(stack))
    columns = prediction_columns(experiment, outputs, outputs.argmax(axis=1))
    rows: list[list[Cell]] = [["file", *columns, "problem"]]
    for row, (name, *answer) in enumerate(zip(names, *columns.values(), strict=True)):
        rows.append([name, *([None] * len(answer) if row in problems else answer), problems.get(row)])
    return rows, notices + [f"No prediction for “{names[row]}”: {why}." for row, why in list(problems.items())[:8]]
