"""A network's answers over a rectangle of the plane."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import contourpy
import numpy as np

from nnsim.analysis.bounds import Bounds
from nnsim.engine.dense.layout import layer_starts
from nnsim.engine.dense.machine import DenseMachine, ForwardPass
from nnsim.engine.names import Floats, Integers
from nnsim.model.data.columns import Column
from nnsim.model.data.encoding import Encoding
from nnsim.model.dense.network import Neuron
from nnsim.model.experiment import Experiment

_MOST_CELLS_TIMES_INPUTS = 6_000_000


class Slice(NamedTuple):
    """A rectangle over two inputs, with the other inputs held at the probe."""

    bounds: Bounds
    axes: tuple[int, int]
    others: tuple[float, ...]  # the probe, with 0 in place of the two inputs that vary

    @property
    def is_line(self) -> bool:
        """With a single input, nothing changes from bottom to top."""
        return self.axes[0] == self.axes[1]

    def rows(self, across: Floats, up: Floats, columns: tuple[Column, ...]) -> Floats:
        """Whole rows for places on the plane. A column with categories takes the nearest one."""
        rows = np.tile(np.array(self.others), (len(across), 1))
        for place, values in ((self.axes[1], up), (self.axes[0], across)):
            count = len(columns[place].categories)
            rows[:, place] = values.round().clip(0, count - 1) if count else values
        return rows


def centres(low: float, high: float, cells: int) -> Floats:
    return low + (np.arange(cells) + 0.5) * ((high - low) / cells)


@functools.lru_cache(maxsize=6)
def _grid(plane: Slice, columns: tuple[Column, ...], encoding: Encoding, shape: tuple[int, int]) -> Floats:
    left, right, bottom, top = plane.bounds
    across, up = np.meshgrid(centres(left, right, shape[1]), centres(top, bottom, shape[0]))
    return encoding.encode(plane.rows(across.ravel(), up.ravel(), columns))


def grid_inputs(experiment: Experiment, plane: Slice, side: int) -> tuple[Floats, tuple[int, int]]:
    """The network's inputs at the centres of cells, row by row from the top, and the grid's shape."""
    columns = experiment.dataset.input_columns
    side = max(2, min(side, int((_MOST_CELLS_TIMES_INPUTS / max(len(columns), experiment.network.sizes[0])) ** 0.5)))
    shape = (2, min(side * side // 2, 800)) if plane.is_line else (side, side)
    return _grid(plane, columns, experiment.encoding, shape), shape


@dataclass(frozen=True, eq=False)
class Field:
    """Arrays are (rows from the top, columns from the left)."""

    plane: Slice
    choices: Integers | None  # the class in each cell; None in regression
    values: Floats  # the confidence from 0 to 1, or in regression the prediction in its own units
    lines: list[Floats]  # boundaries, or the curve over a single input, as (points, 2) on the plane


def compute_field(experiment: Experiment, plane: Slice, side: int, output: int = 0) -> Field:
    x, shape = grid_inputs(experiment, plane, side)
    found = experiment.network.machine().forward(x)
    left, right, bottom, top = plane.bounds
    across, up = centres(left, right, shape[1]), centres(top, bottom, shape[0])
    with np.errstate(all="ignore"):
        if not experiment.dataset.classes:
            values = experiment.encoding.decode(found.outputs.T)[:, output].reshape(shape)
            return Field(plane, None, values, [np.column_stack([across, values[0]])] if plane.is_line else [])
        if plane.is_line:
            up = np.array([top, bottom])
        lines = [line for margin in _margins(experiment, found) for line in contours(across, up, margin.reshape(shape))]
        return Field(plane, found.choices.reshape(shape), _confidence(experiment, found).reshape(shape), lines)


def _two_largest(scores: Floats) -> tuple[Floats, Floats]:
    best, second = scores[0], np.full(scores.shape[1], -np.inf)
    for row in scores[1:]:
        best, second = np.maximum(best, row), np.maximum(second, np.minimum(best, row))
    return best, second


def _confidence(experiment: Experiment, found: ForwardPass) -> Floats:
    """How far the winner leads, as a share of the distance between the two targets."""
    low, y = experiment.network.output.low, found.outputs
    lead = np.abs(2 * y[0] - (1 + low)) if len(y) == 1 else np.subtract(*_two_largest(y))
    return np.asarray(np.fmin(lead / (1 - low), 1.0))


def _margins(experiment: Experiment, found: ForwardPass) -> list[Floats]:
    """For each class that wins somewhere, something that is positive exactly where it wins."""
    activation = experiment.network.activations[-1]
    if len(found.outputs) == 1:
        return [found.sums[0] if activation in ("step", "sigmoid", "tanh") else found.outputs[0] - 0.5]
    # Where φ never falls, the boundary can be traced on a, where it is smooth even for a step.
    scores = found.sums if experiment.network.output.rises else found.outputs
    best, second = _two_largest(scores)
    winners = np.flatnonzero(np.bincount(found.choices))
    # Every boundary has two sides, so one of the classes can be left out.
    return [scores[k] - np.where(found.choices == k, second, best) for k in winners[1:]]


def contours(across: Floats, up: Floats, heights: Floats, level: float = 0.0) -> list[Floats]:
    if not np.isfinite(heights).all():
        heights = np.nan_to_num(heights.clip(-1e300, 1e300))
    generator = contourpy.contour_generator(across, up, heights, line_type="Separate")
    return [np.asarray(line) for line in generator.lines(level)]


def neuron_pictures(experiment: Experiment, plane: Slice, side: int) -> list[Floats]:
    """For the inputs and then each layer, the outputs over the plane: (neurons, rows, columns)."""
    network = experiment.network
    x, shape = grid_inputs(experiment, plane, side)
    outputs = network.machine().forward(x, layers=network.depth).outputs
    return [part.reshape(-1, *shape) for part in (x.T, *np.split(outputs, np.cumsum(network.sizes[1:-1])))]


def neuron_picture(experiment: Experiment, plane: Slice, side: int, neuron: Neuron) -> Floats:
    """One neuron's output over the plane. Only the layers up to it are computed."""
    network, (x, shape) = experiment.network, grid_inputs(experiment, plane, side)
    if neuron.layer < 0:
        return x[:, neuron.place].reshape(shape)
    sizes = network.sizes[: neuron.layer + 2]
    front = DenseMachine(sizes, network.activations[: neuron.layer + 1], network.parameters[: layer_starts(sizes)[-1]])
    return np.asarray(front.forward(x).outputs[neuron.place].reshape(shape))


def target_range(experiment: Experiment, output: int) -> tuple[float, float]:
    """The values that the two ends of the heat map stand for."""
    targets = experiment.dataset.targets[:: max(1, len(experiment.dataset) // 5000), output]
    low, high = (float(targets.min()), float(targets.max())) if len(targets) else (-1.0, 1.0)
    if low < 0 < high:
        return -max(-low, high), max(-low, high)
    return (low, high) if high > low else (low - max(1.0, abs(low)), low + max(1.0, abs(low)))
