"""Telling quickly whether a file or a folder holds pictures, and listing what is in it."""

import contextlib
import gzip
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from nnsim.errors import NnsimError
from nnsim.model import limits

PICTURE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff"),
    *(".webp", ".avif", ".heic", ".pgm", ".ppm", ".pbm"),
)
SET_SUFFIXES = (".zip", ".npz", "ubyte", "ubyte.gz", ".idx", ".idx.gz")
_LITTER = re.compile(r"\.|__MACOSX$|(?i:thumbs\.db|desktop\.ini)$")
_SIGNATURES = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP|.{4}ftyp(avif|hei|mif1)"
_IDX = rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]"
_OFFICE = {"[Content_Types].xml", "_rels/.rels", "content.xml"}
_FILES = limits.Limit(3 * limits.PICTURES.most, "files and folders in a set of pictures")
_GLANCE = 5000  # files


class PictureForm(Enum):
    ONE = auto()
    FOLDER = auto()  # or a zip of one
    NPZ = auto()
    IDX = auto()


class Member(NamedTuple):
    """A file in a folder or a zip."""

    parts: tuple[str, ...]  # its folders, then its name
    open: Callable[[], IO[bytes]]
    size: int = 0  # in a zip, the bytes that it unpacks to

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def is_picture(self) -> bool:
        return self.parts[-1].lower().endswith(PICTURE_SUFFIXES)


def readable(name: str) -> str:
    """A Mac spells accents apart, and a name in another encoding arrives with surrogates, which cannot be saved."""
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="replace"))


def _in_folder(folder: Path) -> Iterator[Member]:
    seen, count = set[str](), 0
    for root, folders, files in os.walk(folder, followlinks=True):
        _FILES.check(count := count + len(folders) + len(files))
        is_repeat = (real := os.path.realpath(root)) in seen
        seen.add(real)
        folders[:] = [] if is_repeat else sorted(name for name in folders if not _LITTER.match(name))
        above = tuple(map(readable, Path(root).relative_to(folder).parts))
        for name in () if is_repeat else sorted(files):
            if not _LITTER.match(name):
                yield Member((*above, readable(name)), partial(plain_file, Path(root, name)))


def plain_file(file: Path) -> IO[bytes]:
    if not file.is_file():  # a pipe would never answer
        raise FileNotFoundError
    return file.open("rb")


def _unpacking(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    """zipfile stops at the size that a member claims only with these two methods."""
    if entry.flag_bits & 1:
        raise NnsimError("it is protected by a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NnsimError("it is packed in an unusual way")
    return archive.open(entry)


def _in_zip(archive: zipfile.ZipFile) -> Iterator[Member]:
    _FILES.check(len(entries := archive.infolist()))
    limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in entries))
    for entry in sorted(entries, key=lambda entry: entry.filename):
        name = entry.filename
        if not entry.flag_bits & 0x800:  # a Mac writes UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        parts = tuple(readable(part) for part in re.split(r"[/\\]", name) if part not in ("", "."))
        if parts and not entry.is_dir() and not any(map(_LITTER.match, parts)):
            yield Member(parts, partial(_unpacking, archive, entry), entry.file_size)


@contextlib.contextmanager
def members_of(path: Path) -> Iterator[Iterator[Member]]:
    """Of a folder or a zip, without litter such as .DS_Store."""
    if path.is_dir():
        yield _in_folder(path)
    else:
        with zipfile.ZipFile(path) as archive:
            yield _in_zip(archive)


def opened_idx(stream: IO[bytes]) -> IO[bytes]:
    is_packed = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    return gzip.open(stream) if is_packed else stream  # type: ignore[return-value]


def is_idx_name(name: str) -> bool:
    return re.search(r"(?i)(ubyte|\.idx\d?)(\.gz)?$", name) is not None


def picture_form(path: Path) -> PictureForm | None:
    """By what it holds. A folder counts if some of its first files are pictures in folders, or IDX files."""
    try:
        if path.is_file() and not zipfile.is_zipfile(path):
            with path.open("rb") as stream:
                head = opened_idx(stream).read(16)
            if re.match(_SIGNATURES, head, re.DOTALL) or path.suffix.lower() in PICTURE_SUFFIXES:
                return PictureForm.ONE
            return PictureForm.IDX if re.match(_IDX, head) else None
        if path.is_file():
            with zipfile.ZipFile(path) as archive:
                names = archive.namelist()
            if _OFFICE & {*names} or all(name.endswith(".npy") for name in names):
                return PictureForm.NPZ if names and not _OFFICE & {*names} else None
            tables = sum(name.lower().endswith((".csv", ".tsv", ".arff", ".xlsx", ".data", ".txt")) for name in names)
            pictures = sum(name.lower().endswith(PICTURE_SUFFIXES) and "/" in name.replace("\\", "/") for name in names)
            is_set = pictures > 3 * (tables > 0) or any(map(is_idx_name, names))
            return PictureForm.FOLDER if is_set else None
        some = islice(_in_folder(path), _GLANCE)
        has_some = any((member.is_picture and len(member.parts) > 1) or is_idx_name(member.name) for member in some)
        return PictureForm.FOLDER if has_some else None
    except OSError, EOFError, ValueError, NotImplementedError, NnsimError, zlib.error, zipfile.BadZipFile:
        return None
