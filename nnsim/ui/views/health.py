"""The Health view: each layer's gradient and outputs, and what is wrong."""

import math
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QWidget

from nnsim.analysis.bounds import Bounds
from nnsim.analysis.frame import Frame
from nnsim.analysis.health import Finding, Health
from nnsim.model.notation import brief
from nnsim.model.training import obstacle
from nnsim.ui.kit.drawing.canvas import Canvas, Mapping, draw_message, draw_text, is_exporting
from nnsim.ui.kit.drawing.chart import draw_axes, draw_axis_titles, ticks
from nnsim.ui.kit.theme import colour, pen, px
from nnsim.ui.kit.view import Needs, Outbox, View
from nnsim.ui.kit.widgets.boxes import boxed, column, row, scrolling
from nnsim.ui.kit.widgets.buttons import Button
from nnsim.ui.kit.widgets.text import CENTRE, label, tip


class _Vitals(Canvas):
    health: Health | None = None
    message = ""

    def paint(self, painter: QPainter) -> None:
        if self.health is None or not self.health.vitals:
            draw_message(painter, QRectF(self.rect()), self.message)
            return
        vitals, half = self.health.vitals, self.width() / 2
        sizes = [math.log10(v.gradient) if 0 < v.gradient < math.inf else None for v in vitals]
        known = [size for size in sizes if size is not None] or [0]
        low, high = math.floor(min(known)) - 1, math.ceil(max(known) + 0.01)
        bars = self._chart(painter, 0, "Gradient size", low, high, True)
        for layer, size in enumerate(sizes):
            if size is not None:
                painter.fillRect(self._slot(bars, layer, low, size), colour("accent", 0.8))
        low, high = min(0, *(v.spread[0] for v in vitals)), max(1, *(v.spread[-1] for v in vitals))
        boxes = self._chart(painter, half, "Spread of outputs", low * 1.05, high * 1.05, False)
        for layer, (*_, (least, lower, median, upper, most)) in enumerate(vitals):
            box, middle = self._slot(boxes, layer, lower, upper), boxes.pixel(layer + 0.5, median).y()
            painter.setPen(pen("accent", 1.2))
            painter.setBrush(colour("tint"))
            painter.drawLine(boxes.pixel(layer + 0.5, least), boxes.pixel(layer + 0.5, most))
            painter.drawRect(box)
            painter.setPen(pen("text", 1.8))
            painter.drawLine(QPointF(box.left(), middle), QPointF(box.right(), middle))

    def _chart(self, painter: QPainter, left: float, title: str, low: float, high: float, log: bool) -> Mapping:
        count = len(self.health.vitals) if self.health else 1
        room = QRectF(left + px(42), px(24), self.width() / 2 - px(48), self.height() - px(42 + 16 * is_exporting()))
        if is_exporting():
            draw_axis_titles(painter, room, "layer", "")
        mapping = Mapping(room, Bounds(0, count, low, high))
        draw_text(painter, QRectF(left + px(8), 0, self.width() / 2 - px(8), px(18)), title, "muted")
        draw_axes(
            painter,
            mapping,
            (),
            ticks(low, high, room.height() / px(20), log),
            lambda v: brief(10.0 ** min(v, 300) if log else v),
        )
        for layer in range(count):
            if layer == count - 1 or (layer < count - 2 and not layer % 2) or room.width() / count > px(17):
                is_named = self.health and (layer == count - 1 or room.width() / count > px(22))
                name = self.health.vitals[layer].name if self.health and is_named else str(layer + 1)
                draw_text(
                    painter,
                    QRectF(mapping.pixel(layer + 0.5, 0).x() - px(15), room.bottom() + 2, px(30), px(14)),
                    name,
                    "muted",
                    10.5,
                    CENTRE,
                )
        return mapping

    @staticmethod
    def _slot(mapping: Mapping, layer: int, low: float, high: float) -> QRectF:
        half = min(0.32, px(14) / mapping.scales[0])
        return mapping.area(Bounds(layer + 0.5 - half, layer + 0.5 + half, low, high))


class FindingCard(QFrame):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__()
        self.setObjectName("problem")
        self.finding: Finding | None = None
        self.title, self.cause = label(bold=True, wrap=True), label(size=12, wrap=True)
        self.cure = Button("Remedy", "Try the remedy. Undo takes it back.", partial(self._cure, outbox))
        self.setLayout(column(self.title, self.cause, row(self.cure, None), gap=3, margins=7))

    def show_finding(self, finding: Finding) -> None:
        self.finding = finding
        self.title.setText(finding.title)
        self.cause.setText(finding.cause)
        self.cure.setText(finding.remedy.title)
        self.cure.setAccessibleName(finding.remedy.title)

    def _cure(self, outbox: Outbox) -> None:
        if self.finding:
            outbox.do(self.finding.remedy.action)


class HealthView(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.cards: list[FindingCard] = []
        self._is_figure = False
        self._vitals, self._all_well = (
            _Vitals("Gradients and outputs by layer"),
            label("✓ None of the usual troubles.", "success", wrap=True),
        )
        self._vitals.setToolTip(
            tip(
                "Left: the root mean square of each layer's gradient. Right: "
                "the middle half of its outputs, with whiskers to 5% and 95%."
            )
        )
        self._unfitted = label(
            "The data is not fitted yet, though none of the usual troubles shows.", "muted", wrap=True
        )
        self._list = column(self._all_well, self._unfitted, None, gap=5, margins=(0, 2, 2, 0))
        self.setLayout(row((self._vitals, 12), (scrolling(boxed(self._list)), 9), gap=4, margins=(2, 6, 6, 6)))

    def needs(self) -> Needs:
        return Needs(px(440), px(210))

    def figure(self) -> QWidget:
        self._is_figure = True
        return self

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if old and old.health is new.health and old.rules is new.rules and new.health:
            return
        problem = None if new.health and new.health.vitals else obstacle(new.experiment)
        self._vitals.health, self._vitals.message = new.health, problem.value if problem else "Measuring…"
        self._vitals.update()
        findings = [f for f in new.health.findings if f.key not in new.rules.silenced] if new.health else []
        while len(self.cards) < len(findings):
            self.cards.append(FindingCard(self.outbox))
            self._list.insertWidget(len(self.cards) + 1, self.cards[-1])
        for place, card in enumerate(self.cards):
            if place < len(findings):
                card.show_finding(findings[place])
            card.setVisible(place < len(findings))
            card.cure.setVisible(not self._is_figure)
        is_clear, struggles = (bool(h.vitals and not h.findings), h.struggles) if (h := new.health) else (False, False)
        self._all_well.setVisible(is_clear and not struggles)
        self._unfitted.setVisible(is_clear and struggles)
        self.note("Findings are marked on the graph" if findings else "")
