"""Where each filter, feature map and output stands."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from nnsim.analysis.convolutional.inspection import layer_at
from nnsim.analysis.convolutional.view_state import shapes_of
from nnsim.model.convolutional.convnet import Conv, ConvNet, Dense, Pool
from nnsim.ui.kit.drawing.canvas import text_width
from nnsim.ui.kit.drawing.pictures import within
from nnsim.ui.kit.theme import px

HEADER, FOOTER = 56, 20
_HEADER_WIDTHS: dict[type, tuple[int, int]] = {Conv: (112, 66), Pool: (62, 40), Dense: (106, 66)}  # roomy and narrow
_LEAST_ROOMY = 38  # the pitch
BAR = 46
_GAP, _MARGIN = 16, 9
_PITCHES = (*range(100, 23, -2), 30)  # where none fits, the view scrolls at the last


class MapColumn(NamedTuple):
    layer: int
    left: float
    width: float
    maps: list[QRectF]  # for each filter or neuron, what it gives; for an output, its bar
    weights: list[QRectF]  # the same for its weights, where they are a picture
    items: list[QRectF]  # around both

    def moved(self, by: float) -> MapColumn:
        rects = ([rect.translated(by, 0) for rect in part] for part in self[3:])
        return MapColumn(self.layer, self.left + by, self.width, *rects)

    def ports(self, is_right: bool) -> list[QPointF]:
        """Where wires meet each of its rows."""
        edge = max(item.right() for item in self.items) if is_right else min(item.left() for item in self.items)
        return [QPointF(edge, y) for y in sorted({item.center().y() for item in self.items})]


def header_width(kind: type, is_narrow: bool) -> int:
    return px(_HEADER_WIDTHS[kind][is_narrow])


def name_width(classes: Sequence[str]) -> float:
    return min(max(text_width(name, 12, True) for name in classes), px(72))


def shows_weights(network: ConvNet, layer: int) -> bool:
    """A neuron's weights are a picture where only pooling lies between it and the pixels."""
    own = layer_at(network, layer)
    is_first = all(isinstance(before, Pool) for before in network.architecture.layers[:layer])
    return isinstance(own, Conv) or (is_first and not isinstance(own, Pool))


def _column(
    network: ConvNet, layer: int, pitch: float, room: QRectF, classes: Sequence[str], is_narrow: bool
) -> MapColumn:
    count, *shape = shapes_of(network)[layer + 1]
    if layer < 0:
        side = min(2 * pitch - px(6), room.height(), px(150))
        tile = within(QRectF(0, room.center().y() - side / 2, side, side), *shape)
        return MapColumn(layer, 0, side, [QRectF(tile.toRect())], [], [tile])
    own, side, has_weights = layer_at(network, layer), pitch - px(5), shows_weights(network, layer)
    weights, name = 0.0, 0.0  # the widths of what stands before the value
    if isinstance(own, Conv):
        weights, size = 0.74 * side, (side, side) if layer == 0 else (0.86 * side, 0.86 * side)
    elif isinstance(own, Pool):
        size = 0.72 * side, 0.72 * side
    else:
        pitch = pitch if has_weights else min(max(room.height() / count, px(15 if own else 17)), px(32))
        weights, dot = side * has_weights, min(pitch - px(4), px(8 if has_weights and own else 17))
        size, name = ((dot, side if has_weights else dot), 0) if own else ((px(BAR), dot), name_width(classes) + px(6))
    lead = weights + px(3) * has_weights + name
    across = math.ceil(count / max(1, int(room.height() / pitch + 1e-6)))
    down, step = math.ceil(count / across), lead + size[0] + px(5)
    width = max(across * step - px(5), header_width(type(own), is_narrow) if own else 0)
    found = MapColumn(layer, 0, width, [], [], [])
    for place in range(count):
        line, column = divmod(place, across) if own else (place % down, place // down)
        x = (width - across * step + px(5)) / 2 + column * step
        y = room.center().y() + (line - (down - 1) / 2) * pitch
        tile = QRectF(x + lead, y - size[1] / 2, *size)
        found.maps.append(QRectF((within(tile, *shape) if isinstance(own, Conv | Pool) else tile).toRect()))
        found.items.append(QRectF(x, y - pitch / 2, step - px(5), pitch))
        if has_weights:
            found.weights.append(QRectF(QRectF(x, y - weights / 2, weights, weights).toRect()))
    return found


def arranged(network: ConvNet, classes: Sequence[str], width: int, height: int) -> tuple[list[MapColumn], bool]:
    """The columns from the input on, and whether their headers are narrow.

    The pictures are as large as the width allows, and may need more than it.
    """
    room = QRectF(0, px(HEADER), width, max(height - px(HEADER + FOOTER), px(32)))
    layers = range(-1, len(network.architecture.layers) + 1)
    pitches = [px(pitch) for pitch in _PITCHES if px(pitch) <= room.height()]
    roomy = [pitch for pitch in pitches if pitch >= min(px(_LEAST_ROOMY), room.height() / 6.5)]
    for pitch, is_narrow in [*((pitch, False) for pitch in roomy), *((pitch, True) for pitch in pitches)]:
        columns = [_column(network, layer, pitch, room, classes, is_narrow) for layer in layers]
        spare = width - 2 * px(_MARGIN) - sum(column.width for column in columns)
        if spare >= px(_GAP) * (len(columns) - 1):
            break
    gap = min(max(spare / (len(columns) - 1), px(_GAP)), px(110))
    left = px(_MARGIN) + max(0.0, spare - gap * (len(columns) - 1)) / 2
    for place, column in enumerate(columns):
        columns[place], left = column.moved(round(left)), left + column.width + gap
    return columns, is_narrow


def width_of(columns: Sequence[MapColumn]) -> int:
    return math.floor(columns[-1].left + columns[-1].width) + px(_MARGIN) - 2
