"""Asking where an export should go, and writing it. What it needs is imported when it is first asked for."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QWidget

from nnsim.analysis.frame import Frame
from nnsim.files.atomic import check_not_a_source
from nnsim.session.open_document import OpenDocument
from nnsim.session.preferences import Preferences
from nnsim.session.session import Session
from nnsim.ui.kit.dialogs import ask_file, suggested_name
from nnsim.ui.kit.progress import ProgressDialog
from nnsim.ui.kit.view import Outbox

if TYPE_CHECKING:
    from nnsim.ui.shell.dialogs.figure import FigureChoice


class Exporter:
    """What is exported is the experiment at the moment of asking, even if training goes on."""

    def __init__(
        self, parent: QWidget, outbox: Outbox, preferences: Preferences, document: OpenDocument, session: Session
    ) -> None:
        self._parent, self._outbox, self._preferences = parent, outbox, preferences
        self._document, self._session = document, session

    def ask(self, kind: str) -> None:
        from nnsim.files.exports.kinds import EXPORTS

        export, experiment = EXPORTS[kind], self._session.experiment

        def write(path: Path) -> None:
            self._progress(f"Writing {path.name}…", path).run_behind(partial(export.write, experiment, path))

        self._ask_where(export.usual_name, [export.filter], write)

    def ask_worksheet(self, answers: bool, stages: Collection[str] | None = None) -> None:
        from nnsim.ui.figures.headless import write_worksheet

        frame = self._session.frame

        def write(path: Path) -> None:
            write_worksheet(frame, path, answers, stages)
            self._tell(path)

        filters = ["PDF (*.pdf)", *["Markdown with LaTeX (*.md)"] * answers]
        self._ask_where("answers.pdf" if answers else "worksheet.pdf", filters, write)

    def ask_stages(self) -> None:
        from nnsim.ui.shell.dialogs.worksheet import WorksheetDialog

        if sheets := self._session.frame.family.worksheets:
            WorksheetDialog(self._parent, sheets.stages, self.ask_worksheet).open()

    def ask_figure(self, view: str) -> None:
        from nnsim.ui.shell.dialogs.figure import FigureDialog

        frame = self._session.frame
        FigureDialog(
            self._parent, frame, view, partial(self._copy_figure, frame), partial(self._save_figure, frame)
        ).open()

    def _copy_figure(self, frame: Frame, choice: FigureChoice) -> None:
        from nnsim.ui.figures.figure import Figure

        def copy() -> None:
            with Figure(choice.view, frame, choice.page) as figure:
                QApplication.clipboard().setImage(figure.image(choice.scale))

        self._outbox.attempt(copy)

    def _save_figure(self, frame: Frame, choice: FigureChoice) -> None:
        from nnsim.ui.figures.animation import write_animation
        from nnsim.ui.figures.figure import Figure

        view, ending, scale, page = choice

        def write(path: Path) -> None:
            if path.suffix.lower() == ".gif":
                self._progress("Drawing the animation…", path).run_in_steps(
                    write_animation(view, frame, path, scale, page)
                )
                return
            with Figure(view, frame, page) as figure:
                figure.save(path, scale)
            self._tell(path)

        self._ask_where(f"{view}.{ending}", [f"{ending.upper()} (*.{ending})"], write)

    def _ask_where(self, name: str, filters: list[str], write: Callable[[Path], None]) -> None:
        sources = self._document.sources

        def write_checked(path: Path) -> None:
            check_not_a_source(path, *sources)
            write(path)

        def chosen(path: Path) -> None:
            self._outbox.attempt(partial(write_checked, path))

        ask_file(self._parent, "Export", filters, chosen, suggested_name(self._preferences, name), saving=True)

    def _progress(self, title: str, path: Path) -> ProgressDialog:
        return ProgressDialog(self._parent, title, partial(self._tell, path), self._outbox.complain)

    def _tell(self, path: Path) -> None:
        self._preferences.folder = str(path.parent)
        self._outbox.hinted.emit(f"Exported as {path}.")
