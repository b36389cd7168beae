"""The family of dense networks."""

from collections.abc import Collection

from nnsim.analysis import goals
from nnsim.analysis.controls import CONTROLS
from nnsim.analysis.dense import health, notices
from nnsim.analysis.dense.comparing import KNOBS, portrait
from nnsim.analysis.dense.view_state import DenseState
from nnsim.analysis.dense.views import VIEWS
from nnsim.analysis.dense.walkthrough.worksheet import STAGES, worksheet
from nnsim.analysis.family import Comparing, Family, HealthChecks, Narration, Worksheets
from nnsim.analysis.goals import Measure, at_most
from nnsim.analysis.view_state import ViewState, chosen_row
from nnsim.analysis.walkthrough.worksheet import Worksheet
from nnsim.model.experiment import Experiment

_SIZE_GOALS = {
    "neurons": Measure("Hidden neurons", at_most("hidden neuron"), lambda e, _: sum(e.network.sizes[1:-1])),
    "layers": Measure("Hidden layers", at_most("hidden layer"), lambda e, _: e.network.depth - 1),
    "inputs": Measure("Inputs", at_most("input"), lambda e, _: e.network.sizes[0]),
}


def _worksheet(experiment: Experiment, view: ViewState, stages: Collection[str]) -> Worksheet:
    row = chosen_row(experiment.dataset, view) if len(experiment.dataset) else 0
    return worksheet(experiment, row, view.decimals, stages)


FAMILY = Family(
    name="dense",
    views={view.name: view for view in VIEWS},
    state=DenseState,
    controls=CONTROLS.keys() - {"augmentation"},
    actions="views.dense.actions.dense_menus",
    goals=goals.ACCURACIES | goals.LOSSES | _SIZE_GOALS | goals.EPOCHS,
    health=HealthChecks(health.examine, tuple(health.DIAGNOSES)),
    narrator=Narration(notices.hidden_step_notice, notices.edit_notice, notices.reshaping, notices.facts),
    comparing=Comparing(portrait, KNOBS, (20, 500)),
    worksheets=Worksheets(STAGES, _worksheet),
)
