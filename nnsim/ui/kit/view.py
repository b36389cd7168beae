"""What every view has in common: it is shown frames, and it sends what the user wants to an outbox."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nnsim.analysis.frame import Frame
from nnsim.analysis.notices import Notice
from nnsim.analysis.view_state import ViewState
from nnsim.errors import NnsimError
from nnsim.model.edits.change import Change
from nnsim.ui.kit.guard import Guarded
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.widgets.text import restyle, tip

# Says why something cannot apply, or nothing if it can.
WhyDisabled = Callable[[Frame], str]


class Outbox(QObject):
    """The window connects these to its session. A figure leaves them unconnected."""

    edited = Signal(object)  # a Change
    adjusted = Signal(object)  # new fields for the view state
    asked = Signal(str)  # the name of one of the window's actions
    held = Signal(object)  # the Parameter under the mouse, or None
    scrubbed = Signal(object)  # an epoch, or None for the present
    noticed = Signal(object)  # a Notice, or None to close the banner
    hinted = Signal(str)  # what the mouse will do

    def edit(self, change: Change) -> None:
        self.edited.emit(change)

    def adjust(self, **fields: Any) -> None:
        self.adjusted.emit(fields)

    def do(self, action: Change | str) -> None:
        self.asked.emit(action) if isinstance(action, str) else self.edit(action)

    def complain(self, text: str) -> None:
        self.noticed.emit(Notice(text))

    def attempt(self, deed: Callable[[], object]) -> bool:
        """Do it, or say in the banner why not."""
        try:
            deed()
        except NnsimError as error:
            self.complain(str(error))
            return False
        return True


@dataclass
class _Control:
    name: str
    widget: QWidget
    why_disabled: WhyDisabled | None
    hint: str
    state: tuple[bool, str, bool] = (False, "", False)  # hidden, why it is disabled, highlighted


class Needs(NamedTuple):
    """The room, in pixels, in which a view shows all its controls and can be read."""

    width: float
    height: float


class Pace:
    """For work that need not follow each frame of training. Such jobs take turns, so that no frame gets two."""

    _taken: ClassVar[int] = 0  # the update count of the frame that has had its turn

    def __init__(self) -> None:
        self._done_at = 0.0

    def is_due(self, frame: Frame, interval: float) -> bool:
        waited = time.perf_counter() - self._done_at
        if 0 < frame.view.speed <= 10:  # frames are rare, and each one has to show everything
            return True
        if waited < interval or (Pace._taken == frame.experiment.progress.updates and waited < interval + 0.2):
            return False
        Pace._taken, self._done_at = frame.experiment.progress.updates, time.perf_counter()
        return True


class View(Guarded, QWidget):
    """Knows no session, window or other view. While it is hidden it costs nothing."""

    # While only training moves on, redraw at most this often. For numbers, which nobody reads at 60 a second.
    calm_seconds = 0.0
    frame: Frame

    def __init__(self, outbox: Outbox) -> None:
        super().__init__()
        self.outbox = outbox
        self.note: Callable[[str], None] = lambda _text: None  # writes in the corner of the view's pane
        self._drawn: Frame | None = None
        self._pace = Pace()
        self._controls: list[_Control] = []
        self._parts: list[View] = []

    def redraw(self, old: Frame | None, new: Frame) -> None:
        """Bring up to date what differs between the two frames. Sends nothing to the outbox."""

    def hint(self) -> str:
        """What the mouse will do here, for the status bar."""
        return ""

    def needs(self) -> Needs:
        """For the frame on show. The height may depend on the present width, but not on the present height."""
        return Needs(px(270), px(200))

    def figure(self) -> QWidget:
        """The part that is worth exporting."""
        return self

    def figure_size(self, frame: Frame, usual: tuple[int, int]) -> tuple[int, int]:
        return usual

    def figure_state(self, view: ViewState) -> ViewState:
        """Without what makes no sense where this view stands alone."""
        return view

    def display(self, frame: Frame) -> None:
        self.frame = frame
        if self.isVisible():
            self._catch_up()
        for part in self._parts:
            part.display(frame)

    def part[ViewType: View](self, view: ViewType) -> ViewType:
        """Make another view a part of this one, which is shown the same frames."""
        self._parts.append(view)
        return view

    def control[Widget: QWidget](self, name: str, widget: Widget, why_disabled: WhyDisabled | None = None) -> Widget:
        """Put a widget under the rules for the control of that name. With no name, only `why_disabled` applies."""
        self._controls.append(_Control(name, widget, why_disabled, widget.toolTip()))
        return widget

    def showEvent(self, event: QShowEvent) -> None:
        if hasattr(self, "frame"):
            self._catch_up()

    def _catch_up(self) -> None:
        old, new = self._drawn, self.frame
        if old is new:
            return
        if old is not None and is_steady(old, new):
            if self.calm_seconds and not self._pace.is_due(new, self.calm_seconds):
                return
        else:
            self._apply_rules(new)
        self._drawn = new
        self.redraw(old, new)

    def _apply_rules(self, frame: Frame) -> None:
        rules = frame.rules
        for control in self._controls:
            reason = rules.refusal(control.name) or (control.why_disabled(frame) if control.why_disabled else "")
            state = (control.name in frame.hidden, reason, control.name in rules.highlighted)
            if state != control.state:
                if state[0] != control.state[0]:
                    control.widget.setHidden(state[0])
                control.widget.setEnabled(not reason)
                control.widget.setToolTip(tip(reason) if reason else control.hint)
                restyle(control.widget, "highlighted", state[2])
                control.state = state


def not_ready(frame: Frame) -> str:
    return "" if frame.ready else "The engine is still being prepared."


def is_steady(old: Frame | None, new: Frame) -> bool:
    """Whether nothing but training lies between two frames."""
    return (
        old is not None
        and old.running
        and new.running
        and (old.generation, old.ready) == (new.generation, new.ready)
        and bool(old.experiment.progress.updates)
        and old.view is new.view
        and old.rules is new.rules
        and old.notice is new.notice
    )


def differs(old: Frame | None, new: Frame, pick: Callable[[Frame], object]) -> bool:
    """Whether the part of a frame that `pick` gives has changed. It may give a tuple of parts."""
    return old is None or old.ready != new.ready or not _is_same(pick(old), pick(new))


def _is_same(one: object, other: object) -> bool:
    """Plain values are compared. Anything larger is immutable, and counts as changed once it has been replaced."""
    if one is other:
        return True
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_is_same, one, other, strict=True))
    return isinstance(one, int | float | str) and one == other
