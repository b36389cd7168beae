"""The form for one step of a lesson that is being made."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QWidget

from nnsim.analysis.controls import CONTROLS, GROUPS
from nnsim.analysis.families import VIEWS, family_named
from nnsim.lessons.goals import MEASURES
from nnsim.lessons.lesson import expanded
from nnsim.lessons.reading import SILENCEABLE
from nnsim.lessons.schema import LESSON_FAMILY, Goal, LessonStep, Question
from nnsim.ui.kit.widgets.boxes import captioned, column, grid, row
from nnsim.ui.kit.widgets.buttons import Picker, Switch, entry, new_menu
from nnsim.ui.kit.widgets.number_field import NumberField
from nnsim.ui.kit.widgets.text import describe

_FAMILY = family_named(LESSON_FAMILY)
_CONTROLS = {name: title for name, title in CONTROLS.items() if name in _FAMILY.controls}
_PARTS = {name: f"{view.title} view" for name, view in _FAMILY.views.items() if not view.for_lessons} | _CONTROLS
_GROUP_TITLES = {name: name.replace("_", " ").capitalize() for name in GROUPS}
# For each list of names: its title, its tool tip and what it can hold.
_LISTS: dict[str, tuple[str, str, Mapping[str, str]]] = {
    "lock": ("Lock", "What students cannot change. Homework is checked against these.", _GROUP_TITLES | _CONTROLS),
    "hide": ("Hide", "What students do not see.", _GROUP_TITLES | _PARTS),
    "highlight": ("Highlight", "What the step points at.", _PARTS),
    "silence": (
        "Silence",
        "Banners and health marks that would spoil it.",
        {n: n.replace("_", " ").capitalize() for n in SILENCEABLE},
    ),
}


class StepForm(QWidget):
    """`changed` gets the step with what was typed."""

    def __init__(self, changed: Callable[[LessonStep], None]) -> None:
        super().__init__()
        self._step, self._changed, self._is_filling = LessonStep(title=""), changed, False
        self.lines = {name: QLineEdit() for name in ("title", "hint", "solution", "question", "answer")}
        for name, title, hint in (
            ("title", "Title", "The step's heading."),
            ("hint", "Hint", "Shown on request, in a step with a goal."),
            ("solution", "Words for the solution", "Shown with the captured solution."),
            ("question", "Question", "Leave it empty for none."),
            ("answer", "Model answer", "Shown on request. The copy for students leaves it out."),
        ):
            describe(self.lines[name], title, hint)
            self.lines[name].textEdited.connect(partial(self._write_line, name))
        self.text = QPlainTextEdit(tabChangesFocus=True)
        describe(self.text, "Text", "Short Markdown: **bold**, *italic* and lists.")
        self.text.textChanged.connect(lambda: self._set(text=self.text.toPlainText()))
        self.predict = Switch("Predict first", "Ask before the student tries it.", lambda _on: self._write_question())
        self.lists = {name: Picker(title, hint, partial(self._list, name)) for name, (title, hint, _) in _LISTS.items()}
        self.goals: dict[str, NumberField] = {}
        goals = grid(8, 4)
        for place, (name, measure) in enumerate(MEASURES.items()):
            title = f"{measure.title} {'≥' if measure.is_least else '≤'}{' %' * measure.is_share}"
            hint = "Part of the goal. Leave it empty to demand nothing."
            self.goals[name] = NumberField(
                title, hint, partial(self._set_goal, name), "0" * 9, emptied=partial(self._set_goal, name, None)
            )
            goals.addWidget(captioned(title, self.goals[name]), *divmod(place, 4))
        line = {name: captioned(field.accessibleName(), field) for name, field in self.lines.items()}
        self.setLayout(
            column(
                line["title"],
                (captioned("Text", self.text), 1),
                row(*((captioned(picker.accessibleName(), picker), 1) for picker in self.lists.values())),
                row((line["question"], 3), (line["answer"], 2), column(None, self.predict)),
                goals,
                row(line["hint"], line["solution"]),
            )
        )

    def show_step(self, step: LessonStep) -> None:
        self._step, self._is_filling = step, True
        question = step.question or Question(text="")
        texts = (step.title, step.hint, step.solution.text if step.solution else "", question.text, question.answer)
        for field, text in zip(self.lines.values(), texts, strict=True):
            field.setText(text)
        self.text.setPlainText(step.text)
        self.predict.setChecked(question.kind == "predict")
        self._is_filling = False
        self._show_choices()

    def _show_choices(self) -> None:
        for name, picker in self.lists.items():
            rest, titles = expanded(getattr(self._step, name)), list[str]()
            for part, title in _LISTS[name][2].items():
                if expanded([part]) <= rest:
                    rest, titles = rest - expanded([part]), [*titles, title]
            picker.show_value(", ".join(titles) or "Nothing")
        for name, field in self.goals.items():
            value = getattr(self._step.goal, name, None)
            field.show_value("" if value is None else f"{value * (100 if MEASURES[name].is_share else 1):.10g}")

    def _set(self, **fields: object) -> None:
        if not self._is_filling:
            self._step = replace(self._step, **fields)
            self._changed(self._step)
            self._show_choices()

    def _write_line(self, name: str, text: str) -> None:
        if name in ("question", "answer"):
            self._write_question()
        elif name != "solution":
            self._set(**{name: text})
        elif self._step.solution:  # otherwise the words wait in their field until it is captured
            self._set(solution=replace(self._step.solution, text=text))

    def _write_question(self) -> None:
        text, answer = self.lines["question"].text(), self.lines["answer"].text()
        self._set(
            question=Question(text=text, kind="predict" if self.predict.isChecked() else "explain", answer=answer)
            if text
            else None
        )

    def _set_goal(self, name: str, value: float | None) -> None:
        if value is not None:
            value = (
                min(max(value, 0), 100) / 100
                if MEASURES[name].is_share
                else max(value, 0)
                if "loss" in name
                else max(round(value), 0)
            )
        goal = replace(self._step.goal or Goal(), **{name: value})
        self._set(goal=None if goal == Goal() else goal)

    def _list(self, name: str, menu: QMenu) -> None:
        chosen = expanded(getattr(self._step, name))

        def switch(members: frozenset[str]) -> None:
            self._set(**{name: sorted(chosen - members if members <= chosen else chosen | members)})

        singles, views = new_menu(menu, "One control"), new_menu(menu, "One view")
        for part, title in _LISTS[name][2].items():
            home = singles if part in CONTROLS else views if part in VIEWS and name != "silence" else menu
            entry(home, title, partial(switch, expanded([part])), checked=expanded([part]) <= chosen)
        for submenu in (singles, views):
            if not submenu.isEmpty():
                menu.addMenu(submenu)
