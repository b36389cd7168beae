"""Copies of unsaved work, which the next launch offers back after a crash or a power cut."""

import contextlib
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from nnsim.errors import NnsimError
from nnsim.session.background import Job, end_jobs
from nnsim.session.folders import state_folder

INTERVAL = 4000  # milliseconds

# What is unsaved: something that is equal for equal work, and a function that writes it on any thread.
Unsaved = tuple[object, Callable[[Path], None]]


def _folder() -> Path:
    return state_folder() / "recovery"


def _lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # a lock is stale only when its process is gone, however old it is
    return lock


def abandoned_copies() -> list[Path]:
    """The copies whose windows are gone, the newest first."""
    found = []
    with contextlib.suppress(OSError):
        for file in _folder().glob("copy-*"):
            lock = _lock_for(file)
            if lock.tryLock(0):
                lock.unlock()
                with contextlib.suppress(OSError):
                    found += [(file.stat().st_mtime, file)] if file.suffix != ".lock" else []
    return [file for _, file in sorted(found, reverse=True)]


class Recovery(QObject):
    """Keeps one window's copy, under a name and a lock of its own."""

    def __init__(
        self, parent: QObject, suffix: str, unsaved: Callable[[], Unsaved | None], failed: Callable[[str], None]
    ) -> None:
        super().__init__(parent)
        self.path = _folder() / f"copy-{uuid.uuid4().hex}{suffix}"
        self._unsaved, self._failed = unsaved, failed
        self._lock = _lock_for(self.path)
        self._written: object = None
        self._has_failed = False
        self._job: Job[str] = Job(self, self._report)
        self._timer = QTimer(self, interval=INTERVAL)
        self._timer.timeout.connect(self.update)
        self._timer.start()

    def update(self) -> None:
        if self._job.is_busy:
            return
        unsaved = self._unsaved()
        if unsaved is None:
            self._remove()
        elif unsaved[0] != self._written and self._claim():
            self._written, write = unsaved

            def work() -> Iterator[str]:
                try:
                    write(self.path)
                except NnsimError as error:
                    yield str(error)

            self._job.start(work)

    def adopt(self, copy: Path) -> None:
        """Take over an abandoned copy that has been opened, so that the work is never without one."""
        end_jobs(self)
        with contextlib.suppress(OSError):
            if self._claim():
                copy.replace(self.path)
                self._written = copy

    def close(self) -> None:
        self._timer.stop()
        end_jobs(self)
        self._remove()
        self._lock.unlock()

    def _claim(self) -> bool:
        with contextlib.suppress(OSError):
            _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        if self._lock.isLocked() or self._lock.tryLock(0):
            return True
        self._report(f"Cannot write in {_folder()}.")
        return False

    def _report(self, cause: str) -> None:
        self._written = None
        if not self._has_failed:
            self._has_failed = True
            self._failed(f"Unsaved work cannot be kept for recovery, so save it yourself. {cause}")

    def _remove(self) -> None:
        if self._lock.isLocked():
            self._written = None
            with contextlib.suppress(OSError):
                self.path.unlink()
