"""What a file holds: a table packed in an archive, a workbook, text, or a form that nnsim does not read."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib

from nnsim.errors import NnsimError
from nnsim.files.tables.cells import listed
from nnsim.model import limits

FORMS = "nnsim reads CSV, TSV, aligned text, ARFF, XLSX and ODS."
_PLAIN_SUFFIXES = (".csv", ".tsv", ".tab", ".dat", ".data", ".arff", ".xlsx", ".xlsm", ".xls", ".ods")
# The endings to offer in a file dialog. What a file is, is decided by what it holds.
TABLE_SUFFIXES = (*_PLAIN_SUFFIXES, ".txt", ".gz", ".bz2", ".xz", ".zip")
WORKBOOKS = _ZIP, _ = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COMPRESSED = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_BINARY = {
    "a NumPy file (.npy or .npz)": rb"\x93NUMPY",
    "a MATLAB file (.mat)": rb"MATLAB \d\.\d MAT-file|Octave-1-|\0{4}.{8}\0{4}[^\0]\0{3}[A-Za-z]\w*\0",
    "an HDF5 file": rb"\x89HDF",
    "a Parquet or Arrow file": rb"PAR1\x15|ARROW1\0",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an R data file": rb"RD[AXB]\d\n|X\n\0\0",
    "an SPSS, Stata or SAS file": rb"\$FL[23]@|<stata_dta>|[\x71-\x73][\x01\x02]\x01\0|\0{12}\xc2\xea|HEADER RECORD\*",
    "an SQLite database": rb"SQLite format 3",
    "an IDX file": rb"\0\0[\x08-\x0e][\x01-\x04]",
    "a tar, 7z or RAR archive": rb".{257}ustar[\0 ]|7z\xbc\xaf|Rar!\x1a",
    "a PDF file": rb"%PDF-",
    "UTF-16 without a byte-order mark, which needs its encoding chosen (utf-16-le or utf-16-be)": rb"\0?([\t-~]\0){8}",
    "not a table, nor any text": rb"(?!\xff\xfe|\xfe\xff)(.{0,40}?[\0-\x08\x0e-\x19]){6}",
}
_PAIRS = r"([ \t]+(qid|\d+):[-+\d.eE]+){1,9}+(\s*[#\r\n]|[ \t]+\d+:|\Z)"
_TEXT = {
    "JSON": r'\s*(\{\s*["}]|\[\s*[\[{]|\[[^\],]*,[^\]]*\]\s*(\Z|\n\[))',
    "HTML or XML": r"(?i)\s*<(!doctype|html|\?xml|table)",
    "an Octave file (.mat)": r"(#.*\n)?# name: \w+\s+# type: ",
    "in the Matrix Market format": "%%MatrixMarket",
    # A label, then pairs like 3:0.5 that are not just times of day.
    "in the LIBSVM format": r"(#.*\n|[-+\d]*\s*\n)*+(?!\S+([ \t]+(\d\d|[3-9]):\d\d)+\s*\n)[-+\w.,]+" + _PAIRS,
}


def check_form[Content: (bytes, str)](content: Content) -> None:
    """Refuse by its name a form that is known, but no table."""
    for name, pattern in (_TEXT if isinstance(content, str) else _BINARY).items():
        if re.match(pattern, content[:20_000], 0 if isinstance(content, str) else re.DOTALL):
            raise NnsimError(f"It is {name}. {FORMS}")


def _from_zip(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.FILE_BYTES.check(sum(member.file_size for member in archive.infolist()))
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.[^./]|__MACOSX)", name)]
        if {"[Content_Types].xml", "_rels/.rels", "content.xml"} & {*archive.namelist()}:
            return data
        arrays = [name for name in names if name.endswith(".npy")][:1]
        tables = [name for name in names if name.lower().endswith(_PLAIN_SUFFIXES)]
        tables = tables or arrays or [name for name in names if not re.search(r"(?i)readme|licen|\.names$", name)]
        if len(tables) != 1:
            raise NnsimError(f"It is a zip file of {listed(tables) or 'no table'}. Unpack it, and open one table.")
        return archive.read(tables[0])


def unpacked(data: bytes) -> bytes:
    """The one file in an archive. A workbook and anything else stay as they are."""
    try:
        # Twice, as what an archive holds may be compressed, or a workbook whose size needs checking.
        for _ in range(2):
            for start, opened in _COMPRESSED.items():
                if re.match(start, data):
                    data = opened(io.BytesIO(data)).read(limits.FILE_BYTES.most + 1)  # type: ignore[operator]
            limits.FILE_BYTES.check(len(data))
            data = _from_zip(data) if data.startswith(_ZIP) else data
        return data
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = "protected by a password" if "password" in str(error) else "a damaged workbook or archive"
        raise NnsimError(f"It is {cause}. {FORMS}") from None
