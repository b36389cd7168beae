"""Edits to the values and locks of weights and biases."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model.any_model import M
from nnsim.model.dense.network import Parameter
from nnsim.model.edits.change import edit
from nnsim.model.experiment import Experiment
from nnsim.model.exposure import UNEXPOSED
from nnsim.model.progress import UNTRAINED
from nnsim.model.tensors import first_parameters
from nnsim.model.value import finite_numbers


@edit("weights", "edit_weight")
def set_parameters(experiment: Experiment[M], values: Mapping[Any, float]) -> Experiment[M]:
    network = experiment.network
    parameters = network.parameters.copy()
    # Adding 0 turns −0, which marks a pruned weight, into 0.
    parameters[list(map(network.index, values))] = finite_numbers([*values.values()], "Weights") + 0.0
    return experiment.changed(network=network.changed(parameters=parameters))


@edit("weights", "paste_weights")
def paste_block(experiment: Experiment, corner: Parameter, values: Floats) -> Experiment:
    """Overwrite part of a layer's W, with B as its last row, from `corner` down and to the right."""
    network = experiment.network
    if not network.has(corner):
        raise NnsimError("The network has no such weight.")
    parameters = network.parameters.copy()
    row = network.sizes[corner.layer] if corner.source is None else corner.source
    room = network.blocks(parameters)[corner.layer][row:, corner.place :]
    if values.shape[0] > room.shape[0] or values.shape[1] > room.shape[1]:
        raise NnsimError(
            f"These are {values.shape[0]} × {values.shape[1]} numbers, "
            f"but from the selected cell there is room for {room.shape[0]} × {room.shape[1]}."
        )
    room[: values.shape[0], : values.shape[1]] = finite_numbers(values, "Weights") + 0.0
    return experiment.changed(network=network.changed(parameters=parameters))


@edit("weights", "lock_or_unlock")
def set_locks(experiment: Experiment[M], parameters: Iterable[Any], locked: bool) -> Experiment[M]:
    network = experiment.network
    locks = network.locks.copy()
    locks[[network.index(parameter) for parameter in parameters]] = locked
    return experiment.changed(network=network.changed(locks=locks))


@edit("weights", "lock_or_unlock")
def lock_all(experiment: Experiment[Any], weights: bool | None, biases: bool | None) -> Experiment[Any]:
    return experiment.changed(network=experiment.network.locked(weights, biases))


@edit("weights", "cut_connection")
def cut(experiment: Experiment[M], parameter: Any) -> Experiment[M]:
    """A cut connection is a weight locked at 0."""
    return set_locks(set_parameters(experiment, {parameter: 0.0}), [parameter], True)


def _restarted(experiment: Experiment[M], start: M) -> Experiment[M]:
    """Locked parameters stay, and with them whatever training has put into them. A cut connection holds nothing."""
    network, first = experiment.network, experiment.progress.first or experiment.network
    kept = network.locks & (network.parameters != 0)
    is_trained = (kept & (network.parameters != first.parameters)).any()
    exposure = (network if is_trained else first if kept.any() else start).exposure
    parameters = np.where(network.locks, network.parameters, start.parameters)
    return experiment.changed(network=network.changed(parameters=parameters, exposure=exposure), progress=UNTRAINED)


@edit("replay", "replay")
def replay(experiment: Experiment[M]) -> Experiment[M]:
    """Back to the first weights and to epoch 0. Locked parameters stay as they are."""
    return _restarted(experiment, experiment.progress.first or experiment.network)


@edit("new_weights", "new_weights")
def new_weights(experiment: Experiment[M], init: str | None = None, seed: int | None = None) -> Experiment[M]:
    """Start again from the initialiser, by default with the next seed. Locked parameters stay as they are."""
    old = experiment.settings
    settings = replace(old, init=init or old.init, seed=(old.seed + 1) % 2**62 if seed is None else seed)
    parameters = first_parameters(experiment.network.tensors, settings.init, settings.seed)
    fresh = experiment.network.changed(parameters=parameters, exposure=UNEXPOSED)
    return _restarted(experiment.changed(settings=settings), fresh)
