"""What the banner and the Compare view say about a dense network."""

from nnsim.analysis.dense.signals import layer_title
from nnsim.analysis.notices import FRESH_START, Notice, Remedy, exposure_notice, standing_obstacle_notice
from nnsim.engine.activations import ACTIVATIONS
from nnsim.model.dense import layers
from nnsim.model.edits.change import Change
from nnsim.model.experiment import Experiment

NO_LONGER_A_PERCEPTRON = Notice(
    "This is no longer a perceptron, but it still has a perceptron's slow settings.",
    (Remedy("Use the usual ones", "leave_perceptron"),),
    "news",
    "fresh_start",
)


def hidden_step_notice(experiment: Experiment) -> Notice | None:
    frozen = experiment.network.frozen_layers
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
        (Remedy("Use sigmoid", Change(soften, "activation", "change_activation")),),
        key="hidden_step",
    )


def edit_notice(before: Experiment, after: Experiment, training: bool, shown: Notice | None) -> Notice | None:
    old, new = before.network, after.network
    if notice := (
        standing_obstacle_notice(after, training, shown)
        or (hidden_step_notice(after) if training and old.activations != new.activations else None)
        or exposure_notice(before, after, shown)
    ):
        return notice
    was_perceptron = before.counts_mistakes and old.depth == 1 and before.settings.stop_when_right
    if was_perceptron and (new.depth > 1 or not after.counts_mistakes):
        return NO_LONGER_A_PERCEPTRON
    is_other = (old.sizes, old.activations, before.dataset.name) != (new.sizes, new.activations, after.dataset.name)
    return FRESH_START if is_other and after.progress.updates else None


def reshaping(pinned: Experiment, current: Experiment) -> list[str]:
    old, new, found = pinned.network, current.network, []
    if old.sizes != new.sizes:
        found.append(f"shape {'-'.join(map(str, old.sizes))} → {'-'.join(map(str, new.sizes))}")
    if old.depth == new.depth:
        for layer, (before, after) in enumerate(zip(old.activations, new.activations, strict=True)):
            if before != after:
                found.append(f"{layer_title(new, layer)} {ACTIVATIONS[before].title} → {ACTIVATIONS[after].title}")
    return found


def facts(experiment: Experiment) -> dict[str, object]:
    return {"shape": list(experiment.network.sizes), "activations": list(experiment.network.activations)}
