"""Drawing on the pad."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from nnsim.analysis.convolutional.picture import drawing_on_show, shown_picture
from nnsim.analysis.convolutional.view_state import Drawing, conv_state
from nnsim.analysis.view_state import NO_POINTS, ViewState
from nnsim.analysis.walkthrough.learning import why_not_learnt_from
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.fitting import edge_of
from nnsim.model.data.pictures import as_bytes, picture_shape

# The fields that go with a new picture on the pad.
AFRESH: dict[str, Any] = {"selection": NO_POINTS, "offset": (0, 0), "angle": 0.0}
_SIDE = 280  # of a drawing, at most
_BRUSH, _ERASER = 0.068, 0.13  # their widths, as shares of the pad's


def _enlargement(dataset: Dataset) -> int:
    return _SIDE // max(picture_shape(dataset.layout)[1:])


def blank_drawing(dataset: Dataset) -> Drawing:
    _, height, width = picture_shape(dataset.layout)
    return Drawing(np.zeros((height * _enlargement(dataset), width * _enlargement(dataset)), np.uint8))


def paper_for(dataset: Dataset, view: ViewState) -> Drawing:
    """What the next stroke goes on. The brush begins a new drawing over a picture, and the eraser works on that."""
    drawing, state = drawing_on_show(view), conv_state(view)
    if drawing and drawing.kind != "scan" and (drawing.kind == "strokes" or not (state.angle or any(state.offset))):
        return drawing
    if state.pad_tool != "eraser":
        return blank_drawing(dataset)
    pixels, times = as_bytes(shown_picture(dataset, view).pixels).transpose(1, 2, 0), _enlargement(dataset)
    enlarged = pixels.repeat(times, 0).repeat(times, 1)
    return Drawing(enlarged[..., 0] if pixels.shape[2] == 1 else enlarged, "prepared")


def stroked(drawing: Drawing, ends: Sequence[tuple[float, float]], erases: bool) -> Drawing:
    """With a line between two places, each given as shares of the width and the height."""
    image = Image.fromarray(drawing.pixels).copy()
    edge = edge_of(np.atleast_3d(drawing.pixels).transpose(2, 0, 1))
    ground = np.median(edge, axis=1).astype(int) * (drawing.kind != "strokes")
    shade = tuple(ground.tolist()) if erases else (255 * int(ground.mean() < 128),) * len(ground)
    pen, radius = ImageDraw.Draw(image), max(image.size) * (_ERASER if erases else _BRUSH) / 2
    points = [(min(max(x, -1), 2) * image.width, min(max(y, -1), 2) * image.height) for x, y in ends]
    pen.line(points, shade, round(2 * radius))
    for x, y in points:
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), shade)
    return Drawing(np.asarray(image), drawing.kind)


def why_not_added(dataset: Dataset, view: ViewState) -> str:
    picture, state = shown_picture(dataset, view), conv_state(view)
    if picture.is_blank or (picture.row is not None and not (state.angle or any(state.offset))):
        return "Draw something first."
    return "" if picture.row is None else why_not_learnt_from(dataset, picture.row)
