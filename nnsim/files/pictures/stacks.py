"""From arrays of any usual shape and range to pictures and labels."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nnsim.errors import NnsimError
from nnsim.files.pictures.haul import Haul, PictureWish, fitting_size
from nnsim.files.tables.table import Progress
from nnsim.model import limits
from nnsim.model.data.columns import label_text
from nnsim.model.data.fitting import fitted, opaque
from nnsim.model.data.pictures import as_bytes
from nnsim.model.notation import brief


class Stack(NamedTuple):
    """One side's pictures, as the file has them."""

    pixels: NDArray[Any]
    labels: NDArray[Any] | None
    side: int


def square_shape(values: int) -> tuple[int, int, int] | None:
    """Of a picture with that many values."""
    sides = {channels: math.isqrt(values // channels) for channels in (1, 3)}
    return next(((c, side, side) for c, side in sides.items() if side > 1 and c * side * side == values), None)


def _roughness(pictures: NDArray[Any]) -> float:
    some = np.nan_to_num(pictures[:50].astype(float))
    return float(np.abs(np.diff(some, axis=2)).sum() + np.abs(np.diff(some, axis=3)).sum())


def _channels_first(pixels: NDArray[Any]) -> NDArray[Any]:
    if pixels.dtype.kind not in "biuf":
        raise NnsimError("Its pixels are not numbers.")
    if pixels.ndim == 2 and (shape := square_shape(pixels.shape[1])):
        # In a flat row, colours may follow each other plane by plane or pixel by pixel.
        mixed = pixels.reshape(-1, *shape[1:], shape[0]).transpose(0, 3, 1, 2)
        return min(pixels.reshape(-1, *shape), mixed, key=_roughness)
    if pixels.ndim == 4 and pixels.shape[1] not in (1, 3) and pixels.shape[3] in (1, 3, 4):
        pixels = pixels.transpose(0, 3, 1, 2)
    pixels = pixels[:, None] if pixels.ndim == 3 else pixels
    if pixels.ndim != 4 or pixels.shape[1] not in (1, 3, 4) or 0 in pixels.shape[1:]:
        raise NnsimError(f"An array of the shape {pixels.shape} is no stack of pictures.")
    return pixels


def _label_texts(labels: NDArray[Any], count: int) -> list[str]:
    """Empty where one is missing."""
    if labels.ndim == 2 and labels.shape[1] > 1 and labels.dtype.kind in "biuf" and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.shape not in ((count,), (count, 1)) or labels.dtype.kind not in "biufSU":
        raise NnsimError(f"It has {count:,} pictures, but labels of the shape {labels.shape}.")
    distinct, places = np.unique(labels.ravel(), return_inverse=True)
    limits.CLASSES.check(len(distinct) - 1)
    texts = [
        v.decode(errors="replace") if isinstance(v, bytes) else label_text(v) if v == v else ""
        for v in distinct.tolist()
    ]
    return [texts[place].strip() for place in places.tolist()]


def _levelled(pixels: NDArray[Any], notices: list[str]) -> NDArray[Any]:
    """Whole numbers become bytes, and other numbers go from 0 to 1."""
    low, high = float(pixels.min(initial=0)), float(pixels.max(initial=0))
    limits.check_size(np.array([low, high]))
    is_whole = pixels.dtype.kind != "f" or all((np.rint(part) == part).all() for part in np.array_split(pixels, 64))
    top = 255 if 16 < high <= 255 else 1 if high <= 1 else high
    if low < 0 or top not in (1, 255):
        top = high
        notices.append(f"Took {brief(low)} as black and {brief(high)} as white.")
    if is_whole and (low, top) == (0, 255):
        return pixels.astype(np.uint8, copy=False)
    if not is_whole or top - low > 255:
        return (pixels.astype(np.float64) - low) / (top - low)
    return np.asarray(np.rint((pixels - np.float32(low)) * np.float32(255 / (top - low))), np.uint8)


def haul_of(stacks: Sequence[Stack], wish: PictureWish, progress: Progress, names: Sequence[str] = ()) -> Haul:
    """`names` says where in the file each picture is."""
    parts, notices = [_channels_first(stack.pixels) for stack in stacks], list[str]()
    if len({part.shape[1:] for part in parts}) > 1:
        raise NnsimError("Its training and test pictures have different sizes.")
    limits.PICTURES.check(sum(map(len, parts)))
    pixels, sides = np.concatenate(parts), np.repeat([stack.side for stack in stacks], list(map(len, parts)))
    labels = [text for s in stacks if s.labels is not None for text in _label_texts(s.labels, len(s.pixels))]
    has_gap = ~np.isfinite(pixels).all(axis=(1, 2, 3)) if pixels.dtype.kind == "f" else np.zeros(len(pixels), bool)
    is_lost = has_gap | np.array([not label for label in labels] or False)
    skipped = [
        (names[row] if names else f"picture {row + 1:,}", f"{'a pixel' if has_gap[row] else 'its label'} is missing")
        for row in np.flatnonzero(is_lost).tolist()
    ]
    pixels = _levelled(pixels[~is_lost] if skipped else pixels, notices)
    channels = 1 if wish.is_grey else min(pixels.shape[1], 3)
    shape = channels, *fitting_size(len(pixels), channels, (pixels.shape[2], pixels.shape[3]), wish)
    if shape != pixels.shape[1:]:
        if shape[1:] != pixels.shape[2:]:
            notices.append(f"Scaled the pictures of {pixels.shape[2]}×{pixels.shape[3]} to {shape[1]}×{shape[2]}.")
        given, pixels = pixels, np.empty((len(pixels), *shape), np.uint8)
        for number, picture in enumerate(given):
            progress(number / len(given))
            image = Image.fromarray(as_bytes(picture[0] if len(picture) == 1 else picture.transpose(1, 2, 0)))
            pixels[number] = fitted(opaque(image) if image.mode == "RGBA" else image, shape)
    kept = [label for label, lost in zip(labels, is_lost, strict=False) if not lost]
    return Haul(pixels, kept if labels else None, sides[~is_lost], notices, skipped)
