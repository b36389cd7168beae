"""Pictures, filters and feature maps, drawn with sharp pixels."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from nnsim.engine.names import Floats
from nnsim.ui.kit.drawing.canvas import is_exporting
from nnsim.ui.kit.drawing.shades import LEVELS, Pixels, as_image, ramp, shade_signed
from nnsim.ui.kit.theme import pen

_EXPORTED_SIDE = 224  # a viewer of SVG or PDF would blur a picture with few pixels


def shade_pictures(pictures: Floats, ink: str = "") -> Pixels:
    """(…, channels, height, width) from 0 to 1. With an `ink`, 0 is the panel's colour and 1 is that ink."""
    values = np.nan_to_num(pictures).clip(0, 1)
    if ink:
        return np.asarray(ramp(ink, 1.0).take((values[..., 0, :, :] * (LEVELS - 1) + 0.5).astype(np.intp)))
    colours = np.full((*values.shape[:-3], *values.shape[-2:], 4), 255, np.uint8)
    colours[..., :3] = np.moveaxis(values, -3, -1) * 255 + 0.5
    return colours.view(np.uint32)[..., 0]


def mosaic(pictures: Floats) -> Floats:
    """(…, count, height, width) side by side in a square, with a line of 0 between them."""
    *outer, count, height, width = pictures.shape
    if count == 1:
        return pictures[..., 0, :, :]
    across = math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    cells = np.zeros((*outer, down * across, height + 1, width + 1))
    cells[..., :count, :height, :width] = pictures
    rows = np.swapaxes(cells.reshape(*outer, down, across, height + 1, width + 1), -2, -3)
    return rows.reshape(*outer, down * (height + 1), across * (width + 1))[..., :-1, :-1]


def signed_image(values: Floats) -> QImage:
    """(height, width) from −1 to 1."""
    return as_image(shade_signed(values, strength=1.0))


def within(room: QRectF, height: float, width: float) -> QRectF:
    """The largest rectangle of those proportions in the middle of the room."""
    scale = min(room.width() / width, room.height() / height)
    fitted = QRectF(0, 0, width * scale, height * scale)
    fitted.moveCenter(room.center())
    return fitted


def part_of_picture(
    room: QRectF, shape: tuple[int, ...], top: int, left: int, height: int = 1, width: int = 1
) -> QRectF:
    """Where some of the pixels of a picture of (height, width) are. What lies beyond its edge is cut off."""
    down, across = room.height() / shape[0], room.width() / shape[1]
    part = QRectF(room.left() + left * across, room.top() + top * down, width * across, height * down)
    return part.intersected(room)


def draw_picture(painter: QPainter, room: QRectF, image: QImage, edge: str = "") -> None:
    if is_exporting():
        image = image.scaled(image.size() * max(1, _EXPORTED_SIDE // max(image.width(), image.height())))
    hints = painter.renderHints()
    painter.setRenderHints(hints, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, image.width() > room.width())
    painter.drawImage(room, image)
    painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.setRenderHints(hints)
    if edge:
        draw_outline(painter, room, edge)


def draw_stack(painter: QPainter, rooms: Sequence[QRectF], pixels: Pixels) -> None:
    """(rooms, height, width), each in its room. On screen they are cut from one image, which is quicker."""
    _, height, width = pixels.shape
    if is_exporting():
        for room, one in zip(rooms, pixels, strict=True):
            draw_picture(painter, room, as_image(one))
        return
    image, hints = as_image(pixels.reshape(-1, width)), painter.renderHints()
    painter.setRenderHints(hints, False)
    for place, room in enumerate(rooms):
        painter.drawImage(room, image, QRectF(0, place * height, width, height))
    painter.setRenderHints(hints)


def draw_outline(painter: QPainter, room: QRectF, tone: str, width: float = 1) -> None:
    """Just outside the room."""
    stroke = pen(tone, width)
    half = stroke.widthF() / 2
    painter.setPen(stroke)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(room.adjusted(-half, -half, half, half), 1.5, 1.5)
