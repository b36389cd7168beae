"""The preview of a table: it proposes the target, the task and the inputs, and lets the user change them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QHeaderView, QMenu, QWidget

from nnsim.files.pictures.pixel_tables import has_room_for_pictures, looks_like_pixels
from nnsim.files.tables.proposal import Proposal, propose
from nnsim.files.tables.reading import pasted_table, read_table
from nnsim.files.tables.roles import yes_rows
from nnsim.files.tables.selection import FILL, SKIP, ColumnChoice, Tally
from nnsim.files.tables.table import SEPARATORS, Reading, Table
from nnsim.model.data.dataset import CLASSIFICATION, TASKS
from nnsim.model.data.holdout import BY_COLUMN, BY_COPIES, BY_ROWS
from nnsim.model.dense.presets import experiment_for
from nnsim.model.experiment import Experiment
from nnsim.ui.kit.drawing.canvas import text_width
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.widgets.boxes import Item, captioned, row
from nnsim.ui.kit.widgets.buttons import Picker, entry, pop_up
from nnsim.ui.kit.widgets.grid import Grid, Index
from nnsim.ui.kit.widgets.text import label
from nnsim.ui.shell.dialogs.preview import Preview
from nnsim.ui.shell.dialogs.table_columns import HEADINGS, ColumnList, column_lines
from nnsim.ui.shell.dialogs.table_wording import ENCODINGS, guess_text, opening_notice, summary_text

_HEADERS = {True: "The first row", False: "None"}
_MARKS = {None: "As the file shows", ".": "Point: 0.5", ",": "Comma: 0,5"}
_CHOICES = {
    "task": {task: task.capitalize() for task in TASKS},
    "gaps": {FILL: "Fill them", SKIP: "Skip their rows"},
    "split": {
        BY_COLUMN: "As the table marks them",
        BY_COPIES: "Random, copies together",
        BY_ROWS: "Random, row by row",
    },
}


class TablePreview(Preview):
    """`source` is a file, or pasted text. `used` gets the experiment, and a sentence on what was left out."""

    def __init__(
        self,
        parent: QWidget,
        source: Path | str,
        used: Callable[[Experiment, str], None],
        as_pictures: Callable[[], object],
        previewed: bool = True,
        proposes_pictures: bool = True,
    ) -> None:
        """Unless it is `previewed`, a table that can be read as proposed opens without waiting for a click."""
        super().__init__(parent, "Open a table", source)
        self.table: Table | None = None
        self.choice = ColumnChoice((), CLASSIFICATION, ())
        self._used, self._previewed, self._reading = used, previewed, Reading()
        self._proposal = Proposal(self.choice, {}, guessed=False)
        self._counts: Tally | None = None
        self._sheets: tuple[str, ...] = ()
        self._has_own_inputs = False

        def choosing(name: str, title: str, hint: str) -> tuple[str, Picker]:
            return name, Picker(
                title, hint, partial(self._list_choices, name), max(_CHOICES[name].values(), key=text_width)
            )

        def reading(name: str, title: str, hint: str, titles: dict[Any, str], room: str) -> tuple[str, Picker]:
            return name, Picker(title, hint, partial(self._list_reading, name, titles), room)

        self.pickers = dict(
            [
                ("sheet", Picker("Sheet", "The workbook's sheet to read.", self._list_sheets, "Sheet number 1")),
                reading("separator", "Separator", "Choose another if the columns look wrong.", SEPARATORS, "Semicolon"),
                reading("header", "Column names", "Whether the first row names the columns.", _HEADERS, _HEADERS[True]),
                reading("decimal", "Decimal mark", "Settles numbers such as 1,234.", _MARKS, _MARKS[None]),
                reading("encoding", "Encoding", "Choose another if names look wrong.", ENCODINGS, ENCODINGS["cp1252"]),
                choosing("task", "Task", "Classification chooses among classes, and regression predicts a number."),
                choosing(
                    "gaps", "Gaps", "A missing number gets the training rows' mean. A missing category is one more."
                ),
                choosing("split", "Test rows", "A copy of a training row among the test rows flatters the score."),
            ]
        )
        self._boxes = {name: captioned(picker.accessibleName(), picker) for name, picker in self.pickers.items()}
        self._columns = ColumnList()
        self.grid = Grid("The table's columns", self._columns)
        self.grid.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.grid.clicked.connect(self._offer_roles)
        self.grid.activated.connect(self._offer_roles)
        self.guess = label("", "muted", wrap=True)
        self.guess.hide()
        body: list[Item] = [
            row(*(box for name, box in self._boxes.items() if name not in _CHOICES), None, gap=10),
            (self.grid, 1),
            self.guess,
            row(*(self._boxes[name] for name in _CHOICES), None, gap=10),
            self.summary,
        ]
        self._pictures = self.button(
            "Open as pictures", partial(self.leave, as_pictures), "Take each row as a picture."
        )
        self.lay_out(body, self._use, [self._pictures])
        self._pictures.hide()
        self.resize(min(px(820), parent.window().width()), min(px(640), parent.window().height()))

        def begin(is_pixels: bool) -> None:
            self._pictures.setVisible(is_pixels)
            self.leave(as_pictures) if is_pixels and previewed and proposes_pictures else self._read()

        self.summary.setText("Reading…")
        self._show_pickers()
        self.start(lambda: partial(begin, looks_like_pixels(source)))

    def set_role(self, place: int, role: str) -> None:
        """Another target brings a new proposal for all that the user has not chosen."""
        table, choice = self.table, self.choice
        if table is None:
            return
        targets, inputs = (tuple(p for p in places if p != place) for places in (choice.targets, choice.inputs))
        if role == "target":
            self._propose(table, replace(choice, targets=(place,), inputs=inputs), new_target=True)
            return
        self._has_own_inputs |= role != "another"
        more = tuple(sorted((*(inputs if role == "input" else targets), place)))
        targets, inputs = more if role == "another" else targets, more if role == "input" else inputs
        self._proposal = self._proposal._replace(guessed=self._proposal.guessed and targets == choice.targets)
        self._settle(table, replace(choice, targets=targets, inputs=inputs))

    def _read(self, **changes: Any) -> None:
        self._reading = reading = replace(self._reading, **changes)
        self.table, self._has_own_inputs, source = None, False, self.source
        gaps, split = self.choice.gaps, None if self.choice.split == BY_COLUMN else self.choice.split
        self.summary.setText("Reading…")
        self._show_pickers()

        def work() -> Callable[[], None]:
            table = (
                read_table(source, reading, self.progress)
                if isinstance(source, Path)
                else pasted_table(source, reading, self.progress)
            )
            proposal = propose(table, gaps=gaps)
            return partial(self._show, proposal, Tally(table, replace(proposal.choice, split=split)))

        self.start(work)

    def _propose(self, table: Table, choice: ColumnChoice, new_target: bool) -> None:
        inputs, guessed = choice.inputs if self._has_own_inputs else None, self._proposal.guessed and not new_target

        def work() -> Callable[[], None]:
            proposal = propose(table, choice.targets, None if new_target else choice.task, inputs, choice.gaps)
            counts = Tally(table, replace(proposal.choice, split=choice.split))
            return partial(self._show, proposal._replace(guessed=guessed), counts)

        self.start(work)

    def _settle(self, table: Table, choice: ColumnChoice) -> None:
        self.choice, proposal = choice, self._proposal
        self.start(lambda: partial(self._show, proposal, Tally(table, choice)))

    def _show(self, proposal: Proposal, counts: Tally) -> None:
        self.table, self.choice, self._sheets = counts.table, counts.choice, counts.table.sheets
        self._proposal, self._counts = proposal, counts
        lines = column_lines(counts, proposal)
        self._columns.show_lines(lines)
        for place, most in enumerate((90, 220, 380)):
            widest = max(text_width(line[place][:80], 12, True) for line in (HEADINGS, *lines))
            self.grid.setColumnWidth(place, min(px(most), round(widest) + px(20)))
        self.summary.setText(summary_text(counts))
        self.guess.setText(
            f"{guess_text(counts)} To choose another, click its row." * (proposal.guessed and bool(counts.targets))
        )
        self.notes.setPlainText("\n".join([*(f"Skipped {skip}." for skip in counts.skips), *counts.notes]))
        if has_room_for_pictures(len(counts.table.columns)):
            self._pictures.show()
        self.rest(counts.problem)
        if not self._previewed and not counts.problem:
            self._use()
        self._previewed = True

    def rest(self, problem: str) -> None:
        super().rest(problem)
        self.guess.setVisible(bool(self.guess.text()))
        self._show_pickers()

    def forget(self) -> None:
        self._previewed = True
        if self.table is None:
            self._columns.show_lines([])
            for words in (self.summary, self.guess, self.notes):
                words.clear()

    def _show_pickers(self) -> None:
        table, reading = self.table, self._reading
        split = self._counts.split if self._counts else BY_COPIES
        for name, value in (("task", self.choice.task), ("gaps", self.choice.gaps), ("split", split)):
            self.pickers[name].show_value(_CHOICES[name][value])
            self.pickers[name].setEnabled(table is not None)
        separator = reading.separator or (table.separator if table else None)
        self.pickers["separator"].show_value(SEPARATORS.get(separator or "", separator or "Automatic"))
        # A workbook has no separator, and an ARFF file leaves no doubt about that or its names.
        is_arff = bool(table and not table.separator and not table.sheets)
        self._boxes["separator"].setVisible(not self._sheets and not is_arff)
        self._boxes["header"].setVisible(not is_arff)
        self.pickers["sheet"].show_value(str((table and table.sheet) or reading.sheet or ""))
        self.pickers["header"].show_value(_HEADERS[table.header if table else reading.header is not False])
        self.pickers["decimal"].show_value(_MARKS[reading.decimal])
        encoding = reading.encoding or (table.encoding if table else None) or ""
        self.pickers["encoding"].show_value(ENCODINGS.get(encoding, encoding or "Automatic"))
        self._boxes["sheet"].setVisible(bool(self._sheets))
        self._boxes["encoding"].setVisible(isinstance(self.source, Path) and not self._sheets)

    def _offer_roles(self, index: Index) -> None:
        if self.table is None:
            return
        place, choice, unusable = index.row(), self.choice, self.table.columns[index.row()].unusable
        is_ticks = all(yes_rows(self.table.columns[p]) is not None for p in (place, *choice.targets))
        why_not = unusable and f"This column cannot be used: {unusable}."

        def fill(menu: QMenu) -> None:
            entry(
                menu,
                "Input",
                partial(self.set_role, place, "input"),
                "The network predicts from it.",
                place in choice.inputs,
                why_not,
            )
            entry(
                menu,
                "Target",
                partial(self.set_role, place, "target"),
                "The network predicts it.",
                place in choice.targets,
                why_not,
            )
            is_many = choice.task == CLASSIFICATION and not is_ticks
            several = "Only regression and one-hot columns take several targets." * is_many
            entry(menu, "One more target", partial(self.set_role, place, "another"), why_disabled=why_not or several)
            entry(
                menu,
                "Leave out",
                partial(self.set_role, place, "out"),
                checked=place not in choice.inputs + choice.targets,
            )

        pop_up(self.grid.viewport(), fill, self.grid.visualRect(self._columns.index(place, 0)).bottomLeft())

    def _list_choices(self, name: str, menu: QMenu) -> None:
        if self.table is None or self._counts is None:
            return
        # Which columns are worth using depends on what becomes of their gaps.
        settle = partial(self._propose, new_target=False) if name == "gaps" else self._settle
        for value, title in _CHOICES[name].items():
            changes: dict[str, Any] = {name: value}
            why_not = "No column marks rows as “train” and “test”." * (value == BY_COLUMN and not self._counts.marks)
            chosen = partial(settle, self.table, replace(self.choice, **changes))
            entry(menu, title, chosen, checked=title == self.pickers[name].value(), why_disabled=why_not)

    def _list_sheets(self, menu: QMenu) -> None:
        self._list_reading("sheet", {name: name for name in self._sheets}, menu)

    def _list_reading(self, name: str, titles: dict[Any, str], menu: QMenu) -> None:
        for value, title in titles.items():
            entry(menu, title, partial(self._read, **{name: value}), checked=title == self.pickers[name].value())

    def _use(self) -> None:
        if self.table is None or (counts := self._counts) is None:
            return
        notice = opening_notice(counts, self._previewed, self._proposal.guessed)

        def work() -> Callable[[], None]:
            source = self.source.expanduser().resolve() if isinstance(self.source, Path) else None
            dataset = counts.dataset(self.progress).changed(source=source)
            experiment = experiment_for(dataset, standardise=True)
            return partial(self.leave, partial(self._used, experiment, notice))

        self.start(work)
