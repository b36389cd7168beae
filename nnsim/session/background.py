"""Slow work on the thread pool: the newest request wins, and stale results are dropped."""

import contextlib
import functools
import sys
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import shiboken6
from PySide6.QtCore import QCoreApplication, QObject, Qt, QThreadPool, QTimer, Signal, Slot

from nnsim.engine.cancellation import Cancellation
from nnsim.errors import Cancelled

# Runs on a pool thread, so it touches no widget. It yields ever better results, and None between them.
type Work[Result] = Callable[[], Iterable[Result | None]]

_jobs: weakref.WeakSet[Job[Any]] = weakref.WeakSet()
_at_once = False
_DONE = object()
_REST = 6  # times as long as it worked


@contextlib.contextmanager
def finishing_at_once() -> Iterator[None]:
    """Make every job run to its end on the calling thread, as a figure needs."""
    global _at_once
    before, _at_once = _at_once, True
    try:
        yield
    finally:
        _at_once = before


def is_busy() -> bool:
    return any(job.is_busy for job in _jobs if shiboken6.isValid(job))


def end_jobs(owner: QObject) -> None:
    """Cancel the jobs of an object and of its descendants, and wait until the threads have let go."""
    tasks = [job.task for job in owner.findChildren(Job) if job.task]
    for job in owner.findChildren(Job):
        job.cancel()
    while not all(task.ended for task in tasks):
        _pool().waitForDone(5)


@dataclass
class _Task:
    work: Work[Any]
    job: weakref.ref[Job[Any]]
    cancellation: Cancellation = field(default_factory=Cancellation)
    superseded: bool = False  # stop after the first result
    dropped: bool = False
    ended: bool = False
    seconds: float = 0.0

    def run(self) -> None:
        began, has_result = time.perf_counter(), False
        try:
            with self.cancellation:
                for result in self.work():
                    if result is not None:
                        has_result = True
                        _courier().arrived.emit(self, result)
                    if self.dropped or (self.superseded and has_result) or self.job() is None:
                        break
        except Cancelled:
            pass
        except Exception as error:
            _courier().arrived.emit(self, error)
        finally:
            self.seconds = time.perf_counter() - began
            _courier().arrived.emit(self, _DONE)
            self.ended = True


class _Courier(QObject):
    """Carries results to the GUI thread. It outlives the jobs, so a pool thread never signals a dead one."""

    arrived = Signal(object, object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.arrived.connect(self._hand_over, Qt.ConnectionType.QueuedConnection)

    @Slot(object, object)
    def _hand_over(self, task: _Task, result: object) -> None:
        if (job := task.job()) is not None and shiboken6.isValid(job):
            job.receive(task, result)


@functools.cache
def _courier() -> _Courier:
    return _Courier()


@functools.cache
def _pool() -> QThreadPool:
    pool = QThreadPool(_courier())
    pool.setMaxThreadCount(6)  # a long sweep or import must not keep the pictures waiting
    return pool


class Job[Result](QObject):
    """One stream of requests, made and answered on the GUI thread.

    An error in the work goes to `failed` or, without that, to the exception hook.
    """

    def __init__(
        self, parent: QObject, deliver: Callable[[Result], None], failed: Callable[[Exception], None] | None = None
    ) -> None:
        super().__init__(parent)
        self.task: _Task | None = None
        self._deliver, self._failed = deliver, failed
        self._waiting: Work[Result] | None = None
        self._steady = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._launch)
        _jobs.add(self)

    @property
    def is_busy(self) -> bool:
        return self._waiting is not None or (self.task is not None and not self.task.dropped)

    def start(
        self, work: Work[Result], quick: bool = False, steady: bool = False, delay: int = 0, restless: bool = False
    ) -> None:
        """Replace the last request.

        `quick` work runs right here. `steady` says that only training has moved on: then the work under way
        still gives its first result, and unless it is `restless` the job then rests, to leave the trainer time.
        `delay` waits that many milliseconds, in case a newer request comes.
        """
        if quick or _at_once:
            self.cancel()
            for result in work():
                if result is not None:
                    self._deliver(result)
            return
        if not steady:
            self.cancel()
        elif self.task:
            self.task.superseded = True
        self._waiting, self._steady = work, steady and not restless
        if not self._timer.isActive():
            self._timer.start(delay)

    def cancel(self) -> None:
        self._waiting = None
        self._timer.stop()
        if self.task:
            self.task.dropped = True
            self.task.cancellation.cancel()

    def receive(self, task: _Task, result: Any) -> None:
        if result is _DONE:
            self.task = None
            if self._steady and not task.dropped:  # also if the next request has just come, as it has in a busy window
                self._timer.start(max(int(task.seconds * 1000 * _REST), self._timer.remainingTime()))
            elif not self._timer.isActive() and (self._waiting or self._steady):
                self._timer.start(25)
        elif task.dropped:
            return
        elif not isinstance(result, Exception):
            self._deliver(result)
        elif self._failed:
            self._failed(result)
        else:
            sys.excepthook(type(result), result, result.__traceback__)

    def _launch(self) -> None:
        if self.task is None and self._waiting is not None:
            self.task, self._waiting = _Task(self._waiting, weakref.ref(self)), None
            _pool().start(self.task.run)
