"""The Edit menu."""

from nnsim.session.session import Session
from nnsim.ui.kit.action import Action, Key
from nnsim.ui.kit.view import not_ready
from nnsim.ui.shell.clipboard import Clipboard


def editing_actions(session: Session, clipboard: Clipboard) -> dict[str, Action]:
    def why_no_undo(_frame: object) -> str:
        return "" if session.history.undo_title or session.is_training else "There is nothing to undo."

    def why_no_redo(_frame: object) -> str:
        return "" if session.history.redo_title else "There is nothing to redo."

    return {
        "undo": Action(
            "&Undo",
            "Take the last change back.",
            session.undo,
            (Key.Undo,),
            why_disabled=why_no_undo,
            subject=lambda: session.history.undo_title.lower(),
        ),
        "redo": Action(
            "&Redo",
            "Make that change again.",
            session.redo,
            (Key.Redo, "Ctrl+Y"),
            why_disabled=why_no_redo,
            subject=lambda: session.history.redo_title.lower(),
        ),
        "copy": Action(
            "&Copy",
            "Copy the selected cells, or else the view with the focus as a picture.",
            clipboard.copy,
            (Key.Copy,),
            why_disabled=not_ready,
        ),
        "paste": Action(
            "&Paste",
            "Paste a table, a picture, a Playground link, or numbers into a matrix.",
            clipboard.paste,
            (Key.Paste,),
        ),
    }
