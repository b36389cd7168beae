"""The menu lines for weights that all families have."""

from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.analysis.frame import Frame
from nnsim.model.choices import INITIALISERS
from nnsim.model.edits import weights
from nnsim.model.edits.change import Change, change
from nnsim.ui.kit.action import Action, ActionContext, Entries, edit_action
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import add_choices, entry

WEIGHT_ENTRIES: Entries = ("initialiser", "lock_biases", "unlock_all")


def offer(
    menu: QMenu, frame: Frame, outbox: Outbox, title: str, edit: Change, why_disabled: str = "", hint: str = ""
) -> None:
    """A menu line for an edit, under the rules for its control."""
    if edit.control not in frame.rules.hidden:
        entry(
            menu,
            title,
            partial(outbox.edit, edit),
            hint,
            why_disabled=frame.rules.refusal(edit.control) or why_disabled,
        )


def initialising(init: str, seed: int) -> Change:
    return Change(lambda experiment: weights.new_weights(experiment, init, seed), "init", "change_initial_weights")


def fill_initialiser_menu(menu: QMenu, frame: Frame, outbox: Outbox) -> None:
    settings = frame.experiment.settings
    add_choices(menu, INITIALISERS, settings.init, lambda name: outbox.edit(initialising(name, settings.seed)))


def weight_actions(context: ActionContext) -> dict[str, Action]:
    session, edit = context.session, partial(edit_action, context.session)
    return {
        "initialiser": Action(
            "&Initialiser",
            "",
            control="init",
            fill=lambda menu: fill_initialiser_menu(menu, session.frame, context.outbox),
        ),
        "lock_biases": edit(
            "Lock all &biases", "Training will leave the biases alone.", change(weights.lock_all, None, True)
        ),
        "unlock_all": edit(
            "&Unlock everything", "Every weight and bias will learn.", change(weights.lock_all, False, False)
        ),
    }
