"""The preview of a set of pictures: examples, the classes, the size, and what was skipped."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.files.pictures.forms import picture_form
from nnsim.files.pictures.haul import Haul, PictureWish
from nnsim.files.pictures.reading import read_pictures
from nnsim.files.tables.table import Reading
from nnsim.model.convolutional.presets import experiment_for_pictures
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.pictures import picture_shape
from nnsim.model.experiment import Experiment
from nnsim.model.notation import counted
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.widgets.boxes import Item, captioned, row
from nnsim.ui.kit.widgets.buttons import Picker, entry
from nnsim.ui.kit.widgets.text import label
from nnsim.ui.shell.dialogs.preview import Preview
from nnsim.ui.views.pictures.grid import PictureGrid, verdicts

_MOST_SKIPS, _MOST_CLASSES = 200, 20
# For each field of the wish: its title, its tool tip and its values.
_CHOICES: dict[str, tuple[str, str, dict[Any, str]]] = {
    "side": (
        "Size",
        "Smaller pictures train faster.",
        {None: "As large as fits", **{side: f"At most {side} pixels" for side in (48, 32, 28, 16, 8)}},
    ),
    "is_grey": ("Colour", "Grey pictures have a third of the values.", {False: "As they are", True: "Grey"}),
    "label": (
        "Label",
        "The column that says what each picture is.",
        {None: "As proposed", 1: "First column", -1: "Last column"},
    ),
}


def _examples(dataset: Dataset) -> np.ndarray[Any, Any]:
    """Every class takes its turn, so that the first lines show them all."""
    order = np.argsort(dataset.labels, kind="stable")
    turns = np.arange(len(order)) - np.searchsorted(dataset.labels[order], dataset.labels[order])
    return order[np.argsort(turns, kind="stable")]


class PicturePreview(Preview):
    """`source` is a file, a folder or a table's text. `used` gets the experiment, and what to tell the user."""

    def __init__(
        self,
        parent: QWidget,
        source: Path | str,
        used: Callable[[Experiment[Any], str], None],
        as_table: Callable[[], object],
        previewed: bool = True,
    ) -> None:
        super().__init__(parent, "Open pictures", source)
        self.found: tuple[Experiment[Any], Haul] | None = None
        self._used, self._previewed, self._wish = used, previewed, PictureWish()
        self.grid, self.classes = PictureGrid("Examples"), label("", "muted", wrap=True)
        self.pickers = {
            name: Picker(title, hint, partial(self._list, name), max(values.values(), key=len))
            for name, (title, hint, values) in _CHOICES.items()
        }
        is_table = isinstance(source, str) or (source.is_file() and picture_form(source) is None)
        boxes = [
            captioned(_CHOICES[name][0], picker) for name, picker in self.pickers.items() if is_table or name != "label"
        ]
        body: list[Item] = [(self.grid, 1), row(*boxes, None, gap=10), self.summary, self.classes]
        hint = "Take each column as an input of a dense network."
        self.lay_out(
            body, self._use, [self.button("Open as a table", partial(self.leave, as_table), hint)] if is_table else []
        )
        self.resize(min(px(720), parent.window().width()), min(px(580), parent.window().height()))
        self._read()

    def _read(self, **changes: Any) -> None:
        self._wish = wish = self._wish._replace(**changes)
        self.summary.setText("Reading…")
        for name, picker in self.pickers.items():
            picker.show_value(_CHOICES[name][2][getattr(wish, name)])

        def work() -> Callable[[], None]:
            dataset, haul = read_pictures(self.source, Reading(), wish, self.progress)
            return partial(self._show, experiment_for_pictures(dataset), haul)

        self.start(work)

    def _show(self, experiment: Experiment[Any], haul: Haul) -> None:
        self.found, dataset = (experiment, haul), experiment.dataset
        channels, height, width = picture_shape(dataset.layout)
        self.grid.show_rows(dataset, rows := _examples(dataset), verdicts(dataset, rows, None))
        kind = "colour picture" if channels == 3 else "grey picture"
        skipped = f" Skipped {len(haul.skipped):,}." * bool(haul.skipped)
        self.summary.setText(
            f"{counted(len(dataset), kind)} of {height}×{width}, in {len(dataset.classes)} classes.{skipped}"
        )
        counts = [
            f"{name[:30]} ({count:,})" for name, count in zip(dataset.classes, np.bincount(dataset.labels), strict=True)
        ]
        self.classes.setText(", ".join(counts[:_MOST_CLASSES]) + " …" * (len(counts) > _MOST_CLASSES))
        self.notes.setPlainText("\n".join([*haul.skip_notices(_MOST_SKIPS), *haul.notices]))
        self.rest("")
        if not self._previewed:
            self._use()

    def forget(self) -> None:
        self.found, self._previewed = None, True
        self.grid.clear()
        for words in (self.summary, self.classes, self.notes):
            words.clear()

    def _list(self, name: str, menu: QMenu) -> None:
        for value, title in _CHOICES[name][2].items():
            entry(menu, title, partial(self._read, **{name: value}), checked=value == getattr(self._wish, name))

    def _use(self) -> None:
        if self.found:
            experiment, haul = self.found
            notice = "" if self._previewed else " ".join([*haul.skip_notices(2), *haul.notices])
            self.leave(partial(self._used, experiment, notice))
