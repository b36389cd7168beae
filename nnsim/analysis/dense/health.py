"""The health checks of a dense network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nnsim.analysis.dense.notices import hidden_step_notice
from nnsim.analysis.dense.signals import Signals, layer_title, signals_of
from nnsim.analysis.diagnoses import FAIR_TRIAL, Patient, diverging, health_of, over_penalised, overfitting, stuck
from nnsim.analysis.health import Finding, Health, vitals_of
from nnsim.analysis.notices import Remedy
from nnsim.engine.names import Floats
from nnsim.model import limits
from nnsim.model.dense import layers
from nnsim.model.dense.network import Neuron
from nnsim.model.edits import weights
from nnsim.model.edits.change import Change, change
from nnsim.model.edits.titles import edit_title
from nnsim.model.evaluation import Assessment
from nnsim.model.experiment import Experiment
from nnsim.model.notation import brief, counted
from nnsim.model.samples import samples_of

_ENDS = {"sigmoid": (0.0, 1.0), "tanh": (-1.0, 1.0)}


@dataclass(frozen=True, eq=False)
class _Patient(Patient):
    signals: Signals  # over the same sample as the gradient
    is_sampled: bool

    def hidden(self, *activations: str) -> Iterator[tuple[int, Floats]]:
        """The hidden layers with one of these activations, or all, each with its outputs."""
        for layer, name in enumerate(self.experiment.network.activations[:-1]):
            if name in activations or not activations:
                yield layer, self.signals.outputs[layer + 1]


def _restart(edit_id: str, activation: str | None, init: str, control: str) -> Remedy:
    def cure(experiment: Experiment) -> Experiment:
        experiment = layers.set_activation(experiment, None, activation) if activation else experiment
        return weights.new_weights(experiment, init)

    return Remedy(edit_title(edit_id), Change(cure, control, edit_id))


def _marked(layer: int, mask: object) -> list[Neuron]:
    return [Neuron(layer, int(place)) for place in np.flatnonzero(np.asarray(mask))]


def _dead(patient: _Patient) -> Finding | None:
    found = [_marked(layer, y.max(axis=1) <= 0) for layer, y in patient.hidden("relu")]
    sizes, sums = patient.experiment.network.sizes, patient.signals.sums
    # A few idle neurons are normal under ReLU. They count where they starve a layer, or lie far out of reach.
    starved = any(
        len(dead) >= sizes[dead[0].layer + 1] * (0.5 if patient.struggles else 0.75) for dead in found if dead
    )
    if not starved and not any(sums[layer][place].max() < -3 for dead in found for layer, place in dead):
        return None
    neurons = tuple(neuron for dead in found for neuron in dead)

    def leak(experiment: Experiment) -> Experiment:
        for layer, name in enumerate(experiment.network.activations[:-1]):
            experiment = layers.set_activation(experiment, layer, "leaky_relu") if name == "relu" else experiment
        return experiment

    rows = "sampled training point" if patient.is_sampled else "training point"
    cause = f"Their sum is at most 0 for every {rows}, where ReLU has no slope, so they never learn again."
    remedy = Remedy("Use leaky ReLU", Change(leak, "activation", "change_activation"))
    return Finding("dead", counted(len(neurons), "dead ReLU"), cause, remedy, neurons)


def _saturated(patient: _Patient) -> Finding | None:
    neurons: list[Neuron] = []
    for layer, y in patient.hidden(*_ENDS):
        low, high = _ENDS[patient.experiment.network.activations[layer]]
        flat = (np.minimum(y - low, high - y) < 0.01 * (high - low)).mean(axis=1) > 0.85
        neurons += _marked(layer, flat) if flat.mean() >= 0.5 else []
    if not neurons or not patient.struggles:
        return None
    cause = "For most points they sit on a flat end of their curve, so hardly any gradient gets through."
    remedy = _restart("restart_with_small_weights", None, "glorot", "init")
    if np.abs(patient.signals.outputs[0]).max(initial=0) > 20 and not patient.experiment.encoding.input_scale:
        remedy = Remedy("Standardise the inputs", "standardise")
    return Finding("saturated", counted(len(neurons), "saturated neuron"), cause, remedy, tuple(neurons))


def _copies(patient: _Patient) -> Finding | None:
    network, neurons = patient.experiment.network, []
    for layer, block in enumerate(network.blocks(network.parameters)[:-1]):
        _, kind, counts = np.unique(block.round(9) + 0.0, axis=1, return_inverse=True, return_counts=True)
        twins = counts[kind.ravel()] > 1
        # Neurons that a penalty has pruned to 0 are alike on purpose.
        neurons += _marked(layer, twins if twins.all() else twins & (np.abs(block[:-1]).sum(axis=0) > 1e-3))
    if not neurons:
        return None
    cause = "They have the same weights, so they get the same gradient and do the work of one neuron."
    remedy = _restart("restart_with_random_weights", None, "glorot", "init")
    return Finding("copies", f"{len(neurons)} neurons are copies", cause, remedy, tuple(neurons))


def _vanishing(patient: _Patient) -> Finding | None:
    network = patient.experiment.network
    first, last = patient.vitals[0].gradient, patient.vitals[-1].gradient
    if network.depth < 3 or network.frozen_layers or not (0 < first < last / 100 and patient.struggles):
        return None
    faint = tuple(layer for layer, vitals in enumerate(patient.vitals) if vitals.gradient < last / 100)
    cause = (
        f"Each layer shrinks the gradient on its way back, so {layer_title(network, 0)} "
        f"gets {brief(last / first, 2)} times less than the output."
    )
    activation, init = ("tanh", "glorot") if "sigmoid" in network.activations[:-1] else ("relu", "he")
    remedy = _restart(f"restart_with_{activation}", activation, init, "activation")
    return Finding("vanishing", "Vanishing gradients", cause, remedy, layers=faint)


def _linear(patient: _Patient) -> Finding | None:
    hidden = patient.experiment.network.activations[:-1]
    experiment = patient.experiment
    is_plain = all(feature.kind in ("value", "is") for feature in experiment.encoding.features)
    if not hidden and is_plain and experiment.epoch >= FAIR_TRIAL and patient.struggles:
        cause = "Without a hidden layer it can only draw straight lines, and so far none has fitted these points."
        cure = Change(lambda e: layers.leave_perceptron(layers.insert_layer(e, 0)), "layers", "add_layer")
        return Finding("linear", "The network is only linear", cause, Remedy("Add a hidden layer", cure), layers=(0,))
    if set(hidden) != {"identity"}:
        return None
    cause = "Identity layers in a row do no more than one layer does, however many there are."
    remedy = Remedy("Use tanh", change(layers.set_activation, None, "tanh"))
    return Finding("linear", "The network is only linear", cause, remedy, layers=tuple(range(len(hidden))))


def _enlarged(experiment: Experiment) -> Experiment:
    if experiment.network.depth == 1:
        experiment = layers.leave_perceptron(layers.insert_layer(experiment, 0))
    for layer, size in enumerate(experiment.network.sizes[1:-1]):
        experiment = layers.resize_layer(experiment, layer, min(max(2 * size, 8), limits.NEURONS.most))
    return weights.new_weights(experiment)


def _stuck(patient: _Patient) -> Finding | None:
    enlarge = Remedy("Restart with more neurons", Change(_enlarged, "neurons", "add_neurons"))
    return stuck(patient, enlarge, hidden_step_notice(patient.experiment))


DIAGNOSES: dict[str, Callable[[_Patient], Finding | None]] = {
    "diverged": diverging,
    "penalty": over_penalised,
    "linear": _linear,
    "copies": _copies,
    "dead": _dead,
    "saturated": _saturated,
    "vanishing": _vanishing,
    "overfitting": overfitting,
    "stuck": _stuck,
}


def examine(assessment: Assessment) -> Health:
    experiment = assessment.experiment
    network, train = experiment.network, samples_of(experiment).train
    if not len(train.x) or not network.sizes[0]:
        return Health(experiment, (), ())
    rows = np.linspace(
        0, len(train.x) - 1, min(len(train.x), 2000, max(64, 50_000_000 // network.forward_cost))
    ).astype(int)
    x, t = train.x[rows], train.t[rows]
    with np.errstate(all="ignore"):
        signals = signals_of(network, x)
        gradient = network.machine().gradient(x, t, experiment.loss)
        names = [*(f"H{layer}" for layer in range(1, network.depth)), "out"]
        layers_seen = zip(names, network.blocks(gradient), signals.outputs[1:], strict=True)
        vitals = tuple(vitals_of(name, block[:-1], y) for name, block, y in layers_seen)
        return health_of(_Patient(assessment, vitals, gradient, signals, len(rows) < len(train.x)), DIAGNOSES)
