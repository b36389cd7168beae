"""How a model's layers are doing, and what has gone wrong. Each family has checks of its own."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nnsim.analysis.notices import Remedy
from nnsim.engine.names import Floats
from nnsim.model.dense.network import Neuron
from nnsim.model.experiment import Experiment


class Vitals(NamedTuple):
    name: str  # of the layer, in a few letters
    gradient: float  # root mean square over the layer's weights
    spread: Floats  # the 5th, 25th, 50th, 75th and 95th percentile of its outputs


def vitals_of(name: str, gradient: Floats, outputs: Floats) -> Vitals:
    """`outputs` has a column for each row of the data."""
    some = outputs[:, :: max(1, outputs.size // 20_000)]
    values = np.sort(np.nan_to_num(some, posinf=1e300, neginf=-1e300), None)
    spread = values[(np.array([0.05, 0.25, 0.5, 0.75, 0.95]) * len(values)).astype(int)]
    return Vitals(name, float(np.sqrt(np.mean(gradient**2))), spread)


@dataclass(frozen=True)
class Finding:
    key: str
    title: str
    cause: str
    remedy: Remedy
    neurons: tuple[Neuron, ...] = ()
    layers: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Health:
    experiment: Experiment[Any]
    vitals: tuple[Vitals, ...]  # one for each layer; none without training points
    findings: tuple[Finding, ...]
    struggles: bool = False  # then it is not well, even without a finding
