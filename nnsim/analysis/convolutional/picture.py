"""The picture that the network is looking at: a drawing, or one from the data, moved and turned as the user likes."""

import functools
from typing import NamedTuple

import numpy as np
from PIL import Image

from nnsim.analysis.convolutional.view_state import Drawing, conv_state
from nnsim.analysis.view_state import ViewState, chosen_row
from nnsim.engine.names import Floats, Integers
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.fitting import edge_of, fitted
from nnsim.model.data.pictures import as_numbers, picture_shape
from nnsim.model.data.preparing import is_centred, prepared


class Shown(NamedTuple):
    pixels: Floats  # (channels, height, width)
    row: int | None  # in the data set, if it is from there
    label: int  # its class or, for a drawing, the class that is chosen
    is_blank: bool


def pictures_of(dataset: Dataset, rows: Integers) -> Floats:
    """(rows, channels, height, width), as the network gets them."""
    return as_numbers(dataset.inputs[rows]).reshape(-1, *picture_shape(dataset.layout))


def ground_of(pixels: Floats) -> Floats:
    """The usual value along the edge, (channels, 1, 1)."""
    return np.asarray(np.median(edge_of(pixels), axis=1)[:, None, None])


def moved(pixels: Floats, offset: tuple[int, int], angle: float) -> Floats:
    def plane(values: Floats) -> Floats:
        image = Image.fromarray(values.astype(np.float32))
        return np.asarray(image.rotate(angle, Image.Resampling.BILINEAR, translate=offset[::-1]), float)

    ground = ground_of(pixels)
    return np.array([plane(values) for values in pixels - ground]) + ground


def centres(dataset: Dataset, view: ViewState) -> bool:
    wish = conv_state(view).centre
    return is_centred(dataset) if wish is None else wish


@functools.lru_cache(maxsize=4)
def _shown(
    dataset: Dataset, source: Drawing | int | None, centre: bool, offset: tuple[int, int], angle: float
) -> Floats:
    if isinstance(source, int):
        pixels = pictures_of(dataset, np.array([source]))[0]
    elif source and source.kind == "prepared":
        pixels = fitted(Image.fromarray(source.pixels), picture_shape(dataset.layout)) / 255
    else:
        pixels = prepared(source.pixels, dataset, centre) / 255 if source else np.zeros(picture_shape(dataset.layout))
    return moved(pixels, offset, angle) if angle or any(offset) else pixels


def drawing_on_show(view: ViewState) -> Drawing | None:
    return None if len(view.selection) else conv_state(view).drawing


def shown_picture(dataset: Dataset, view: ViewState) -> Shown:
    """Its pixels are the same array for as long as they stay the same."""
    state, drawing = conv_state(view), drawing_on_show(view)
    row = None if drawing or not len(dataset) else chosen_row(dataset, view)
    pixels = _shown(dataset, drawing or row, bool(drawing) and centres(dataset, view), state.offset, state.angle)
    if row is not None:
        return Shown(pixels, row, int(dataset.labels[row]), False)
    return Shown(pixels, None, view.label, drawing is None or (drawing.kind == "strokes" and not drawing.pixels.any()))
