"""Edits to a convolutional network's layers and filters. The weights that remain are kept."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from nnsim.engine.names import Choice, Floats
from nnsim.engine.optimizers import SQUARE
from nnsim.errors import NnsimError
from nnsim.model.convolutional.convnet import Conv, ConvNet, ConvNetArchitecture, Dense, Layer, Pool
from nnsim.model.convolutional.presets import NO_CONVOLUTION, layers_for
from nnsim.model.edits.change import edit
from nnsim.model.edits.rebuilding import rebuilt
from nnsim.model.experiment import Experiment
from nnsim.model.tape_model import check_size
from nnsim.model.tensors import NEW

_LIVELY_BIAS = 0.1
KERNELS = {
    "upright": Choice("Upright edge", "Answers where ink begins, going from left to right."),
    "level": Choice("Level edge", "Answers where ink begins, going down."),
    "slanted": Choice("Slanted edge", "Answers where ink begins, going down to the right."),
    "outline": Choice("Outline", "Answers wherever a pixel differs from its neighbours."),
    "blur": Choice("Blur", "The mean of the patch."),
    "sharpen": Choice("Sharpen", "The middle pixel, with its difference from its neighbours added."),
    "copy": Choice("Copy", "Passes the middle pixel on."),
    "zeros": Choice("All 0", "An empty filter, to paint on."),
}


def _reshaped(
    experiment: Experiment[ConvNet], shape: ConvNetArchitecture, sources: Sequence[int] | None = None
) -> Experiment[ConvNet]:
    if shape == experiment.network.architecture:
        return experiment
    kept = range(len(shape.layers)) if sources is None else sources
    return rebuilt(experiment, lambda network: network.reshaped(shape, experiment.settings, kept))


def with_layers(shape: ConvNetArchitecture, layers: Sequence[Layer]) -> ConvNetArchitecture:
    """Raises, with the reason, if they cannot be."""
    check_size(changed := ConvNetArchitecture(shape.image, shape.classes, tuple(layers), shape.shuffled))
    return changed


def _layer(experiment: Experiment[ConvNet], layer: int) -> Layer:
    if not 0 <= layer < len(layers := experiment.network.architecture.layers):
        raise NnsimError("The network has no such layer.")
    return layers[layer]


def altered(shape: ConvNetArchitecture, layer: int, **values: Any) -> ConvNetArchitecture:
    old = shape.layers[layer]
    new = type(old)(**msgspec.structs.asdict(old) | values)
    return with_layers(shape, (*shape.layers[:layer], new, *shape.layers[layer + 1 :]))


def inserted(shape: ConvNetArchitecture, place: int, kind: type[Layer]) -> ConvNetArchitecture:
    """A new convolution keeps the picture's size, and the number of its maps if there are several."""
    channels = shape.maps[place][-1]
    new = {Conv: Conv(channels if 3 < channels <= 32 else 6, 3, padding=1), Pool: Pool(2), Dense: Dense(32)}[kind]
    return with_layers(shape, (*shape.layers[:place], new, *shape.layers[place:]))  # type: ignore[arg-type]


def removed(shape: ConvNetArchitecture, layer: int) -> ConvNetArchitecture:
    return with_layers(shape, (*shape.layers[:layer], *shape.layers[layer + 1 :]))


@edit("layers", "change_layer")
def change_layer(experiment: Experiment[ConvNet], layer: int, /, **values: Any) -> Experiment[ConvNet]:
    """`values` are arguments of `Conv`, `Pool` or `Dense`."""
    _layer(experiment, layer)
    return _reshaped(experiment, altered(experiment.network.architecture, layer, **values))


@edit("layers", "add_layer")
def insert_layer(experiment: Experiment[ConvNet], place: int, kind: type[Layer]) -> Experiment[ConvNet]:
    shape = experiment.network.architecture
    place = min(place, len(shape.layers))
    return _reshaped(experiment, inserted(shape, place, kind), [*range(place), NEW, *range(place, len(shape.layers))])


@edit("layers", "remove_layer")
def remove_layer(experiment: Experiment[ConvNet], layer: int) -> Experiment[ConvNet]:
    _layer(experiment, layer)
    shape = experiment.network.architecture
    return _reshaped(experiment, removed(shape, layer), [k for k in range(len(shape.layers)) if k != layer])


@edit("layers", "remove_layer")
def make_dense(experiment: Experiment[ConvNet]) -> Experiment[ConvNet]:
    """One dense layer on the pixels, in place of all the layers."""
    return _reshaped(experiment, with_layers(experiment.network.architecture, NO_CONVOLUTION), [NEW])


@edit("layers", "add_layer")
def make_convolutional(experiment: Experiment[ConvNet]) -> Experiment[ConvNet]:
    """The usual layers for its pictures, in place of all the layers."""
    layers = layers_for(experiment.dataset)
    return _reshaped(experiment, with_layers(experiment.network.architecture, layers), [NEW] * len(layers))


def with_dense_layers(experiment: Experiment[ConvNet], sizes: Sequence[int]) -> Experiment[ConvNet]:
    """In place of the dense layers that it has, unless those have these sizes."""
    shape = experiment.network.architecture
    if [layer.neurons for layer in shape.layers if isinstance(layer, Dense)] == list(sizes):
        return experiment
    front = [layer for layer in shape.layers if not isinstance(layer, Dense)]
    return _reshaped(
        experiment, with_layers(shape, [*front, *map(Dense, sizes)]), [*range(len(front)), *[NEW] * len(sizes)]
    )


@edit("activation", "change_activation")
def set_activations(experiment: Experiment[ConvNet], name: str) -> Experiment[ConvNet]:
    shape = experiment.network.architecture
    for number, layer in enumerate(shape.layers):
        shape = shape if isinstance(layer, Pool) else altered(shape, number, activation=name)
    return _reshaped(experiment, shape)


@edit("neurons", "resize_layer")
def resize_layer(experiment: Experiment[ConvNet], layer: int, count: int) -> Experiment[ConvNet]:
    """Its filters or its neurons."""
    return change_layer(
        experiment, layer, **{"filters" if isinstance(_layer(experiment, layer), Conv) else "neurons": count}
    )


@edit("augmentation", "shuffle_pixels")
def shuffle_pixels(experiment: Experiment[ConvNet], on: bool) -> Experiment[ConvNet]:
    return _reshaped(experiment, msgspec.structs.replace(experiment.network.architecture, shuffled=on))


@edit("weights", "set_filter")
def renew(experiment: Experiment[ConvNet], units: Iterable[tuple[int, int]]) -> Experiment[ConvNet]:
    """New random weights for some filters or neurons, each given by its layer and its number.

    They get a bias that makes their sum positive, so that they have a slope to learn by.
    """
    network, settings = experiment.network, experiment.settings
    fresh = ConvNet.of(network.architecture, "glorot", settings.seed + experiment.progress.updates + 1).parameters
    parameters, locks = network.parameters.copy(), network.locks.copy()
    for layer, number in units:
        if not (tensors := network.tensors_of_layer(layer)):
            raise NnsimError("The network has no such filter.")
        weights, bias = (tensor.places[number % tensor.shape[0]] for tensor in tensors)
        parameters[weights], parameters[bias], locks[weights], locks[bias] = fresh[weights], _LIVELY_BIAS, False, False
    return experiment.changed(network=network.changed(parameters=parameters, locks=locks))


@edit("weights", "set_filter")
def revive(experiment: Experiment[ConvNet], units: Sequence[tuple[int, int]]) -> Experiment[ConvNet]:
    """Renew dead ones, and keep training from silencing them again at once.

    So the next layer's weights from them start at 0. And the optimizer's mean squares, which have decayed to nothing
    and would make the first steps huge, start as the largest of their tensor.
    """
    network, progress = experiment.network, experiment.progress
    shape, parameters = network.architecture, network.parameters.copy()
    moments = np.zeros((2, parameters.size)) if progress.moments is None else progress.moments.copy()
    for layer, number in units:
        _layer(experiment, layer)
        after = next(own[0] for k in range(layer + 1, len(shape.layers) + 1) if (own := network.tensors_of_layer(k)))
        onward = after.places.reshape(after.shape[0], shape.maps[layer + 1][-1], -1)[:, number : number + 1]
        parameters[onward[~network.locks[onward]]] = 0
        inward = [(tensor, tensor.places[number : number + 1]) for tensor in network.tensors_of_layer(layer)]
        for tensor, places in (*inward, (after, onward)):
            moments[SQUARE, places] = moments[SQUARE, tensor.span].max()
    progress = progress if progress.moments is None else progress.changed(moments=moments)
    return renew(experiment.changed(network=network.changed(parameters=parameters), progress=progress), units)


def kernel(name: str, size: int) -> Floats:
    """A well-known filter for one channel, (size, size). Those for edges are Prewitt's."""
    down, across = np.mgrid[:size, :size] - (size - 1) / 2
    middle, mean = (
        ((np.abs(down) < 1) & (np.abs(across) < 1)) / (4.0 - 3 * (size % 2)),
        np.full((size, size), size**-2.0),
    )
    found = {
        "upright": np.sign(across),
        "level": np.sign(down),
        "slanted": np.sign(down + across),
        "outline": np.round((middle - mean) * size * size, 9),
        "blur": mean,
        "sharpen": 2 * middle - mean,
        "copy": middle,
        "zeros": 0 * mean,
    }
    return np.asarray(found[name] + 0.0)


@edit("weights", "set_filter")
def start_filter(experiment: Experiment[ConvNet], layer: int, number: int, name: str) -> Experiment[ConvNet]:
    """It works on the mean of the channels, with a bias of 0."""
    if not isinstance(conv := _layer(experiment, layer), Conv) or not 0 <= number < conv.filters:
        raise NnsimError("The network has no such filter.")
    (weights, biases), parameters = experiment.network.tensors_of_layer(layer), experiment.network.parameters.copy()
    parameters[weights.places[number]], parameters[biases.places[number]] = (
        kernel(name, conv.size) / weights.shape[1],
        0,
    )
    return experiment.changed(network=experiment.network.changed(parameters=parameters))
