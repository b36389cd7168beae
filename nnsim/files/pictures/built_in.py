"""The picture sets that come with nnsim. All are light on dark, and any first rows have about equal classes."""

import functools
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nnsim.model.data.columns import Column
from nnsim.model.data.dataset import CLASSIFICATION, Dataset
from nnsim.model.data.pictures import Pictures
from nnsim.model.value import one_of


class BuiltInPictures(NamedTuple):
    title: str
    hint: str
    credit: str
    classes: tuple[str, ...]


_DIGITS = tuple("0123456789")
# All but the first are files in resources/data, which packaging/make_picture_sets.py makes.
BUILT_IN_PICTURES = {
    "strokes": BuiltInPictures(
        "Strokes",
        "Tell which way a bar points, wherever it lies. Four filters will do, and you can paint them by hand.",
        "",
        ("horizontal", "vertical", "rising", "falling"),
    ),
    "digits": BuiltInPictures(
        "Digits",
        "Read handwritten digits of 8×8 pixels: small enough to see every number.",
        "E. Alpaydin and C. Kaynak (1998), Optical Recognition of Handwritten Digits, UCI Machine Learning Repository. "
        "1,797 pictures, reordered and scaled to bytes. CC BY 4.0, https://creativecommons.org/licenses/by/4.0/",
        _DIGITS,
    ),
    "mnist": BuiltInPictures(
        "MNIST",
        "Read handwritten digits of 28×28 pixels, and then draw your own.",
        "Yann LeCun, Corinna Cortes and Christopher J. C. Burges, The MNIST database of handwritten digits. "
        "5,000 of its pictures, reordered. CC BY-SA 3.0, https://creativecommons.org/licenses/by-sa/3.0/",
        _DIGITS,
    ),
    "fashion": BuiltInPictures(
        "Fashion",
        "Tell ten kinds of clothes apart. It is harder than digits: a shirt looks much like a coat.",
        "Fashion-MNIST, copyright 2017 Zalando SE. 5,000 of its pictures, reordered. MIT licence.",
        ("T-shirt", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot"),
    ),
}
_SIDE, _EACH = 9, 50
_STEPS = ((0, 1), (1, 0), (-1, 1), (1, 1))  # down and to the right, for each class of strokes


def _bars(down: int, right: int) -> NDArray[np.uint8]:
    """Every bar of three pixels or more that stays off the edge, so that a 3×3 filter can be centred on it."""
    inner, bars = range(1, _SIDE - 1), []
    for row, column, last in ((row, column, last) for row in inner for column in inner for last in range(2, _SIDE)):
        if row + down * last in inner and column + right * last in inner:
            bars.append(bar := np.zeros((_SIDE, _SIDE), np.uint8))
            bar[row + down * np.arange(last + 1), column + right * np.arange(last + 1)] = 255
    return np.array(bars)


def _labelled(name: str, pixels: NDArray[np.uint8], labels: NDArray[np.integer]) -> Dataset:
    about, (layout, rows) = BUILT_IN_PICTURES[name], Pictures.of(pixels)
    columns, targets = (Column("label", about.classes),), labels.astype(float)[:, None]
    return Dataset.of_columns(
        CLASSIFICATION, (), columns, rows, targets, layout=layout, name=about.title, credit=about.credit
    )


@functools.lru_cache(maxsize=8)
def _strokes(seed: int) -> Dataset:
    rng = np.random.default_rng(seed)
    drawn = np.stack([rng.permutation(_bars(*step))[:_EACH] for step in _STEPS], axis=1)
    return _labelled("strokes", drawn.reshape(-1, _SIDE, _SIDE), np.tile(np.arange(len(_STEPS)), _EACH))


@functools.cache
def _stored(name: str) -> Dataset:
    with (files("nnsim.resources") / "data" / f"{name}.npz").open("rb") as file, np.load(file) as arrays:
        return _labelled(name, arrays["pixels"], arrays["labels"])


def built_in_pictures(name: str, seed: int = 0) -> Dataset:
    """The rows, not yet split. The seed matters only for the strokes."""
    return _strokes(seed) if one_of(name, BUILT_IN_PICTURES, "picture set") == "strokes" else _stored(name)


def built_in_name(dataset: Dataset) -> str | None:
    """The set that these pictures came from, if it is a built-in one."""
    named = (
        name
        for name, about in BUILT_IN_PICTURES.items()
        if (about.title, about.credit) == (dataset.name, dataset.credit)
    )
    return next((name for name in named if built_in_pictures(name).layout == dataset.layout), None)
