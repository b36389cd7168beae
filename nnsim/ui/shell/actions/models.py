"""Switching the family."""

from functools import partial

from nnsim.analysis.families import TILES
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import lively_speed
from nnsim.model.edits.replacement import Replacement
from nnsim.session.open_document import OpenDocument
from nnsim.session.session import Session
from nnsim.ui.kit.action import Action
from nnsim.ui.kit.homes import imported


def _switch(session: Session, name: str) -> None:
    """To where the user left that family, or else to its first experiment."""
    if name == session.frame.family.name:
        return
    session.pause()
    experiment = session.history.last_of(name) or imported(TILES[name].first)()
    if session.apply(Replacement(lambda _now: experiment, "layers", "choose_model")):
        session.adjust(speed=lively_speed(experiment))


def model_actions(session: Session, document: OpenDocument) -> dict[str, Action]:
    def in_lesson(_frame: Frame) -> str:
        return "The lesson decides the model. Leave it first." if document.course else ""

    return {
        f"model_{name}": Action(
            tile.title,
            tile.hint,
            partial(_switch, session, name),
            (),
            "layers",
            in_lesson,
            checked=partial(lambda name, _view: session.frame.family.name == name, name),
        )
        for name, tile in TILES.items()
    }
