"""The shortcut sheet, the glossary and the credits."""

import html
from collections.abc import Mapping
from importlib.metadata import version
from importlib.resources import files

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from nnsim.files.built_in import data_credits
from nnsim.ui.kit.action import Action, KeyRow
from nnsim.ui.kit.dialogs import Dialog
from nnsim.ui.kit.theme import colour, px
from nnsim.ui.kit.widgets.prose import Prose

# The keys that belong to a view, and so are not in the table of actions.
_IN_VIEWS = (
    ("Tab", "Move between controls", "Enter presses the one with the focus, since Space always trains."),
    ("↑ ↓", "In a weight's field", "Change it by 0.1, or by 0.01 with Shift."),
    ("← →", "In the walkthrough", "Go back and on."),
)


def shortcut_rows(actions: Mapping[str, Action], in_views: tuple[KeyRow, ...]) -> list[KeyRow]:
    rows = []
    for name, action in actions.items():
        if (keys := action.shortcuts()) and not name.startswith("class_"):
            title = action.title.replace("&", "").rstrip("…")
            title = (
                f"Go to {title}" if name.startswith("view_") else f"{title} tool" if name.startswith("tool_") else title
            )
            rows.append((keys[0].toString(QKeySequence.SequenceFormat.NativeText), title, action.hint))
    return [*rows, *in_views, *_IN_VIEWS]


class HelpDialog(Dialog):
    def __init__(self, parent: QWidget, page: str, actions: Mapping[str, Action], keys: tuple[KeyRow, ...]) -> None:
        super().__init__(
            parent,
            {"shortcuts": "Keyboard shortcuts", "glossary": "Glossary", "about": f"nnsim {version('nnsim')}"}[page],
        )
        self.prose = Prose(self.windowTitle())
        if page == "shortcuts":
            cells = '<tr><td><b>{}</b></td><td>{}</td><td style="color: ' + colour("muted").name() + '">{}</td></tr>'
            rows = "".join(cells.format(*map(html.escape, line)) for line in shortcut_rows(actions, keys))
            self.prose.setHtml(f'<table cellpadding="{px(3)}">{rows}</table>')
        else:
            credits = "\n".join(f"- **{title}:** {credit}" for title, credit in data_credits().items())
            self.prose.show_markdown(
                (files("nnsim.resources") / f"{page}.md").read_text("utf-8").replace("$credits", credits)
            )
        self.assemble([(self.prose, 1)], [None, self.button("Close", self.accept, main=True)])
        self.resize(min(px(720), parent.width()), min(px(400 if page == "about" else 620), parent.height()))
