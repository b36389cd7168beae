"""The training thread."""

import threading
import time
from collections import deque
from dataclasses import dataclass
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, QThread, Signal

from nnsim.engine.cancellation import Cancellation
from nnsim.engine.names import Integers
from nnsim.errors import Cancelled
from nnsim.model.experiment import Experiment
from nnsim.model.model import Held
from nnsim.model.training import Run, Stop

SLICE_SECONDS = 0.008
# Measuring a large set for the history takes several frames, and the window shows these states meanwhile.
_STATES_KEPT = 14


class Until(NamedTuple):
    """How far to train: without end, up to a number of updates or an epoch, or to the next mistake."""

    kind: Literal["train", "updates", "epoch", "mistake"]
    target: int = 0


@dataclass(frozen=True)
class Order:
    experiment: Experiment
    until: Until
    held: Held


@dataclass(frozen=True)
class Snapshot:
    order: Order
    experiment: Experiment
    batch: Integers  # places among the training rows
    stop: Stop | None
    finished: bool


class Trainer(QThread):
    """Trains in slices, and keeps its last few states in `snapshots`.

    The GUI thread calls the methods, sets `speed` and takes from `snapshots`.
    """

    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.snapshots = deque[Snapshot](maxlen=_STATES_KEPT)
        self.speed = 0  # updates a second; 0 is flat out
        self._wake = threading.Condition()
        self._order: Order | None = None
        self._cancellation = Cancellation()
        self._quitting = False
        # Updates that are due at this speed. They carry over edits, so painting does not stall slow training.
        self._due, self._due_at = 0.0, 0.0

    def assign(self, order: Order | None) -> None:
        """Drop the work in hand, even in the middle of a batch. None pauses."""
        with self._wake:
            if self._order is None:
                self._due, self._due_at = 1.0, time.perf_counter()
            self._order = order
            self._cancellation.cancel()
            self._cancellation = Cancellation()
            self._wake.notify()

    def finish(self) -> None:
        """End the thread."""
        self._quitting = True
        self.assign(None)
        self.wait()

    def run(self) -> None:
        done: Order | None = None
        while True:
            with self._wake:
                while not self._quitting and (self._order is None or self._order is done):
                    self._wake.wait()
                if self._quitting or (done := self._order) is None:
                    return
                cancellation = self._cancellation
            try:
                with cancellation:
                    self._train(done)
            except Cancelled:
                pass
            except Exception as error:
                self.failed.emit(error)

    def _train(self, order: Order) -> None:
        kind, target = order.until
        run = Run(order.experiment, order.held, stops=kind == "train")
        end = 2**62 if kind == "train" else run.updates + run.updates_until(target) if kind == "epoch" else target
        # Each slice copies the parameters a few times, which must stay a small part of it.
        seconds = max(SLICE_SECONDS, order.experiment.network.parameters.size * 2e-7)
        while self._order is order:
            most = self._allowance(order) if kind == "train" else end - run.updates
            if not most and kind == "train":
                continue
            before = run.updates
            stop = run.advance_for(seconds, most, until_mistake=kind == "mistake") if most > 0 else None
            self._due = max(self._due - (run.updates - before), 0.0)
            finished = stop is not None or run.updates >= end
            self.snapshots.append(Snapshot(order, run.snapshot(), run.last_batch()[:64], stop, finished))
            if finished:
                return

    def _allowance(self, order: Order) -> int:
        """How many updates the speed allows now, after a short sleep if it is not flat out."""
        if not self.speed:
            return 2**62
        with self._wake:
            if self._order is order and self._due < 1:
                self._wake.wait(max(0.0, self._due_at + SLICE_SECONDS - time.perf_counter()))
        now = time.perf_counter()
        # What the computer could not keep up with is forgiven, not made up for later.
        self._due = min(self._due + (now - self._due_at) * self.speed, 1 + self.speed / 10)
        self._due_at = now
        return int(self._due)
