"""What the views of a convolutional network take from a frame."""

from typing import cast

from nnsim.analysis.convolutional.view_state import conv_state
from nnsim.analysis.frame import Frame
from nnsim.model.convolutional.convnet import ConvNet
from nnsim.model.experiment import Experiment


def experiment_in(frame: Frame) -> Experiment[ConvNet]:
    return cast("Experiment[ConvNet]", frame.experiment)


def network_in(frame: Frame) -> ConvNet:
    return experiment_in(frame).network


def picture_parts(frame: Frame) -> tuple[object, ...]:
    """All that the picture on show depends on, for `differs`."""
    view, state = frame.view, conv_state(frame.view)
    return frame.experiment.dataset, view.selection, view.label, state.drawing, state.centre, state.offset, state.angle
