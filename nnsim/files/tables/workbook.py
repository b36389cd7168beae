"""The rows of a sheet in a workbook from Excel or LibreOffice."""

import contextlib
import datetime
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from nnsim.errors import NnsimError
from nnsim.files.tables.cells import BETWEEN, EXACT, Row, quoted
from nnsim.files.tables.decoding import FORMS
from nnsim.files.tables.layout import COLUMNS, HEAD
from nnsim.files.tables.numbers import is_number
from nnsim.files.tables.table import Progress
from nnsim.model import limits

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Sheet(NamedTuple):
    name: str
    names: tuple[str, ...]  # of all sheets in the workbook
    rows: Iterator[Row]


def is_workbook(start: bytes) -> bool:
    return start.startswith((_ZIP, _OLD_EXCEL))


def _text(value: Any) -> str:
    if isinstance(value, float):
        return EXACT + repr(value).removesuffix(".0")
    if isinstance(value, str):
        return value.replace(BETWEEN, "").strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return EXACT + str(value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    return str(value.value)  # an error, such as #DIV/0!


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """Turns what the libraries raise on broken bytes into a message."""
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        raise NnsimError("It is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, ValueError, OverflowError, NotImplementedError) as error:
        if "limit exceeded" in str(error):
            raise NnsimError(f"nnsim takes at most {limits.CELLS.most:,} {limits.CELLS.what}.") from None
        raise NnsimError(f"It is a damaged workbook, or none at all. {FORMS}") from None
    except BaseException as error:
        # A panic in calamine's Rust arrives as an exception that cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise NnsimError("It is a damaged workbook.") from None


def _rows(sheet: Any, progress: Progress) -> Iterator[Row]:
    if not sheet.height or not sheet.width:
        return
    with _explained():
        # The rows start at the top of the sheet, even where the cells in use start lower.
        for number, row in enumerate(sheet.iter_rows(preserve_errors=True), 1):
            if not number % max(1, 20_000 // sheet.width):
                progress(number / (sheet.end[0] + 1))
            yield number, list(map(_text, row))


def _holds_data(sheet: Any) -> bool:
    """Unlike a sheet of notes, which is narrow, or short and has few numbers."""
    if sheet.width < 2 or sheet.height < 3:
        return False
    rows = (row for _, row in _rows(sheet, lambda _: None))
    return bool(sheet.height > 30 or sum(any(map(is_number, row)) for row in rows) > sheet.height / 2)


def read_sheet(file: BinaryIO, wanted: str | int | None, progress: Progress) -> Sheet:
    """The sheet with that name or number, or else the first that holds data."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _explained():
        if file.read(len(_ZIP)) == _ZIP:
            with zipfile.ZipFile(file) as archive:
                limits.FILE_BYTES.check(sum(member.file_size for member in archive.infolist()))
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = tuple(sheet.name for sheet in listed)
            visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
            best = None
            for name in (visible or names) if wanted is None else [_named(wanted, names)]:
                progress(0)
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if _holds_data(sheet):
                    best = sheet
                    break
                if best is None or sheet.height * sheet.width > best.height * best.width:
                    best = sheet
    if best is None:
        raise NnsimError("The workbook has no sheet with cells.")
    COLUMNS.check(best.width)
    if (best.height - HEAD) * best.width > limits.CELLS.most:
        limits.CELLS.check(best.height * best.width)
    return Sheet(best.name, names, _rows(best, progress))


def _named(wanted: str | int, names: tuple[str, ...]) -> str:
    known = {str(number): name for number, name in enumerate(names, 1)} | {name.casefold(): name for name in names}
    if (name := known.get(str(wanted).casefold())) is None:
        raise NnsimError(f"It has no sheet {quoted(str(wanted))}. Its sheets are {', '.join(map(quoted, names))}.")
    return name
