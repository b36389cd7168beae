"""Small line charts, whose axes are cheap enough to change on every frame."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from nnsim.analysis.bounds import Bounds
from nnsim.engine.names import Floats
from nnsim.model.notation import brief
from nnsim.ui.kit.drawing.canvas import Mapping, draw_curve, draw_text, draw_upright_text, is_exporting, text_width
from nnsim.ui.kit.theme import pen, px
from nnsim.ui.kit.widgets.text import CENTRE, RIGHT


class ChartLine(NamedTuple):
    x: Floats
    y: Floats
    tone: str
    dashed: bool = False
    title: str = ""


def ticks(low: float, high: float, most: float, least_step: float = 0) -> list[float]:
    """Round numbers between two others."""
    rough = (high - low) / max(most, 1)
    if not 1e-300 < rough < 1e300:
        return []
    unit = 10.0 ** math.floor(math.log10(rough))
    step = max(next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough), least_step)
    first = math.ceil(low / step - 1e-9)
    return [(first + k) * step for k in range(math.floor(high / step + 1e-9) - first + 1)]


def draw_axes(
    painter: QPainter,
    mapping: Mapping,
    across: Sequence[float],
    up: Sequence[float],
    name_up: Callable[[float], str] = lambda value: brief(value, 4),
) -> None:
    """Level grid lines, and numbers to the left of the chart and under it."""
    room = mapping.rect
    for value in up:
        y = round(mapping.pixel(mapping.bounds.left, value).y()) + 0.5
        painter.setPen(pen("line"))
        painter.drawLine(QPointF(room.left(), y), QPointF(room.right(), y))
        draw_text(painter, QRectF(room.left() - px(56), y - 10, px(50), 20), name_up(value), "muted", 10.5, RIGHT)
    for value in across:
        text = f"{value:,.0f}".replace("-", "−") if 1 <= abs(value) < 1e9 and value == int(value) else brief(value, 4)
        x = min(mapping.pixel(value, mapping.bounds.top).x(), room.right() + px(8) - text_width(text, 10.5) / 2)
        draw_text(painter, QRectF(x - px(45), room.bottom() + 2, px(90), px(14)), text, "muted", 10.5, CENTRE)


def draw_axis_titles(painter: QPainter, room: QRectF, across: str, up: str) -> None:
    """Beyond the numbers of `draw_axes`."""
    draw_text(painter, QRectF(room.left(), room.bottom() + px(17), room.width(), px(15)), across, "muted", 11.5, CENTRE)
    draw_upright_text(
        painter, QRectF(room.left() - px(56), room.top(), px(15), room.height()), up, 11.5, "muted", CENTRE
    )


def draw_series(painter: QPainter, mapping: Mapping, series: ChartLine, width: float = 1.7) -> None:
    known = ~np.isnan(series.y)
    pixels = mapping.pixels(np.column_stack([series.x[known], series.y[known]]))
    if len(pixels) > mapping.rect.width() / 3:
        # Of the points in each pair of pixel columns, the highest and the lowest are enough.
        starts = np.flatnonzero(np.diff(pixels[:, 0] // 3, prepend=-np.inf))
        low, high = np.minimum.reduceat(pixels[:, 1], starts), np.maximum.reduceat(pixels[:, 1], starts)
        falling = pixels[starts, 1] <= pixels[np.append(starts[1:], len(pixels)) - 1, 1]
        heights = np.column_stack([np.where(falling, low, high), np.where(falling, high, low)])
        keep = np.column_stack([np.ones(len(starts), bool), high - low > 1]).ravel()
        thinned = np.column_stack([(pixels[starts, :1] + (0, 1.5)).ravel(), heights.ravel()])[keep]
        pixels = np.vstack([thinned, pixels[-1:]])
    painter.setPen(pen(series.tone, width, series.dashed))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*pixels[0]), 1.5, 1.5) if len(pixels) == 1 else draw_curve(painter, pixels)


def draw_key(painter: QPainter, room: QRectF, series: Sequence[ChartLine]) -> None:
    """A sample of each line with its title, side by side."""
    titled = [one for one in series if one.title]
    titles = [one.title for one in titled]
    for long, short in ((" right", ""), ("training", "train"), ("validation", "val.")):
        if sum(text_width(title) + px(27) for title in titles) > room.width():
            titles = [title.replace(long, short) for title in titles]
    # In equal parts while that fits, so that a title does not move as the numbers before it change.
    needs, left = [text_width(title) + px(27) for title in titles], room.left()
    for place, (one, title) in enumerate(zip(titled, titles, strict=True)):
        share = min(room.width() / len(titles), room.right() - left - sum(needs[place + 1 :]))
        width = min(max(needs[place], share), room.right() - left)
        painter.setPen(pen(one.tone, 1.8, one.dashed))
        painter.drawLine(QPointF(left, room.center().y()), QPointF(left + px(16), room.center().y()))
        draw_text(painter, QRectF(left + px(21), room.top(), width - px(21), room.height()), title)
        left += width


def draw_loss_chart(painter: QPainter, room: QRectF, series: Sequence[ChartLine], log: bool, whole: bool) -> Mapping:
    """Curves over the epochs, with their axes around `room`. `whole` says that the values are counts."""
    if is_exporting():  # in the window, the pane's title says what they are
        room = room.adjusted(px(16), 0, 0, -px(18))
        draw_axis_titles(painter, room, "epoch", "points wrong" if whole else "loss")
    log = log and not whole
    with np.errstate(all="ignore"):
        shown = [one._replace(y=np.log10(one.y.clip(min=1e-16))) if log else one for one in series]
    values = np.concatenate([np.zeros(0), *(one.y[np.isfinite(one.y)] for one in shown)]).clip(max=1e299)
    last = max([1.0, *(float(one.x[-1]) for one in shown if len(one.x))])
    low, high = (float(values.min()), float(values.max())) if len(values) else (-2.0, 0.0) if log else (0.0, 1.0)
    low, high = (math.floor(low), max(math.ceil(high), math.floor(low) + 1)) if log else (0.0, max(high, 1e-12) * 1.08)
    mapping = Mapping(room, Bounds(0, last, low, max(high, 1.08) if whole else high))
    levels = ticks(low, mapping.bounds.top, room.height() / px(19), 1 if log or whole else 0)
    draw_axes(painter, mapping, ticks(0, last, room.width() / px(62), 1), levels, lambda v: brief(10**v if log else v))
    for one in reversed(shown):
        draw_series(painter, mapping, one)
    return mapping
