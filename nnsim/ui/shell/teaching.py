"""Choosing, following, making and marking lessons. The dialogs are imported when they are first opened."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from nnsim.analysis.frame import Frame
from nnsim.session.open_document import OpenDocument
from nnsim.session.preferences import Preferences
from nnsim.ui.kit.view import Outbox
from nnsim.ui.shell.opening import Opener
from nnsim.ui.shell.saving import Saver

if TYPE_CHECKING:
    from nnsim.ui.lesson.editor import LessonEditor


class LessonTools:
    def __init__(
        self,
        parent: QWidget,
        outbox: Outbox,
        preferences: Preferences,
        document: OpenDocument,
        opener: Opener,
        saver: Saver,
        current_frame: Callable[[], Frame],
    ) -> None:
        self.editor: LessonEditor | None = None
        self._parent, self._outbox, self._preferences = parent, outbox, preferences
        self._document, self._opener, self._saver, self._current_frame = document, opener, saver, current_frame

    def choose(self) -> None:
        from nnsim.ui.lesson.chooser import LessonChooser

        LessonChooser(self._parent, self._opener.open_lesson, self.ask_file).open()

    def ask_file(self) -> None:
        self._opener.ask("lesson")

    def turn(self, way: int) -> None:
        if course := self._document.course:
            self._outbox.attempt(partial(course.go, course.step + way))

    def leave(self) -> None:
        self._saver.when_safe(self._document.leave_lesson)

    def open_editor(self) -> LessonEditor:
        from nnsim.ui.lesson.editor import LessonEditor

        self.editor = self.editor or LessonEditor(
            self._parent, self._preferences, self._current_frame, self._opener.start_lesson, self._outbox.complain
        )
        return self.editor

    def check_homework(self) -> None:
        from nnsim.ui.lesson.homework import HomeworkDialog

        # The copy of a lesson inside a hand-in is the student's to change, so nothing is ever marked against it.
        course = self._document.course
        lesson = course.lesson if course and not course.is_students_copy else None
        HomeworkDialog(self._parent, lesson, self._preferences).open()
