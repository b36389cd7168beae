"""The family of convolutional networks."""

from nnsim.analysis import goals
from nnsim.analysis.controls import CONTROLS
from nnsim.analysis.convolutional import comparing, health, notices
from nnsim.analysis.convolutional.view_state import ConvState
from nnsim.analysis.convolutional.views import VIEWS
from nnsim.analysis.family import Comparing, Family, HealthChecks, Narration

FAMILY = Family(
    name="convolutional",
    views={view.name: view for view in VIEWS},
    state=ConvState,
    controls=CONTROLS.keys() - {"noise", "regenerate", "features", "standardise", "flat", "show_test"},
    actions="views.convolutional.actions.convolutional_menus",
    goals=goals.ACCURACIES | goals.LOSSES | goals.EPOCHS,
    health=HealthChecks(health.examine, tuple(health.DIAGNOSES)),
    narrator=Narration(notices.step_notice, notices.edit_notice, notices.reshaping, notices.facts),
    comparing=Comparing(comparing.portrait, comparing.KNOBS, (5, 5), comparing.rival),
)
