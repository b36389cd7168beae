"""What the banner says: a cause in plain words, and buttons that put it right."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from nnsim.model.edits import data, layers, weights
from nnsim.model.edits.change import Change, change
from nnsim.model.edits.settings import configure
from nnsim.model.encoding import Encoding
from nnsim.model.experiment import Experiment
from nnsim.model.notation import brief
from nnsim.model.training import Obstacle, Stop, diverged_message, frozen_layers, obstacle

# The notices that a lesson can silence.
KEYS = ("fresh_start", "hidden_step", "diverged", "stopped")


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
NO_LONGER_A_PERCEPTRON = Notice(
    "This is no longer a perceptron, but it still has a perceptron's slow settings.",
    (Remedy("Use the usual ones", "leave_perceptron"),),
    "news",
    "fresh_start",
)
COMPILING = Notice(
    "Preparing the maths engine for this computer, which takes a few seconds, once. "
    "If you press Train now, training starts when it is ready.",
    tone="news",
    key="compiling",
)
NO_MISTAKES = Notice("Every training point is right, so there is no next mistake.", tone="news", key="stopped")


def obstacle_notice(experiment: Experiment, obstacle: Obstacle) -> Notice:
    dataset = experiment.dataset
    if obstacle is Obstacle.no_inputs:
        switch_on = change(data.switch_features, Encoding.plain(dataset).features, True)
        advice, remedy = "Switch one on under Inputs.", Remedy("Switch the inputs on", switch_on)
    elif obstacle is Obstacle.one_class:
        advice, remedy = "Place a few points of another class.", Remedy("Choose another class", "other_class")
    elif len(dataset):
        advice, remedy = "All points are test points.", Remedy("Train on them", change(data.set_test_share, 0.0))
    else:
        advice = "Click on the plane to place some, or choose a data set."
        remedy = Remedy("Use two blobs", change(data.choose_data, "blobs"))
    return Notice(f"{obstacle.value} {advice}", (remedy,), key="obstacle")


def hidden_step_notice(experiment: Experiment) -> Notice | None:
    frozen = frozen_layers(experiment.network)
    if not frozen:
        return None

    def soften(experiment: Experiment) -> Experiment:
        for layer, name in enumerate(experiment.network.activations[:-1]):
            experiment = layers.set_activation(experiment, layer, "sigmoid") if name == "step" else experiment
        return experiment

    stuck = "it" if frozen == 1 else "it and the layers before it"
    return Notice(
        f"Hidden layer {frozen} uses the step function, whose slope is 0 everywhere, so {stuck} cannot learn. "
        "Only the layers after it do.",
        (Remedy("Use sigmoid", Change(soften, "activation", "Change activation")),),
        key="hidden_step",
    )


def slower_restart(experiment: Experiment) -> Remedy:
    rate = float(f"{min(experiment.settings.learning_rate / 10, 0.03):.3g}")

    def restart(experiment: Experiment) -> Experiment:
        return configure(weights.replay(experiment), learning_rate=rate)

    return Remedy(f"Replay with a rate of {brief(rate)}", Change(restart, "learning_rate", "Lower the learning rate"))


def stop_notice(experiment: Experiment, stop: Stop) -> Notice | None:
    settings, when = experiment.settings, f"Stopped after epoch {experiment.epoch:,}"
    if stop is Stop.diverged:
        return Notice(diverged_message(experiment), (slower_restart(experiment),), key="diverged")
    if stop is Stop.epoch:
        return Notice(f"{when}, the last that was asked for.", tone="news", key="stopped")
    if stop is Stop.goal:
        reasons = ["every training point is right"] * (settings.stop_when_right and bool(experiment.dataset.classes))
        if settings.stop_loss is not None:
            measure = "the mistakes are" if experiment.counts_mistakes else "the training loss is"
            reasons.append(f"{measure} down to {brief(settings.stop_loss)}")
        return Notice(f"{when}: {', or '.join(reasons)}.", tone="news", key="stopped")
    return None


def edit_notice(before: Experiment, after: Experiment, training: bool, shown: Notice | None) -> Notice | None:
    """What to say after an edit. An obstacle is named only if Train has run into one, so painting never nags."""
    old, new = before.network, after.network
    if shown and shown.key == "obstacle" and not training and (problem := obstacle(after)):
        return obstacle_notice(after, problem)
    if training and old.activations != new.activations and (stuck := hidden_step_notice(after)):
        return stuck
    was_perceptron = before.counts_mistakes and old.depth == 1 and before.settings.stop_when_right
    if was_perceptron and (new.depth > 1 or not after.counts_mistakes):
        return NO_LONGER_A_PERCEPTRON
    is_other = (old.sizes, old.activations, before.dataset.name) != (new.sizes, new.activations, after.dataset.name)
    return FRESH_START if is_other and after.progress.updates else None
