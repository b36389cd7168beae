"""The Confusion view: true against predicted classes or, in regression, values."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from nnsim.analysis.bounds import Bounds
from nnsim.analysis.confusion import Part, caption, confusion, counted_part, ids_in_cell
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import selecting
from nnsim.engine.names import Floats
from nnsim.ui.kit.drawing.canvas import Canvas, Mapping, draw_message, draw_text, draw_upright_text, text_width
from nnsim.ui.kit.drawing.chart import draw_axes, ticks
from nnsim.ui.kit.drawing.markers import SELECTED, class_marker, draw_marker, draw_markers, point_markers, usual_radius
from nnsim.ui.kit.theme import colour, look, pen, px
from nnsim.ui.kit.view import Outbox, View, differs
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Toggle
from nnsim.ui.kit.widgets.text import CENTRE, RIGHT, Readout

_LONGEST_NAME = 90
_MOVES = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}


class ConfusionChart(Canvas):
    frame: Frame
    part: Part

    def __init__(self, outbox: Outbox) -> None:
        super().__init__("Confusion matrix")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.counts = np.zeros((0, 0), np.int64)
        self._outbox, self.cell = outbox, (-1, -1)

    def paint(self, painter: QPainter) -> None:
        if not hasattr(self, "frame"):
            return
        dataset = self.frame.experiment.dataset
        if not self.part.rows.any():
            draw_message(painter, QRectF(self.rect()), self.part.why_none)
        elif self.frame.assessment is None:
            draw_message(painter, QRectF(self.rect()), "Counting…")
        elif dataset.classes:
            self._paint_matrix(painter)
        else:
            self._paint_scatter(painter)

    def cell_rect(self, true: int, predicted: int) -> QRectF:
        names, size = self._name_width(), max(len(self.counts), 1)
        left = names + px(44)
        for top in (px(44), px(44) + names):  # names that do not fit over their columns stand upright
            side = max(1.0, min((self.width() - left - px(8)) / size, (self.height() - top - px(4)) / size, px(120)))
            if self._has_level_names(side):
                break
        x, y = (self.width() + left - side * size) / 2, (self.height() + top - side * size) / 2
        return QRectF(x + predicted * side, y + true * side, side, side)

    def _name_width(self) -> float:
        return min(max(map(text_width, self.frame.experiment.dataset.classes)), px(_LONGEST_NAME))

    def _has_level_names(self, side: float) -> bool:
        return side >= self._name_width() + px(18) or self._name_width() <= min(side, px(16))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, at = self.frame, event.position()
        dataset = frame.experiment.dataset
        if frame.assessment and dataset.classes:
            corner = self.cell_rect(0, 0)
            self._choose(
                int((at.y() - corner.top()) // corner.height()), int((at.x() - corner.left()) // corner.width())
            )
        elif frame.assessment and (rows := self.part.rows).any():
            mapping, places = self._scatter()
            distances = np.where(rows, np.hypot(*(mapping.pixels(places) - (at.x(), at.y())).T), np.inf)
            self._outbox.adjust(
                **selecting(dataset, dataset.ids[[distances.argmin()]][: int(distances.min() < px(12))])
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (move := _MOVES.get(Qt.Key(event.key()))) and len(self.counts):
            self._choose(*np.clip(np.add(self.cell, move), 0, len(self.counts) - 1).tolist())
        else:
            event.ignore()

    def _choose(self, true: int, predicted: int) -> None:
        if self.frame.assessment:
            self.cell = true, predicted
            ids = ids_in_cell(self.frame.assessment, self.part, true, predicted)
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
            if (true, predicted) == self.cell and len(self.frame.view.selection):
                painter.setPen(pen("accent", 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(cell)
        names, is_level = self._name_width(), self._has_level_names(side)
        type_size = min(12, side / look.scale)
        for label, name in enumerate(dataset.classes):
            x, y, radius = first.center().x() + label * side, first.center().y() + label * side, min(px(4.5), side / 3)
            marker, width = class_marker(dataset, label), min(text_width(name, type_size), names)
            draw_marker(painter, QPointF(first.left() - px(9), y), marker, radius)
            room = QRectF(first.left() - px(18) - names, y - side / 2, names, side)
            draw_text(painter, room, name, size=type_size, align=RIGHT)
            if not is_level:
                draw_marker(painter, QPointF(x, first.top() - px(9)), marker, radius)
                draw_upright_text(
                    painter, QRectF(x - side / 2, first.top() - px(18) - names, side, names), name, type_size
                )
                continue
            indent = px(14) * (side >= names + px(18))
            start = x - (width + indent) / 2
            if indent:
                draw_marker(painter, QPointF(start + px(5), first.top() - px(11)), marker, radius)
            draw_text(painter, QRectF(start + indent, first.top() - px(21), width, px(20)), name, size=type_size)
        above = px(42) + names * (not is_level)
        self._paint_titles(painter, first.united(last), above, names + px(40), "predicted class", "true class")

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
            self.part.rows,
            usual_radius(len(dataset)),
        )
        draw_markers(painter, room, mapping.pixels(places[rows]), markers, kinds[rows], radius)
        selected = dataset.rows_of(view.selection)
        selected = selected[view.uncovered_rows(dataset)[selected]]
        draw_markers(painter, room, mapping.pixels(places[selected]), (SELECTED,), 0, radius + px(4))
        name = dataset.target_columns[view.output].name
        self._paint_titles(painter, room, -room.height() - px(17), px(56), f"true {name}", f"predicted {name}")

    @staticmethod
    def _paint_titles(painter: QPainter, room: QRectF, above: float, beside: float, across: str, up: str) -> None:
        draw_text(painter, QRectF(room.left(), room.top() - above, room.width(), px(16)), across, "muted", 11.5, CENTRE)
        draw_upright_text(
            painter, QRectF(room.left() - beside, room.top(), px(16), room.height()), up, 11.5, "muted", CENTRE
        )


class ConfusionView(View):
    calm_seconds = 0.06

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.chart, self.summary = ConfusionChart(outbox), Readout(size=12, align=CENTRE)
        self.parts = {
            part: Toggle(
                f" {part.capitalize()} ",
                f"Count {'all the' if part == 'all' else f'the {part}'} data.",
                partial(lambda part, _on: outbox.adjust(part=part), part),
            )
            for part in ("validation", "test", "training", "all")
        }
        self._buttons = boxed(row(*self.parts.values(), None, gap=4))
        self.setLayout(column(self._buttons, self.summary, (self.chart, 1), gap=4, margins=(10, 8, 10, 6)))
        self.setFocusProxy(self.chart)

    def figure(self) -> QWidget:
        self._buttons.hide()
        return self

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if (
            old
            and old.assessment is new.assessment
            and not differs(
                old,
                new,
                lambda f: (f.view.part, f.view.reveal_test, f.view.selection, f.view.output, f.experiment.dataset),
            )
        ):
            return
        chart, classifying = self.chart, bool(new.experiment.dataset.classes)
        chart.frame, chart.part = new, counted_part(new.experiment, new.view)
        counts = confusion(new.assessment, chart.part) if new.assessment and classifying else None
        chart.counts = np.zeros((0, 0), np.int64) if counts is None else counts
        for part, button in self.parts.items():
            button.setChecked(part == chart.part.name)
        self.parts["validation"].setVisible(bool(new.experiment.dataset.validation_count))
        self.summary.setText(caption(new.assessment, chart.part) if new.assessment else "")
        hint = "Click a cell to select its points." if classifying else "Click a point to select it."
        chart.setToolTip(new.experiment.dataset.layout.worded(hint))
        chart.update()
