"""A table with a picture in each row, and its label first or last."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnsim.errors import NnsimError
from nnsim.files.pictures.haul import TRAIN, Haul, PictureWish
from nnsim.files.pictures.stacks import Stack, haul_of, square_shape
from nnsim.files.tables.cells import Row, quoted
from nnsim.files.tables.forms import WORKBOOKS, unpacked
from nnsim.files.tables.labels import cleaned, is_missing, usual_spellings
from nnsim.files.tables.reading import rows_in
from nnsim.files.tables.table import Progress, Reading, part_of
from nnsim.model import limits
from nnsim.model.data.columns import label_text

_PIXEL_NAME = re.compile(r"(?i)(pixel|pix|px)[\W_]*\d|\d+x\d+$")
_LABEL_NAME = re.compile(r"(?i)(label|class|target|digit|category|letter|y)s?$")
_CELLS_AT_ONCE, _HEAD_BYTES = 200_000, 400_000


def _content(source: Path | str) -> bytes:
    if isinstance(source, str):
        return source.encode(errors="replace")
    with source.open("rb") as stream:
        return unpacked(stream.read(limits.FILE_BYTES.most + 1))


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def _numbers(rows: list[list[str]]) -> NDArray[Any]:
    """Bytes, if they all are. NaN for what is no number."""
    try:
        values = np.array(rows, float)
    except ValueError:
        values = np.array([list(map(_number, row)) for row in rows])
    is_bytes = values.min() >= 0 and values.max() <= 255 and (np.rint(values) == values).all()
    return values.astype(np.uint8) if is_bytes else values


def _full_rows(rows: Iterator[Row], width: int, skipped: list[tuple[str, str]]) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) >= width and not "".join(cells[width:]).strip() and any(map(str.strip, cells)):
            yield line, cells[:width]
        elif any(map(str.strip, cells)):
            skipped.append((f"line {line:,}", f"it does not have the table's {width:,} cells"))


def _pixel_columns(names: Sequence[str] | None) -> range | None:
    """Where the header tells."""
    places = [place for place, name in enumerate(names or ()) if _PIXEL_NAME.match(name.strip())]
    is_run = places and len(places) == places[-1] + 1 - places[0] and square_shape(len(places))
    return range(places[0], places[-1] + 1) if is_run else None


def has_room_for_pictures(columns: int) -> bool:
    return columns > 9 and square_shape(columns - 1) is not None


def looks_like_pixels(source: Path | str) -> bool:
    """By its first lines. Pictures below 8×8 have to say so in the header, and a workbook is not looked at."""
    try:
        if (content := _content(source)).startswith(WORKBOOKS):
            return False
        head = content if len(content) < _HEAD_BYTES else content[: content.rfind(b"\n", 0, _HEAD_BYTES) + 1]
        rows, outline, _ = rows_in(head, Reading(), part_of(None, 0, 1))
        some = [cells[1:-1] for _, cells in islice(_full_rows(rows, outline.reach, []), 20)]
    except NnsimError, OSError:
        return False
    if _pixel_columns(outline.names):
        return True
    if outline.reach <= 64 or not has_room_for_pictures(outline.reach) or not some:
        return False
    values = np.nan_to_num(_numbers(some))
    is_shades = values.min() >= 0 and values.max() <= 255 and (np.rint(values) == values).all()
    return bool(values.max() > 0 and (is_shades or np.abs(values).max() <= 1))


def _label_likeness(cells: list[str], neighbour: NDArray[Any]) -> float:
    """A label varies among few values. A pixel in a corner hardly varies, or goes with the pixel beside it."""
    counts, numbers = Counter(cells), np.array(list(map(_number, cells)))
    if np.isnan(numbers).mean() > 0.5:
        return 2.0
    numbers, neighbour = np.nan_to_num(numbers), np.nan_to_num(neighbour.astype(float))
    if len(counts) > limits.CLASSES.most or (np.rint(numbers) != numbers).any():
        return 0.0
    likeness = abs(np.corrcoef(numbers, neighbour)[0, 1]) if np.ptp(numbers) and np.ptp(neighbour) else 0.0
    repeats = 1 - len(counts) / len(cells)
    return float((1 - max(counts.values()) / len(cells)) * (1 - likeness) * repeats / (1 + len(counts) / 10))


def _wished_column(label: str | int, names: Sequence[str], width: int) -> int:
    lowered = [name.strip().casefold() for name in names]
    if str(label).strip().casefold() in lowered:
        return lowered.index(str(label).strip().casefold())
    if not re.fullmatch(r"-1|[1-9]\d{0,8}", str(label)) or int(label) > width:
        raise NnsimError(f"It has no column {quoted(str(label))}.")
    return width - 1 if int(label) < 0 else int(label) - 1


def _labels(cells: list[str], notices: list[str]) -> NDArray[Any]:
    """Empty where one is missing."""
    texts = {cell: "" if is_missing(cell) else cleaned(cell) for cell in set(cells)}
    texts |= {cell: label_text(_number(text)) for cell, text in texts.items() if np.isfinite(_number(text))}
    usual = usual_spellings(Counter(map(texts.__getitem__, cells)))
    notices += [f"Read the label {quoted(odd)} as {quoted(name)}." for odd, name in islice(usual.items(), 8)]
    return np.array([usual.get(texts[cell], texts[cell]) for cell in cells])


def _by_their_names(pixels: NDArray[Any], names: Sequence[str]) -> NDArray[Any]:
    """Numbered pixels may stand in any order, such as pixel1, pixel10, pixel2."""
    numbers = [tuple(map(int, re.findall(r"\d{1,9}", name))) for name in names]
    order = sorted(range(len(names)), key=numbers.__getitem__)
    is_one_series = len({re.sub(r"\d+", "", name).strip() for name in names}) == 1 and len(set(numbers)) == len(names)
    return pixels[:, order] if is_one_series and order != sorted(order) else pixels


def read_pixel_table(source: Path | str, reading: Reading, wish: PictureWish, progress: Progress) -> Haul:
    rows, outline, _ = rows_in(_content(source), reading, part_of(progress, 0, 0.9))
    width, names, skipped = outline.reach, outline.names or [], list[tuple[str, str]]()
    inner = _pixel_columns(names) or (range(1, width - 1) if square_shape(width - 1) else range(width))
    if not square_shape(len(inner)) and not square_shape(width - 1):
        raise NnsimError(f"Its {width:,} columns are not a label and the pixels of a square picture.")
    aside: dict[int, list[str]] = {place: [] for place in range(width) if place not in inner}
    blocks, lines, full = [], list[int](), _full_rows(rows, width, skipped)
    while block := list(islice(full, max(1, _CELLS_AT_ONCE // width))):
        lines += [line for line, _ in block]
        limits.PICTURES.check(len(lines))
        limits.PIXEL_VALUES.check(len(lines) * len(inner))
        blocks.append(_numbers([cells[inner.start : inner.stop] for _, cells in block]))
        for place, column in aside.items():
            column += [cells[place] for _, cells in block]
    if not blocks:
        raise NnsimError("It has no rows of data.")
    pixels, notices, labels = np.concatenate(blocks), [], None
    if _pixel_columns(names):
        pixels = _by_their_names(pixels, names[inner.start : inner.stop])
    if aside:
        named = [place for place in aside if place < len(names) and _LABEL_NAME.match(names[place].strip())]
        named = named if wish.label is None else [_wished_column(wish.label, names, width)]
        if not aside.keys() >= {*named}:
            raise NnsimError("The label must stand before the pixels or after them.")
        place = max(named or aside, key=lambda p: _label_likeness(aside[p], pixels[:, -(p >= inner.start)]))
        title = quoted(names[place]) if place < len(names) else f"the {'last' if place else 'first'} column"
        notices += [f"Took {title} as the label."] * (wish.label is None)
        labels = _labels(aside.pop(place), notices)
    if not square_shape(len(inner)):  # the other end is a pixel too
        other, cells = aside.popitem()
        end = _numbers([[cell] for cell in cells])
        pixels = np.hstack([pixels, end] if other else [end, pixels])
    places = [f"line {line:,}" for line in lines]
    haul = haul_of([Stack(pixels, labels, TRAIN)], wish, part_of(progress, 0.9, 1), places)
    haul.notices[:0], haul.skipped[:0] = notices, skipped
    return haul
