"""The Loss view: the learning curves, which are also the timeline."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from nnsim.analysis.curves import REVEAL_HINT, best_epoch, loss_curves, score_text
from nnsim.analysis.frame import Frame
from nnsim.analysis.notices import leak_text
from nnsim.analysis.sides import Side, held_out_side
from nnsim.analysis.view_state import can_cover_test
from nnsim.model.edits.titles import edit_title
from nnsim.model.notation import brief
from nnsim.ui.kit.drawing.canvas import Canvas, Mapping, draw_pill, draw_text, is_exporting, pill_rect, text_width
from nnsim.ui.kit.drawing.chart import ChartLine, draw_key, draw_loss_chart
from nnsim.ui.kit.theme import colour, font, pen, px
from nnsim.ui.kit.view import Needs, Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Button, Toggle
from nnsim.ui.kit.widgets.slider import Slider
from nnsim.ui.kit.widgets.text import RIGHT, describe

_KEY_LINE = 17
_WHOLE_EPOCHS_FROM = 20  # a shorter run is scrubbed update by update


def _no_checkpoints(frame: Frame) -> str:
    return (
        f"This run was saved without its early checkpoints, so it rewinds only to epoch {brief(frame.timeline.start)}."
    )


def _curve_side(frame: Frame) -> Side:
    """The curves span the whole run, so validation points at the moment on show or at its end both count."""
    return held_out_side((frame.latest if frame.latest.dataset.validation_count else frame.experiment).dataset)


def _why_no_best(frame: Frame) -> str:
    side = _curve_side(frame)
    if side == "test" and not frame.latest.dataset.test_count:
        return f"There are no test {frame.experiment.dataset.layout.noun}s."
    if not frame.latest.progress.updates:
        return "Train first: there is no past yet."
    if (best := best_epoch(loss_curves(frame.latest, None, side))) is None:
        return leak_text(frame.latest, sides=(side,)) or f"Train on first: no {side} loss has been recorded yet."
    return _no_checkpoints(frame) if best < frame.timeline.start else ""


class LossChart(Canvas):
    frame: Frame

    def __init__(self, outbox: Outbox) -> None:
        super().__init__("Loss curves")
        self.series: list[ChartLine] = []
        self._outbox = outbox
        self._mapping: Mapping | None = None
        self.setMouseTracking(True)
        self.setMinimumHeight(px(22))

    def paint(self, painter: QPainter) -> None:
        if not self.series:
            return
        frame, room = self.frame, QRectF(self.rect()).adjusted(px(42), px(25), -px(12), -px(16))
        draw_key(painter, QRectF(px(8), 0, self.width() - px(8), px(20)), self.series[:2])
        if revealed := self.series[2:]:
            draw_key(painter, QRectF(px(8), px(_KEY_LINE), self.width() - px(8), px(20)), revealed)
            room.adjust(0, px(_KEY_LINE), 0, 0)
        if room.height() < px(8):
            return
        self._mapping = mapping = draw_loss_chart(
            painter, room, self.series, frame.view.log_loss, frame.latest.counts_mistakes
        )
        room = mapping.rect
        if is_exporting():
            corner = QRectF(room.left(), room.top() + px(6), room.width(), px(14))
            if frame.latest.progress.marks:
                draw_text(painter, corner, "marks an edit", "muted", 11, RIGHT)
                sign = corner.adjusted(0, 0, -text_width(" marks an edit", 11), 0)
                draw_text(painter, sign, "▼", "attention", 11, RIGHT)
                corner.translate(0, px(15))
            if frame.latest.encoding.target_scale:
                draw_text(painter, corner, "in standardised units", "muted", 11, RIGHT)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour("attention"))
        for place in {round(mapping.pixel(mark.epoch, 0).x()) for mark in frame.latest.progress.marks}:
            x = float(place)
            painter.drawPolygon(
                [
                    QPointF(x - px(4), room.top() - px(3)),
                    QPointF(x + px(4), room.top() - px(3)),
                    QPointF(x, room.top() + px(5)),
                ]
            )
        if frame.experiment is not frame.latest:
            x = mapping.pixel(frame.experiment.exact_epoch, 0).x()
            painter.fillRect(QRectF(QPointF(x, room.top()), room.bottomRight() + QPointF(2, 1)), colour("panel", 0.6))
            painter.setPen(pen("accent", 1.5))
            painter.drawLine(QPointF(x, room.top()), QPointF(x, room.bottom()))
            text = f"epoch {brief(frame.experiment.exact_epoch, 3)}"
            plate = pill_rect(QPointF(x, room.top() + px(12)), text)
            plate.translate((plate.width() / 2 + px(4)) * (1 if x < room.center().x() else -1), 0)
            draw_pill(painter, plate, text, "accent")

    def scrub(self, epoch: float) -> None:
        last = self.frame.latest.exact_epoch
        wanted = max(0.0, round(epoch) if last >= _WHOLE_EPOCHS_FROM else epoch)
        self._outbox.scrubbed.emit(None if epoch >= last else wanted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._mapping is None or not self.frame.latest.progress.updates:
            return
        epoch, reach = float(self._mapping.place(event.position())[0]), px(6) / self._mapping.scales[0]
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.scrub(epoch)
        near = dict.fromkeys(
            edit_title(mark.what) for mark in self.frame.latest.progress.marks if abs(mark.epoch - epoch) < reach
        )
        hint = "Drag along the curve to see the network as it was. Train then goes on from there."
        if epoch < self.frame.timeline.start:
            hint = _no_checkpoints(self.frame)
        self._outbox.hinted.emit(f"Edited here: {', '.join(near)}." if near else hint)

    def leaveEvent(self, event: QEvent) -> None:
        self._outbox.hinted.emit("")


class LossView(View):
    calm_seconds = 0.045

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.chart = LossChart(outbox)
        self._curves, self._side = np.empty((0, 3)), ""
        hint = "Drag back to see the whole window as it was at any epoch."
        self.timeline = Slider(
            "Timeline", hint, lambda share: self.chart.scrub(share * self.frame.latest.exact_epoch), 0, 1, 400
        )
        self.control(
            "",
            self.timeline,
            lambda frame: "" if frame.latest.progress.updates else "Train first: there is no past yet.",
        )
        self.log = Toggle(
            "log",
            "Use a logarithmic scale, which spreads out small losses.",
            lambda on: outbox.adjust(log_loss=on),
            kind="chip",
        )
        self.control(
            "",
            self.log,
            lambda frame: "Mistakes are counted on a linear scale." if frame.latest.counts_mistakes else "",
        )
        self.log.setFont(font(11.5))
        self.log.setFixedSize(px(34), px(23))
        self.best = Button(
            "Best test loss", "", lambda: outbox.scrubbed.emit(best_epoch(self._curves)), "star-outline", "quiet"
        )
        self.reveal = Toggle("Reveal test score", REVEAL_HINT, lambda on: outbox.adjust(reveal_test=on))
        self.reveal.setFont(font(11.5))
        self.reveal.setFixedSize(round(text_width(self.reveal.text(), 11.5)) + px(18), px(23))
        self._reveal_box = boxed(row(self.control("reveal_test", self.reveal)))
        self._reveal_box.hide()
        self._strip = boxed(row(self.log, (self.timeline, 1), self.best, self._reveal_box, gap=2, margins=(4, 0, 0, 0)))
        self.setLayout(column((self.chart, 1), self._strip, gap=0, margins=(2, 2, 4, 2)))

    def needs(self) -> Needs:
        rules, extra = self.frame.rules, _KEY_LINE * can_cover_test(self.frame.experiment.dataset)
        height = 235 if "loss" in rules.highlighted else 176 if "loss" in rules.front else 150
        return Needs(px(300), px(height + extra))

    def figure(self) -> QWidget:
        return self.chart

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not is_steady(old, new):
            self._show_buttons(new)
        if (
            old
            and old.assessment is new.assessment
            and old.latest is new.latest
            and not differs(
                old, new, lambda f: (f.view.log_loss, f.view.decimals, f.view.reveal_test, f.experiment.progress)
            )
        ):
            return
        # While the timeline is dragged back, the curves still end at the present.
        present, side = new.assessment if new.experiment is new.latest else None, _curve_side(new)
        if new.experiment is new.latest or old is None or old.latest is not new.latest or side != self._side:
            self._curves, self._side = loss_curves(new.latest, present, side), side
        epochs, training, held_out = self._curves.T
        title = partial(score_text, new.experiment, new.assessment, decimals=new.view.decimals + 1)
        self.chart.series = [
            ChartLine(epochs, training, "text", False, title("training")),
            ChartLine(epochs, held_out, "accent", True, title(side)),
        ]
        if new.view.reveal_test:
            epochs, _, test = loss_curves(new.latest, present, "test").T
            self.chart.series.append(ChartLine(epochs, test, "success", True, title("test")))
        self.chart.frame = new
        self.chart.setAccessibleDescription(". ".join(line.title for line in self.chart.series))
        self.chart.update()
        self.log.setChecked(new.view.log_loss)
        self.timeline.show_value(new.experiment.exact_epoch / new.latest.exact_epoch if new.latest.exact_epoch else 1.0)
        units = ", in standardised units" if new.latest.encoding.target_scale else ""
        self.note("Mistakes by epoch" if new.latest.counts_mistakes else f"By epoch{units}")

    def _show_buttons(self, frame: Frame) -> None:
        side, why_not = _curve_side(frame), _why_no_best(frame)
        describe(self.best, f"Best {side} loss", why_not or f"Go back to the epoch with the lowest {side} loss.")
        self.best.setEnabled(not why_not)
        self._reveal_box.setVisible(can_cover_test(frame.experiment.dataset))
        self.reveal.setChecked(frame.view.reveal_test)
        self.reveal.setText("Cover test score" if frame.view.reveal_test else "Reveal test score")
