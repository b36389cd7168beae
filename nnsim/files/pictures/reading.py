"""Reading a set of pictures in any of its forms. Any thread may call."""

import re
import struct
import tokenize
import zipfile
import zlib
from functools import partial
from pathlib import Path

from nnsim.errors import NnsimError
from nnsim.files.pictures.arrays import idx_stacks, npz_stacks
from nnsim.files.pictures.folders import read_folder
from nnsim.files.pictures.forms import Member, PictureForm, is_idx_name, members_of, picture_form, plain_file, readable
from nnsim.files.pictures.haul import Haul, PictureWish, picture_dataset
from nnsim.files.pictures.pixel_tables import read_pixel_table
from nnsim.files.pictures.stacks import haul_of
from nnsim.files.tables.table import Progress, Reading, part_of
from nnsim.model.data.dataset import Dataset

ONE_PICTURE = "It is one picture. A set to learn from is a folder or a zip with a folder for each class."
_DAMAGE = (
    *(EOFError, ValueError, SyntaxError, NotImplementedError),
    *(struct.error, tokenize.TokenError, zlib.error, zipfile.BadZipFile),
)


def _haul(source: Path | str, reading: Reading, wish: PictureWish, progress: Progress) -> Haul:
    form = None if isinstance(source, str) else PictureForm.FOLDER if source.is_dir() else picture_form(source)
    if isinstance(source, str) or form is None:
        return read_pixel_table(source, reading, wish, progress)
    if form is PictureForm.ONE:
        raise NnsimError(ONE_PICTURE)
    if (reading, wish.label) != (Reading(), None):
        raise NnsimError("It is no table, so the target and the options on reading do not go with it.")
    if form is PictureForm.IDX:
        files = [
            source,
            *(file for file in sorted(source.parent.iterdir()) if is_idx_name(file.name) and file.is_file()),
        ]
        chosen, *beside = (Member((readable(file.name),), partial(plain_file, file)) for file in files)
        return haul_of(idx_stacks([chosen], beside), wish, progress)
    with members_of(source) as found:
        members = list(found)
        if form is PictureForm.NPZ:
            return haul_of(npz_stacks(members), wish, progress)
        if (idx := [m for m in members if is_idx_name(m.name)]) and sum(m.is_picture for m in members) < 4:
            return haul_of(idx_stacks(idx, idx), wish, progress)
        return read_folder(members, wish, progress)


def _title(source: Path | str) -> str:
    return "the pasted text" if isinstance(source, str) else f"“{readable(source.resolve().name)}”"


def read_haul(source: Path | str, reading: Reading, wish: PictureWish, progress: Progress | None = None) -> Haul:
    """From a file, a folder or a table's text. There may be no labels."""
    try:
        return _haul(source, reading, wish, part_of(progress, 0, 1))
    except NnsimError as error:
        cause = f"{str(error)[0].upper()}{str(error)[1:].removesuffix('.')}."
    except OSError as error:
        cause = f"{error.strerror or 'It is damaged'}."
    except _DAMAGE:
        cause = "It is damaged."
    raise NnsimError(f"Cannot read {_title(source)}. {cause}")


def read_pictures(
    source: Path | str, reading: Reading, wish: PictureWish, progress: Progress | None = None
) -> tuple[Dataset, Haul]:
    haul, file = read_haul(source, reading, wish, progress), None if isinstance(source, str) else source.resolve()
    name = (
        readable(file.name if file.is_dir() else re.sub(r"(?<=.)(\.\w+)?(\.gz)?$", "", file.name, count=1))
        if file
        else ""
    )
    try:
        return picture_dataset(haul, name or "Pasted pictures").changed(source=file), haul
    except NnsimError as error:
        beside = " Its labels file must be beside it, with “labels” for “images” in its name."
        is_lone = haul.labels is None and file and picture_form(file) is PictureForm.IDX
        raise NnsimError(f"Cannot read {_title(source)}. {error}{beside if is_lone else ''}") from None
