"""The Train menu."""

from bisect import bisect_left
from functools import partial

from nnsim.analysis.view_state import SPEEDS
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.session.session import Session
from nnsim.ui.kit.action import Action, edit_action


def _change_speed(session: Session, way: int) -> None:
    speed = session.view.speed
    place = bisect_left(SPEEDS[:-1], speed) if speed else len(SPEEDS) - 1
    session.adjust(speed=SPEEDS[min(max(place + way, 0), len(SPEEDS) - 1)])


def training_actions(session: Session) -> dict[str, Action]:
    edit = partial(edit_action, session)
    return {
        "train": Action(
            "&Train or pause",
            "Start or pause training.",
            lambda: session.pause() if session.frame.running else session.train(),
            ("Space",),
            "train",
        ),
        "pause": Action("Pause", "", session.pause),
        "step": Action("Step one &batch", "Make one update.", partial(session.step, "batch"), (".",), "step"),
        "step_epoch": Action(
            "Step one &epoch",
            "Go once through the training data.",
            partial(session.step, "epoch"),
            (">", "Ctrl+."),
            "step",
        ),
        "replay": edit("&Replay", "Go back to the weights that training started from.", change(weights.replay), ("R",)),
        "new_weights": edit(
            "&New random weights", "Start again with the next seed.", change(weights.new_weights), ("N",)
        ),
        "faster": Action("&Faster", "Train faster.", partial(_change_speed, session, 1), ("]",), "speed"),
        "slower": Action("&Slower", "Train more slowly.", partial(_change_speed, session, -1), ("[",), "speed"),
    }
