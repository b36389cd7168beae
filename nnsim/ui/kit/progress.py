"""Slow work with a bar and Cancel. Quick work is over before the dialog shows."""

import time
from collections.abc import Callable, Generator, Iterator

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from nnsim.errors import NnsimError
from nnsim.session.background import Job
from nnsim.ui.kit.dialogs import Dialog
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.widgets.text import named

_PATIENCE = 250  # milliseconds


class ProgressDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, done: Callable[[], object], failed: Callable[[str], object]
    ) -> None:
        super().__init__(parent, title)
        self._done, self._failed = done, failed
        self._bar = named(QProgressBar(maximum=0, textVisible=False), title)
        self._bar.setMinimumWidth(px(320))
        self.assemble([self._bar], [None, self.button("Cancel", self.reject)])
        self._opening, self._stepping = QTimer(self, singleShot=True), QTimer(self)
        self._opening.timeout.connect(self.open)
        self._opening.start(_PATIENCE)
        for timer in (self._opening, self._stepping):
            self.finished.connect(timer.stop)

    def run_behind(self, deed: Callable[[], None]) -> None:
        """On a pool thread."""

        def work() -> Iterator[bool]:
            deed()
            yield True

        Job[bool](self, lambda _finished: self.leave(self._done), self._fail).start(work)

    def run_in_steps(self, steps: Generator[float]) -> None:
        """On this thread, between events, for work that paints. Each step yields the share that is done."""

        def step() -> None:
            deadline = time.perf_counter() + 0.02
            try:
                while time.perf_counter() < deadline:
                    self._bar.setValue(round(100 * next(steps)))
            except StopIteration:
                self.leave(self._done)
            except Exception as error:
                self._fail(error)

        self._bar.setMaximum(100)
        self.finished.connect(lambda _result: steps.close())
        self._stepping.timeout.connect(step)
        self._stepping.start()

    def _fail(self, error: Exception) -> None:
        self.reject()
        if not isinstance(error, NnsimError):
            raise error
        self._failed(str(error))
