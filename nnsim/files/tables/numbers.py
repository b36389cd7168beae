"""Numbers as people write them in tables: 1.5, 1,5, 1 234,5, $1,200, (300) or 12 kg."""

import contextlib
import functools
import math
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from nnsim.engine.names import Floats
from nnsim.files.tables.cells import BETWEEN, EXACT, Cells

_NOTHING = frozenset(
    ("", "?", "-", "--", "---", "–", "—", ".", "..", "...", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "nil")
) | {"missing", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# Not NFKC, which would turn 10² into 102.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(odd): plain
    for odds, plain in (("−–‐‑", "-"), ("\xa0\u202f\u2009", " "), ("’", "'"), ("\u200b\u200e\u200f\ufeff", ""))
    for odd in odds
}
_WRITTEN = re.compile(
    r"(?P<sign>[+-]?) ?(?P<money>(?:[A-Z]{0,2}\$|[€£¥₹₩₽]|(?:USD|EUR|GBP|CHF|JPY|INR) ))? ?(?P<late>[+-]?)"
    r"(?P<body>[.,]?\d(?:[\d.,]|[ '](?=\d{3}))*+)(?P<power>[eE][+-]?\d+)?"
    r" ?(?P<unit>(?:[^\W\d_]|[%‰°℃℉€$£¥₹₩₽㎡])(?:[^\W\d_]|[/·.]|(?<=m)[23]){0,11})?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<by>[., '])(?:\d\d(?P=by))*\d{3}(?:(?P=by)\d{3})*(?:(?!(?P=by))[.,]\d*)?")
_SIMPLE = re.compile(r"\d*[.,]?\d*")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_BARE, _VAST = re.compile(r"\s*-?\d+\.?\d*(?:e[+-]\d+)?"), re.compile(r"e\+?\d{3}")
_OTHER = {".": ",", ",": "."}


class Written(NamedTuple):
    """What a cell says by itself."""

    value: float  # where it can be read in two ways, with the mark as the decimal mark
    unit: str
    mark: str  # the decimal mark that it shows or implies, if any
    two_ways: bool  # like 1,234


def is_nothing(cell: str) -> bool:
    """Whether a cell among numbers says that its number is missing."""
    return cell.strip().lower() in _NOTHING


def written(cell: str) -> Written | None:
    """None unless the cell holds a number."""
    if cell.startswith(EXACT):
        with contextlib.suppress(ValueError):
            return Written(float(cell), "", "", False)
    text = (cell if cell.isascii() else cell.translate(_PLAIN)).strip().removeprefix("'")
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    elif text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    elif text.endswith("-") and text[-2:-1].isdigit():  # as accounting programs write it
        text = "-" + text[:-1]
    if len(text) > 400 or not (parts := _WRITTEN.fullmatch(text)) or (parts["sign"] and parts["late"]):
        return None
    sign, money, late, body, power, unit = parts.groups("")
    two_ways = not power and bool(_TWO_WAYS.fullmatch(body))
    if _SIMPLE.fullmatch(body):
        mark = "," if "," in body else "." if "." in body else ""
    elif grouped := _GROUPED.fullmatch(body):
        body = body.replace(grouped["by"], "")
        mark = "," if "," in body else "." if "." in body else _OTHER.get(grouped["by"], "")
    else:
        return None
    value = float(sign + late + body.replace(",", ".") + power)
    return Written(max(-1e308, min(value, 1e308)), money.strip() + unit, mark, two_ways)  # 1e400 is still a number


def usual_unit(sample: list[str]) -> str | None:
    """The unit, which may be empty, that most of the cells are numbers in. None if there is none."""
    read = functools.cache(written)
    units = Counter("" if _BARE.fullmatch(cell) else number.unit if (number := read(cell)) else None for cell in sample)
    return next((unit for unit, count in units.items() if 2 * count > len(sample)), None)


def decimal_marks(cells: Cells) -> set[str]:
    """The decimal marks that the column shows beyond doubt."""
    marks = set()
    for mark in _OTHER:
        for chunk in islice((chunk for chunk in cells.chunks if mark in chunk), 4):
            numbers = (written(cell) for cell in chunk.split(BETWEEN) if mark in cell and cell[0] != EXACT)
            if shown := next((number.mark for number in numbers if number and not number.two_ways), ""):
                marks.add(shown)
                break
    return marks


def read_numbers(cells: Cells, decimal: str | None, unit: str, step: Callable[[], None]) -> tuple[Floats, int | None]:
    """NaN stands for a gap and infinity for a stray value. Also gives the first row with a number like 1,234 that
    is not plainly a decimal. `decimal` is None where nothing settles the mark."""
    parts, doubtful, first_doubt = list[Floats](), list[str](), None

    def careful(cell: str) -> float:
        if not (number := written(cell)):
            return math.nan if is_nothing(cell) else math.inf
        if number.unit != unit and (number.value or number.unit):
            return math.inf
        if not number.two_ways or number.mark == decimal:
            return number.value
        doubtful.append(cell)
        return float(round(number.value * 1000)) if decimal else number.value

    def quick(plain: str, cell: str) -> float:
        try:
            return float(plain)
        except ValueError:
            return careful(cell)

    for chunk, texts in zip(cells.chunks, cells.parts(step), strict=True):
        # In other chunks, `float` is right wherever it reads a cell at all.
        if unit or "_" in chunk or _VAST.search(chunk.lower()) or ("." in chunk and decimal != "."):
            values = np.fromiter(map(functools.cache(careful), texts), float, len(texts))
        else:
            plain = chunk.replace(",", ".").split(BETWEEN) if decimal == "," else texts
            try:
                values = np.fromiter(map(float, plain), float, len(texts))
            except ValueError:
                values = np.fromiter(map(quick, plain, texts, strict=True), float, len(texts))
        if doubtful and first_doubt is None:
            first_doubt = sum(map(len, parts)) + texts.index(doubtful[0])
        parts.append(values)
    return np.concatenate(parts), first_doubt
