"""The Boundary view: tools, plane, slice and legend together."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.field import Field, Slice, compute_field
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import ViewState, keeps_angles
from nnsim.model.data.dataset import Dataset
from nnsim.model.edits import points
from nnsim.model.edits.change import change
from nnsim.model.notation import brief, counted, shared_digits
from nnsim.session.background import Job
from nnsim.ui.kit.drawing.canvas import is_exporting
from nnsim.ui.kit.drawing.shades import Pixels, shade_field
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Needs, Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Button, MenuButton, Toggle, entry
from nnsim.ui.views.plane.legend import Legend
from nnsim.ui.views.plane.overlay import Overlay
from nnsim.ui.views.plane.slicing import Slicing
from nnsim.ui.views.plane.surface import PlaneSurface
from nnsim.ui.views.plane.switches import SWITCHES
from nnsim.ui.views.plane.tools import TOOLS

# The time for one picture, in nanoseconds: within a frame, at first in the background, and when all is still.
_LIVE, _COARSE, _SHARP = 1_600_000, 20_000_000, 1_500_000_000
_LIVE_SIDES = (36, 100)
_STILL_AFTER = 90  # milliseconds


class _Picture(NamedTuple):
    plane: Slice
    pixels: Pixels | None
    field: Field | None


def _picture(overlay: Overlay, frame: Frame, plane: Slice, side: int) -> _Picture:
    experiment, view = frame.pictured, frame.view
    if (pixels := overlay.shading(frame, plane, side)) is not None:
        return _Picture(plane, pixels, None)
    field = compute_field(experiment, plane, side, view.output)
    return _Picture(plane, shade_field(field, experiment, view.flat, view.output), field)


class BoundaryView(View):
    def __init__(self, outbox: Outbox, overlay: Overlay | None = None) -> None:
        super().__init__(outbox)
        overlay = overlay or Overlay()
        self.plot, self._overlay = PlaneSurface(outbox, overlay), overlay
        self.plot.moved.connect(lambda bounds: outbox.adjust(bounds=bounds))
        self.plot.resized.connect(self._resized)
        self.legend, self.slicing = self.part(Legend(outbox)), self.part(Slicing(outbox))
        self._job = Job(self, self._show_picture)
        self._plane: Slice | None = None

        self.tools: dict[str, Toggle] = {}
        for name, tool in TOOLS.items():
            choose = partial(lambda name, _on: outbox.adjust(tool=name), name)
            self.tools[name] = Toggle(
                tool.title, f"{tool.title} ({tool.key}): {tool.hint}", choose, tool.symbol, "quiet"
            )
            self.control("points" if tool.edits else "", self.tools[name])
        self.snap = Toggle("Snap to grid", SWITCHES["snap"].hint, lambda on: outbox.adjust(snap=on), "grid", "quiet")
        fit = Button(
            "Fit", "Fit the view to the points.", lambda: outbox.adjust(bounds=None), "fit-to-screen-outline", "quiet"
        )
        wipe = Button(
            "Clear", "Remove all points.", lambda: outbox.edit(change(points.clear_points)), "delete-outline", "quiet"
        )
        self.control("points", wipe, lambda frame: "" if len(frame.experiment.dataset) else "There are no points.")
        options = MenuButton("Show", "Choose what the plane shows.", self._list_switches, "eye-outline", "quiet")
        self._tool_strip = boxed(column(*self.tools.values(), 8, self.snap, fit, options, wipe, None, gap=1))
        self._tool_strip.setMinimumHeight(1)
        plane = column((self.plot, 1), self.slicing, self.legend, gap=3)
        self.setLayout(row(self._tool_strip, (plane, 1), gap=4, margins=(6, 6, 8, 6)))
        self.setFocusProxy(self.plot)

    def hint(self) -> str:
        return self.plot.hint() if hasattr(self.plot.contents, "frame") else ""

    def needs(self) -> Needs:
        return Needs(px(290), px(200 + 70 * Slicing.is_needed(self.frame)))

    def figure(self) -> QWidget:
        self._tool_strip.hide()
        self.slicing.setMaximumHeight(0)
        self.legend.strip_for_figure()
        return self

    def figure_state(self, view: ViewState) -> ViewState:
        """The probe would go unexplained."""
        return view.changed(tool="pan")

    def redraw(self, old: Frame | None, new: Frame) -> None:
        view, dataset = new.view, new.experiment.dataset
        steady = is_steady(old, new)
        self.plot.contents.show(old, new)
        if not steady:
            for name, button in self.tools.items():
                button.setChecked(TOOLS[name] is self.plot.tool)
            self.snap.setChecked(view.snap)
            self.slicing.setVisible(Slicing.is_needed(new))
            across, up = (dataset.input_columns[axis] for axis in view.axes)
            if view.axes[0] == view.axes[1]:
                up = up._replace(
                    name="" if dataset.classes else dataset.target_columns[view.output].name, categories=()
                )
            notes = [_gaps_note(dataset, axis) for axis in dict.fromkeys(view.axes)]
            equal = keeps_angles(new.experiment, view)
            self.plot.show_region(
                view.slice().bounds, equal, (across.name, up.name), (across.categories, up.categories), notes
            )
            self.plot.contents.caption = self._overlay.caption(new) or self._caption(new)
            if (old is not None and differs(old, new, lambda f: f.view.axes)) or _is_other_data(old, new):
                self._show_picture(_Picture(view.slice(), None, None))
        changed = differs(old, new, lambda f: (f.experiment.network, f.experiment.encoding, f.view.flat, f.view.output))
        changed = changed or differs(old, new, self._overlay.shading_state)
        recoloured = differs(old, new, lambda f: f.experiment.dataset) and (
            not dataset.classes or old is None or old.experiment.dataset.colours != dataset.colours
        )
        paused = old is not None and old.running and not new.running
        if changed or recoloured or paused or self._plane != view.slice(self.plot.mapping.bounds):
            self._compute(new, steady)
        self.plot.refresh()

    def _resized(self) -> None:
        if self.isVisible() and hasattr(self.plot.contents, "frame"):
            self._compute(self.frame, False)

    def _compute(self, frame: Frame, steady: bool) -> None:
        """A quick picture at once, if the network is small enough, and a sharp one when things are still."""
        if not frame.ready:
            return
        self._plane = plane = frame.view.slice(self.plot.mapping.bounds)
        cost = frame.experiment.network.forward_cost
        pixels = int(max(self.plot.mapping.rect.size().toTuple()) * self.devicePixelRatioF())
        live, coarse, sharp = (int(np.sqrt(budget / cost)) for budget in (_LIVE, _COARSE, _SHARP))
        sides = [] if live >= _LIVE_SIDES[0] else [min(max(coarse, 16), _LIVE_SIDES[1])]
        if not sides:
            self._job.start(lambda: [_picture(self._overlay, frame, plane, min(live, _LIVE_SIDES[1]))], quick=True)
        if not frame.running or 0 < frame.view.speed <= 5:
            sides.append(max(min(sharp, pixels, 900), 24))

        def work() -> Iterator[_Picture]:
            return (_picture(self._overlay, frame, plane, side) for side in sides)

        if sides:
            is_refinement = live >= _LIVE_SIDES[0]
            self._job.start(work, steady=steady and not is_refinement, delay=_STILL_AFTER if is_refinement else 0)

    def _show_picture(self, picture: _Picture) -> None:
        self.plot.contents.field = picture.field
        self.plot.show_picture(picture.pixels, picture.plane.bounds)

    def _list_switches(self, menu: QMenu) -> None:
        frame = self.frame
        for name, switch in self._overlay.switches.items():
            on = switch.is_on(frame.view)
            if name not in frame.rules.hidden and name != "snap":
                why_disabled = frame.rules.refusal(name) or switch.why_disabled(frame)
                entry(menu, switch.title, partial(self.outbox.adjust, **{name: not on}), switch.hint, on, why_disabled)

    @staticmethod
    def _caption(frame: Frame) -> str:
        view = frame.view
        dataset, columns = frame.experiment.dataset, frame.experiment.dataset.input_columns
        if is_exporting() and 2 < len(columns) <= 4:  # a figure has no sliders to say where the slice is
            held = [place for place in range(len(columns)) if place not in view.axes]
            return "Shading at " + ", ".join(
                f"{columns[place].name} = {_cell_text(dataset, place, view.probe[place])}" for place in held
            )
        if len(columns) > 2:
            return "Shading: a slice through the probe"
        return "" if len(dataset) else "Click to place points"


def _cell_text(dataset: Dataset, place: int, value: float) -> str:
    categories = dataset.input_columns[place].categories
    return categories[int(value)] if categories else brief(value, 3 + shared_digits(value, dataset.spread(place)))


def _gaps_note(dataset: Dataset, place: int) -> str:
    """The rows with a gap lie in a line, which needs a word."""
    if dataset.fills is None or not (count := int(np.isnan(dataset.inputs[:, place]).sum())):
        return ""
    return f"{counted(count, 'gap')} at {_cell_text(dataset, place, dataset.fills[place])}"


def _is_other_data(old: Frame | None, new: Frame) -> bool:
    return old is not None and old.experiment.dataset.input_columns != new.experiment.dataset.input_columns
