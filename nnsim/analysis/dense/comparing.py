"""What Compare varies in a dense network, and how it shows a run."""

from nnsim.analysis.field import Field, compute_field
from nnsim.analysis.sweep import NO_HIDDEN_LAYERS, SETTING_KNOBS, activation_knob, width_knob
from nnsim.analysis.view_state import ViewState, square_slice
from nnsim.errors import NnsimError
from nnsim.model.dense import layers
from nnsim.model.experiment import Experiment


def _with_hidden(experiment: Experiment) -> Experiment:
    if experiment.network.depth < 2:
        raise NnsimError(NO_HIDDEN_LAYERS)
    return experiment


def _widened(experiment: Experiment, width: int) -> Experiment:
    for layer in range(_with_hidden(experiment).network.depth - 1):
        experiment = layers.resize_layer(experiment, layer, width)
    return experiment


KNOBS = {
    "init": SETTING_KNOBS["init"],
    "activation": activation_knob(lambda experiment, name: layers.set_activation(_with_hidden(experiment), None, name)),
    "width": width_knob(_widened, (2.0, 4.0, 8.0)),
} | SETTING_KNOBS


def portrait(experiment: Experiment, view: ViewState, side: int) -> Field:
    return compute_field(experiment, square_slice(experiment, view), side, view.output)
