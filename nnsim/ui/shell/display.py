"""The workspace on show. It is built anew for another look, a presentation or another family."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QMainWindow, QMenu

from nnsim.analysis.frame import Frame
from nnsim.session.background import end_jobs
from nnsim.session.open_document import OpenDocument
from nnsim.session.preferences import Preferences
from nnsim.session.session import Session
from nnsim.ui.kit.theme import apply_look
from nnsim.ui.kit.view import Outbox, is_steady
from nnsim.ui.shell.workspace import Workspace

# A presentation on a 1024 × 768 projector has this scale, and larger screens have it in proportion.
_PRESENTATION_SCALE, _PRESENTATION_WEIGHT = 1.3, 1.3
_LESSON_SIZE = QSize(1140, 640)  # what three columns need, and two views above each other


class Display(QObject):
    rebuilt = Signal()
    edited = Signal()  # the frame just shown may be the first with unsaved work, or the first without

    workspace: Workspace

    def __init__(
        self,
        window: QMainWindow,
        outbox: Outbox,
        preferences: Preferences,
        document: OpenDocument,
        session: Session,
        fill: Callable[[str, QMenu], None],
    ) -> None:
        """`fill` lists one of the groups of actions in a menu."""
        super().__init__(window)
        self.presenting = False
        self._window, self._outbox, self._preferences = window, outbox, preferences
        self._document, self._session, self._fill = document, session, fill
        self._waiting: Frame | None = None
        self._is_showing = False
        self._state_before = Qt.WindowState.WindowNoState
        session.changed.connect(self._show)
        document.course_changed.connect(self._show_course)

    def rebuild(self) -> None:
        """In the present look. The views hold nothing that the session does not have."""
        fronts = tuple(self._session.view.showing)
        if old := self._window.takeCentralWidget():
            old.hide()
            end_jobs(old)
            old.deleteLater()
        apply_look(self._preferences.theme, *self._scale_and_weight())
        splits = {} if self.presenting else self._preferences.splits
        self.workspace = Workspace(self._outbox, self._session.frame.family, self._fill, self.presenting, splits)
        self._window.setCentralWidget(self.workspace)
        self.rebuilt.emit()
        if old:
            self._attach_course()
            self.leave_out_views()
            self.workspace.bring_forward(fronts)

    def present(self, on: bool) -> None:
        if on != self.presenting:
            self.presenting = on
            self._window.menuBar().setVisible(not on)
            self._state_before, state = self._window.windowState(), self._state_before
            self._window.setWindowState(Qt.WindowState.WindowFullScreen if on else state)
            self.rebuild()

    def leave_out_views(self) -> None:
        family, preferences = self.workspace.family, self._preferences
        if family.name not in preferences.families_met:
            preferences.families_met.append(family.name)
            preferences.presented.append(family.main_view)
        left_out = frozenset(family.views).difference(preferences.presented)
        self.workspace.left_out = left_out if self.presenting else frozenset()
        self._show(self._session.frame)

    def _scale_and_weight(self) -> tuple[float, float]:
        if not self.presenting:
            return self._preferences.text_size, 1.0
        width, height = self._window.screen().size().toTuple()
        if self._document.course:
            return max(1.0, min(width / _LESSON_SIZE.width(), height / _LESSON_SIZE.height())), _PRESENTATION_WEIGHT
        return _PRESENTATION_SCALE * min(width / 1024, height / 768), _PRESENTATION_WEIGHT

    def _show(self, frame: Frame) -> None:
        """Showing a frame can cause the next, as when a field loses the focus. That one waits its turn."""
        if frame.family is not self.workspace.family:
            self.rebuild()
            return
        self._waiting = frame
        if self._is_showing:
            return
        self._is_showing = True
        try:
            while (frame_due := self._waiting) is not None:
                old, self._waiting = getattr(self.workspace, "frame", None), None
                self.workspace.display(frame_due)
                if not is_steady(old, frame_due) or not self._window.isWindowModified():
                    history = self._session.history
                    self.workspace.top_bar.show_history(history.undo_title, history.redo_title)
                    self.edited.emit()
        finally:
            self._is_showing = False

    def _show_course(self) -> None:
        self.rebuild() if self.presenting else self._attach_course()
        if course := self._document.course:
            course.turned.connect(self._turn)
            self._show(self._session.frame)
            self._turn()

    def _attach_course(self) -> None:
        if course := self._document.course:
            from nnsim.ui.lesson.panel import LessonPanel

            self.workspace.set_lesson_panel(partial(LessonPanel, self._outbox, course))
        else:
            self.workspace.set_lesson_panel(None)

    def _turn(self) -> None:
        self.workspace.bring_forward(self._session.frame.rules.front)
