"""What the user is looking at in a dense network."""

from dataclasses import dataclass, replace
from typing import Any, Self

from nnsim.analysis.view_state import FamilyState, ViewState
from nnsim.model.dense.network import Neuron, Parameter
from nnsim.model.experiment import Experiment


@dataclass(frozen=True)
class DenseState(FamilyState):
    neuron: Neuron | None = None
    parameter: Parameter | None = None
    second: Parameter | None = None  # the loss surface's upward axis; `parameter` runs across
    hover: Neuron | None = None
    muted: Neuron | None = None  # switched off for a moment, in the pictures only
    all_numbers: bool = False
    all_lines: bool = False
    walk_by_neuron: bool = False
    morph: float = 1.0  # the hidden space on show: 0 is the inputs, 1 the first layer, 1.5 halfway to the second
    hidden_axes: tuple[int, int] | None = None  # two neurons, or None for the principal components

    def fitted(self, experiment: Experiment) -> Self:
        def kept[Part: (Neuron, Parameter)](part: Part | None) -> Part | None:
            return part if part is not None and experiment.network.has(part) else None

        return replace(
            self,
            neuron=kept(self.neuron),
            parameter=kept(self.parameter),
            second=kept(self.second),
            hover=kept(self.hover),
            muted=kept(self.muted),
        )

    def after(self, before: Experiment, after: Experiment) -> Self:
        state = self if before.network.sizes == after.network.sizes else replace(self, walk=0)
        if before.network.depth == after.network.depth:
            return state
        return replace(state, neuron=None, parameter=None, hover=None, muted=None)

    def pictured(self, experiment: Experiment) -> Experiment:
        network, muted = experiment.network, self.muted
        if muted is None or muted.layer >= network.depth - 1:
            return experiment
        parameters = network.parameters.copy()
        network.blocks(parameters)[muted.layer + 1][muted.place] = 0
        return experiment.changed(network=network.changed(parameters=parameters))

    def without_hover(self) -> Self:
        return replace(self, hover=None)

    def without_editor(self) -> Self:
        return replace(self, parameter=None)

    def without_selection(self) -> Self:
        return replace(self, neuron=None, muted=None)


_USUAL = DenseState()


def dense_state(view: ViewState) -> DenseState:
    return view.own if isinstance(view.own, DenseState) else _USUAL


def dense_view(**fields: Any) -> ViewState:
    """A view state from common fields and a dense network's own."""
    return ViewState(own=_USUAL).changed(**fields)
