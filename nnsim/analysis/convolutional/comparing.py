"""What Compare varies in a convolutional network, and how it shows a run."""

import numpy as np

from nnsim.analysis.convolutional.inspection import weight_pictures
from nnsim.analysis.family import Rival
from nnsim.analysis.sweep import NO_HIDDEN_LAYERS, SETTING_KNOBS, Knob, activation_knob, width_knob
from nnsim.analysis.view_state import ViewState
from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model.convolutional import layers
from nnsim.model.convolutional.convnet import Conv, ConvNet, Pool
from nnsim.model.edits import weights
from nnsim.model.edits.settings import configure
from nnsim.model.experiment import Experiment

_MOST_PICTURES = 16


def _hidden(experiment: Experiment[ConvNet]) -> list[int]:
    found = [k for k, layer in enumerate(experiment.network.architecture.layers) if not isinstance(layer, Pool)]
    if not found:
        raise NnsimError(NO_HIDDEN_LAYERS)
    return found


def _activated(experiment: Experiment[ConvNet], name: str) -> Experiment[ConvNet]:
    _hidden(experiment)
    return layers.set_activations(experiment, name)


def _widened(experiment: Experiment[ConvNet], width: int) -> Experiment[ConvNet]:
    for layer in _hidden(experiment):
        experiment = layers.resize_layer(experiment, layer, width)
    return experiment


KNOBS = {
    "width": width_knob(_widened, (1.0, 3.0, 8.0))._replace(title="Filters"),
    "activation": activation_knob(_activated),
    "shift": Knob("Moving", "augmentation", lambda e, v: configure(e, shift=v), (0.0, 1.0, 3.0)),
    "turn": Knob("Turning", "augmentation", lambda e, v: configure(e, turn=v), (0.0, 15.0, 90.0)),
} | SETTING_KNOBS


def portrait(experiment: Experiment[ConvNet], _view: ViewState, _side: int) -> Floats:
    """What the first layer with weights looks for, summed over the channels."""
    network = experiment.network
    first = next(k for k in range(len(network.architecture.layers) + 1) if network.tensors_of_layer(k))
    with np.errstate(all="ignore"):
        pictures = weight_pictures(network, first)[:_MOST_PICTURES].sum(axis=1)
        return np.asarray(pictures / np.abs(pictures).max(axis=(1, 2), keepdims=True).clip(min=1e-12))


def rival(experiment: Experiment[ConvNet]) -> Rival:
    """On the same pictures, in the same order, with the same settings."""

    def start() -> Experiment[ConvNet]:
        return weights.new_weights(weights.lock_all(experiment, False, False), seed=experiment.settings.seed)

    if any(isinstance(layer, Conv) for layer in experiment.network.architecture.layers):
        hint = "Pin a network without convolution, whose 32 neurons each see every pixel."
        return Rival("Pin a dense one", hint, lambda: layers.make_dense(start()))
    hint = "Pin the usual convolutional network for these pictures."
    return Rival("Pin one with filters", hint, lambda: layers.make_convolutional(start()))
