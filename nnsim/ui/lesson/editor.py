"""Making a lesson: capture the window as a step, write its text, choose its locks and goal, reorder, save."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget

from nnsim.errors import NnsimError
from nnsim.files.storing import view_section
from nnsim.lessons.goals import judge
from nnsim.lessons.lesson import Lesson
from nnsim.lessons.reading import parse_lesson, parse_script, read_lesson
from nnsim.lessons.schema import Script, Step
from nnsim.lessons.writing import as_toml, captured, captured_solution, for_students, write_draft, write_lesson
from nnsim.session.recovery import Recovery, Unsaved
from nnsim.ui.dialogs.asking import ask_file, ask_to_save, suggested_name
from nnsim.ui.guard import Guarded
from nnsim.ui.lesson.step_form import StepForm
from nnsim.ui.theme import px
from nnsim.ui.widgets.boxes import captioned, column, row
from nnsim.ui.widgets.buttons import Button
from nnsim.ui.widgets.text import describe, label, named

if TYPE_CHECKING:
    from nnsim.ui.window import MainWindow

_FILTERS = ["Lessons (*.toml)"]
_BLANK = Script(title="My lesson", step=[])


class LessonEditor(Guarded, QDialog):
    """It stays open beside the window, so that the teacher can set up one step after another."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.setWindowTitle("Make a lesson")
        self.script = self._saved = _BLANK
        self._window, self._pictures = window, dict[str, bytes]()
        self._path: Path | None = None
        self.recovery = Recovery(self, ".toml", self._unsaved, window.outbox.complain)
        self.title, self.steps, self.form = QLineEdit(), named(QListWidget(), "Steps"), StepForm(self._put_step)
        describe(self.title, "Lesson title", "Students' files are matched to the lesson by this title.")
        self.title.textEdited.connect(lambda title: self._put(replace(self.script, title=title)))
        self.steps.currentRowChanged.connect(self._show_step)
        self.steps.setFixedWidth(px(230))
        self.status = label("", "muted", wrap=True)
        self.buttons = {
            title: Button(title, hint, partial(self._try, deed), symbol, kind)
            for title, hint, deed, symbol, kind in (
                ("Capture as a new step", "Add the window as it is now.", self._capture, "camera-outline", "primary"),
                (
                    "Capture again",
                    "Replace this step's experiment and views with the window's.",
                    self._recapture,
                    "",
                    "",
                ),
                (
                    "Capture solution",
                    "Keep the window's network as this step's solution.",
                    self._capture_solution,
                    "",
                    "",
                ),
                ("Move up", "Move this step up.", partial(self._move, -1), "arrow-up", "quiet"),
                ("Move down", "Move this step down.", partial(self._move, 1), "arrow-down", "quiet"),
                ("Remove", "Remove this step.", self._remove, "delete-outline", "quiet"),
                ("Try it", "Play the lesson in the window, from this step.", self._play, "play", ""),
                (
                    "New",
                    "Begin another lesson.",
                    partial(self.when_safe, partial(self._show, _BLANK, {}, None)),
                    "",
                    "",
                ),
                ("Open…", "Edit a lesson file.", self._ask_open, "", ""),
                (
                    "Copy for students…",
                    "Save a copy without solutions and model answers.",
                    partial(self._ask_save, True, None),
                    "",
                    "",
                ),
                ("Save…", "Save the lesson.", partial(self._ask_save, False, None), "", "primary"),
            )
        }
        capture, again, solution, up, down, remove, play, *files = self.buttons.values()
        self._need_step = (again, solution, up, down, remove, play, *files[2:], self.form)
        left = column(
            captioned("Lesson title", self.title),
            capture,
            (self.steps, 1),
            row(up, down, remove, None, play, gap=2),
            again,
            solution,
        )
        self.setLayout(
            column((row(left, (self.form, 1), gap=16), 1), row((self.status, 1), *files), gap=12, margins=16)
        )
        self.resize(px(900), px(540))
        self._show(_BLANK, {}, None)

    @property
    def is_unsaved(self) -> bool:
        return self.script != self._saved

    def when_safe(self, go_on: Callable[[], object]) -> None:
        def discard() -> None:
            self._show(self._saved, self._pictures, self._path)
            go_on()

        if self.is_unsaved:
            self.show()
            ask_to_save(self, self.script.title, partial(self._ask_save, False, go_on), discard)
        else:
            go_on()

    def open_lesson(self, path: Path) -> None:
        lesson = read_lesson(path)
        # Each set-up is spelled out, so that moving a step does not change what it takes from the one before.
        steps = [replace(step, experiment=step.experiment and lesson.setup(n)) for n, step in enumerate(lesson.steps)]
        self.when_safe(partial(self._show, replace(lesson.script, step=steps), dict(lesson.pictures), path))

    def recover(self, copy: Path) -> None:
        def restore() -> None:
            self._show(parse_script(copy.read_text("utf-8")), {}, None)
            self._saved = _BLANK
            self.recovery.adopt(copy)

        self.show()
        self.when_safe(partial(self._try, restore))

    def closeEvent(self, event: QCloseEvent) -> None:
        """Closing only hides it. What is unsaved is asked about when nnsim closes."""
        self.hide()

    def _try(self, deed: Callable[..., object], *arguments: object) -> None:
        for field in self.form.goals.values():
            field.commit()
        try:
            deed(*arguments)
        except NnsimError as error:
            self.status.setText(str(error))

    def _unsaved(self) -> Unsaved | None:
        return (self.script, partial(write_draft, self.script)) if self.is_unsaved and self.script.step else None

    def _show(self, script: Script, pictures: dict[str, bytes], path: Path | None) -> None:
        self._saved, self._pictures, self._path = script, pictures, path
        self.title.setText(script.title)
        self._put(script, 0)
        self.status.setText("" if script.step else "Set up the main window as a step should begin, and capture it.")

    def _put(self, script: Script, current: int | None = None) -> None:
        self.script = script
        if current is not None:
            self.steps.blockSignals(True)
            self.steps.clear()
            self.steps.addItems([""] * len(script.step))
            self.steps.setCurrentRow(min(current, len(script.step) - 1))
            self.steps.blockSignals(False)
            self._show_step()
        for number, step in enumerate(script.step):
            self.steps.item(number).setText(f"{number + 1}. {step.title}")

    def _show_step(self) -> None:
        for widget in self._need_step:
            widget.setEnabled(bool(self.script.step))
        self.form.show_step(self._step() if self.script.step else Step(title=""))

    def _step(self) -> Step:
        return self.script.step[self.steps.currentRow()]

    def _put_step(self, step: Step) -> None:
        steps = list(self.script.step)
        steps[self.steps.currentRow()] = step
        self._put(replace(self.script, step=steps))

    def _as_window_is(self, step: Step) -> Step:
        frame = self._window.session.frame
        fronts = sorted(frame.view.showing - {"lesson", "data", "picture"})
        return replace(step, experiment=captured(frame.experiment), view=view_section(frame.view), show=fronts)

    def _capture(self) -> None:
        steps, place = list(self.script.step), self.steps.currentRow() + 1
        steps.insert(place, self._as_window_is(Step(title=f"Step {len(steps) + 1}")))
        self._put(replace(self.script, step=steps), place)
        self.form.lines["title"].setFocus()
        self.form.lines["title"].selectAll()
        self.status.setText("Captured. Now write its text, and choose its locks and its goal.")

    def _recapture(self) -> None:
        before, place = self.script, self.steps.currentRow()
        self._put_step(self._as_window_is(self._step()))
        if place in self._solved_from_the_start():
            self._put(before)
            raise NnsimError("The window meets the goal already, so it is no start. Did you mean Capture solution?")
        self._show_step()
        self.status.setText("Captured again.")

    def _capture_solution(self) -> None:
        step, experiment = self._step(), self._window.session.frame.experiment
        if step.goal is None:
            raise NnsimError("Give the step a goal first.")
        verdict = judge(self._lesson(), self.steps.currentRow(), experiment)
        if not verdict.is_met:
            missed = "; ".join(f"{c.demand} (now {c.now})" for c in verdict.criteria if not c.is_met)
            raise NnsimError(f"The window does not meet the goal yet: {verdict.objection or missed}")
        self._put_step(replace(step, solution=captured_solution(experiment, self.form.lines["solution"].text())))
        self._show_step()
        self.status.setText("Captured the solution, which meets the goal.")

    def _solved_from_the_start(self) -> list[int]:
        lesson = self._lesson()
        own = (number for number, step in enumerate(lesson.steps) if step.goal)
        return [number for number in own if judge(lesson, number, lesson.experiment(number)).is_met]

    def _move(self, way: int) -> None:
        steps, place = list(self.script.step), self.steps.currentRow()
        if 0 <= place + way < len(steps):
            steps.insert(place + way, steps.pop(place))
            self._put(replace(self.script, step=steps), place + way)

    def _remove(self) -> None:
        steps, place = list(self.script.step), self.steps.currentRow()
        gone = steps.pop(place)
        if place < len(steps) and steps[place].experiment is None:  # it went on from the removed one
            steps[place] = replace(steps[place], experiment=gone.experiment)
        self._put(replace(self.script, step=steps), place)

    def _lesson(self) -> Lesson:
        lesson = parse_lesson(as_toml(self.script))
        return Lesson(lesson.script, lesson.text, {**lesson.pictures, **self._pictures})

    def _play(self) -> None:
        self._window.filing.start_lesson(self._lesson(), self.steps.currentRow())

    def _ask_open(self) -> None:
        ask_file(
            self,
            "Edit a lesson",
            _FILTERS,
            partial(self._try, self.open_lesson),
            suggested_name(self._window.preferences),
        )

    def _ask_save(self, for_class: bool, then: Callable[[], object] | None) -> None:
        def write(path: Path) -> None:
            if for_class and path == self._path:
                raise NnsimError("That is the lesson with your solutions. Give the students' copy another name.")
            write_lesson(for_students(self.script) if for_class else self.script, path, self._pictures)
            if not for_class:
                self._saved, self._path = self.script, path
            self._window.preferences.folder = str(path.parent)
            self.status.setText(f"Saved as {path}.")
            if then:
                then()

        for number in self._solved_from_the_start() if for_class else ():
            raise NnsimError(f"Step {number + 1} meets its goal before students do anything. Capture its start again.")
        name = suggested_name(self._window.preferences, f"{self.script.title}{' for students' * for_class}.toml")
        ask_file(
            self, "Save", _FILTERS, partial(self._try, write), name if for_class else self._path or name, saving=True
        )
