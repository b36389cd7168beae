"""The training loss over two parameters, with all the others held where they are."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nnsim.analysis.bounds import Bounds
from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.field import centres, contours
from nnsim.analysis.timeline import Timeline, replaying
from nnsim.analysis.view_state import ViewState
from nnsim.engine.names import Floats
from nnsim.model.dense.network import Network, Neuron, Parameter
from nnsim.model.experiment import Experiment
from nnsim.model.samples import samples_of
from nnsim.model.training import Run, obstacle

Pair = tuple[Parameter, Parameter]
_SIDES = (11, 23, 47)
_MOVING_SIDES = (17,)
_NANOSECONDS = 450_000_000  # for the finest grid
_REPLAY_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Surface:
    pair: Pair
    bounds: Bounds
    losses: Floats  # (rows from the top, columns)
    lines: list[Floats]
    rows_used: int
    gradient: Floats  # (2,), where the network is
    path: Floats  # (points, 2)


def chosen_pair(network: Network, view: ViewState) -> Pair | None:
    """The selected parameter and the second one, or else the first ones of the selected neuron."""
    dense = dense_state(view)
    neuron = dense.neuron if dense.neuron and dense.neuron.layer >= 0 else Neuron(0, 0)
    wanted = [dense.parameter or network.parameters_of(neuron)[0], dense.second, *network.parameters_of(neuron)[:2]]
    found = list(dict.fromkeys(p for p in (*wanted, Parameter(network.depth - 1, 0)) if p is not None))
    return (found[0], found[1]) if len(found) > 1 else None


def rough_path(timeline: Timeline, experiment: Experiment, pair: Pair) -> Floats:
    """The two parameters at each checkpoint since the network got its shape, and now."""
    network = experiment.network
    places, path = [network.index(parameter) for parameter in pair], list[Floats]()
    for checkpoint in timeline.checkpoints:
        past = checkpoint.experiment
        if past.progress.updates < experiment.progress.updates:
            path = [*path, past.network.parameters[places]] if past.network.sizes == network.sizes else []
    return np.array([*path, network.parameters[places]])


def fine_path(timeline: Timeline, experiment: Experiment, pair: Pair) -> Floats:
    """With the early updates between the checkpoints replayed, as far as that is quick."""
    network, last = experiment.network, experiment.progress.updates
    places, deadline = [network.index(parameter) for parameter in pair], time.perf_counter() + _REPLAY_SECONDS
    starts = [c for c in timeline.checkpoints if c.experiment.progress.updates < last]
    path: list[Floats] = []
    for start, end in zip(starts, [*(c.experiment.progress.updates for c in starts[1:]), last], strict=False):
        if start.experiment.network.sizes != network.sizes:
            path = []
            continue
        path.append(start.experiment.network.parameters[places])
        if start.sound and time.perf_counter() < deadline and not obstacle(start.experiment):
            run = Run(start.experiment, start.held, stops=False)
            for _ in replaying(run, end, 0.01, stride=1 / 60):
                path.append(run.snapshot().network.parameters[places])
                if time.perf_counter() > deadline:
                    break
    return np.array([*path, network.parameters[places]])


def framing(path: Floats, kept: Bounds | None) -> Bounds:
    """A square around the path. The one before is kept while it holds the present, so that the map stays still."""
    path = path.clip(-1e90, 1e90)
    if kept is not None and kept.left < path[-1, 0] < kept.right and kept.bottom < path[-1, 1] < kept.top:
        return kept
    (x, y), reach = (
        ((path.min(axis=0) + path.max(axis=0)) / 2).tolist(),
        max(1.5, float(np.ptp(path, axis=0).max()) * 0.8),
    )
    reach = max(reach, abs(x) * 1e-6, abs(y) * 1e-6)
    return Bounds(x - reach, x + reach, y - reach, y + reach)


def surfaces(experiment: Experiment, timeline: Timeline, pair: Pair, bounds: Bounds, moving: bool) -> Iterator[Surface]:
    """Ever finer maps. A large data set is sampled, by the same rows for each of them."""
    network, train = experiment.network, samples_of(experiment).train
    cost = network.forward_cost
    count = min(len(train.x), max(48, _NANOSECONDS // (cost * _SIDES[-1] ** 2)))
    rows = np.sort(np.random.default_rng(0).choice(len(train.x), count, replace=False))
    x, t, machine = train.x[rows], train.t[rows], network.machine()
    places = [network.index(parameter) for parameter in pair]
    gradient, path = machine.gradient(x, t, experiment.loss)[places], rough_path(timeline, experiment, pair)
    for side in _MOVING_SIDES if moving else _SIDES:
        across, up = centres(bounds.left, bounds.right, side), centres(bounds.top, bounds.bottom, side)
        losses = np.empty((side, side))
        for i, j in np.ndindex(side, side):
            machine.parameters[places] = across[j], up[i]
            losses[i, j] = machine.forward(x, t, experiment.loss).loss / count
        losses = np.nan_to_num(losses, nan=1e300).clip(-1e300, 1e300)
        # Levels crowd towards the bottom, where the interesting part is.
        levels = losses.min() + np.ptp(losses) * np.linspace(0, 1, 13)[1:-1] ** 2
        lines = (
            [line for level in levels for line in contours(across, up, losses, level)] if np.ptp(losses) > 1e-14 else []
        )
        if side == _SIDES[-1]:
            path = fine_path(timeline, experiment, pair)
        yield Surface(pair, bounds, losses, lines, count, gradient, path)
