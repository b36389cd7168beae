"""What an action is, and what a family adds to the menus."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.view_state import ViewState
from nnsim.files.document import Document
from nnsim.model.edits.change import Change
from nnsim.session.session import Session
from nnsim.ui.kit.view import Outbox, WhyDisabled

Key = QKeySequence.StandardKey
# A name is an action, a pair is a submenu, and an empty name is a separator.
Entries = tuple["str | Menu", ...]
Menu = tuple[str, Entries]


@dataclass(frozen=True)
class Action:
    """It either `run`s, or it is a submenu that `fill`s itself as it opens."""

    title: str
    hint: str
    run: Callable[[], object] | None = None
    keys: tuple[Key | str, ...] = ()
    control: str = ""
    why_disabled: WhyDisabled = lambda _frame: ""
    checked: Callable[[ViewState], bool] | None = None
    fill: Callable[[QMenu], None] | None = None
    subject: Callable[[], str] | None = None  # words after the title, which change

    def shortcuts(self) -> list[QKeySequence]:
        found = [QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in self.keys]
        return list({sequence.toString(): sequence for group in found for sequence in group}.values())


class ActionContext(NamedTuple):
    """All that a family's actions get."""

    session: Session
    outbox: Outbox
    parent: QWidget  # for dialogs
    start: Callable[[Document], None]  # in place of the open one, once that is safe


KeyRow = tuple[str, str, str]  # on the shortcut sheet: the key, where it works, and what it does


class FamilyMenus(NamedTuple):
    """A family's actions, and where they stand."""

    actions: Mapping[str, Action]
    menus: tuple[Menu, ...] = ()  # between Edit and Train
    new: Entries = ()
    edit: Entries = ()
    steps: Entries = ()
    view: Entries = ()
    exports: Entries = ()
    keys: tuple[KeyRow, ...] = ()  # those that belong to its views, and so to no action
    take_picture: Callable[[NDArray[np.uint8]], None] | None = None  # one that was opened, dropped or pasted


def edit_action(
    session: Session,
    title: str,
    hint: str,
    edit: Change,
    keys: tuple[str, ...] = (),
    why_disabled: WhyDisabled = lambda _frame: "",
) -> Action:
    return Action(title, hint, partial(session.apply, edit), keys, edit.control, why_disabled)


def switch_action(
    session: Session,
    field: str,
    title: str,
    hint: str,
    is_on: Callable[[ViewState], bool],
    why_disabled: WhyDisabled = lambda _frame: "",
) -> Action:
    """For a field of the view state that is on or off."""

    def flip() -> None:
        session.adjust(**{field: not is_on(session.view)})

    return Action(title, hint, flip, control=field, why_disabled=why_disabled, checked=is_on)
