"""What the previews of tables and of pictures share: reading in the background, with a bar, notes and Open."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractItemView, QPlainTextEdit, QProgressBar, QWidget

from nnsim.engine.cancellation import check_cancelled
from nnsim.errors import NnsimError
from nnsim.session.background import Job
from nnsim.ui.kit.dialogs import Dialog
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.widgets.boxes import Item
from nnsim.ui.kit.widgets.text import describe, label, named


class Preview(Dialog):
    """`source` is a file, or pasted text."""

    def __init__(self, parent: QWidget, title: str, source: Path | str) -> None:
        super().__init__(parent, title)
        self.source, self._share = source, 0.0
        self._job: Job[Callable[[], None]] = Job(self, lambda deed: deed(), self._fail)
        self.summary, self.problem = label(bold=True, wrap=True), label("", "danger", wrap=True)
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        describe(self.notes, "Notes", "What is filled or skipped, and what was assumed.")
        self.notes.setFixedHeight(px(78))
        self._bar = named(QProgressBar(textVisible=False), "Reading")
        self._ticker = QTimer(self, interval=60)
        self._ticker.timeout.connect(lambda: self._bar.setValue(round(100 * self._share)))

    def lay_out(self, body: Sequence[Item], use: Callable[[], object], others: Sequence[Item]) -> None:
        name = label(self.source.absolute().name if isinstance(self.source, Path) else "Pasted text", "muted")
        ends = self.button("Cancel", self.reject), self.button("Open", use, main=True)
        self.assemble([name, *body, self.problem, self.notes], [*others, (self._bar, 3), None, *ends])

    def start(self, work: Callable[[], Callable[[], None]]) -> None:
        """`work` runs on a pool thread, and gives what to do with its result on this one."""

        def steps() -> Iterator[Callable[[], None]]:
            yield work()

        self._share = 0.0
        self.buttons["Open"].setEnabled(False)
        self._bar.show()
        self._ticker.start()
        self._job.start(steps)

    def progress(self, share: float) -> None:
        """Runs on the pool thread."""
        self._share = share
        check_cancelled()

    def rest(self, problem: str) -> None:
        self._ticker.stop()
        self._bar.hide()
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.notes.setVisible(bool(self.notes.toPlainText()))
        self.buttons["Open"].setEnabled(not problem)
        if not problem and not isinstance(self.focusWidget(), QAbstractItemView):
            self.buttons["Open"].setFocus()

    def forget(self) -> None:
        """What was shown before the work that failed."""

    def _fail(self, error: Exception) -> None:
        self.forget()
        self.rest(str(error) if isinstance(error, NnsimError) else "There is not enough memory for this.")
        if not isinstance(error, NnsimError | MemoryError):
            raise error
