"""From a text file's bytes to its lines."""

import codecs
import io
import time
from collections.abc import Generator
from typing import Any, BinaryIO

from nnsim.errors import NnsimError
from nnsim.files.tables.cells import BETWEEN, quoted
from nnsim.files.tables.table import Progress

_BLOCK = 1 << 18
_LONGEST_LINE = 1 << 21
# Left to choose among all code pages, charset-normalizer misreads many short Western files.
_LIKELY = ["utf_8", "utf_16", "cp1252"]
# Symbols among digits look like a wrong encoding to it, and in a table they are usual. So it is given next to
# nothing to judge by looks, and goes by which encoding the bytes are valid in.
_BY_VALIDITY: dict[str, Any] = {"steps": 1, "chunk_size": 1, "threshold": 100, "preemptive_behaviour": False}
FORMS = "nnsim reads CSV, TSV, aligned text, ARFF, XLSX and ODS."
_CHOOSE = "Choose its encoding (--encoding), or save it as UTF-8."


def _telling_part(file: BinaryIO) -> bytes:
    """The first block with more than ASCII in it, as the rest of a large file would take long to weigh."""
    file.seek(0)
    part = next((block for block in iter(lambda: file.read(_BLOCK), b"") if not block.isascii()), b"")
    # A character has ended after an even number of bytes whose last is a digit or below.
    while len(part) >= _BLOCK and part[-1] > ord("9") and len(part) < 2 * _BLOCK and (more := file.read(2)):
        part += more
    return part


def encoding_of(file: BinaryIO, chosen: str | None) -> str:
    """The encoding's usual name."""
    if chosen is None:
        from charset_normalizer import from_bytes

        match = from_bytes(_telling_part(file), cp_isolation=_LIKELY, **_BY_VALIDITY).best()
        if match is None:
            raise NnsimError(f"It is not a table, or not text in UTF-8, UTF-16 or Windows-1252. {_CHOOSE}")
        chosen = match.encoding
    try:
        " ".encode(chosen)  # unlike `lookup`, this refuses codecs that are not for text
    except (LookupError, ValueError):
        raise NnsimError(f"There is no encoding called {quoted(chosen)}. Try utf-8, utf-16 or cp1250.") from None
    return codecs.lookup(chosen).name


def lines_of(file: BinaryIO, encoding: str, progress: Progress) -> Generator[str, None, None]:
    """Each ends in a line feed, whatever ends it in the file. The file is closed afterwards."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    with io.TextIOWrapper(file, encoding) as stream:
        try:
            text = stream.read(_BLOCK).lstrip("\ufeff")
            if sum(map(text[:4000].count, "\0\1\2\3\4\5\6\7\b")) > len(text[:4000]) / 20:
                raise NnsimError(f"It is not a table, or not text in the encoding {encoding}. {FORMS}")
            while text:
                rest = stream.readline(_LONGEST_LINE)
                if len(rest) == _LONGEST_LINE:
                    raise NnsimError(f"nnsim takes at most {_LONGEST_LINE:,} characters in a line of a table.")
                # Ctrl+Z ends files from DOS.
                yield from io.StringIO((text + rest).replace(BETWEEN, "").removesuffix("\x1a"))
                progress(file.tell() / size)
                # A read frees the GIL too briefly for the window to take it, yet restarts the window's wait for it.
                time.sleep(0.0002)
                text = stream.read(_BLOCK)
        except UnicodeError:
            raise NnsimError(f"Some of it is not text in the encoding {encoding}. {_CHOOSE}") from None
