"""What every family's Walkthrough view has: Back and Next, the board, and Apply."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import chosen_row, neighbouring_point
from nnsim.analysis.walkthrough.equations import Passage
from nnsim.analysis.walkthrough.learning import learn_from, why_not_learnt_from
from nnsim.model.edits.change import change
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Needs, Outbox, View, differs
from nnsim.ui.kit.widgets.boxes import boxed, column, row, scrolling
from nnsim.ui.kit.widgets.buttons import Button
from nnsim.ui.kit.widgets.text import CENTRE, Readout
from nnsim.ui.views.walkthrough.board import Board

# Gradients are small, so a walkthrough shows this many more decimals than the rest of the window.
EXTRA_DECIMALS = 2


class StagedView(View):
    """A subclass says what the stages are. `noun` is what it calls a row of the data."""

    calm_seconds = 0.25

    def __init__(self, outbox: Outbox, noun: str, switch: QWidget | None = None, extra: Button | None = None) -> None:
        super().__init__(outbox)
        self.board, self._place = Board(), Readout("muted", 12, align=CENTRE, room="00 of 00")
        self.back = Button("Back", "Go one stage back (←).", partial(self.walk, -1), "chevron-left", "chip")
        self.back.setText("")
        self.next = Button("Next", "Go on to the next stage (→).", partial(self.walk, 1), kind="primary")
        self.next.setMinimumWidth(px(54))
        self.apply = Button("Apply", "Make this update to the network.", self._apply)
        hint = f"Walk through the next {noun}. Selecting one in another view works too."
        other = Button(f"Next {noun}", hint, self._next_row, "debug-step-over", "quiet")
        fewer, more = (
            Button(f"{way} decimals", f"Show {way.lower()} decimals.", partial(outbox.do, action), symbol, "quiet")
            for way, action, symbol in (
                ("Fewer", "fewer_decimals", "decimal-decrease"),
                ("More", "more_decimals", "decimal-increase"),
            )
        )
        self.control("", self.back, partial(self._why_no_step, -1))
        self.control("", self.next, partial(self._why_no_step, 1))
        self.control("step", self.apply, lambda frame: self.why_empty(frame) or self.why_not_learnt(frame))
        own = [] if extra is None else [extra]
        for button in (other, *own):
            self.control("", button, self.why_empty)
        walking = self.back, self.next, self._place, *([] if switch is None else [switch])
        strip = boxed(row(*walking, None, other, fewer, more, *own, self.apply, gap=3))
        strip.setMinimumWidth(1)
        self._is_figure, self._extras = False, (fewer, more, *own, other)
        self._area = scrolling(self.board)
        self.beside = row((self._area, 1))
        self.setLayout(column(strip, (self.beside, 1), margins=(8, 6, 8, 4)))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def stage_count(self, frame: Frame) -> int:
        raise NotImplementedError

    def passages(self, frame: Frame, place: int | None) -> list[Passage]:
        """For one stage or, with None, for the whole way."""
        raise NotImplementedError

    def shown(self, frame: Frame) -> tuple[object, ...]:
        """What the passages depend on, besides the experiment, the selection and the stage."""
        return ()

    def why_empty(self, frame: Frame) -> str:
        raise NotImplementedError

    def why_not_learnt(self, frame: Frame) -> str:
        return why_not_learnt_from(frame.experiment.dataset, chosen_row(frame.experiment.dataset, frame.view))

    def needs(self) -> Needs:
        return Needs(px(420), px(250))

    def figure(self) -> QWidget:
        self._is_figure = True
        return self.board

    def redraw(self, old: Frame | None, new: Frame) -> None:
        def everything(frame: Frame) -> tuple[object, ...]:
            experiment, view = frame.experiment, frame.view
            parts = experiment.network, experiment.dataset, experiment.encoding, experiment.settings
            return *parts, view.selection, view.decimals, view.own.walk, *self.shown(frame)

        if not differs(old, new, everything):
            return
        self.board.message = self.why_empty(new) or ("" if new.ready else "Preparing…")
        if self.board.message:
            self.board.show_passages([])
            return
        count, title = self.stage_count(new), [passage.title for passage in self.board.passages[:1]]
        place = min(new.view.own.walk, count - 1)
        # A figure of the first stage would say little, so it gets the whole way.
        self.board.show_passages(self.passages(new, None if self._is_figure and not place else place))
        self._place.setText(f"{place + 1}/{count}" if count > 99 else f"{place + 1} of {count}")
        if title != [passage.title for passage in self.board.passages[:1]]:
            self._area.verticalScrollBar().setValue(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where room is short, the buttons that the menus have too give way."""
        for place, button in enumerate(self._extras):
            button.setVisible(self.width() >= px(500 - 30 * place))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.walk(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            event.ignore()

    def walk(self, way: int, **others: object) -> None:
        self.outbox.do("pause")
        last = self.stage_count(self.frame) - 1
        self.outbox.adjust(walk=min(max(min(self.frame.view.own.walk, last) + way, 0), last), **others)
        self.setFocus()

    def _why_no_step(self, way: int, frame: Frame) -> str:
        is_end = frame.view.own.walk >= self.stage_count(frame) - 1 if way > 0 else not frame.view.own.walk
        return self.why_empty(frame) or f"This is the {'last' if way > 0 else 'first'} stage." * is_end

    def _next_row(self) -> None:
        dataset, view = self.frame.experiment.dataset, self.frame.view
        if len(dataset):
            self.outbox.adjust(walk=0, **neighbouring_point(dataset, view, 1, chosen_row(dataset, view)))

    def _apply(self) -> None:
        self.outbox.do("pause")
        dataset = self.frame.experiment.dataset
        self.outbox.edit(change(learn_from, int(dataset.ids[chosen_row(dataset, self.frame.view)])))
        self.outbox.adjust(walk=0)
