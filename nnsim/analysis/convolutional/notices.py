"""What the banner and the Compare view say about a convolutional network."""

from nnsim.analysis.convolutional.inspection import layer_title
from nnsim.analysis.notices import FRESH_START, Notice, Remedy, exposure_notice, standing_obstacle_notice
from nnsim.engine.activations import ACTIVATIONS
from nnsim.model.convolutional import layers
from nnsim.model.convolutional.convnet import Conv, ConvNet, Layer, Pool
from nnsim.model.edits.change import change
from nnsim.model.experiment import Experiment


def layer_words(layer: Layer) -> str:
    """All about it but the number of its filters or neurons."""
    if isinstance(layer, Pool):
        return layer.kind.capitalize() + f" {layer.size}×{layer.size}" * (layer.size != 2)
    function = ACTIVATIONS[layer.activation].title
    return f"{layer.size}×{layer.size} · {function}" if isinstance(layer, Conv) else function


def described(layer: Layer) -> str:
    """Such as "6 filters 5×5 · ReLU, stride 2"."""
    if isinstance(layer, Pool):
        return f"{layer.kind} pooling {layer.size}×{layer.size}"
    if not isinstance(layer, Conv):
        return f"dense {layer.neurons} · {layer_words(layer)}"
    unusual = f", stride {layer.stride}" * (layer.stride > 1) + f", padding {layer.padding}" * bool(layer.padding)
    return f"conv {layer.filters} of {layer_words(layer)}{unusual}"


def step_notice(experiment: Experiment[ConvNet]) -> Notice | None:
    network = experiment.network
    steps = [k for k, layer in enumerate(network.architecture.layers) if getattr(layer, "activation", "") == "step"]
    if not steps:
        return None
    return Notice(
        f"{layer_title(network, steps[-1])} uses the step function, whose slope is 0 everywhere, "
        "so only the layers after it can learn.",
        (Remedy("Use ReLU", change(layers.set_activations, "relu")),),
        key="hidden_step",
    )


def edit_notice(
    before: Experiment[ConvNet], after: Experiment[ConvNet], training: bool, shown: Notice | None
) -> Notice | None:
    old, new = before.network.architecture, after.network.architecture
    is_other = (old.layers, old.shuffled) != (new.layers, new.shuffled)
    return (
        standing_obstacle_notice(after, training, shown)
        or (step_notice(after) if training and is_other else None)
        or exposure_notice(before, after, shown)
        or (FRESH_START if is_other and after.progress.updates else None)
    )


def reshaping(pinned: Experiment[ConvNet], current: Experiment[ConvNet]) -> list[str]:
    old, new = pinned.network.architecture, current.network.architecture
    found = ["shuffling the pixels"] * (old.shuffled != new.shuffled)
    if len(old.layers) == len(new.layers):
        pairs = zip(old.layers, new.layers, strict=True)
        return found + [f"{described(one)} → {described(other)}" for one, other in pairs if one != other]
    before, after = (", ".join(map(described, shape.layers)) or "no hidden layer" for shape in (old, new))
    return [*found, f"{before} → {after}"]


def facts(experiment: Experiment[ConvNet]) -> dict[str, object]:
    shape = experiment.network.architecture
    return {"image": list(shape.image), "layers": [*map(described, shape.layers), f"softmax {shape.classes}"]}
