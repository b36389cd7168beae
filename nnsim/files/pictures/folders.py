"""A folder or a zip with a folder for each class, which may stand under train/ and test/."""

import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from PIL import Image

from nnsim.errors import NnsimError
from nnsim.files.pictures.decoding import decoded_picture
from nnsim.files.pictures.forms import Member
from nnsim.files.pictures.haul import TEST, TRAIN, VALIDATION, Haul, PictureWish, fitting_size
from nnsim.files.tables.cells import listed, quoted
from nnsim.files.tables.table import Progress
from nnsim.model import limits
from nnsim.model.data.fitting import Pixels, fitted, resized
from nnsim.model.notation import counted

_SIDES = {TRAIN: "train|training", TEST: "test|testing|t10k", VALIDATION: "val|valid|validation|dev"}
_SAMPLE = 60  # pictures, by which the size is chosen
_AT_ONCE = 16  # pictures for each thread, between looks at Cancel
_TINGE = 12  # JPEG leaves this much colour in a grey picture


class Labelled(NamedTuple):
    member: Member
    label: str
    side: int


def side_named(name: str) -> int | None:
    """For a name such as "train", "seg_test" or "x_val"."""
    found = (side for side, words in _SIDES.items() if re.search(f"(?<![a-z])({words})(?![a-z])", name.lower()))
    return next(found, None)


def _inner(members: Sequence[Member], depth: int) -> int:
    """The depth below the folders that only wrap these. Files beside such a folder do not count."""
    while len({member.parts[depth] for member in members if len(member.parts) > depth + 1}) == 1:
        if 2 * sum(len(member.parts) > depth + 2 for member in members) < len(members):
            break
        depth += 1
    return depth


def _labelled(pictures: Sequence[Member], skipped: list[tuple[str, str]]) -> list[Labelled]:
    depth, groups = _inner(pictures, 0), dict[str, list[Member]]()
    for member in pictures:
        groups.setdefault(member.parts[depth] if len(member.parts) > depth + 1 else "", []).append(member)
    # A class may be called "train" too, but then its pictures lie right in it.
    is_split = any(
        side_named(name) == TRAIN and 2 * sum(len(member.parts) > depth + 2 for member in group) > len(group)
        for name, group in groups.items()
    )
    found, spellings = [], dict[str, str]()
    for name, group in sorted(groups.items(), key=lambda pair: is_split and side_named(pair[0]) != TRAIN):
        side = side_named(name) if is_split else TRAIN
        place = _inner(group, depth + 1) if is_split else depth
        for member in group:
            if side is None and name:
                skipped.append((quoted(member.name), "its folder is for neither training nor testing"))
            elif side is None or len(member.parts) <= place + 1:
                skipped.append((quoted(member.name), "it is in no class's folder"))
            else:
                label = member.parts[place]
                found.append(
                    Labelled(member, spellings.setdefault(label.casefold(), label) if is_split else label, side)
                )
    return found


def opened_picture(member: Member, side: int) -> tuple[Image.Image, tuple[int, int]]:
    try:
        with member.open() as stream:
            return decoded_picture(stream, side)
    except OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError:
        raise NnsimError("it cannot be read") from None


def _is_colour(pixels: Pixels) -> bool:
    return len(pixels) == 3 and bool((pixels.max(axis=0) - pixels.min(axis=0)).max() > _TINGE)


def _usual_size(pictures: Sequence[Labelled], wish: PictureWish, progress: Progress) -> tuple[tuple[int, int], bool]:
    """The size for all, and whether their own are mostly larger than nnsim's largest."""
    sizes, is_colour = [], False
    for picture in pictures[:: max(1, len(pictures) // _SAMPLE)]:
        progress(0)
        try:
            image, size = opened_picture(picture.member, limits.PICTURE_SIDE.most)
        except NnsimError:
            continue
        sizes.append(size)
        is_colour = is_colour or (not wish.is_grey and _is_colour(fitted(image, (3, 16, 16))))
    (commonest, times), *_ = Counter(sizes or [(1, 1)]).most_common(1)
    side = float(np.median([min(size) for size in sizes or [commonest]]))
    usual = commonest if 2 * times > len(sizes) else (side, side)
    return fitting_size(len(pictures), 3 if is_colour else 1, usual, wish), side > limits.PICTURE_SIDE.most


def _fitted_all(
    pictures: Sequence[Labelled], size: tuple[int, int], keeps_colour: bool
) -> list[tuple[Pixels, tuple[int, int]] | str]:
    """For each, its pixels and its own size, or why it cannot be used."""
    found: list[tuple[Pixels, tuple[int, int]] | str] = []
    for picture in pictures:
        try:
            image, own_size = opened_picture(picture.member, max(size))
        except NnsimError as error:
            found.append(str(error))
            continue
        small = resized(image, *size)
        pixels = fitted(small, (3 if keeps_colour and image.mode == "RGB" else 1, *size))
        found.append((pixels if len(pixels) == 1 or _is_colour(pixels) else fitted(small, (1, *size)), own_size))
    return found


def read_folder(members: Sequence[Member], wish: PictureWish, progress: Progress) -> Haul:
    skipped, notices = list[tuple[str, str]](), []
    if others := [member.name for member in members if not member.is_picture]:
        notices.append(f"Passed over {counted(len(others), 'file')} of other kinds: {listed(others, 3)}.")
    pictures = _labelled([member for member in members if member.is_picture], skipped)
    if not pictures:
        raise NnsimError("A set of pictures needs a folder for each class, with that class's pictures in it.")
    limits.CLASSES.check(len({picture.label for picture in pictures}))
    size, is_large = _usual_size(pictures, wish, progress)
    has_room = 3 * size[0] * size[1] * len(pictures) <= limits.PIXEL_VALUES.most
    fit = partial(_fitted_all, size=size, keeps_colour=has_room and not wish.is_grey)
    kept, stack, sizes = [], list[Pixels](), set[tuple[int, int]]()
    # Decoding lets other threads run, which pays only where it takes longer than the Python around it.
    with ThreadPoolExecutor(workers := min(os.cpu_count() or 1, 8) if is_large else 1) as pool:
        for start in range(0, len(pictures), _AT_ONCE * workers):
            progress(start / len(pictures))
            batch = pictures[start : start + _AT_ONCE * workers]
            parts = pool.map(fit, (batch[at : at + _AT_ONCE] for at in range(0, len(batch), _AT_ONCE)))
            for picture, found in zip(batch, chain.from_iterable(parts), strict=True):
                if isinstance(found, str):
                    skipped.append((quoted(picture.member.name), found))
                    continue
                kept.append(picture)
                stack.append(found[0])
                sizes.add(found[1])
    if not (has_room or wish.is_grey):
        notices.append("Took all the pictures as grey, so that they fit.")
    pixels = np.empty((len(stack), max(map(len, stack), default=1), *size), np.uint8)
    for number, one in enumerate(stack):
        pixels[number] = one
    if sizes - {size}:
        before = "of mixed sizes" if len(sizes) > 1 else "of {}×{}".format(*next(iter(sizes)))
        notices.append(f"Scaled the pictures {before} to {size[0]}×{size[1]}.")
    return Haul(pixels, [one.label for one in kept], np.array([one.side for one in kept]), notices, skipped)
