"""From a text file's bytes to its lines."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import Any

from nnsim.errors import NnsimError
from nnsim.files.tables.cells import BETWEEN, quoted
from nnsim.files.tables.table import Progress

_BLOCK, _LONGEST_LINE = 1 << 18, 1 << 21
_LINE_END = re.compile(r"\r\n?|\n|\Z")
# Among all code pages, charset-normalizer misreads many short Western files.
_LIKELY = ["utf_8", "utf_16", "cp1252"]
# Symbols among digits are usual in a table, so it is to go by valid bytes and not by how the text looks.
_BY_VALIDITY: dict[str, Any] = {"steps": 1, "chunk_size": 1, "threshold": 100, "preemptive_behaviour": False}


def decoded(data: bytes, chosen: str | None) -> tuple[str, str]:
    """The text, and the usual name of its encoding."""
    from charset_normalizer import from_bytes

    try:
        if chosen is not None:
            return data.decode(chosen), codecs.lookup(chosen).name
        if (match := from_bytes(data, cp_isolation=_LIKELY, **_BY_VALIDITY).best()) is not None:
            return str(match), codecs.lookup(match.encoding).name
    except UnicodeError:
        pass
    except LookupError, ValueError:
        raise NnsimError(f"There is no encoding called {quoted(str(chosen))}. Try utf-8, utf-16 or cp1250.") from None
    tried = f"the encoding {chosen}" if chosen else "UTF-8, UTF-16 or Windows-1252"
    raise NnsimError(f"Some of it is not text in {tried}. Choose its encoding (--encoding), or save it as UTF-8.")


def lines_of(text: str, progress: Progress) -> Iterator[str]:
    """Each ends in a line feed, whatever ends it in the file."""
    start = int(text.startswith("\ufeff"))
    while start < len(text):
        end = next(_LINE_END.finditer(text, start + _BLOCK, start + _LONGEST_LINE)).end()
        if end == start + _LONGEST_LINE:
            raise NnsimError(f"nnsim takes at most {_LONGEST_LINE:,} characters in a line of a table.")
        # Ctrl+Z ends files from DOS.
        yield from io.StringIO(text[start:end].replace(BETWEEN, "").removesuffix("\x1a"), newline=None)
        progress((start := end) / len(text))
