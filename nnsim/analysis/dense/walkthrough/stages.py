"""The order in which a walkthrough goes."""

import functools
from typing import Literal, NamedTuple

from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.frame import Frame
from nnsim.analysis.walkthrough.step_size import is_plain_descent
from nnsim.model.experiment import Experiment

Phase = Literal["input", "forward", "loss", "backward", "update"]


class Stage(NamedTuple):
    phase: Phase
    layer: int
    place: int | None = None  # one neuron, or the whole layer


def is_perceptron(experiment: Experiment) -> bool:
    """Whether an update is Rosenblatt's rule and nothing more."""
    return experiment.counts_mistakes and experiment.network.depth == 1 and is_plain_descent(experiment.settings)


def stages_of(experiment: Experiment, by_neuron: bool) -> tuple[Stage, ...]:
    return _stages(experiment.network.sizes, by_neuron, is_perceptron(experiment))


@functools.lru_cache(maxsize=4)
def _stages(sizes: tuple[int, ...], by_neuron: bool, perceptron: bool) -> tuple[Stage, ...]:
    layers = range(len(sizes) - 1)

    def through(phase: Phase, order: range) -> list[Stage]:
        return [
            Stage(phase, layer, place)
            for layer in order
            for place in (range(sizes[layer + 1]) if by_neuron else [None])
        ]

    backward = [] if perceptron else through("backward", layers[::-1])
    return (
        Stage("input", -1),
        *through("forward", layers),
        Stage("loss", layers[-1]),
        *backward,
        *through("update", layers[::-1]),
    )


def stage_on_show(frame: Frame) -> Stage | None:
    if "walkthrough" not in frame.view.showing or not frame.ready or not len(frame.experiment.dataset):
        return None
    dense = dense_state(frame.view)
    stages = stages_of(frame.experiment, dense.walk_by_neuron)
    return stages[min(dense.walk, len(stages) - 1)]
