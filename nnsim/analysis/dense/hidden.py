"""The points, and a grid over the plane, as each layer sees them."""

import math
from dataclasses import dataclass

import numpy as np

from nnsim.analysis.bounds import Bounds
from nnsim.analysis.dense.signals import layer_title, signals_of
from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.projection import component_titles, framing, principal_plane
from nnsim.analysis.view_state import ViewState
from nnsim.engine.names import Floats, Integers
from nnsim.model.experiment import Experiment

GRID_LINES, GRID_SAMPLES = 11, 36
_MOST_POINTS = 1500


@dataclass(frozen=True, eq=False)
class HiddenSpace:
    experiment: Experiment
    rows: Integers  # the rows that are shown
    points: Floats  # (rows, 2)
    grid: Floats  # (lines, samples, 2)
    probe: Floats  # (2,)
    bounds: Bounds
    titles: tuple[str, str]


def point_count(experiment: Experiment) -> int:
    return min(len(experiment.dataset), _MOST_POINTS, max(200, 100_000_000 // experiment.network.forward_cost))


def _grid_rows(experiment: Experiment, view: ViewState) -> Floats:
    plane = view.slice()
    left, right, bottom, top = plane.bounds
    fixed, along = np.meshgrid(np.linspace(0, 1, GRID_LINES), np.linspace(0, 1, GRID_SAMPLES), indexing="ij")
    x, y = (along[:1], along[:1]) if plane.is_line else (np.vstack([along, fixed]), np.vstack([fixed, along]))
    return plane.rows(
        left + x.ravel() * (right - left), bottom + y.ravel() * (top - bottom), experiment.dataset.input_columns
    )


def project(
    outputs: Floats, fitted: int, neurons: tuple[int, int] | None, like: Floats | None
) -> tuple[Floats, tuple[int, ...] | Floats]:
    """(neurons, rows) as (rows, 2), and either the neurons used or each component's share of the variance."""
    if neurons is not None or len(outputs) <= 2:
        outputs = np.nan_to_num(outputs).clip(-1e100, 1e100)
        wanted = neurons if neurons and max(neurons) < len(outputs) else (0, 1)
        used = wanted[: len(outputs)] if len(outputs) > 1 else (0,) * len(outputs)
        return np.vstack([outputs[list(used)], np.zeros((2 - len(used), outputs.shape[1]))]).T, used
    return principal_plane(outputs, fitted, like)


def hidden_space(experiment: Experiment, view: ViewState) -> HiddenSpace:
    dataset, network = experiment.dataset, experiment.network
    rows = np.linspace(0, len(dataset) - 1, point_count(experiment)).astype(np.int64)
    rows = np.union1d(rows, dataset.rows_of(view.selection[:200]))
    rows = rows[view.shown_rows(dataset)[rows]]
    inputs = np.vstack([dataset.inputs[rows], _grid_rows(experiment, view), view.probe])
    outputs = signals_of(network, experiment.encoding.encode(inputs)).outputs
    dense = dense_state(view)
    fitted, morph = len(rows) if len(rows) > 2 else len(inputs), min(max(dense.morph, 0), network.depth)
    seen: list[Floats] = []
    for number in range(math.ceil(morph) + 1):
        places, how = project(outputs[number], fitted, dense.hidden_axes, seen[-1] if seen else None)
        seen.append(places)
    share = morph - math.floor(morph)
    places = seen[-1] if not share else (1 - share) * seen[-2] + share * seen[-1]

    name = layer_title(network, len(seen) - 2)
    if share:
        titles = [f"between {layer_title(network, len(seen) - 3)} and {name}"]
    elif not isinstance(how, tuple):
        titles = list(component_titles(name, how))
    else:
        names = experiment.encoding.titles(dataset)
        titles = [names[place] if len(seen) == 1 else f"{name}, neuron {place + 1}" for place in how]
    bounds = framing(places if len(rows) < 12 else places[: len(rows)])
    grid = places[len(rows) : -1].reshape(-1, GRID_SAMPLES, 2)
    across, up, *_ = *titles, "", ""
    return HiddenSpace(experiment, rows, places[: len(rows)], grid, places[-1], bounds, (across, up))
