"""Drawing a convolutional network's columns."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from nnsim.analysis.convolutional.inspection import Region, layer_at, weight_pictures
from nnsim.analysis.convolutional.view_state import shapes_of
from nnsim.engine.names import Floats
from nnsim.model.convolutional.convnet import ConvNet, Pool
from nnsim.model.notation import percent
from nnsim.ui.kit.drawing.canvas import draw_segments, draw_text
from nnsim.ui.kit.drawing.pictures import draw_outline, draw_stack, mosaic, part_of_picture, within
from nnsim.ui.kit.drawing.shades import shade_signed
from nnsim.ui.kit.theme import colour, hairline, icon, pen, px
from nnsim.ui.kit.widgets.text import CENTRE, RIGHT
from nnsim.ui.views.convolutional.network.layout import FOOTER, MapColumn, name_width

_MOST_WIRES = 14  # rows on either side
_MOST_CHANNELS = 16  # of a filter's picture


def draw_backdrop(
    painter: QPainter, network: ConvNet, columns: Sequence[MapColumn], classes: Sequence[str], height: int
) -> None:
    """What stays the same while the network learns: wires, frames, names and sizes."""
    for bar, name in zip(columns[-1].maps, classes, strict=True):
        room = QRectF(bar.left() - name_width(classes) - px(5), bar.top(), name_width(classes), bar.height())
        draw_text(painter, room, name, size=12, align=RIGHT)
        painter.fillRect(bar, colour("window"))
    for before, after in pairwise(columns):
        starts, ends = (
            np.array([port.toTuple() for port in ports[:: 1 + len(ports) // _MOST_WIRES]])
            for ports in (before.ports(True), after.ports(False))
        )
        if isinstance(layer_at(network, after.layer), Pool) and len(starts) == len(ends):
            lines = np.hstack([starts, ends])
        else:
            lines = np.hstack([starts.repeat(len(ends), 0), np.tile(ends, (len(starts), 1))])
        painter.setPen(pen(colour("edge", 1.0 if len(lines) < 15 else 0.55), hairline()))
        draw_segments(painter, lines)
    for column, shape in zip(columns, shapes_of(network), strict=True):
        for tile in column.weights if column is columns[-1] else column.maps + column.weights:
            draw_outline(painter, tile, "edge")
        size = (
            "×".join(map(str, shape))
            if shape[1:] != (1, 1) or isinstance(layer_at(network, column.layer), Pool)
            else ""
        )
        room = QRectF(column.left - px(8), height - px(FOOTER), column.width + px(16), px(FOOTER) - 2)
        draw_text(painter, room, size, "muted", 11, CENTRE)


def _scaled(values: Floats, least_share: float) -> Floats:
    """Each of (count, height, width) by its own largest, but one that is far below the usual stays faint."""
    with np.errstate(all="ignore"):
        largest = np.abs(values).max(axis=(1, 2), keepdims=True)
        usual = largest.max() if values[0].size == 1 else least_share * np.sort(largest, None)[len(largest) // 2]
        return np.asarray(values / np.maximum(largest, max(usual, 1e-300)))


def draw_maps(painter: QPainter, column: MapColumn, values: Floats) -> None:
    draw_stack(painter, column.maps, shade_signed(_scaled(values, 0.7), strength=1.0))


def draw_weights(painter: QPainter, network: ConvNet, column: MapColumn) -> None:
    pictures = _scaled(mosaic(weight_pictures(network, column.layer)[:, :_MOST_CHANNELS]), 0.5)
    _, height, width = pictures.shape
    tiles = column.weights if height == width else [within(tile, height, width) for tile in column.weights]
    draw_stack(painter, tiles, shade_signed(pictures, strength=1.0))
    weights = network.tensors_of_layer(column.layer)[0]
    for place in np.flatnonzero(network.locks[weights.span].reshape(-1, weights.stored[-1]).all(axis=0)):
        corner = QRectF(0, 0, px(14), px(14))
        corner.moveCenter(column.weights[place].topLeft())
        painter.setPen(pen("edge"))
        painter.setBrush(colour("panel"))
        painter.drawEllipse(corner)
        icon("lock", "text").paint(painter, corner.adjusted(2, 2, -2, -2).toRect())


def draw_outputs(painter: QPainter, column: MapColumn, shares: Floats) -> None:
    best = shares.argmax()
    for place, (bar, share) in enumerate(zip(column.maps, np.nan_to_num(shares).tolist(), strict=True)):
        if share >= 0.01:
            ink = colour("accent", 1.0 if share > 0.8 else 0.4)
            painter.fillRect(bar.adjusted(0, 0, (share - 1) * bar.width(), 0), ink)
        if share >= 0.05 or place == best:
            draw_text(painter, bar, percent(share), "on_accent" if share > 0.8 else "text", 10.5, CENTRE, place == best)


def draw_region(painter: QPainter, column: MapColumn, shape: tuple[int, ...], region: Region) -> None:
    """`shape` is the layer's (channels, height, width)."""
    is_one = region.channel is not None and column.layer >= 0
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for tile in [column.maps[region.channel or 0]] if is_one else column.maps:
        if not (part := part_of_picture(tile, shape[1:], *region[1:])).isEmpty():
            draw_outline(painter, part, "attention", 1.6 if is_one or column.layer < 0 else 1)
