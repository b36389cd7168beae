"""What the user is looking at. Changing it adds no undo step, and leaves the file saved."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

import numpy as np

from nnsim.analysis.bounds import Bounds
from nnsim.analysis.field import Slice
from nnsim.analysis.sides import Side
from nnsim.analysis.sweep import Sweep
from nnsim.engine.names import Flags, Integers
from nnsim.model.data.dataset import Dataset
from nnsim.model.experiment import Experiment
from nnsim.model.limits import LARGEST_VALUE

NO_POINTS: Integers = np.empty(0, np.int64)
_ROUNDING = 2.0**-52  # a margin below this share of a number is lost in its last digit
# Updates a second. 0 stands for flat out.
SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 20_000, 0)


@dataclass(frozen=True)
class FamilyState:
    """A family's own part of the view state. Its methods give an equal state where nothing has to change."""

    walk: int = 0  # the stage of the walkthrough

    def fitted(self, experiment: Experiment) -> Self:
        """Without what points at things that the model lacks."""
        return self

    def after(self, before: Experiment, after: Experiment) -> Self:
        """Once the experiment has changed, within the family."""
        return self

    def pictured(self, experiment: Experiment) -> Experiment:
        """The experiment as the pictures show it, in which a part may be switched off for a moment."""
        return experiment

    def without_hover(self) -> Self:
        return self

    def without_editor(self) -> Self:
        """With no weight open for typing."""
        return self

    def without_selection(self) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class ViewState:
    """The part that all families have, and in `own` the open family's."""

    own: FamilyState = field(default_factory=FamilyState)
    # The plane
    tool: str = "point"
    label: int = 0  # the class that new points get
    selection: Integers = field(default_factory=lambda: NO_POINTS)  # ids of points
    probe: tuple[float, ...] = ()  # a value for each input column
    axes: tuple[int, int] = (0, 1)  # the input columns across and up; (0, 0) with a single input
    output: int = 0  # the target shown, where regression has several
    bounds: Bounds | None = None  # the least that is in view; None until it is fitted
    flat: bool = False
    mark_wrong: bool = False
    show_test: bool = True
    snap: bool = False
    # The rest
    showing: frozenset[str] = frozenset()  # the names of the views that can be seen
    pinned: Experiment | None = None  # the run to compare with, at its first weights
    sweep: Sweep | None = None
    sweeping: bool = False  # the Compare view shows the sweep, and not the pinned run
    part: Side | Literal["all"] | None = None  # what Confusion counts; None is the held-out points, if any
    reveal_test: bool = False  # beside validation rows, the test score is covered until this is set
    show_updates: bool = False
    log_loss: bool = False
    decimals: int = 2
    speed: int = 1000

    def changed(self, **values: Any) -> Self:
        """With new values for fields of either part."""
        own = {part.name: values.pop(part.name) for part in fields(self.own) if part.name in values}
        return replace(self, **{"own": replace(self.own, **own), **values})

    def covers_test(self, dataset: Dataset) -> bool:
        """Whether no view may tell how the model does on the test rows."""
        return not self.reveal_test and can_cover_test(dataset)

    def uncovered_rows(self, dataset: Dataset) -> Flags:
        return ~dataset.test if self.covers_test(dataset) else np.ones(len(dataset), bool)

    def shown_rows(self, dataset: Dataset) -> Flags:
        """Those that pictures draw. Covered test points stay out, or their score could be counted by eye."""
        return self.uncovered_rows(dataset) if self.show_test else dataset.train

    def covered(self) -> Self:
        return replace(self, reveal_test=False) if self.reveal_test else self

    def covered_after(self, before: Experiment, after: Experiment) -> Self:
        """A test score is revealed for one model on one set of points. Any other starts covered."""
        old, new = (
            (e.network, e.encoding, e.dataset.inputs, e.dataset.targets, e.dataset.test, e.dataset.validation)
            for e in (before, after)
        )
        return self if all(one is other for one, other in zip(old, new, strict=True)) else self.covered()

    def slice(self, bounds: Bounds | None = None) -> Slice:
        """The plane on show, or another rectangle of it."""
        others = tuple(0.0 if place in self.axes else value for place, value in enumerate(self.probe))
        return Slice(bounds or self.bounds or Bounds(-1, 1, -1, 1), self.axes, others)

    def fitted(self, experiment: Experiment) -> Self:
        """This state without what points at things that the experiment lacks. Itself, if all is well."""
        dataset, own = experiment.dataset, self.own.fitted(experiment)
        fixes: dict[str, Any] = {} if own == self.own else {"own": own}
        if not 0 <= self.label < max(len(dataset.classes), 1):
            fixes["label"] = max(len(dataset.classes) - 1, 0)
        if not 0 <= self.output < len(dataset.target_columns):
            fixes["output"] = 0
        if self.part == "validation" and not dataset.validation_count:
            fixes["part"] = None
        if self.reveal_test and not can_cover_test(dataset):
            fixes["reveal_test"] = False
        if len(self.selection) and len(rows := dataset.rows_of(self.selection)) != len(self.selection):
            fixes["selection"] = dataset.ids[rows]
        if dataset.input_columns:
            fixes |= self._plane_fixes(dataset, fixes.get("output", self.output))
        return replace(self, **fixes) if fixes else self

    def _plane_fixes(self, dataset: Dataset, output: int) -> dict[str, Any]:
        width, fixes = len(dataset.input_columns), dict[str, Any]()
        is_fresh = self.axes == ViewState.axes and not self.probe and self.bounds is None
        is_valid = 0 <= min(self.axes) <= max(self.axes) < width and (width == 1 or self.axes[0] != self.axes[1])
        if is_fresh or not is_valid:
            fixes |= {"axes": usual_axes(dataset), "bounds": None}
        if not _is_row(self.probe, dataset):
            fixes["probe"] = usual_probe(dataset)
        if fixes.get("bounds", self.bounds) is None:
            fixes["bounds"] = fitting_bounds(dataset, fixes.get("axes", self.axes), output)
        return fixes


def can_cover_test(dataset: Dataset) -> bool:
    return bool(dataset.validation_count and dataset.test_count)


def _is_row(probe: tuple[float, ...], dataset: Dataset) -> bool:
    return len(probe) == len(dataset.input_columns) and all(
        value in range(len(column.categories)) if column.categories else abs(value) <= LARGEST_VALUE
        for value, column in zip(probe, dataset.input_columns, strict=True)
    )


def usual_axes(dataset: Dataset) -> tuple[int, int]:
    """The first two inputs, if possible ones that measure something."""
    sample = dataset.filled(np.s_[:: max(1, len(dataset) // 200)])
    places = range(min(len(dataset.input_columns), 40))
    coarse = [bool(dataset.input_columns[p].categories) or len(np.unique(sample[:, p])) < 8 for p in places]
    chosen = sorted(sorted(places, key=lambda place: coarse[place])[:2])
    return chosen[0], chosen[-1]


def probe_on(dataset: Dataset, row: int) -> tuple[float, ...]:
    """The probe has no gaps: it stands where the network sees the row."""
    return tuple(dataset.filled(row).tolist())


def usual_probe(dataset: Dataset) -> tuple[float, ...]:
    """On the plane, one of the points. With more inputs, the middle of the data, for a typical slice."""
    if not len(dataset):
        return tuple(0.0 if column.categories else 1.0 for column in dataset.input_columns)
    if len(dataset.input_columns) <= 2:
        return probe_on(dataset, len(dataset) * 3 // 4)
    sample = dataset.filled(np.s_[:: max(1, len(dataset) // 2000)])
    return tuple(np.sort(sample, axis=0)[len(sample) // 2].tolist())


def fitting_bounds(dataset: Dataset, axes: tuple[int, int], output: int = 0) -> Bounds:
    """The points with a margin around them."""
    across = dataset.filled(places=axes[0])
    if axes[0] != axes[1]:
        up = dataset.filled(places=axes[1])
    else:
        up = np.zeros(1) if dataset.classes else dataset.targets[:, output]
    edges = []
    for values in (across, up):
        low, high = (float(values.min()), float(values.max())) if len(dataset) else (-2.5, 2.5)
        margin = (high - low) * (0.5 if len(dataset) in range(1, 9) else 0.1)
        margin = margin if margin > abs(high) * _ROUNDING else max(1.0, abs(high) / 2)
        edges += [low - margin, high + margin]
    return Bounds(*edges)


def view_after(view: ViewState, before: Experiment, after: Experiment) -> ViewState:
    """The view state once the experiment has changed. Other data gets a fitted view of its own."""
    old, new, view = before.dataset, after.dataset, view.covered_after(before, after)
    if before.network.family != after.network.family:
        view = replace(view, pinned=None, sweep=None)
    if (old.name, old.input_columns, old.task, old.layout) != (new.name, new.input_columns, new.task, new.layout) or (
        (old.recipe and old.recipe.name) != (new.recipe and new.recipe.name)
    ):
        view = replace(view, selection=NO_POINTS, probe=(), axes=ViewState.axes, bounds=None, label=0)
    if old.recipe != new.recipe:
        view = replace(view, selection=NO_POINTS)  # the ids now belong to other points
    elif view.probe and (old.inputs is not new.inputs or old.fills != new.fills):
        view = _following_its_point(view, old, new)
    own = view.own.after(before, after) if before.network.family == after.network.family else FamilyState()
    return view if own == view.own else replace(view, own=own)


def _following_its_point(view: ViewState, old: Dataset, new: Dataset) -> ViewState:
    """The probe moves with the point that it is on, and always with the only point of a worked example."""
    is_one = len(view.selection) == 1
    rows = old.rows_of(view.selection) if is_one else np.flatnonzero(old.filled(places=0) == view.probe[0])
    rows = np.arange(1) if len(old) == 1 else rows[(old.filled(rows) == view.probe).all(axis=1)][:1]
    moved = new.rows_of(old.ids[rows])
    if not len(moved) or np.array_equal(old.filled(rows), new.filled(moved)):
        return view
    # A worked example's plane is fitted around its one point, which a typed number can take far away.
    (x, y), edges = new.filled(moved[0], list(view.axes)), view.bounds
    is_lost = len(new) == 1 and edges and not (edges.left < x < edges.right and edges.bottom < y < edges.top)
    return replace(view, probe=probe_on(new, moved[0]), bounds=None if is_lost else edges)


def keeps_angles(experiment: Experiment, view: ViewState) -> bool:
    """Whether both axes get the same scale, so that a circle is round. Not where the units differ."""
    if view.bounds is None or view.axes[0] == view.axes[1] or experiment.encoding.input_scale:
        return False
    left, right, bottom, top = view.bounds
    return 0.25 < (right - left) / (top - bottom) < 4


def square_slice(experiment: Experiment, view: ViewState) -> Slice:
    """What small pictures of the plane show."""
    plane = view.slice()
    return plane._replace(bounds=plane.bounds.widened(1, 1)) if keeps_angles(experiment, view) else plane


def chosen_row(dataset: Dataset, view: ViewState) -> int:
    """The first selected point, or else the first training point. The data must not be empty."""
    selected = dataset.rows_of(view.selection[:1])
    return int(selected[0] if len(selected) else dataset.train.argmax())


def selecting(dataset: Dataset, ids: Integers) -> dict[str, Any]:
    """The fields that select some points. A single point also takes the probe."""
    rows = dataset.rows_of(ids)
    probe = {"probe": probe_on(dataset, rows[0])} if len(rows) == 1 and dataset.input_columns else {}
    return {"selection": dataset.ids[rows], **probe}


def neighbouring_point(dataset: Dataset, view: ViewState, way: int, start: int = -1) -> dict[str, Any]:
    """The fields that select the row after or before the selected one, or after `start` if there is none."""
    rows = dataset.rows_of(view.selection[:1])
    return (
        selecting(dataset, dataset.ids[[(int(rows[0] if len(rows) else start) + way) % len(dataset)]])
        if len(dataset)
        else {}
    )


def lively_speed(experiment: Experiment) -> int:
    """The usual speed or, for large data, one at which the epochs still go by briskly. Flat out, if that is less."""
    least = max(ViewState.speed, 30 * experiment.updates_per_epoch)
    seconds = 3e-9 * experiment.network.forward_cost * min(experiment.settings.batch_size, len(experiment.dataset))
    return next((speed for speed in SPEEDS if speed >= least and speed * seconds < 1), 0)
