"""Unexpected exceptions: they go to a log, pause training and show in the banner. The user can still save."""

import contextlib
import platform
import sys
import time
import traceback
from collections.abc import Iterator
from importlib.metadata import version
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, Slot

from nnsim.analysis.notices import Notice, Remedy
from nnsim.session.folders import state_folder
from nnsim.session.session import Session

_LARGEST_LOG = 1_000_000
_REPEAT_SECONDS = 2.0


class Faults(QObject):
    _caught = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._seen: dict[str, float] = {}
        # Queued, because the fault may be in the middle of a paint event, or on another thread.
        self._caught.connect(self._report, Qt.ConnectionType.QueuedConnection)

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        before, sys.excepthook = sys.excepthook, self.catch
        try:
            yield
        finally:
            sys.excepthook = before

    def catch(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        # Showing the banner repaints the window, so a fault in painting would otherwise go round for ever.
        where, now = "".join(traceback.format_tb(trace)[-1:]) + kind.__name__, time.monotonic()
        is_repeat, self._seen[where] = now < self._seen.get(where, -_REPEAT_SECONDS) + _REPEAT_SECONDS, now
        if is_repeat:
            return
        text = "".join(traceback.format_exception(kind, error, trace))
        details = f"nnsim {version('nnsim')}, Python {platform.python_version()}, {platform.platform()}\n{text}"
        log = state_folder() / "nnsim.log"
        with contextlib.suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            if log.exists() and log.stat().st_size > _LARGEST_LOG:
                log.replace(log.with_suffix(".old.log"))
            with log.open("a", encoding="utf-8", errors="replace") as stream:
                stream.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {details}\n")
        self._caught.emit(details)

    @Slot(str)
    def _report(self, details: str) -> None:
        text = "Something went wrong inside nnsim, so training is paused. Your work is still here, and you can save it."
        self._session.report(Notice(text, (Remedy("Save as…", "save_as"),), details=details))
