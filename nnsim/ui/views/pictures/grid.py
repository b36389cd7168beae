"""Many of a data set's pictures in rows, to look through and select from."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QMenu, QScrollBar

from nnsim.engine.names import Floats, Integers
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.pictures import as_numbers, picture_shape
from nnsim.model.data.preparing import is_ink
from nnsim.model.evaluation import Assessment
from nnsim.ui.kit.drawing.canvas import Canvas, draw_message, draw_text
from nnsim.ui.kit.drawing.pictures import draw_outline, draw_picture, part_of_picture, shade_pictures, within
from nnsim.ui.kit.drawing.shades import as_image
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.widgets.buttons import pop_up
from nnsim.ui.kit.widgets.text import CENTRE, tip

# From a picture's place in the grid, the words under it and their tone.
Caption = Callable[[int], tuple[str, str]]
_SIDE, _GAP, _CAPTION = 46, 7, 16
_NO_ROWS: Integers = np.empty(0, np.int64)


def image_of(pixels: Floats, dataset: Dataset, ink: str = "text") -> QImage:
    """(channels, height, width). Light strokes on dark are shown as ink on the panel."""
    return as_image(shade_pictures(pixels, ink if is_ink(dataset) else ""))


def row_image(dataset: Dataset, row: int, ink: str = "text") -> QImage:
    return image_of(as_numbers(dataset.inputs[row]).reshape(picture_shape(dataset.layout)), dataset, ink)


def verdicts(dataset: Dataset, rows: Integers, assessment: Assessment | None) -> Caption:
    """Each picture's class and, where the network is wrong, what it takes it for."""

    def caption(place: int) -> tuple[str, str]:
        name = dataset.classes[dataset.labels[rows[place]]]
        if assessment and assessment.experiment.dataset is dataset and assessment.wrong[rows[place]]:
            return f"{name} → {dataset.classes[assessment.choices[rows[place]]]}", "danger"
        return name, "muted"

    return caption


class PictureGrid(Canvas):
    """`chosen` gets the ids to select, and `fill` the menu for them. With a number of `lines`, it never scrolls."""

    def __init__(
        self,
        name: str,
        chosen: Callable[[Integers], object] | None = None,
        fill: Callable[[QMenu], object] | None = None,
        lines: int = 0,
    ) -> None:
        super().__init__(name)
        self.rows, self.message = _NO_ROWS, ""
        self._dataset: Dataset | None = None
        self._caption: Caption = lambda _place: ("", "muted")
        self._boxes: Sequence[tuple[int, int, int, int]] = ()
        self._chosen, self._fill, self._lines, self._selection, self._anchor = chosen, fill, lines, _NO_ROWS, 0
        self._bar = QScrollBar(self)
        self._bar.valueChanged.connect(lambda _line: self.update())
        self._bar.hide()
        if chosen:
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if lines:
            self.setFixedHeight(lines * self._pitch()[1])

    def show_rows(
        self, dataset: Dataset, rows: Integers, caption: Caption, boxes: Sequence[tuple[int, int, int, int]] = ()
    ) -> None:
        """`boxes` has, for each picture, the top, left, height and width of a part to mark."""
        self._dataset, self.rows, self._caption, self._boxes = dataset, rows, caption, boxes
        self._fit()

    def clear(self) -> None:
        self.rows = _NO_ROWS
        self._fit()

    def show_selection(self, ids: Integers) -> None:
        self._selection = ids
        self.update()

    def scroll_to_top(self) -> None:
        self._bar.setValue(0)

    def tile(self, place: int) -> QRectF:
        line, column = divmod(place, across := self._across())
        pitch, side = (self.width() - px(10) * (not self._lines)) / across, px(_SIDE)
        left, top = column * pitch + (pitch - side) / 2, (line - self._bar.value()) * self._pitch()[1] + px(3)
        return QRectF(round(left), top, side, side)

    def paint(self, painter: QPainter) -> None:
        if (dataset := self._dataset) is None or not len(self.rows):
            draw_message(painter, QRectF(self.rect()), self.message)
            return
        shape, places, spare = picture_shape(dataset.layout)[1:], self._places(), (self._pitch()[0] - px(_SIDE)) / 2
        for place, is_selected in zip(places, np.isin(dataset.ids[self.rows[places]], self._selection), strict=True):
            tile = self.tile(place)
            draw_picture(painter, room := within(tile, *shape), row_image(dataset, int(self.rows[place])), "edge")
            if self._boxes and (part := part_of_picture(room, shape, *self._boxes[place])) != room:
                draw_outline(painter, part, "attention", 1.5)
            if is_selected:
                draw_outline(painter, room, "accent", 2.5)
            text, tone = self._caption(place)
            under = QRectF(tile.left() - spare, tile.bottom() + 2, tile.width() + 2 * spare, px(_CAPTION) - 2)
            draw_text(painter, under, text * (under.bottom() <= self.height()), tone, 11, CENTRE)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            place = self._place_at(QPointF(event.pos()))  # type: ignore[attr-defined]
            self.setToolTip("" if place is None else tip(self._caption(place)[0]))
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._bar.event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._chosen or self._dataset is None:
            return
        if (place := self._place_at(event.position())) is None:
            self._chosen(_NO_ROWS)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._select(place, event.modifiers())
        elif self._fill:
            if self._dataset.ids[self.rows[place]] not in self._selection:
                self._select(place, Qt.KeyboardModifier.NoModifier)
            pop_up(self, self._fill, event.position().toPoint())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, across = Qt.Key, self._across()
        move = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -across, key.Key_Down: across}.get(key(event.key()))
        if move is None or not len(self.rows):
            event.ignore()
            return
        last = (len(self._places()) if self._lines else len(self.rows)) - 1
        place = min(max(self._anchor + move * bool(len(self._selection)), 0), last)
        self._select(place, Qt.KeyboardModifier.NoModifier)
        line = place // across
        self._bar.setValue(min(max(self._bar.value(), line - self._bar.pageStep() + 1), line))

    def _select(self, place: int, modifiers: Qt.KeyboardModifier) -> None:
        assert self._chosen and self._dataset is not None
        ids = self._dataset.ids[self.rows]
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            self._chosen(np.sort(ids[min(place, self._anchor) : max(place, self._anchor) + 1]))
            return
        self._anchor, is_adding = place, modifiers & Qt.KeyboardModifier.ControlModifier
        self._chosen(np.setxor1d(self._selection, ids[[place]]) if is_adding else ids[[place]])

    def _pitch(self) -> tuple[int, int]:
        """Long names get more room."""
        is_wordy = self._dataset is not None and max(map(len, self._dataset.classes), default=0) > 3
        return px(_SIDE + _GAP + 48 * is_wordy), px(_SIDE + _CAPTION + 5)

    def _across(self) -> int:
        return max(1, (self.width() - px(10) * (not self._lines)) // self._pitch()[0])

    def _places(self) -> range:
        """Of the pictures that can be seen."""
        first, lines = self._bar.value(), self._lines or math.ceil(self.height() / self._pitch()[1])
        return range(first * self._across(), min(len(self.rows), (first + lines) * self._across()))

    def _place_at(self, at: QPointF) -> int | None:
        return next((place for place in self._places() if self.tile(place).adjusted(-2, -2, 2, 16).contains(at)), None)

    def _fit(self) -> None:
        if not self._lines:
            self._bar.setPageStep(whole := max(1, self.height() // self._pitch()[1]))
            self._bar.setMaximum(max(0, math.ceil(len(self.rows) / self._across()) - whole))
            self._bar.setGeometry(self.width() - px(10), 0, px(10), self.height())
            self._bar.setVisible(self._bar.maximum() > 0)
        self.update()
