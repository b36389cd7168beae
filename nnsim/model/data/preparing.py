"""Making any picture like those of a data set, so that a network which learnt from them can read it."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from nnsim.engine.names import Flags, Floats
from nnsim.errors import NnsimError
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.fitting import Pixels, edge_of, fitted, opaque, resized
from nnsim.model.data.ink import cropped, fineness, ink_of, redrawn, stroke_widths
from nnsim.model.data.pictures import as_bytes, picture_shape

_SAMPLE = 300
_FEW = 20  # fewer pictures say too little about the size of their ink


class _Measures(NamedTuple):
    """One value for each picture. Shades go from 0 to 255, and lengths are in pixels."""

    ground: Floats
    plainness: Floats  # the share of the edge that has the ground's shade
    contrast: Floats  # from the ground to the fullest ink; negative for dark ink
    height: Floats
    width: Floats
    stroke: Floats
    mass_offset: Floats  # of the ink's centre of mass from the middle
    box_offset: Floats  # the same for the box around the ink


def _measured(pictures: Pixels) -> _Measures:
    """For (pictures, channels, height, width)."""
    grey = pictures.mean(1, dtype=np.float32)
    edge = np.sort(edge_of(grey))
    ground = edge[:, edge.shape[1] // 2]
    lighter, darker = grey.max((1, 2)) - ground, grey.min((1, 2)) - ground
    contrast = np.where(lighter >= -darker, lighter, darker)
    ink = ((grey - ground[:, None, None]) / np.where(contrast, contrast, 1)[:, None, None]).clip(0, 1)
    extents, masses, boxes = [], [], []
    for axis in (2, 1):
        is_inked, sums = ink.max(axis) > 0.2, ink.sum(axis)
        before, after, side = is_inked.argmax(1), is_inked[:, ::-1].argmax(1), sums.shape[1]
        extents.append((side - before - after).astype(float))
        masses.append(np.abs(sums @ (np.arange(side) - (side - 1) / 2)) / np.maximum(sums.sum(1), 1e-6))
        boxes.append(np.abs(before - after) / 2)
    plainness = (np.abs(edge - ground[:, None]) <= 24).mean(1)
    height, width = extents
    return _Measures(
        ground, plainness, contrast, height, width, stroke_widths(ink), np.maximum(*masses), np.maximum(*boxes)
    )


class _Look(NamedTuple):
    """What a data set's pictures have in common."""

    shape: tuple[int, int, int]
    box: tuple[float, float]  # the height and width that centred ink fits into
    stroke: float
    ground: float = 0
    ink: float = 255
    is_plain: bool = True  # ink on a plain ground, and not photos
    is_centred: bool = True
    by_mass: bool = True
    is_solid: bool = False
    sample: _Measures | None = None


_looks: WeakKeyDictionary[Dataset, _Look] = WeakKeyDictionary()


def _find_look(dataset: Dataset) -> _Look:
    _, height, width = shape = picture_shape(dataset.layout)
    side, share = min(height, width), 1 if max(height, width) <= 12 else 20 / 28
    look = _Look(shape, (height * share, width * share), max(side / 12, 1.0))
    rows = dataset.inputs[np.linspace(0, len(dataset) - 1, min(len(dataset), _SAMPLE)).astype(int)]
    rows = as_bytes(rows)
    rows = rows[rows.max(1) > rows.min(1)]
    if not len(rows):
        return look
    found = _measured(rows.reshape(-1, *shape))
    ground, contrast = float(np.median(found.ground)), float(np.median(found.contrast))
    is_alike = (found.plainness >= 0.5) & (np.abs(found.ground - ground) <= 48) & (found.contrast * contrast > 0)
    if is_alike.mean() < 0.75:
        return look._replace(is_plain=False, is_centred=False)
    size = np.maximum(found.height / height, found.width / width)
    mass, box = (float(np.quantile(offsets, 0.9)) for offsets in (found.mass_offset, found.box_offset))
    is_centred = bool(min(mass, box) <= 0.5 + side / 28 and np.quantile(size, 0.1) >= 0.75 * np.quantile(size, 0.9))
    look = look._replace(ground=ground, ink=ground + contrast, is_centred=is_centred, sample=found)
    if len(rows) < _FEW:
        return look
    stroke = float(np.median(found.stroke))
    look = look._replace(stroke=stroke, is_solid=stroke > max(3, side / 8))
    if not is_centred:
        return look
    extent = float(np.quantile(found.height, 0.95)), float(np.quantile(found.width, 0.95))
    return look._replace(box=extent, by_mass=mass < box)


def _look_of(dataset: Dataset) -> _Look:
    if (look := _looks.get(dataset)) is None:
        look = _looks[dataset] = _find_look(dataset)
    return look


def is_ink(dataset: Dataset) -> bool:
    """Whether the pictures have one channel, and are light on a dark ground. A grey set with none yet is."""
    look = _look_of(dataset)
    return look.shape[0] == 1 and look.is_plain and look.ink > look.ground


def is_centred(dataset: Dataset) -> bool:
    """Whether the pictures' ink is in the middle and of one size, as in MNIST. A set with none yet is."""
    return _look_of(dataset).is_centred


def _are_like(pictures: Pixels, look: _Look, centre: bool, has_own_size: bool) -> Flags:
    """Whether each would pass for one of the set's. Those that came in their size get the benefit of the doubt."""
    own, known = _measured(pictures), look.sample
    if known is None:
        return np.asarray((own.ground == look.ground) & (has_own_size and not centre))
    if has_own_size:
        edge = edge_of(pictures.mean(1))
        is_like = np.mean((edge >= known.ground.min() - 24) & (edge <= known.ground.max() + 24), axis=1) >= 0.25
    else:
        is_like = (
            (known.ground.min() - 8 <= own.ground)
            & (own.ground <= known.ground.max() + 8)
            & (own.contrast * np.sign(look.ink - look.ground) >= 0.9 * np.abs(known.contrast).min())
            & (own.stroke >= np.quantile(known.stroke, 0.02))
        )
    slack = 2.0 if has_own_size else 0.0
    size, sizes = np.maximum(own.height, own.width), np.maximum(known.height, known.width)
    offset, offsets = (own.mass_offset, known.mass_offset) if look.by_mass else (own.box_offset, known.box_offset)
    is_placed = (offset <= offsets.max() + slack) & (sizes.min() - 2 * slack <= size) & (size <= sizes.max() + slack)
    return np.asarray(is_like & ((not centre) | (has_own_size & (own.plainness < 0.6)) | (look.is_centred & is_placed)))


def _centred(ink: Pixels, look: _Look, parts: int) -> Pixels:
    """In a frame that has `parts` pixels for each of the set's, across and down."""
    ink, frame = cropped(ink), np.zeros((look.shape[1] * parts, look.shape[2] * parts), np.uint8)
    scale = parts * max(look.box) / max(ink.shape)
    # Where the set's ink is narrow, a wide shape is squeezed, and keeps its height.
    room = [min(round(side * parts), most) for side, most in zip(look.box, frame.shape, strict=True)]
    height, width = (max(1, min(round(side * scale), most)) for side, most in zip(ink.shape, room, strict=True))
    ink = redrawn(ink, height, width, 0 if look.is_solid else look.stroke * parts, is_cropped=True)
    ink = ink[: frame.shape[0], : frame.shape[1]]
    corner = []
    for axis, side in enumerate(frame.shape):
        sums = ink.sum(1 - axis) + 1e-9
        # MNIST's centre of mass is on the middle of pixel 14, half a pixel past that of the frame.
        mass = sums @ (np.arange(len(sums)) + 0.5) / sums.sum() - parts / 2
        corner.append(min(max(round(side / 2 - (mass if look.by_mass else len(sums) / 2)), 0), side - len(sums)))
    frame[corner[0] : corner[0] + ink.shape[0], corner[1] : corner[1] + ink.shape[1]] = ink
    return frame


def _image(picture: Pixels) -> Image.Image:
    if picture.dtype != np.uint8 or not picture.size or picture.ndim < 2 or picture.shape[2:] not in ((), (3,), (4,)):
        raise NnsimError(
            "A picture is uint8 of the shape (height, width), (height, width, 3) or (height, width, 4), "
            f"not {picture.dtype} of the shape {picture.shape}."
        )
    image = Image.fromarray(picture)
    return opaque(image) if image.mode == "RGBA" else image


def prepared(picture: Pixels, dataset: Dataset, centre: bool | None = None) -> Pixels:
    """As (channels, height, width). `centre` crops, scales and centres the ink; None does so if the set's is."""
    look, image = _look_of(dataset), _image(picture)
    channels, height, width = look.shape
    plain = fitted(image, look.shape)
    is_colour = channels == 3 and bool(np.ptp(plain, axis=0).max() > 24)
    if is_colour or not (look.is_plain or centre):
        return plain
    centre = look.is_centred if centre is None else centre
    if _are_like(plain[None], look, centre, image.size == (width, height))[0]:
        return plain
    if image.size == (width, height) and _are_like(255 - plain[None], look, centre, has_own_size=True)[0]:
        return 255 - plain
    ink, parts = ink_of(image.convert("L"), look.is_solid), fineness(look.shape[1:])
    if centre and ink.any():
        fine = _centred(ink, look, parts)
    else:
        framed = np.asarray(resized(Image.fromarray(ink), height * parts, width * parts))
        fine = redrawn(
            framed, height * parts, width * parts, 0 if look.is_solid else look.stroke * parts, is_cropped=False
        )
    small = np.asarray(Image.fromarray(fine).reduce(parts))
    shades = look.ground + small / max(int(small.max()), 1) * (look.ink - look.ground)
    return np.asarray(np.rint(shades).clip(0, 255), np.uint8)[None].repeat(channels, 0)


def all_prepared(pictures: Sequence[Pixels], dataset: Dataset) -> list[Pixels]:
    """The same as `prepared` for each, but quick for grey ones that are like the set's already."""
    look = _look_of(dataset)
    places = [place for place, picture in enumerate(pictures) if (1, *picture.shape) == look.shape]
    stack = np.array([pictures[place] for place in places], np.uint8).reshape(-1, *look.shape)
    ready = set(compress(places, _are_like(stack, look, look.is_centred, has_own_size=True))) if places else set()
    return [picture[None] if place in ready else prepared(picture, dataset) for place, picture in enumerate(pictures)]
