"""Copies of unsaved work, which every later launch offers back after a crash or a power cut."""

import contextlib
import uuid
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
from PySide6.QtCore import QLockFile, QObject, QSysInfo, QTimer

from nnsim.errors import NnsimError
from nnsim.files.atomic import replacing
from nnsim.session.background import Job, end_jobs
from nnsim.session.folders import state_folder

INTERVAL = 4000  # milliseconds
LESSON_SUFFIX = ".toml"


class CopyOrigin(msgspec.Struct, frozen=True):
    """What a copy is a copy of. It is kept beside it."""

    name: str = "Untitled"
    path: str = ""  # of the file that it was opened from or saved as
    stamp: str = ""  # of that file then


class Unsaved(NamedTuple):
    state: object  # equal for equal work
    origin: CopyOrigin
    write: Callable[[Path], None]  # on any thread


class Copy(NamedTuple):
    file: Path
    origin: CopyOrigin
    time: datetime
    computer: str  # empty for this one. Whether a window on another is still open cannot be known.

    @property
    def title(self) -> str:
        kind = "Draft of the lesson " if self.file.suffix == LESSON_SUFFIX else ""
        day = "today" if self.time.date() == datetime.now().date() else f"{self.time:%Y-%m-%d}"
        where = f", on the computer {self.computer}" if self.computer else ""
        return f"{kind}“{self.origin.name}”, {day} at {self.time:%H:%M}{where}"

    def discard(self) -> None:
        for file in (self.file, self.file.with_suffix(".json"), self.file.with_suffix(".lock")):
            with contextlib.suppress(OSError):
                file.unlink()


def _folder() -> Path:
    return state_folder() / "recovery"


def _lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # a lock is stale only when its process is gone, however old it is
    return lock


def _other_computer(copy: Path) -> str:
    """The name of the computer that holds the lock, unless it is this one. Qt never calls such a lock stale."""
    _, _, name, identity, *_ = *copy.with_suffix(".lock").read_text("utf-8", "replace").split("\n"), "", "", ""
    own = bytes(QSysInfo.machineUniqueId().data()).decode()
    is_other = name != QSysInfo.machineHostName() or (identity and own and identity != own)
    return name if is_other else ""


def _origin(copy: Path) -> CopyOrigin:
    try:
        return msgspec.json.decode(copy.with_suffix(".json").read_bytes(), type=CopyOrigin)
    except OSError, ValueError:
        return CopyOrigin()


def abandoned_copies() -> list[Copy]:
    """The copies that no window on this computer is keeping, the newest first."""
    found = []
    with contextlib.suppress(OSError):
        for file in _folder().glob("copy-*"):
            with contextlib.suppress(OSError):
                lock = _lock_for(file)
                computer = "" if (is_free := lock.tryLock(0)) else _other_computer(file)
                lock.unlock()
                if (is_free or computer) and file.suffix not in (".lock", ".json"):
                    found.append(Copy(file, _origin(file), datetime.fromtimestamp(file.stat().st_mtime), computer))
    return sorted(found, key=lambda copy: copy.time, reverse=True)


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
        # A launch on another computer may have taken the copy.
        elif (unsaved[:2] != self._written or not self.path.exists()) and self._claim():
            self._written = unsaved[:2]

            def work() -> Iterator[str]:
                try:
                    with replacing(self.path.with_suffix(".json")) as scratch:
                        scratch.write_bytes(msgspec.json.encode(unsaved.origin))
                    unsaved.write(self.path)
                except (NnsimError, UnicodeError) as error:
                    yield str(error)

            self._job.start(work)

    def adopt(self, copy: Copy) -> None:
        """Take over an abandoned copy that has been opened, so that the work is never without one."""
        end_jobs(self)
        with contextlib.suppress(OSError):
            if self._claim():
                copy.file.replace(self.path)
                self._written = None
                with contextlib.suppress(OSError):
                    copy.file.with_suffix(".json").replace(self.path.with_suffix(".json"))
                copy.discard()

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
            for file in (self.path, self.path.with_suffix(".json")):
                with contextlib.suppress(OSError):
                    file.unlink()
