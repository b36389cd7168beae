"""The Help menu."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim.ui.kit.action import Action, KeyRow


def help_actions(parent: QWidget, others: Mapping[str, Action], keys: tuple[KeyRow, ...]) -> dict[str, Action]:
    """The keys of the `others` go on the shortcut sheet."""

    def show(page: str) -> None:
        from nnsim.ui.shell.dialogs.help import HelpDialog

        HelpDialog(parent, page, {**others, **own}, keys).show()

    own = {
        "shortcuts": Action("&Keyboard shortcuts", "Every key on one sheet.", partial(show, "shortcuts"), ("F1",)),
        "glossary": Action("&Glossary", "The words of the course, explained.", partial(show, "glossary")),
        "about": Action("&About nnsim", "The version and the credits.", partial(show, "about")),
    }
    return own
