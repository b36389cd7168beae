"""Edits to the network's shape and activations."""

from dataclasses import replace

from nnsim.engine.activations import ACTIVATIONS
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.dense.network import Network, Neuron, output_count, usual_output
from nnsim.model.dense.rewiring import (
    Wiring,
    one_output_as_two,
    resized,
    restructured,
    rewired,
    two_outputs_as_one,
    wiring_of,
)
from nnsim.model.edits.change import edit
from nnsim.model.edits.settings import configure
from nnsim.model.edits.weights import new_weights
from nnsim.model.experiment import Experiment
from nnsim.model.settings import Settings
from nnsim.model.tensors import NEW
from nnsim.model.value import one_of

_NEW_LAYER_SIZE = 4


def _rewire(experiment: Experiment, wiring: list[Wiring]) -> Experiment:
    return restructured(experiment, lambda network: rewired(network, wiring, experiment.settings))


def _require_hidden(experiment: Experiment, layer: int) -> None:
    if not 0 <= layer < experiment.network.depth - 1:
        raise NnsimError("Only hidden layers can be changed this way. The data decides the inputs and outputs.")


def _require_layer(experiment: Experiment, layer: int) -> None:
    if not 0 <= layer < experiment.network.depth:
        raise NnsimError("The network has no such layer.")


def _keep_neurons(experiment: Experiment, layer: int, neurons: list[int]) -> Experiment:
    if not neurons:
        return remove_layer(experiment, layer)
    wiring = wiring_of(experiment.network)
    wiring[layer] = wiring[layer]._replace(neurons=neurons)
    wiring[layer + 1] = wiring[layer + 1]._replace(sources=neurons)
    return _rewire(experiment, wiring)


@edit("neurons", "resize_layer")
def resize_layer(experiment: Experiment, layer: int, size: int) -> Experiment:
    """Neurons come and go at the end. A size of 0 removes the layer."""
    _require_hidden(experiment, layer)
    limits.NEURONS.check(size)
    return _keep_neurons(experiment, layer, resized(range(experiment.network.sizes[layer + 1]), max(size, 0)))


@edit("neurons", "remove_neuron")
def remove_neuron(experiment: Experiment, neuron: Neuron) -> Experiment:
    _require_hidden(experiment, neuron.layer)
    others = [place for place in range(experiment.network.sizes[neuron.layer + 1]) if place != neuron.place]
    return _keep_neurons(experiment, neuron.layer, others)


@edit("layers", "add_layer")
def insert_layer(experiment: Experiment, layer: int) -> Experiment:
    """A new hidden layer in front of `layer`. After a hidden one it has the same size, so no weight is lost."""
    _require_layer(experiment, layer)
    network, wiring = experiment.network, wiring_of(experiment.network)
    inputs = network.sizes[layer]
    size = inputs if layer else _NEW_LAYER_SIZE
    activation = network.activations[max(layer - 1, 0)] if network.depth > 1 else "tanh"
    wiring[layer] = wiring[layer]._replace(sources=resized(range(inputs), size))
    wiring.insert(layer, Wiring(NEW, [NEW] * inputs, [NEW] * size, activation))
    return _rewire(experiment, wiring)


@edit("layers", "remove_layer")
def remove_layer(experiment: Experiment, layer: int) -> Experiment:
    _require_hidden(experiment, layer)
    wiring = wiring_of(experiment.network)
    gone = wiring.pop(layer)
    wiring[layer] = wiring[layer]._replace(sources=resized(gone.neurons, len(gone.sources)))
    return _rewire(experiment, wiring)


def unfit_activation(experiment: Experiment, layer: int | None, name: str) -> str:
    """Why a layer cannot take an activation, or nothing if it can. None stands for all hidden layers."""
    dataset, is_output = experiment.dataset, layer == experiment.network.depth - 1
    if name == "softmax" and not (is_output and output_count(dataset, name) > 1):
        return "Softmax works only in an output layer of two or more neurons."
    if name == "step" and is_output and not dataset.classes:
        return "A step output gives only 0 or 1, so it cannot fit a curve."
    return ""


@edit("activation", "change_activation")
def set_activation(experiment: Experiment, layer: int | None, name: str) -> Experiment:
    """`layer` None stands for all hidden layers. A step output also brings Rosenblatt's settings."""
    one_of(name, ACTIVATIONS, "activation")
    if layer is not None:
        _require_layer(experiment, layer)
    if reason := unfit_activation(experiment, layer, name):
        raise NnsimError(reason)
    depth, settings = experiment.network.depth, experiment.settings
    layers = range(depth - 1) if layer is None else [layer]
    names = tuple(name if number in layers else old for number, old in enumerate(experiment.network.activations))
    outputs = output_count(experiment.dataset, names[-1])

    def rebuild(network: Network) -> Network:
        if outputs > network.sizes[-1]:
            network = one_output_as_two(network, settings)
        elif outputs < network.sizes[-1]:
            network = two_outputs_as_one(network, name, settings)
        return network.changed(activations=names)

    if names[-1] == "step" and not experiment.counts_mistakes:
        return restructured(experiment, rebuild, settings=replace(settings, optimizer="sgd", batch_size=1),
                            progress=experiment.progress.changed(position=0))  # fmt: skip
    return restructured(experiment, rebuild)


@edit("layers", "perceptron")
def make_perceptron(experiment: Experiment) -> Experiment:
    """One layer of step neurons, which learns by Rosenblatt's rule and stops when all points are right."""
    while experiment.network.depth > 1:
        experiment = remove_layer(experiment, 0)
    experiment = set_activation(experiment, 0, "step")
    settings = replace(
        experiment.settings, optimizer="sgd", batch_size=1, learning_rate=0.1, l1=0.0, l2=0.0, stop_when_right=True
    )
    unlocked = experiment.network.locked(weights=False, biases=False)
    return new_weights(experiment.changed(network=unlocked, settings=settings), seed=settings.seed)


@edit("activation", "use_the_usual_settings")
def leave_perceptron(experiment: Experiment) -> Experiment:
    """A smooth output, and the usual settings in place of Rosenblatt's, if those are what it has."""
    settings, usual = experiment.settings, Settings()
    if experiment.counts_mistakes:
        experiment = set_activation(experiment, experiment.network.depth - 1, usual_output(experiment.dataset))
    if (settings.optimizer, settings.batch_size) != ("sgd", 1):
        return experiment
    names = ("optimizer", "learning_rate", "batch_size", "stop_when_right")
    return configure(experiment, **{name: getattr(usual, name) for name in names})
