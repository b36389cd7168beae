"""What a reader of pictures has found, and the data set that is made of it."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nnsim.errors import NnsimError
from nnsim.files.tables.cells import listed
from nnsim.files.tables.labels import label_order
from nnsim.model import limits
from nnsim.model.data.columns import Column
from nnsim.model.data.dataset import CLASSIFICATION, Dataset
from nnsim.model.data.holdout import BY_COLUMN
from nnsim.model.data.pictures import Pictures
from nnsim.model.notation import counted

TRAIN, TEST, VALIDATION = range(3)
_MOST_NAMED = 8


class PictureWish(NamedTuple):
    """What the user has said about a set of pictures. Whatever is None is worked out."""

    side: int | None = None  # the most pixels along a side
    is_grey: bool = False
    label: str | int | None = None  # a table's column: its name, or its number from 1, or −1 for the last


@dataclass
class Haul:
    pixels: NDArray[Any]  # (pictures, channels, height, width), as bytes or from 0 to 1
    labels: list[str] | None  # None where the file has none
    sides: NDArray[Any]  # TRAIN, TEST or VALIDATION for each
    notices: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # each one's name, and why

    def skip_notices(self, most: int = _MOST_NAMED) -> list[str]:
        named = [f"Skipped {name}: {why}." for name, why in self.skipped[:most]]
        return named + [f"Skipped {len(self.skipped) - most:,} more."] * (len(self.skipped) > most)


def fitting_size(count: int, channels: int, size: tuple[float, float], wish: PictureWish) -> tuple[int, int]:
    """The height and width, in the same proportions, that are within the limits."""
    limits.PICTURES.check(count)
    by_values = math.sqrt(limits.PIXEL_VALUES.most / (max(count, 1) * channels * size[0] * size[1]))
    scale = min(1, min(wish.side or math.inf, limits.PICTURE_SIDE.most) / max(size))
    rounding = round if scale * 1.05 < by_values else int
    height, width = (max(1, rounding(side * min(scale, by_values))) for side in size)
    return height, width


def picture_dataset(haul: Haul, name: str) -> Dataset:
    """Adds its notices to the haul's."""
    if not len(haul.pixels):
        raise NnsimError(" ".join(["It holds no pictures that can be used.", *haul.skip_notices(2)]))
    if haul.labels is None:
        raise NnsimError("It has pictures, but no labels to learn.")
    classes = tuple(sorted(set(haul.labels), key=label_order))
    limits.CLASSES.check(len(classes))
    if len(classes) < 2:
        raise NnsimError(f"All its pictures belong to the class {listed(classes)}, and nnsim needs at least two.")
    numbers = {label: number for number, label in enumerate(classes)}
    targets = np.array([numbers[label] for label in haul.labels], float)[:, None]
    test, validation = haul.sides == TEST, haul.sides == VALIDATION
    test, validation = (test, validation) if test.any() else (validation, test)
    own: dict[str, Any] = {}
    if test.any() and (haul.sides == TRAIN).any():
        shares = {"test_share": float(test.mean()), "validation_share": float(validation.mean())}
        own = {"test": test, "validation": validation, "split_by": BY_COLUMN, **shares}
        also = f", and {validation.sum():,} for validation" * bool(validation.any())
        haul.notices.append(f"Took the set's own {counted(int(test.sum()), 'test picture')}{also}.")
        if unlearnt := [classes[int(k)] for k in np.setdiff1d(targets, targets[haul.sides == TRAIN])]:
            haul.notices.append(f"No training picture belongs to {listed(unlearnt)}.")
    layout, rows = Pictures.of(haul.pixels)
    columns = (Column("label", classes),)
    return Dataset.of_columns(CLASSIFICATION, (), columns, rows, targets, layout=layout, name=name, **own)
