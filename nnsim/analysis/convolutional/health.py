"""The health checks of a convolutional network."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nnsim.analysis.convolutional.inspection import layer_at, layer_title, outputs_after
from nnsim.analysis.diagnoses import Patient, diverging, health_of, over_penalised, overfitting, stuck
from nnsim.analysis.health import Finding, Health, vitals_of
from nnsim.analysis.notices import Remedy, replay_with
from nnsim.model import limits
from nnsim.model.convolutional import layers
from nnsim.model.convolutional.convnet import Conv, ConvNet, Pool
from nnsim.model.convolutional.presets import settings_for
from nnsim.model.dense.network import Neuron
from nnsim.model.edits import weights
from nnsim.model.edits.change import Change, change
from nnsim.model.evaluation import Assessment
from nnsim.model.experiment import Experiment
from nnsim.model.notation import brief, counted

_MOST_PICTURES, _NANOSECONDS = 256, 10_000_000


@dataclass(frozen=True, eq=False)
class _Sampled(Patient):
    silent: tuple[Neuron, ...]  # the ReLU filters and neurons that give 0 all over every sampled picture
    pictures: int


def _dead(patient: _Sampled) -> Finding | None:
    """A dense layer can spare some neurons. A filter is one of a few, so each one counts."""
    experiment: Experiment[ConvNet] = patient.experiment
    network, rate = experiment.network, experiment.settings.learning_rate
    filters = tuple(unit for unit in patient.silent if isinstance(layer_at(network, unit.layer), Conv))
    counts = np.bincount([unit.layer for unit in patient.silent], minlength=len(network.architecture.layers))
    starved = tuple(
        unit for unit in patient.silent if counts[unit.layer] >= 0.75 * network.architecture.maps[unit.layer + 1][-1]
    )
    if not (dead := filters or starved):
        return None
    cause = (
        f"{'Its' if len(dead) == 1 else 'Their'} sum is at most 0 all over "
        f"{counted(patient.pictures, 'training picture')}. ReLU has no slope there, so nothing more is learnt."
    )
    remedy = Remedy(
        "Draw their weights anew" if len(dead) > 1 else "Draw its weights anew", change(layers.revive, dead)
    )
    if experiment.progress.updates and rate > 3 * (usual := settings_for(experiment.dataset).learning_rate):
        cause += f" A learning rate of {brief(rate)} throws filters that far."
        title = f"Replay with a rate of {brief(usual)}"
        remedy = replay_with(title, "learning_rate", "lower_the_learning_rate", learning_rate=usual)
    return Finding("dead", counted(len(dead), "dead filter" if filters else "dead ReLU"), cause, remedy, dead)


def _overfitting(patient: _Sampled) -> Finding | None:
    """Large pictures can be moved and turned, so that the network never sees the same one twice."""
    finding, experiment = overfitting(patient), patient.experiment
    side = min(experiment.network.architecture.image[1:])
    if finding is None or side < 16 or experiment.settings.turn or experiment.settings.shift:
        return finding
    title = "Replay, moving and turning at random"
    return replace(finding, remedy=replay_with(title, "augmentation", "change_shift", shift=2.0, turn=15.0))


def _enlarged(experiment: Experiment[ConvNet]) -> Experiment[ConvNet]:
    if all(isinstance(layer, Pool) for layer in experiment.network.architecture.layers):
        experiment = layers.make_convolutional(experiment)
    for number, layer in enumerate(experiment.network.architecture.layers):
        if not isinstance(layer, Pool):
            count = experiment.network.architecture.maps[number + 1][-1]
            experiment = layers.resize_layer(experiment, number, min(max(2 * count, 6), limits.FILTERS.most))
    return weights.new_weights(experiment)


def _stuck(patient: _Sampled) -> Finding | None:
    return stuck(patient, Remedy("Restart with a larger network", Change(_enlarged, "neurons", "add_neurons")))


DIAGNOSES: dict[str, Callable[[_Sampled], Finding | None]] = {
    "diverged": diverging,
    "penalty": over_penalised,
    "dead": _dead,
    "overfitting": _overfitting,
    "stuck": _stuck,
}


def examine(assessment: Assessment[ConvNet]) -> Health:
    experiment = assessment.experiment
    network, dataset = experiment.network, experiment.dataset
    if not dataset.train_count:
        return Health(experiment, (), ())
    count = min(dataset.train_count, _MOST_PICTURES, max(32, _NANOSECONDS // network.forward_cost))
    rows = np.flatnonzero(dataset.train)[np.linspace(0, dataset.train_count - 1, count).astype(int)]
    vitals, silent = [], list[Neuron]()
    with np.errstate(all="ignore"):
        gradient = network.machine().summed_gradient(network.sampler(dataset, experiment.encoding, rows)) / count
        for layer in range(len(network.architecture.layers) + 1):
            if isinstance(own := layer_at(network, layer), Pool):
                continue
            peaks, some = [], assessment.outputs[rows]
            for part in outputs_after(network, dataset.inputs[rows], layer + 1) if own else ():
                peaks.append(part.max(axis=(0, 2, 3)))
                some = some if len(peaks) > 1 else part.reshape(len(part), -1)
            if own and own.activation == "relu":
                silent += [Neuron(layer, int(place)) for place in np.flatnonzero(np.max(peaks, axis=0) <= 0)]
            title = layer_title(network, layer)
            name = title[0] + title.partition(" ")[2] if own else "out"
            vitals.append(vitals_of(name, gradient[network.tensors_of_layer(layer)[0].span], some.T))
        return health_of(_Sampled(assessment, tuple(vitals), gradient, tuple(silent), count), DIAGNOSES)
