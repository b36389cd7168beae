"""New, Open and Save, for experiments, tables, links and lessons. Nothing unsaved is dropped without a question."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QMenu

from nnsim.analysis.frame import Rules
from nnsim.analysis.notices import Notice, Remedy
from nnsim.analysis.view_state import ViewState, lively_speed
from nnsim.errors import NnsimError
from nnsim.files.document import Document
from nnsim.files.experiment_file import SUFFIX, read_document, write_document
from nnsim.model.experiment import Experiment
from nnsim.model.network import Neuron
from nnsim.session.course import Course
from nnsim.session.history import History
from nnsim.session.recovery import Recovery, Unsaved, abandoned_copies
from nnsim.ui.dialogs.asking import ask_file, ask_to_save, suggested_name
from nnsim.ui.widgets.buttons import entry

if TYPE_CHECKING:
    from nnsim.lessons.lesson import Lesson
    from nnsim.ui.lesson.editor import LessonEditor
    from nnsim.ui.window import MainWindow

_NEVER_SAVED = (object(),)


class Filing(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.path: Path | None = None
        self.course: Course | None = None
        self.editor: LessonEditor | None = None
        self._window, self._session = window, window.session
        self._saved = self._state()
        self.recovery = Recovery(self, SUFFIX, self._unsaved, window.outbox.complain)

    @property
    def is_unsaved(self) -> bool:
        now = self._state()
        return len(now) != len(self._saved) or not all(
            a is b or (isinstance(a, str) and a == b) for a, b in zip(now, self._saved, strict=True)
        )

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.course.lesson.script.title if self.course else "Untitled"

    def document(self) -> Document:
        session, rules = self._session, Rules() if self.course else self._session.frame.rules
        return Document(
            session.experiment, session.view, rules.hidden, rules.locked, self.course.work() if self.course else None
        )

    def attempt(self, deed: Callable[[], object]) -> bool:
        """Do it, or say in the banner why not."""
        try:
            deed()
        except NnsimError as error:
            self._window.outbox.complain(str(error))
            return False
        return True

    def when_safe(self, go_on: Callable[[], object]) -> None:
        """Go on once unsaved work is saved, or knowingly given up."""
        self._session.pause()
        if self.is_unsaved:
            ask_to_save(
                self._window, self.name, partial(self.save, partial(self.attempt, go_on)), partial(self.attempt, go_on)
            )
        else:
            self.attempt(go_on)

    def save(self, then: Callable[[], object] | None = None) -> None:
        self._write(self.path, then) if self.path else self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        student = f" - {self.course.student}" if self.course and self.course.student else ""
        start = self.path or suggested_name(
            self._window.preferences, (self.name if self.course else "experiment") + student + SUFFIX
        )
        ask_file(
            self._window, "Save", [f"Experiments (*{SUFFIX})"], lambda path: self._write(path, then), start, saving=True
        )

    def ask_open(self, kind: str) -> None:
        from nnsim.files.tables.reading import TABLE_SUFFIXES

        title, endings = {
            "all": ("Experiments, tables and lessons", (SUFFIX, ".toml", *TABLE_SUFFIXES)),
            "table": ("Tables", TABLE_SUFFIXES),
            "lesson": ("Lessons and work on them", (".toml", SUFFIX)),
        }[kind]
        filters = [f"{title} ({' '.join(f'*{ending}' for ending in endings)})", "All files (*)"]
        ask_file(self._window, "Open", filters, self.open, suggested_name(self._window.preferences))

    def open(self, source: str | Path, previewed: bool = True) -> None:
        """A SOURCE, or a lesson file. It is read first, so that a bad one changes nothing."""
        self.attempt(partial(self._open, source, previewed))

    def open_link(self, link: str) -> None:
        from nnsim.files.playground import playground_document

        self.attempt(lambda: self.when_safe(partial(self.show, playground_document(link))))

    def open_lesson(self, name: str | Path) -> None:
        from nnsim.lessons.reading import read_lesson

        self.attempt(lambda: self.start_lesson(read_lesson(name)))

    def start_lesson(self, lesson: "Lesson", step: int = 0) -> None:
        self.when_safe(partial(self._begin, Course(self._session, lesson), step, None))

    def take(self, contents: QMimeData) -> bool:
        """Open what was dropped or pasted. False if there is nothing to open."""
        from nnsim.files.playground import is_playground_link

        files = [url.toLocalFile() for url in contents.urls() if url.isLocalFile()]
        text = contents.text() or "".join(url.toString() for url in contents.urls()[:1])
        if len(files) > 1:
            self._window.outbox.complain("nnsim opens one file at a time.")
        elif files:
            self.open(files[0])
        elif "\n" not in text.strip() and is_playground_link(text):
            self.open_link(text)
        elif text.strip():
            self._preview(text)
        return bool(files or text.strip())

    def start_anew(self, experiment: Experiment, **view: object) -> None:
        self.when_safe(partial(self.show, Document(experiment, replace(ViewState(), **view))))  # type: ignore[arg-type]

    def start_worked_example(self, experiment: Experiment) -> None:
        self.start_anew(experiment, all_numbers=True, speed=2, neuron=Neuron(0, 0), tool="probe")

    def show(self, document: Document, path: Path | None = None, is_saved: bool = True) -> None:
        """Put a document in the window, without a question."""
        if work := document.work:
            from nnsim.lessons.reading import parse_lesson

            lesson = parse_lesson(work.lesson)
            self._begin(Course(self._session, lesson, work), min(work.step, len(lesson.steps) - 1), path)
        else:
            view = document.view
            if path is None and view.speed == ViewState.speed:
                view = replace(view, speed=lively_speed(document.experiment))
            if view.decimals == ViewState.decimals:
                view = replace(view, decimals=self._window.preferences.decimals)
            self.course, self.path = None, path
            self._window.show_course()
            self._session.open(History(document.experiment), view, Rules(document.hidden, document.locked))
        self._saved = self._state() if is_saved else _NEVER_SAVED
        self._session.notify(Notice(document.notice, tone="news") if document.notice else self._session.frame.notice)

    def leave_lesson(self) -> None:
        self.when_safe(lambda: self.show(Document(self._session.experiment, self._session.view)))

    def lift_rules(self) -> None:
        self._session.set_rules(Rules())

    def why_no_lifting(self) -> str:
        rules = self._session.frame.rules
        return (
            "The lesson decides what is shown."
            if self.course
            else ""
            if rules.hidden | rules.locked
            else "Nothing is hidden."
        )

    def lesson_editor(self) -> "LessonEditor":
        from nnsim.ui.lesson.editor import LessonEditor

        self.editor = self.editor or LessonEditor(self._window)
        return self.editor

    def list_recent(self, menu: QMenu) -> None:
        for file in self._window.preferences.recent:
            entry(menu, Path(file).name, partial(self.open, file), file)
        if menu.isEmpty():
            entry(menu, "Nothing yet", lambda: None, unfit="Files that you open or save will be listed here.")

    def offer_recovery(self) -> None:
        if abandoned_copies():
            remedies = (Remedy("Recover it", "recover"), Remedy("Discard", "discard_recovered"))
            self._session.notify(
                Notice("nnsim did not close properly last time, and kept your unsaved work.", remedies, key="recovery")
            )

    def why_no_recovery(self) -> str:
        return "" if abandoned_copies() else "No unsaved work was left behind."

    def recover(self) -> None:
        def restore(copy: Path, document: Document) -> None:
            self.show(document, is_saved=False)
            self.recovery.adopt(copy)
            self.offer_recovery()

        for copy in abandoned_copies()[:1]:
            if copy.suffix != SUFFIX:
                self._session.notify(None)
                self.lesson_editor().recover(copy)
                return
            try:
                self.when_safe(partial(restore, copy, read_document(copy)))
            except NnsimError as error:
                self._session.notify(Notice(str(error), (Remedy("Discard", "discard_recovered"),)))

    def discard_abandoned(self) -> None:
        for copy in abandoned_copies()[:1]:
            with contextlib.suppress(OSError):
                copy.unlink()
        self._session.notify(None)
        self.offer_recovery()

    def _state(self) -> tuple[object, ...]:
        return self.course.contribution() if self.course else (self._session.experiment,)

    def _unsaved(self) -> Unsaved | None:
        return (self._state(), partial(write_document, self.document())) if self.is_unsaved else None

    def _open(self, source: str | Path, previewed: bool) -> None:
        from nnsim.files.source import SourceKind, open_source, source_kind

        kind = source_kind(source)
        if kind is SourceKind.TABLE and Path(source).suffix.lower() == ".toml":
            self.open_lesson(source)
        elif kind is SourceKind.TABLE:
            self._preview(Path(source), previewed)
        else:
            path = Path(source).expanduser().absolute() if kind is SourceKind.EXPERIMENT else None
            self.when_safe(partial(self.show, open_source(source).document, path))
        if kind in (SourceKind.TABLE, SourceKind.EXPERIMENT):
            self._remember(Path(source).expanduser().absolute())

    def _preview(self, source: Path | str, previewed: bool = True) -> None:
        from nnsim.ui.dialogs.table_preview import TablePreview

        def use(experiment: Experiment, notice: str) -> None:
            self.when_safe(partial(self.show, Document(experiment, notice=notice)))

        TablePreview(self._window, source, use, previewed).open()

    def _begin(self, course: Course, step: int, path: Path | None) -> None:
        course.lesson.experiment(step)  # if this fails, nothing has changed yet
        course.student = course.student or self._window.preferences.student
        self.course, self.path = course, path
        course.go(step)
        self._saved = self._state()
        self._window.show_course()

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        state = self._state()
        if self.attempt(partial(write_document, self.document(), path)):
            self.path, self._saved = path, state
            self._remember(path)
            self.recovery.update()
            self._window.show_title()
            self._window.outbox.hinted.emit(f"Saved as {path}.")
            if then:
                then()

    def _remember(self, path: Path) -> None:
        preferences = self._window.preferences
        preferences.remember(str(path))
        preferences.folder = str(path.parent)
        preferences.store()
