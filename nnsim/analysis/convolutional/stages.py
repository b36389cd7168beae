"""The order in which a picture's walkthrough goes, and the value that each stage follows."""

from typing import Literal, NamedTuple

import numpy as np

from nnsim.analysis.convolutional.inspection import Inspection
from nnsim.analysis.convolutional.view_state import Spot
from nnsim.analysis.frame import Frame
from nnsim.model.convolutional.convnet import ConvNet


class ConvStage(NamedTuple):
    phase: Literal["input", "forward", "loss", "backward", "update"]
    layer: int


def stages_of(network: ConvNet, chosen: Spot) -> list[ConvStage]:
    """The update is shown for the chosen layer or, if that has no weights, for the next that has."""
    layers = range(len(network.architecture.layers) + 1)
    updated = next(layer for layer in layers if layer >= chosen.layer and network.tensors_of_layer(layer))
    return [
        ConvStage("input", -1),
        *(ConvStage("forward", layer) for layer in layers),
        ConvStage("loss", layers[-1]),
        *(ConvStage("backward", layer) for layer in layers[::-1]),
        ConvStage("update", updated),
    ]


def stage_on_show(frame: Frame, network: ConvNet, chosen: Spot) -> ConvStage | None:
    if "walkthrough" not in frame.view.showing:
        return None
    stages = stages_of(network, chosen)
    return stages[min(frame.view.own.walk, len(stages) - 1)]


def followed_spot(inspection: Inspection, layer: int, chosen: Spot) -> Spot:
    """In the chosen map, or else in all of the layer, the value that matters most to the loss."""
    values, is_output = inspection.at(layer), layer == len(inspection.layers) - 2
    if is_output:
        return chosen if chosen.layer == layer else Spot(layer, inspection.picture.label)
    if chosen.layer == layer and values.outputs[chosen[1:]] and values.of_sums[chosen[1:]]:
        return chosen
    with np.errstate(all="ignore"):
        weight = np.nan_to_num(np.abs(values.outputs * values.of_outputs))
    weight = weight if weight.any() else np.nan_to_num(np.abs(values.outputs))
    if chosen.layer == layer:
        weight = np.where(np.arange(len(weight))[:, None, None] == chosen.channel, weight, -1)
    return Spot(layer, *map(int, np.unravel_index(weight.argmax(), weight.shape)))
