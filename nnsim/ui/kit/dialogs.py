"""Short questions: a name, a colour, a file, whether to save."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QDialog,
    QFileDialog,
    QLineEdit,
    QWidget,
)

from nnsim.model.data.columns import class_colour
from nnsim.session.background import end_jobs
from nnsim.session.preferences import Preferences
from nnsim.ui.kit.theme import match_icon_theme, px
from nnsim.ui.kit.widgets.boxes import Item, column, row
from nnsim.ui.kit.widgets.buttons import Button
from nnsim.ui.kit.widgets.text import describe, label


class Dialog(QDialog):
    """A title, a body and a row of buttons. It deletes itself when it is done."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.buttons: dict[str, Button] = {}
        self.finished.connect(self._end)

    def button(self, title: str, pressed: Callable[[], object], hint: str = "", main: bool = False) -> Button:
        made = self.buttons[title] = Button(title, hint or f"{title.rstrip('…')}.", pressed, kind="primary" * main)
        made.setDefault(main)
        made.setMinimumWidth(px(84))
        return made

    def assemble(self, body: Sequence[Item], buttons: Sequence[Item]) -> None:
        self.setLayout(
            column(label(self.windowTitle(), size=16, bold=True), *body, 4, row(*buttons), gap=10, margins=18)
        )

    def leave(self, then: Callable[[], object]) -> None:
        self.accept()
        then()

    def _end(self) -> None:
        end_jobs(self)
        self.deleteLater()


def ask_text(parent: QWidget, title: str, name: str, text: str, given: Callable[[str], object]) -> None:
    dialog, field = Dialog(parent, title), QLineEdit(text)
    describe(field, name, f"{name}.")
    field.setMinimumWidth(px(340))
    field.selectAll()
    done = dialog.button("OK", lambda: dialog.leave(lambda: given(field.text())), main=True)
    dialog.assemble([field], [None, dialog.button("Cancel", dialog.reject), done])
    dialog.open()


def ask_to_replace(
    parent: QWidget, conflict: str, replace: Callable[[], object], save_as: Callable[[], object]
) -> None:
    dialog = Dialog(parent, "The file has changed")
    dialog.assemble(
        [label(f"{conflict} Saving over it would lose those changes.", wrap=True)],
        [
            dialog.button("Replace", lambda: dialog.leave(replace), "Save over it, and lose the other changes."),
            24,
            None,
            dialog.button("Cancel", dialog.reject),
            dialog.button("Save as…", lambda: dialog.leave(save_as), "Keep both.", main=True),
        ],
    )
    dialog.open()
    dialog.buttons["Save as…"].setFocus()


def ask_to_save(
    parent: QWidget, name: str, save: Callable[[], object], discard: Callable[[], object], conflict: str = ""
) -> None:
    dialog = Dialog(parent, "Save your work?")
    dialog.assemble(
        [
            label(
                f"{conflict} This version is not saved." if conflict else f"“{name}” has changes that are not saved.",
                wrap=True,
            )
        ],
        [
            dialog.button("Discard", lambda: dialog.leave(discard), "Go on, and lose the changes."),
            24,
            None,
            dialog.button("Cancel", dialog.reject),
            dialog.button("Save", lambda: dialog.leave(save), main=True),
        ],
    )
    dialog.open()
    dialog.buttons["Save"].setFocus()


def ask_colour(parent: QWidget, current: str, given: Callable[[str], object]) -> None:
    for place in range(16):
        QColorDialog.setCustomColor(place, QColor(class_colour(place)))
    dialog = QColorDialog(QColor(current), parent.window())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.colorSelected.connect(lambda chosen: given(chosen.name()))
    dialog.open()


def suggested_name(preferences: Preferences, name: str = "") -> Path:
    """In the folder that was used last."""
    return Path(preferences.folder or ".").absolute() / re.sub(r'[\\/:*?"<>|\s]+', " ", name).strip()


def ask_file(
    parent: QWidget, title: str, filters: list[str], given: Callable[[Path], object], start: Path, saving: bool = False
) -> None:
    """Without filters, it asks for a folder. A saved file always gets one of the filters' endings."""
    match_icon_theme()
    dialog = QFileDialog(parent.window(), title, str(start.parent if saving else start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile if filters else QFileDialog.FileMode.Directory)
    if filters:
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails, not saving)  # too many endings to fit
        dialog.setNameFilters(filters)

    def ending(name_filter: str) -> str:
        return str(re.findall(r"\*(\.\w+)", name_filter)[0])

    def chosen(name: str) -> None:
        path = Path(name)
        if saving and path.suffix.lower() not in map(ending, filters):
            # A dot inside a name, as in "run 0.5", passes for an ending.
            path = path.with_name(path.name + ending(dialog.selectedNameFilter()))
            if path.exists():  # the dialog has not asked about this one
                ask_file(parent, title, filters, given, path, saving)
                return
        given(path)

    if saving:
        dialog.setFileMode(QFileDialog.FileMode.AnyFile)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(ending(filters[0]))
        dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(ending(name_filter)))
        dialog.selectFile(start.name)
    dialog.accepted.connect(lambda: chosen(dialog.selectedFiles()[0]))
    dialog.open()
