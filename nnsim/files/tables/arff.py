"""Weka's ARFF: declared attributes, then rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nnsim.errors import NnsimError
from nnsim.files.tables.cells import Row, quoted
from nnsim.files.tables.layout import COLUMNS

_ATTRIBUTE = re.compile(r"""@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(\S.*)""", re.IGNORECASE)
_SPARSE_ENTRY = re.compile(r"""\s*(\d{1,9})\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,]*)\s*(?:,|$)""")


class Attribute(NamedTuple):
    name: str
    values: tuple[str, ...]  # those declared for a nominal attribute


def is_arff(head: Iterable[str]) -> bool:
    first = next((line for line in map(str.strip, head) if line and not line.startswith("%")), "")
    return bool(re.match(r"@(relation|attribute)\s", first, re.IGNORECASE))


def _values(text: str, line: int) -> list[str]:
    quote = '"' if re.search(r'(?:^|,)\s*"', text) else "'"
    try:
        cells = next(csv.reader([text], quotechar=quote, escapechar="\\", skipinitialspace=True), [])
    except csv.Error:
        raise NnsimError(f"Line {line:,} cannot be split into values.") from None
    cells = [cell.strip() for cell in cells]
    return [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell for cell in cells]


def _sparse(text: str, line: int, zeros: list[str]) -> list[str]:
    """{1 X, 3 Y} lists only the values that are not 0."""
    row, inside, start = zeros.copy(), text[1:].removesuffix("}").strip(), 0
    while start < len(inside):
        entry = _SPARSE_ENTRY.match(inside, start)
        if not entry or int(entry[1]) >= len(row) or not text.endswith("}"):
            raise NnsimError(f"Line {line:,} is not a sparse row of these attributes: {quoted(text)}.")
        row[int(entry[1])], start = "".join(_values(entry[2], line)), entry.end()
    return row


def _rows(lines: Iterator[tuple[int, str]], attributes: list[Attribute]) -> Iterator[Row]:
    zeros = [attribute.values[0] if attribute.values else "0" for attribute in attributes]
    for line, text in lines:
        if text.startswith("{"):
            row = _sparse(text, line, zeros)
        elif "," not in text:
            row = _values(",".join(text.split()) if len(attributes) > 1 else text, line)
        else:
            row = _values(text, line) if "'" in text or '"' in text or " " in text else text.split(",")
        yield line, ["" if cell == "?" else cell for cell in row] if "?" in text else row


def read_arff(text: Iterable[str]) -> tuple[list[Attribute], Iterator[Row]]:
    lines = ((number, line) for number, line in enumerate(map(str.strip, text), 1) if line and line[0] != "%")
    attributes: list[Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes, _rows(lines, attributes)
        if line.lower().startswith("@attribute"):
            parts = _ATTRIBUTE.fullmatch(line)
            if not parts or parts[2].lower().startswith("relational"):
                raise NnsimError(f"Line {number:,} is not an attribute that nnsim can read: {quoted(line)}.")
            listed = parts[2][1:].rpartition("}")[0] if parts[2].startswith("{") else ""
            name = parts[1][1:-1] if parts[1][0] in "'\"" else parts[1]
            attributes.append(Attribute(name, tuple(_values(listed, number))))
            COLUMNS.check(len(attributes))
    raise NnsimError("It begins like an ARFF file, but has no @attribute lines followed by @data.")
