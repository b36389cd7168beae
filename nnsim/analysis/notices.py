"""What the banner says: a cause in plain words, and buttons that put it right."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from nnsim.analysis.sides import Side, row_count, scored_count
from nnsim.model.data.encoding import Encoding
from nnsim.model.edits import data, weights
from nnsim.model.edits.change import Change, change
from nnsim.model.edits.settings import configure
from nnsim.model.experiment import Experiment
from nnsim.model.notation import brief
from nnsim.model.task import Obstacle
from nnsim.model.training import Stop, diverged_message, is_penalty_unstable, obstacle

# The notices that a lesson can silence.
KEYS = ("fresh_start", "hidden_step", "diverged", "stopped", "leak")
_SAFE_RATE = 0.03


class Remedy(NamedTuple):
    title: str
    action: Change | str  # an edit, or the name of one of the window's actions


@dataclass(frozen=True)
class Notice:
    text: str
    remedies: tuple[Remedy, ...] = ()
    tone: Literal["problem", "news"] = "problem"
    key: str = ""
    details: str = ""  # for the user to copy


FRESH_START = Notice(
    "The network keeps what it has learnt so far.",
    (Remedy("Start afresh", change(weights.new_weights)),),
    "news",
    "fresh_start",
)
LOCKS_REMEMBER = Notice(
    "The epochs count from 0 again, but the locked weights keep what they have learnt.", tone="news", key="fresh_start"
)
COMPILING = Notice(
    "Preparing the maths engine for this computer, which takes up to half a minute, once. "
    "If you press Train now, training starts when it is ready.",
    tone="news",
    key="compiling",
)
NO_MISTAKES = Notice("Every training point is right, so there is no next mistake.", tone="news", key="stopped")


def obstacle_notice(experiment: Experiment[Any], obstacle: Obstacle) -> Notice:
    dataset = experiment.dataset
    if obstacle is Obstacle.no_inputs:
        switch_on = change(data.switch_features, Encoding.plain(dataset).features, True)
        advice, remedy = "Switch one on under Inputs.", Remedy("Switch the inputs on", switch_on)
    elif obstacle is Obstacle.one_class:
        advice, remedy = "Add a few points of another class.", Remedy("Choose another class", "other_class")
    elif dataset.validation_count:
        advice = "All points are held out."
        remedy = Remedy("Train on the validation points", change(data.set_validation_share, 0.0))
    elif len(dataset):
        advice, remedy = "All points are test points.", Remedy("Train on them", change(data.set_test_share, 0.0))
    elif not dataset.input_columns:
        advice, remedy = "Add some of your own, or choose a data set.", Remedy("Use a built-in set", "usual_data")
    else:
        advice = "Click on the plane to place some, or choose a data set."
        remedy = Remedy("Use two blobs", change(data.choose_data, "blobs"))
    worded = dataset.layout.worded
    return Notice(worded(f"{obstacle.value} {advice}"), (remedy._replace(title=worded(remedy.title)),), key="obstacle")


def leak_text(experiment: Experiment[Any], noun: str = "", sides: Iterable[Side] = ("validation", "test")) -> str:
    """Why the scores of these sides leave some of their rows out, or nothing if they cover them all."""
    sentences, noun = [], noun or experiment.dataset.layout.noun
    for side in sides:
        rows, left = row_count(experiment.dataset, side), scored_count(experiment, side)
        if left == rows:
            continue
        sentences.append(
            f"These weights have already learnt from {rows - left:,} of the {rows:,} {side} {noun}s, "
            f"so the {side} score covers only the other {left:,}."
            if left
            else f"These weights have already learnt from every {side} {noun}, so there is no {side} score."
        )
    return " ".join(sentences)


def _leaks(experiment: Experiment[Any]) -> int:
    return len(experiment.learnt_before_held_out)


def leak_notice(experiment: Experiment[Any]) -> Notice | None:
    if not _leaks(experiment):
        return None
    if not _leaks(weights.replay(experiment)):
        remedy = Remedy("Replay from the first weights", change(weights.replay))
    elif not _leaks(weights.new_weights(experiment)):
        remedy = Remedy("Take new weights", change(weights.new_weights))
    else:
        unlocked = Change(lambda e: weights.new_weights(weights.lock_all(e, False, False)), "weights", "new_weights")
        remedy = Remedy("Unlock all, and take new weights", unlocked)
    return Notice(leak_text(experiment), (remedy,), key="leak")


def replay_with(title: str, control: str, edit_id: str, **settings: float) -> Remedy:
    return Remedy(title, Change(lambda e: configure(weights.replay(e), **settings), control, edit_id))


def divergence_remedy(experiment: Experiment[Any]) -> Remedy:
    settings = experiment.settings
    if not is_penalty_unstable(settings):
        rate = float(f"{min(settings.learning_rate / 10, _SAFE_RATE):.3g}")
        title = f"Replay with a rate of {brief(rate)}"
        return replay_with(title, "learning_rate", "lower_the_learning_rate", learning_rate=rate)
    rate = min(settings.learning_rate, _SAFE_RATE)
    title = "Replay without the penalty" + f", at a rate of {brief(rate)}" * (rate < settings.learning_rate)
    return replay_with(title, "regularisation", "remove_the_penalty", l2=0.0, learning_rate=rate)


def stop_notice(experiment: Experiment[Any], stop: Stop) -> Notice | None:
    settings, when = experiment.settings, f"Stopped after epoch {experiment.epoch:,}"
    if stop is Stop.diverged:
        return Notice(diverged_message(experiment), (divergence_remedy(experiment),), key="diverged")
    if stop is Stop.epoch:
        return Notice(f"{when}, the last that was asked for.", tone="news", key="stopped")
    if stop is Stop.goal:
        dataset = experiment.dataset
        reasons = [f"every training {dataset.layout.noun} is right"] * (
            settings.stop_when_right and bool(dataset.classes)
        )
        if settings.stop_loss is not None:
            measure = "the mistakes are" if experiment.counts_mistakes else "the training loss is"
            reasons.append(f"{measure} down to {brief(settings.stop_loss)}")
        return Notice(f"{when}: {', or '.join(reasons)}.", tone="news", key="stopped")
    return None


def standing_obstacle_notice(after: Experiment[Any], training: bool, shown: Notice | None) -> Notice | None:
    """After an edit. An obstacle is named only if Train has run into one, so painting never nags."""
    problem = shown and shown.key == "obstacle" and not training and obstacle(after)
    return obstacle_notice(after, problem) if problem else None


def exposure_notice(before: Experiment[Any], after: Experiment[Any], shown: Notice | None) -> Notice | None:
    """After an edit: what the weights still know."""
    if _leaks(after) and (_leaks(after) != _leaks(before) or (shown and shown.key == "leak")):
        return leak_notice(after)
    is_restart = before.progress.updates and not after.progress.updates
    return LOCKS_REMEMBER if is_restart and after.network.exposure is before.network.exposure else None
