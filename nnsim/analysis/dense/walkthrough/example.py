"""The numbers of one point's forward pass, backward pass and update."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnsim.analysis.dense.walkthrough.stages import stage_on_show
from nnsim.analysis.frame import Frame
from nnsim.analysis.schedule import rate_in_force
from nnsim.analysis.view_state import chosen_row
from nnsim.analysis.walkthrough.learning import learnt_from
from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model.dense.network import Parameter
from nnsim.model.edits.settings import configure
from nnsim.model.experiment import Experiment
from nnsim.model.samples import encoded_rows

NUDGE = 1e-5
_MEASURABLE_RATE = 1e-6  # a far smaller step is lost in a weight's last digits


class LayerNumbers(NamedTuple):
    received: Floats  # the outputs of the layer before
    a: Floats
    y: Floats
    slope: Floats
    delta: Floats
    gradient: Floats  # like W, with B as one more row


@dataclass(frozen=True, eq=False)
class Worked:
    experiment: Experiment
    row: int
    x: Floats
    t: Floats
    layers: list[LayerNumbers]
    loss: float

    @functools.cached_property
    def after(self) -> Experiment | None:
        """The experiment once it has learnt from the point, or None if that would overflow."""
        try:
            return learnt_from(self.experiment, self.experiment.dataset.subset(np.array([self.row])))
        except NnsimError:
            return None

    @functools.cached_property
    def direction(self) -> Floats:
        """The update over the learning rate, laid out like the parameters. The update must not overflow."""
        experiment, after, rate = self.experiment, self.after, rate_in_force(self.experiment)
        if experiment.settings.half_life and rate < _MEASURABLE_RATE <= experiment.settings.learning_rate:
            rate = _MEASURABLE_RATE
            after = work_through.__wrapped__(configure(experiment, learning_rate=rate, half_life=0.0), self.row).after
        return np.asarray((experiment.network.parameters - (after or experiment).network.parameters) / (rate or 1))

    @property
    def gradient_length(self) -> float:
        """Over all parameters that are free to learn."""
        network = self.experiment.network
        blocks = zip(self.layers, network.blocks(network.free.astype(float)), strict=True)
        return math.hypot(*np.concatenate([numbers.gradient[free > 0] for numbers, free in blocks]).tolist())

    def loss_of(self, parameters: Floats) -> float:
        machine = self.experiment.network.changed(parameters=parameters).machine()
        return machine.forward(self.x[None], self.t[None], self.experiment.loss).loss

    def nudged_losses(self, parameter: Parameter) -> tuple[float, float]:
        """The loss with one parameter a little higher, and a little lower."""
        network = self.experiment.network
        nudge = NUDGE * (np.arange(network.parameters.size) == network.index(parameter))
        return self.loss_of(network.parameters + nudge), self.loss_of(network.parameters - nudge)


@functools.lru_cache(maxsize=2)
def work_through(experiment: Experiment, row: int) -> Worked:
    network, (x, t, _) = experiment.network, encoded_rows(experiment, np.array([row]))
    machine = network.machine()
    loss = machine.forward(x, t, experiment.loss).loss
    gradients = network.blocks(machine.gradient(x, t, experiment.loss))
    layers, received = [], x[0]
    for (a, y, slope, delta), gradient in zip(machine.signals(1), gradients, strict=True):
        layers.append(LayerNumbers(received, a[:, 0], y[:, 0], slope[:, 0], delta[:, 0], gradient))
        received = y[:, 0]
    return Worked(experiment, row, x[0], t[0], layers, loss)


def worked_on_show(frame: Frame) -> Worked | None:
    return (
        None
        if stage_on_show(frame) is None
        else work_through(frame.experiment, chosen_row(frame.experiment.dataset, frame.view))
    )


def updated_on_show(frame: Frame) -> Experiment | None:
    """The experiment after the update, while the walkthrough shows that."""
    stage = stage_on_show(frame)
    return (
        work_through(frame.experiment, chosen_row(frame.experiment.dataset, frame.view)).after
        if stage and stage.phase == "update"
        else None
    )
