"""The GUI thread's side of training: the order that stands, and the results that belong to it."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer

from nnsim.model.experiment import Experiment
from nnsim.model.model import Held
from nnsim.model.training import obstacle
from nnsim.session.trainer import Order, Snapshot, Trainer, Until

FRAME_MILLISECONDS = 16
StepSize = Literal["batch", "epoch", "mistake"]


class Orders(QObject):
    """While an order stands, `tick` is called once a frame."""

    def __init__(self, parent: QObject, tick: Callable[[], None]) -> None:
        super().__init__(parent)
        self.trainer = Trainer(self)
        self.held: Held = None  # kept from training, while it is under the mouse
        self._order: Order | None = None
        self._frames = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._frames.timeout.connect(tick)

    @property
    def until(self) -> Until | None:
        """None while paused."""
        return self._order.until if self._order else None

    def give(self, experiment: Experiment, until: Until | None) -> None:
        self._order = until and Order(experiment, until, self.held)
        # With an obstacle, such as while the points are cleared and painted anew, training waits for it to go.
        must_wait = self._order is None or obstacle(experiment) or not experiment.network.engine.is_loaded()
        self.trainer.assign(None if must_wait else self._order)
        if self._order is None:
            self._frames.stop()
        elif not self._frames.isActive():
            self._frames.start()

    def go_on_from(self, experiment: Experiment) -> None:
        """After a change that training did not make. A step does not outlast a fresh start."""
        until = self.until
        self.give(experiment, until if until and (until.kind == "train" or experiment.progress.updates) else None)

    def after_step(self, experiment: Experiment, size: StepSize) -> Until:
        """A step that is asked for while the last is under way adds to it."""
        updates, earlier = experiment.progress.updates, self.until
        if size == "batch":
            return Until("updates", 1 + (earlier.target if earlier and earlier.kind == "updates" else updates))
        if size == "epoch":
            return Until("epoch", 1 + (earlier.target if earlier and earlier.kind == "epoch" else experiment.epoch))
        return Until("mistake", updates + 2 * experiment.updates_per_epoch)

    def take(self, is_for_frame: bool = False) -> Snapshot | None:
        """The trainer's newest state under the order that stands, once. A frame gets the oldest, unless it is over."""
        states, snapshot = self.trainer.snapshots, None
        while states:
            if (state := states.popleft()).order is self._order:
                snapshot = state
                if is_for_frame and not (states and states[-1].finished):
                    break
        if snapshot is None:
            return None
        if snapshot.finished:
            self.give(snapshot.experiment, None)
        return snapshot
