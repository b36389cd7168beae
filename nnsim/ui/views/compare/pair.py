"""The current run beside a pinned one, which trains along with it."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnsim.analysis.comparison import differences, followed
from nnsim.analysis.curves import loss_curves, score_text
from nnsim.analysis.frame import Frame
from nnsim.analysis.sides import held_out_side, scored_count
from nnsim.analysis.view_state import ViewState, can_cover_test, view_after
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.evaluation import Assessment, assess
from nnsim.model.experiment import Experiment
from nnsim.session.background import Job
from nnsim.ui.kit.drawing.canvas import Canvas, draw_message, draw_text
from nnsim.ui.kit.drawing.chart import ChartLine, draw_key, draw_loss_chart
from nnsim.ui.kit.drawing.miniature import Miniature, WeightsMiniature, miniature_of
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Button
from nnsim.ui.kit.widgets.text import CENTRE, describe, label

_INVITATION = (
    "Pin this run, then change one thing: the learning rate, an activation, the number of neurons.\n\n"
    "Both then train from the same first weights, with the data in the same order."
)


class Side(NamedTuple):
    picture: Miniature | WeightsMiniature
    assessment: Assessment


def _side(experiment: Experiment, view: ViewState, frame: Frame) -> Side:
    side = int(min(64 if frame.running else 160, max(24, (60_000_000 / experiment.network.forward_cost) ** 0.5)))
    portrait = frame.family.comparing.portrait(experiment, view, side)
    return Side(miniature_of(experiment, portrait, view), assess(experiment))


class _Pictures(Canvas):
    sides: tuple[Side, Side] | None = None
    view = ViewState()

    def paint(self, painter: QPainter) -> None:
        if self.sides is None:
            draw_message(painter, QRectF(self.rect()), "" if self.view.pinned else _INVITATION)
            return
        gap, series = px(12), []
        # The two runs may share their test points, so where one is covered, both are.
        is_covered = any(can_cover_test(run.assessment.experiment.dataset) for run in self.sides)
        side = max(10.0, min((self.width() - gap) / 2, (self.height() - px(56)) * 0.6))
        for place, (name, tone, (picture, assessment)) in enumerate(
            zip(("Pinned", "Now"), ("warning", "accent"), self.sides, strict=True)
        ):
            experiment, width = assessment.experiment, (self.width() - gap) / 2
            left = place * (width + gap)
            draw_text(
                painter, QRectF(left, 0, width, px(20)), f"{name}, epoch {experiment.epoch:,}", bold=True, align=CENTRE
            )
            picture.draw(
                painter,
                QRectF(left + (width - side) / 2, px(22), side, side),
                px(2.8),
                min(self.view.output, len(experiment.dataset.target_columns) - 1),
                ~experiment.dataset.test if is_covered else None,
            )
            compared = "validation" if is_covered else held_out_side(experiment.dataset)
            for line, part in enumerate(("training", compared)):
                text = score_text(experiment, assessment, part, self.view.decimals + 1)
                draw_text(painter, QRectF(left, px(24 + 15 * line) + side, width, px(15)), text, "muted", 11.5, CENTRE)
            epochs, training, held_out = loss_curves(experiment, assessment, compared).T
            series += [
                ChartLine(epochs, training, tone, False, name),
                ChartLine(
                    epochs, held_out, tone, True, f"{name}, {compared}" * bool(scored_count(experiment, compared))
                ),
            ]
        top = side + px(60)
        if self.height() - top > px(60):
            draw_key(painter, QRectF(px(42), top, self.width() - px(42), px(18)), series)
            room = QRectF(px(42), top + px(24), self.width() - px(54), self.height() - top - px(42))
            draw_loss_chart(
                painter,
                room,
                series,
                self.view.log_loss,
                all(s.assessment.experiment.counts_mistakes for s in self.sides),
            )


def _shown(frame: Frame) -> tuple[object, ...]:
    experiment, view = frame.experiment, frame.view
    return (
        *(experiment.network, experiment.dataset, experiment.encoding, experiment.settings),
        *(view.pinned, view.bounds, view.probe, view.axes, view.flat, view.log_loss),
    )


class PairView(View):
    calm_seconds = 0.08

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.pictures, self.difference = _Pictures("Both runs"), label(wrap=True)
        self._job = Job(self, self._show_sides)
        self._reached: Experiment | None = None
        self.pin = Button("Pin this run", "Keep this set-up, to compare others with.", self._pin, "pin-outline")
        self.both = Button(
            "Train both", "Start both runs again from their first weights.", self._train_both, "play", "primary"
        )
        self.control("replay", self.both, lambda frame: "" if frame.view.pinned else "Pin a run first.")
        self.rival = self.control("layers", Button("Pin another model", "", self._pin_rival))
        self.buttons = boxed(row(self.pin, self.rival, self.both, None))
        self.setLayout(column(self.buttons, self.difference, (self.pictures, 1)))

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not differs(old, new, _shown) and old and old.running == new.running:
            return
        pinned, current, steady = new.view.pinned, new.experiment, is_steady(old, new)
        self.pictures.view = view = new.view
        if differs(old, new, lambda f: f.view.pinned):
            self._reached = self.pictures.sides = None
        if not steady:
            self._offer_rival(new)
            changes = differences(pinned, current) if pinned else []
            told = f"Changed: {'; '.join(changes)}." if changes else "Now change one thing."
            midway = " This run was edited on the way: press Train both for a fair start." * bool(
                current.progress.marks
            )
            self.difference.setText(told + midway if pinned else "")
            self.pictures.update()
        if pinned is None or not new.ready:
            self._job.cancel()
            return
        reached = self._reached

        def work() -> Iterator[tuple[Side, Side]]:
            now, own_view = _side(current, view, new), view_after(view, current, pinned).fitted(pinned)
            for follower in followed(pinned, reached, current.exact_epoch):
                yield _side(follower, own_view, new), now

        self._job.start(work, steady=steady, restless=True)

    def _show_sides(self, sides: tuple[Side, Side]) -> None:
        self.pictures.sides, self._reached = sides, sides[0].assessment.experiment
        self.pictures.update()

    def _pin(self) -> None:
        self.outbox.adjust(pinned=weights.replay(self.frame.experiment))

    def _offer_rival(self, frame: Frame) -> None:
        find = frame.family.comparing.rival
        self.rival.setVisible(find is not None and "layers" not in frame.hidden)
        if find:
            title, hint, _ = find(frame.experiment)
            self.rival.setText(title)
            describe(self.rival, title, hint)

    def _pin_rival(self) -> None:
        if find := self.frame.family.comparing.rival:
            self.outbox.attempt(lambda: self.outbox.adjust(pinned=find(self.frame.experiment).make()))

    def _train_both(self) -> None:
        self.outbox.edit(change(weights.replay))
        if not self.frame.running:
            self.outbox.do("train")
