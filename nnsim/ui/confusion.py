"""The Confusion view: true against predicted classes or, in regression, values."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from nnsim.analysis.confusion import confusion, ids_in_cell, part_mask
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import Bounds, selecting
from nnsim.engine.names import Floats
from nnsim.model.notation import percent
from nnsim.ui.drawing.canvas import Canvas, Mapping, draw_message, draw_text, text_width
from nnsim.ui.drawing.chart import draw_axes, ticks
from nnsim.ui.drawing.markers import SELECTED, class_marker, draw_marker, draw_markers, point_markers, usual_radius
from nnsim.ui.theme import colour, look, pen, px
from nnsim.ui.view import Outbox, View, differs
from nnsim.ui.widgets.boxes import boxed, column, row
from nnsim.ui.widgets.buttons import Toggle
from nnsim.ui.widgets.text import CENTRE, RIGHT, Readout

_MOVES = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}


class ConfusionChart(Canvas):
    frame: Frame

    def __init__(self, outbox: Outbox) -> None:
        super().__init__("Confusion matrix")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.counts = np.zeros((0, 0), np.int64)
        self._outbox, self._cell = outbox, (-1, -1)

    def paint(self, painter: QPainter) -> None:
        if not hasattr(self, "frame"):
            return
        dataset, part = self.frame.experiment.dataset, self.frame.view.part
        if not {"all": len(dataset), "training": dataset.train_count, "test": dataset.test_count}[part]:
            draw_message(
                painter, QRectF(self.rect()), f"There are no {part.replace('all', '')} points.".replace("  ", " ")
            )
        elif self.frame.assessment is None:
            draw_message(painter, QRectF(self.rect()), "Counting…")
        elif dataset.classes:
            self._paint_matrix(painter)
        else:
            self._paint_scatter(painter)

    def cell_rect(self, true: int, predicted: int) -> QRectF:
        names = self.frame.experiment.dataset.classes
        left, top = min(max(map(text_width, names)), px(90)) + px(44), px(44)
        size = max(len(self.counts), 1)
        side = max(1.0, min((self.width() - left - px(8)) / size, (self.height() - top - px(4)) / size, px(120)))
        x, y = (self.width() + left - side * size) / 2, (self.height() + top - side * size) / 2
        return QRectF(x + predicted * side, y + true * side, side, side)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, at = self.frame, event.position()
        dataset = frame.experiment.dataset
        if frame.assessment and dataset.classes:
            corner = self.cell_rect(0, 0)
            self._choose(
                int((at.y() - corner.top()) // corner.height()), int((at.x() - corner.left()) // corner.width())
            )
        elif frame.assessment and (rows := part_mask(dataset, frame.view.part)).any():
            mapping, places = self._scatter()
            distances = np.where(rows, np.hypot(*(mapping.pixels(places) - (at.x(), at.y())).T), np.inf)
            self._outbox.adjust(
                **selecting(dataset, dataset.ids[[distances.argmin()]][: int(distances.min() < px(12))])
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (move := _MOVES.get(Qt.Key(event.key()))) and len(self.counts):
            self._choose(*np.clip(np.add(self._cell, move), 0, len(self.counts) - 1).tolist())
        else:
            event.ignore()

    def _choose(self, true: int, predicted: int) -> None:
        if self.frame.assessment:
            self._cell = true, predicted
            ids = ids_in_cell(self.frame.assessment, self.frame.view.part, true, predicted)
            self._outbox.adjust(**selecting(self.frame.experiment.dataset, ids))

    def _paint_matrix(self, painter: QPainter) -> None:
        dataset, size = self.frame.experiment.dataset, len(self.counts)
        first, last = self.cell_rect(0, 0), self.cell_rect(size - 1, size - 1)
        side, totals = first.width(), self.counts.sum(axis=1).clip(min=1)
        for true, predicted in np.ndindex(size, size):
            cell, count = (
                first.translated(predicted * side, true * side).adjusted(1, 1, -1, -1),
                int(self.counts[true, predicted]),
            )
            tone, share = "success" if true == predicted else "danger", count / totals[true]
            painter.fillRect(cell, colour(tone, 0.14 + 0.4 * share) if count else colour("window"))
            if side > px(19):
                text_size = min(20, side / look.scale / max(2.6, 0.75 * len(f"{count:,}")))
                draw_text(painter, cell, f"{count:,}", "text" if count else "faint", text_size, CENTRE, bool(count))
            if (true, predicted) == self._cell and len(self.frame.view.selection):
                painter.setPen(pen("accent", 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(cell)
        names = min(max(map(text_width, dataset.classes)), px(90))
        for label, name in enumerate(dataset.classes):
            x, y, radius = first.center().x() + label * side, first.center().y() + label * side, min(px(4.5), side / 3)
            draw_marker(painter, QPointF(first.left() - px(9), y), class_marker(dataset, label), radius)
            width = min(text_width(name), side - px(16)) if side > px(34) else 0
            draw_marker(
                painter,
                QPointF(x - width / 2 - px(3) * bool(width), first.top() - px(11)),
                class_marker(dataset, label),
                radius,
            )
            if width:
                draw_text(painter, QRectF(x - width / 2 + px(5), first.top() - px(21), width, px(20)), name)
            if side > px(12):
                draw_text(painter, QRectF(first.left() - px(18) - names, y - px(10), names, px(20)), name, align=RIGHT)
        self._paint_titles(painter, first.united(last), px(42), names + px(40), "predicted class", "true class")

    def _scatter(self) -> tuple[Mapping, Floats]:
        frame = self.frame
        assert frame.assessment
        true = frame.experiment.dataset.targets[:, frame.view.output]
        margin = 0.12 * float(np.ptp(true)) or max(1.0, abs(float(true[0])))
        low, high = float(true.min()) - margin, float(true.max()) + margin
        side = max(1, min(self.width() - px(70), self.height() - px(44)))
        room = QRectF((self.width() - side + px(50)) / 2, (self.height() - side - px(34)) / 2, side, side)
        predicted = np.nan_to_num(frame.assessment.outputs[:, frame.view.output]).clip(low, high)
        return Mapping(room, Bounds(low, high, low, high)), np.column_stack([true, predicted])

    def _paint_scatter(self, painter: QPainter) -> None:
        dataset, view, (mapping, places) = self.frame.experiment.dataset, self.frame.view, self._scatter()
        room, marks = mapping.rect, ticks(*mapping.bounds[:2], mapping.rect.width() / px(52))
        draw_axes(painter, mapping, marks, marks)
        painter.setPen(pen("muted", dashed=True))
        painter.drawLine(room.bottomLeft(), room.topRight())
        (markers, kinds), rows, radius = (
            point_markers(dataset),
            part_mask(dataset, view.part),
            usual_radius(len(dataset)),
        )
        draw_markers(painter, room, mapping.pixels(places[rows]), markers, kinds[rows], radius)
        draw_markers(
            painter, room, mapping.pixels(places[dataset.rows_of(view.selection)]), (SELECTED,), 0, radius + px(4)
        )
        name = dataset.target_columns[view.output].name
        self._paint_titles(painter, room, -room.height() - px(17), px(56), f"true {name}", f"predicted {name}")

    @staticmethod
    def _paint_titles(painter: QPainter, room: QRectF, above: float, beside: float, across: str, up: str) -> None:
        draw_text(painter, QRectF(room.left(), room.top() - above, room.width(), px(16)), across, "muted", 11.5, CENTRE)
        painter.translate(room.left() - beside, room.bottom())
        painter.rotate(-90)
        draw_text(painter, QRectF(0, 0, room.height(), px(16)), up, "muted", 11.5, CENTRE)


class ConfusionView(View):
    calm_seconds = 0.06

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.chart, self.summary = ConfusionChart(outbox), Readout("muted", 12, align=RIGHT)
        self.parts = {
            part: Toggle(
                f" {part.capitalize()} ",
                f"Count {part} points.",
                partial(lambda part, _on: outbox.adjust(part=part), part),
            )
            for part in ("all", "training", "test")
        }
        top = boxed(row(*self.parts.values(), (self.summary, 1), gap=4))
        self.setLayout(column(top, (self.chart, 1), margins=(10, 8, 10, 6)))
        self.setFocusProxy(self.chart)

    def figure(self) -> QWidget:
        return self.chart

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if old and old.assessment is new.assessment and not differs(old, new, "part", "selection", "output", "dataset"):
            return
        chart, classifying = self.chart, bool(new.experiment.dataset.classes)
        chart.frame = new
        chart.counts = (
            confusion(new.assessment, new.view.part) if new.assessment and classifying else np.zeros((0, 0), np.int64)
        )
        for part, button in self.parts.items():
            button.setChecked(part == new.view.part)
        right, total = int(chart.counts.trace()), int(chart.counts.sum())
        counts = f"{right:,} of {total:,} right ({percent(right / total)})" if total else ""
        self.summary.setText(counts if classifying else "On the dashed line, a prediction is exact")
        chart.setToolTip("Click a cell to select its points." if classifying else "Click a point to select it.")
        chart.update()
