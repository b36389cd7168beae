"""Giving a network another shape while keeping the weights that remain."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nnsim.model.dense.network import Network, check_shape
from nnsim.model.experiment import Experiment
from nnsim.model.initialisers import initial_weights
from nnsim.model.settings import Settings, fitting_losses
from nnsim.model.tensors import NEW


class Wiring(NamedTuple):
    """Where a layer's weights come from: its old number, and each input's and neuron's old place, or NEW."""

    layer: int
    sources: Sequence[int]
    neurons: Sequence[int]
    activation: str


def wiring_of(network: Network) -> list[Wiring]:
    """The wiring that changes nothing."""
    return [
        Wiring(layer, range(network.sizes[layer]), range(network.sizes[layer + 1]), name)
        for layer, name in enumerate(network.activations)
    ]


def resized(places: Sequence[int], count: int) -> list[int]:
    return [*places[:count], *[NEW] * (count - len(places))]


def rewired(network: Network, wiring: Sequence[Wiring], settings: Settings) -> Network:
    """New weights come from the initialiser, and new biases are 0."""
    sizes = (len(wiring[0].sources), *(len(layer.neurons) for layer in wiring))
    check_shape(sizes)
    rng = np.random.default_rng([settings.seed, *sizes])
    old_values, old_locks = network.blocks(network.parameters), network.blocks(network.locks)
    values, locks = [], []
    for layer, sources, neurons, _ in wiring:
        shape = len(sources), len(neurons)
        weights = initial_weights(settings.init, rng, *shape, shape[0] * shape[1]).reshape(shape)
        block = np.vstack([weights, np.zeros(len(neurons))])
        mask = np.zeros(block.shape, bool)
        if layer != NEW:
            rows, columns = np.array([*sources, network.sizes[layer]]), np.array(neurons)
            kept, old = (np.ix_(rows != NEW, columns != NEW), np.ix_(rows[rows != NEW], columns[columns != NEW]))
            block[kept], mask[kept] = old_values[layer][old], old_locks[layer][old]
        values.append(block.ravel())
        locks.append(mask.ravel())
    return Network.assembled(
        sizes=sizes,
        activations=tuple(layer.activation for layer in wiring),
        parameters=np.concatenate(values),
        locks=np.concatenate(locks),
        exposure=network.exposure,
    )


def with_outputs(network: Network, neurons: Sequence[int], activation: str, settings: Settings) -> Network:
    *hidden, output = wiring_of(network)
    return rewired(network, [*hidden, output._replace(neurons=neurons, activation=activation)], settings)


def with_inputs(network: Network, sources: Sequence[int], settings: Settings) -> Network:
    first, *others = wiring_of(network)
    return rewired(network, [first._replace(sources=sources), *others], settings)


def one_output_as_two(network: Network, settings: Settings) -> Network:
    """softmax(−a/2, a/2) is sigmoid(a), so the boundary stays where it is."""
    pair = with_outputs(network, [0, 0], "softmax", settings)
    parameters = pair.parameters.copy()
    pair.blocks(parameters)[-1] *= (-0.5, 0.5)
    return pair.changed(parameters=parameters + 0.0)


def two_outputs_as_one(network: Network, activation: str, settings: Settings) -> Network:
    single = with_outputs(network, [1], activation, settings)
    parameters = single.parameters.copy()
    with np.errstate(over="ignore"):
        single.blocks(parameters)[-1] -= network.blocks(network.parameters)[-1][:, :1]
    return single.changed(parameters=np.nan_to_num(parameters))


def restructured(experiment: Experiment, rebuild: Callable[[Network], Network], **others: Any) -> Experiment:
    """Rebuild the network and its first weights alike, and keep the loss fitting. `others` are new fields."""
    network, progress = rebuild(experiment.network), others.pop("progress", experiment.progress)
    if (network.sizes, network.activations) != (experiment.network.sizes, experiment.network.activations):
        progress = progress.without_moments()
    if progress.first is not None:
        progress = progress.changed(first=rebuild(progress.first))
    settings = others.pop("settings", experiment.settings)
    classifying = bool(others.get("dataset", experiment.dataset).classes)
    fitting = fitting_losses(network.activations[-1], classifying)
    before = fitting_losses(experiment.network.activations[-1], bool(experiment.dataset.classes))
    if fitting and fitting != before:
        settings = replace(settings, loss=fitting[0])
    return experiment.changed(network=network, progress=progress, settings=settings, **others)
