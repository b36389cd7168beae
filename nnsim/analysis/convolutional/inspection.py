"""Every value and gradient in a convolutional network for one picture, and where each value comes from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnsim.analysis.convolutional.picture import Shown, shown_picture
from nnsim.analysis.convolutional.view_state import Spot, shapes_of
from nnsim.analysis.view_state import ViewState
from nnsim.engine.names import Floats, Integers
from nnsim.engine.tape.layout import single_steps
from nnsim.model.convolutional.convnet import Conv, ConvNet, Dense, Pool
from nnsim.model.data.layout import Inputs
from nnsim.model.data.pictures import as_numbers
from nnsim.model.experiment import Experiment
from nnsim.model.tape_model import Mode

_ROW_OF_NEURONS = 8  # a dense layer's outputs are laid out in rows of this many
_VALUES_AT_ONCE = 500_000
COLOURS = ("red", "green", "blue")


class LayerValues(NamedTuple):
    """Each is (channels, height, width). Without an activation, as in pooling, the sums are the outputs."""

    sums: Floats
    outputs: Floats
    of_sums: Floats  # ∂loss/∂a
    of_outputs: Floats


@dataclass(frozen=True, eq=False)
class Inspection:
    network: ConvNet
    picture: Shown
    layers: list[LayerValues]  # the input first, as the first layer sees it
    gradient: Floats  # laid out like the parameters
    has_gradients: bool  # otherwise they mean nothing

    def weights(self, places: Integers) -> Floats:
        """NaN where the place is −1."""
        return np.where(places >= 0, self.network.parameters[places], np.nan)

    def at(self, layer: int) -> LayerValues:
        return self.layers[layer + 1]

    @property
    def probabilities(self) -> Floats:
        return self.layers[-1].outputs.ravel()


def _as_maps(values: Floats | None) -> Floats:
    assert values is not None
    return values[0].transpose(2, 0, 1) if values.ndim == 4 else values[0, :, None, None]


_latest: Inspection | None = None


def inspect(network: ConvNet, picture: Shown, with_gradients: bool = False) -> Inspection:
    """The gradients are those of the loss for the picture's label. Views that ask alike share one answer."""
    global _latest
    if (
        (known := _latest)
        and known.network is network
        and known.picture.pixels is picture.pixels
        and known.picture[1:] == picture[1:]
        and known.has_gradients >= with_gradients
    ):
        return known
    shape, machine = network.architecture, network.machine(Mode(is_traced=True))
    trace = machine.trace(
        single_steps(picture.pixels[None], np.full((1, 1), float(picture.label)), channels=shape.image[0]),
        with_gradients,
    )
    layers = []
    for name in ("input", *map(shape.name_of, range(len(shape.layers) + 1))):
        steps = [step for step in trace if step.label == name]
        a = next((step for step in steps if step.operation in ("convolve", "linear")), steps[-1])
        layers.append(LayerValues(*map(_as_maps, (a.values, steps[-1].values, a.gradient, steps[-1].gradient))))
    _latest = found = Inspection(network, picture, layers, machine.gradient, with_gradients)
    return found


def inspection_of(experiment: Experiment[ConvNet], view: ViewState, with_gradients: bool = False) -> Inspection:
    """For the picture on show."""
    return inspect(experiment.network, shown_picture(experiment.dataset, view), with_gradients)


def outputs_after(network: ConvNet, pictures: Inputs, depth: int) -> Iterator[Floats]:
    """For some pictures at a time, what `depth` layers give, (pictures, channels, height, width).

    One more than there are hidden layers gives the output layer's sums.
    """
    channels, height, width = shapes_of(network)[depth]
    count = max(8, _VALUES_AT_ONCE // (channels * height * width))
    if not depth:
        yield as_numbers(pictures).reshape(-1, channels, height, width)
        return
    machine = network.machine(Mode(depth=depth))
    for start in range(0, len(pictures), count):
        rows = single_steps(pictures[start : start + count], channels=network.architecture.image[0])
        yield machine.forward(rows).outputs.reshape(-1, height, width, channels).transpose(0, 3, 1, 2)


def layer_at(network: ConvNet, layer: int) -> Conv | Pool | Dense | None:
    """None for the output layer."""
    layers = network.architecture.layers
    return layers[layer] if layer < len(layers) else None


def layer_title(network: ConvNet, layer: int) -> str:
    """Such as "Conv 2", which is the second convolution."""
    if layer < 0 or (own := layer_at(network, layer)) is None:
        return "Input" if layer < 0 else "Output"
    kinds = [type(each) for each in network.architecture.layers]
    return type(own).__name__ + f" {kinds[: layer + 1].count(type(own))}" * (kinds.count(type(own)) > 1)


class Region(NamedTuple):
    """A rectangle of one layer's values. It may reach into the padding."""

    channel: int | None  # None for all
    top: int
    left: int
    height: int
    width: int


def receptive_field(network: ConvNet, spot: Spot) -> dict[int, Region]:
    """For the spot's layer and each before it, the values that go into the spot."""
    shapes, found = shapes_of(network), {spot.layer: Region(spot.channel, spot.row, spot.column, 1, 1)}
    for layer in range(spot.layer, -1, -1):
        own, (channel, top, left, height, width) = layer_at(network, layer), found[layer]
        if not isinstance(own, Conv | Pool):
            found[layer - 1] = Region(None, 0, 0, *shapes[layer][1:])
            continue
        _, down, across = shapes[layer + 1]  # padding is made of nothing
        bottom, right, top, left = min(top + height, down), min(left + width, across), max(top, 0), max(left, 0)
        stride, margin = (own.stride, own.padding) if isinstance(own, Conv) else (own.size, 0)
        sides = (max(count - 1, 0) * stride + own.size for count in (bottom - top, right - left))
        found[layer - 1] = Region(
            channel if isinstance(own, Pool) else None, top * stride - margin, left * stride - margin, *sides
        )
    return found


def cut_out(maps: Floats, region: Region) -> Floats:
    """All channels of a region, with 0 beyond the edge."""
    rows, columns = np.arange(region.height) + region.top, np.arange(region.width) + region.left
    is_inside = ((rows >= 0) & (rows < maps.shape[1]))[:, None] & (columns >= 0) & (columns < maps.shape[2])
    return np.where(is_inside, maps.take(rows, 1, mode="clip").take(columns, 2, mode="clip"), 0.0)


class Patch(NamedTuple):
    """What one value is made of. The arrays are (channels, height, width).

    NaN and −1 fill up a dense layer's last row.
    """

    values: Floats
    places: Integers | None  # of the weights that the values are multiplied by; None in pooling
    bias: int  # its place; −1 in pooling


def patch_of(inspection: Inspection, spot: Spot) -> Patch:
    network = inspection.network
    before, region = inspection.at(spot.layer - 1).outputs, receptive_field(network, spot)[spot.layer - 1]
    values = cut_out(before, region)
    if not (tensors := network.tensors_of_layer(spot.layer)):
        return Patch(values[spot.channel][None], None, -1)
    places, bias = places_of(network, spot.layer, spot.channel), int(tensors[1].start + spot.channel)
    if isinstance(layer_at(network, spot.layer), Conv) or values.shape[1:] != (1, 1):
        return Patch(values, places.reshape(values.shape), bias)
    across = min(_ROW_OF_NEURONS * (1 + (values.size > 64)), values.size)
    spare = (0, -values.size % across)
    filled = np.pad(values.ravel(), spare, constant_values=np.nan), np.pad(places.ravel(), spare, constant_values=-1)
    return Patch(filled[0].reshape(1, -1, across), filled[1].reshape(1, -1, across), bias)


def weight_pictures(network: ConvNet, layer: int) -> Floats:
    """Each filter's or neuron's weights as (count, channels, height, width), for a layer that reads pictures."""
    weights = network.tensors_of_layer(layer)[0]
    return np.asarray(network.parameters[weights.span].reshape(weights.stored).transpose(3, 2, 0, 1))


def spot_title(network: ConvNet, spot: Spot, classes: tuple[str, ...]) -> str:
    """Such as "Conv 1, filter 3, at row 5, column 10"."""
    own, title = layer_at(network, spot.layer) if spot.layer >= 0 else None, layer_title(network, spot.layer)
    place = f"at row {spot.row + 1}, column {spot.column + 1}"
    if spot.layer < 0:
        colour = f", {COLOURS[spot.channel]}" if network.architecture.image[0] == 3 else ""
        return f"{title}{colour}, {place}"
    if isinstance(own, Conv | Pool):
        return f"{title}, {'filter' if isinstance(own, Conv) else 'map'} {spot.channel + 1}, {place}"
    return f"{title}, neuron {spot.channel + 1}" if own else f"{title} for {classes[spot.channel]}"


def places_of(network: ConvNet, layer: int, channel: int) -> Integers:
    """Of one filter's or one neuron's weights, flat, in PyTorch's order."""
    weights = network.tensors_of_layer(layer)[0]
    count = weights.stored[-1]
    places = np.arange(weights.start + channel, weights.span.stop, count).reshape(weights.stored[:-1])
    return np.asarray(places.transpose(2, 0, 1) if places.ndim == 3 else places).ravel()
