"""Edits to a convolutional network's layers and filters. The weights that remain are kept."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from nnsim.engine.names import Choice, Floats
from nnsim.errors import NnsimError
from nnsim.model.convolutional.convnet import Conv, ConvNet, ConvNetArchitecture, Dense, Layer, Pool
from nnsim.model.data.dataset import Dataset
from nnsim.model.edits.change import edit
from nnsim.model.edits.classes import following_classes
from nnsim.model.experiment import Experiment
from nnsim.model.settings import Settings
from nnsim.model.tape_model import check_size
from nnsim.model.tensors import Tensor

NEW = -1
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


def tensors_of_layer(network: ConvNet, layer: int) -> tuple[Tensor, ...]:
    """Its weights and its biases, or for pooling nothing."""
    prefix = network.architecture.name_of(layer) + "."
    return tuple(tensor for tensor in network.tensors if tensor.name.startswith(prefix))


def _overlap(old: Tensor, new: Tensor, outputs: Sequence[int] | None) -> tuple[Any, Any] | None:
    """Indices into both, as they are stored, of the values that mean the same in both."""
    is_filter = len(new.shape) == 4
    if len(old.stored) != len(new.stored) or (
        len(new.stored) == 4 and not is_filter and old.stored[:2] != new.stored[:2]
    ):
        return None
    sources, places = [], []
    for axis, (before, after) in enumerate(zip(old.stored, new.stored, strict=True)):
        common = np.arange(count := min(before, after))
        is_centred = is_filter and axis < 2  # a filter grows and shrinks around its middle
        sources.append(common + is_centred * ((before - count) // 2))
        places.append(common + is_centred * ((after - count) // 2))
    if outputs is not None:
        places[-1] = np.flatnonzero(np.array(outputs) != NEW)
        sources[-1] = np.array(outputs)[places[-1]]
    return np.ix_(*sources), np.ix_(*places)


def _rebuilt(
    network: ConvNet,
    shape: ConvNetArchitecture,
    sources: Sequence[int],
    classes: Sequence[int] | None,
    settings: Settings,
) -> ConvNet:
    """`sources` has the old number of each layer but the output, or NEW."""
    fresh = ConvNet.of(shape, settings.init, settings.seed + 1 + network.parameters.size)
    parameters, locks = fresh.parameters.copy(), fresh.locks.copy()
    for layer, source in enumerate([*sources, len(network.architecture.layers)]):
        pairs = zip(
            () if source == NEW else tensors_of_layer(network, source), tensors_of_layer(fresh, layer), strict=False
        )
        for old, new in pairs:
            if both := _overlap(old, new, classes if layer == len(sources) else None):
                for values, earlier in ((parameters, network.parameters), (locks, network.locks)):
                    values[new.span].reshape(new.stored)[both[1]] = earlier[old.span].reshape(old.stored)[both[0]]
    return fresh.changed(parameters=parameters, locks=locks, exposure=network.exposure)


def _reshaped(
    experiment: Experiment[ConvNet],
    shape: ConvNetArchitecture,
    sources: Sequence[int] | None = None,
    classes: Sequence[int] | None = None,
    **others: Any,
) -> Experiment[ConvNet]:
    """The network and its first weights alike. `others` are new fields of the experiment."""
    if shape == experiment.network.architecture:
        return experiment
    kept, progress = range(len(shape.layers)) if sources is None else sources, experiment.progress.without_moments()
    if progress.first is not None:
        progress = progress.changed(first=_rebuilt(progress.first, shape, kept, classes, experiment.settings))
    network = _rebuilt(experiment.network, shape, kept, classes, experiment.settings)
    return experiment.changed(network=network, progress=progress, **others)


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
def change_layer(experiment: Experiment[ConvNet], layer: int, **values: Any) -> Experiment[ConvNet]:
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
    return _reshaped(experiment, with_layers(experiment.network.architecture, [Dense(32)]), [NEW])


@edit("activation", "change_activation")
def set_activations(experiment: Experiment[ConvNet], name: str) -> Experiment[ConvNet]:
    shape = experiment.network.architecture
    for number, layer in enumerate(shape.layers):
        shape = shape if isinstance(layer, Pool) else altered(shape, number, activation=name)
    return _reshaped(experiment, shape)


@edit("augmentation", "shuffle_pixels")
def shuffle_pixels(experiment: Experiment[ConvNet], on: bool) -> Experiment[ConvNet]:
    return _reshaped(experiment, msgspec.structs.replace(experiment.network.architecture, shuffled=on))


@following_classes.register
def _following_classes(network: ConvNet, experiment: Any, dataset: Dataset, kept: list[int]) -> Any:
    old = network.architecture
    shape = ConvNetArchitecture(old.image, len(kept), old.layers, old.shuffled)
    return _reshaped(experiment, shape, classes=kept, dataset=dataset)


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
    (weights, biases), parameters = tensors_of_layer(experiment.network, layer), experiment.network.parameters.copy()
    parameters[weights.places[number]], parameters[biases.places[number]] = (
        kernel(name, conv.size) / weights.shape[1],
        0,
    )
    return experiment.changed(network=experiment.network.changed(parameters=parameters))
