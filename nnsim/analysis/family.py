"""What the window, the lessons and the commands need to know about a family of models."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from nnsim.analysis.controls import CONTROLS
from nnsim.analysis.goals import Measure
from nnsim.analysis.health import Health
from nnsim.analysis.notices import Notice
from nnsim.analysis.sweep import Knob, Portrait
from nnsim.analysis.view_state import FamilyState, ViewState
from nnsim.analysis.views import ViewSpec
from nnsim.analysis.walkthrough.worksheet import Worksheet
from nnsim.model.evaluation import Assessment
from nnsim.model.experiment import Experiment


class HealthChecks(NamedTuple):
    examine: Callable[[Assessment[Any]], Health]
    keys: tuple[str, ...]  # of the findings, by which a lesson silences them


class Narration(NamedTuple):
    """What a family says about its models."""

    before_training: Callable[[Experiment[Any]], Notice | None]
    # From the experiments before and after, whether training runs, and the notice on show.
    after_edit: Callable[[Experiment[Any], Experiment[Any], bool, Notice | None], Notice | None]
    reshaping: Callable[
        [Experiment[Any], Experiment[Any]], list[str]
    ]  # how the second model's layers differ from the first's
    facts: Callable[[Experiment[Any]], dict[str, Any]]  # about its layers, for `nnsim train --json`


class Worksheets(NamedTuple):
    stages: Mapping[str, str]  # each with its title
    make: Callable[[Experiment, ViewState, Collection[str]], Worksheet]


class Rival(NamedTuple):
    """Another kind of model for the same data, which Compare offers to set beside the present one."""

    title: str
    hint: str
    make: Callable[[], Experiment[Any]]


class Comparing(NamedTuple):
    """What Compare needs."""

    # A run at a glance, at a resolution of about so many cells along a side.
    portrait: Callable[[Experiment[Any], ViewState, int], Portrait]
    knobs: Mapping[str, Knob]
    usual_sweep: tuple[int, int]  # seeds and epochs
    rival: Callable[[Experiment[Any]], Rival] | None = None


@dataclass(frozen=True, eq=False)
class Family:
    name: str  # as in its models' `family`
    views: Mapping[str, ViewSpec]  # by name, in the order of their tabs
    state: type[FamilyState]  # its own part of the view state
    controls: Collection[str]  # those of `CONTROLS` that it has
    actions: str  # the module and function in `ui` that make its part of the menus
    goals: Mapping[str, Measure]
    health: HealthChecks
    narrator: Narration
    comparing: Comparing
    worksheets: Worksheets | None = None  # None where a pass is too long to do by hand

    @cached_property
    def absent_controls(self) -> frozenset[str]:
        return frozenset(CONTROLS).difference(self.controls)

    @cached_property
    def first_views(self) -> dict[str, str]:
        """For each pane, the view that is in front at first."""
        return {view.pane: view.name for view in reversed(list(self.views.values())) if not view.for_lessons}

    @property
    def main_view(self) -> str:
        """What a figure shows unless another view is chosen."""
        return self.first_views["plane"]

    def fitted(self, view: ViewState, experiment: Experiment) -> ViewState:
        """The view state for one of this family's experiments, whichever it came from."""
        return (view if isinstance(view.own, self.state) else replace(view, own=self.state())).fitted(experiment)

    def needs_health(self, view: ViewState) -> bool:
        return any(self.views[name].needs_health for name in view.showing if name in self.views)
