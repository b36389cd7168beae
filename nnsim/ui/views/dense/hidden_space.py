"""The Hidden space view: the points and a grid, as a layer sees them."""

from functools import partial

import numpy as np
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.dense.hidden import HiddenSpace, hidden_space, point_count
from nnsim.analysis.dense.signals import layer_title
from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import selecting
from nnsim.session.background import Job
from nnsim.ui.kit.drawing.canvas import Mapping, draw_curve
from nnsim.ui.kit.drawing.markers import SELECTED, draw_markers, draw_probe, experiment_markers, usual_radius
from nnsim.ui.kit.drawing.plot import Plot
from nnsim.ui.kit.theme import colour, hairline, pen, px
from nnsim.ui.kit.view import Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Picker, entry
from nnsim.ui.kit.widgets.slider import Slider
from nnsim.ui.kit.widgets.text import Readout, label
from nnsim.ui.views.plane.legend import Key

_QUICK_NANOSECONDS = 1_500_000
_STEPS = 40  # of the slider, from one layer to the next


class _SpacePlot(Plot):
    def __init__(self, owner: HiddenSpaceView) -> None:
        super().__init__("Hidden space", owner.paint_space)
        self._owner = owner

    def pressed(self, event: QMouseEvent) -> None:
        if (space := self._owner.space) and len(space.rows):
            distances = np.hypot(*(self.mapping.pixels(space.points) - event.position().toTuple()).T)
            ids = space.experiment.dataset.ids[space.rows[[distances.argmin()]]][: int(distances.min() < px(12))]
            self._owner.outbox.adjust(**selecting(self._owner.frame.experiment.dataset, ids))


def _shown(frame: Frame) -> tuple[object, ...]:
    experiment, view, dense = frame.experiment, frame.view, dense_state(frame.view)
    return (
        *(experiment.network, experiment.dataset, experiment.encoding),
        *(view.probe, view.bounds, view.axes, view.selection, view.show_test, view.reveal_test),
        *(dense.morph, dense.hidden_axes, dense.muted),
    )


class HiddenSpaceView(View):
    calm_seconds = 0.03

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.space: HiddenSpace | None = None
        self.plot, self._job = _SpacePlot(self), Job(self, self._show_space)
        hint = "Slide from layer to layer, and watch the classes being pulled apart."
        self.morph = Slider("Layer", hint, self._slide)
        self.morph.setSingleStep(_STEPS // 4)
        self._layer = Readout(room="Hidden 12")
        self.pickers = [
            Picker(name, "What this axis shows.", partial(self._list_axes, side), "component 1")
            for side, name in enumerate(("Across", "Up"))
        ]
        axes = row(label("Across", "muted", 12), (self.pickers[0], 1), label("Up", "muted", 12), (self.pickers[1], 1))
        sliding = row(label("Seen by", "muted", 12), self._layer, (self.morph, 1))
        self._choices, self._key = boxed(column(sliding, axes)), Key()
        self._key.names_classes = self._key.always_heat = True
        self._key.hide()
        self.setLayout(column((self.plot, 1), self._choices, self._key, margins=(8, 6, 10, 8)))
        self.setFocusProxy(self.morph)

    def figure(self) -> QWidget:
        self._choices.hide()
        self._key.show()
        return self

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not differs(old, new, _shown):
            return
        experiment, view = new.pictured, new.view
        depth = experiment.network.depth
        if not self._key.isHidden():
            self._key.show_frame(new)
        self.morph.set_span(0, depth, depth * _STEPS)
        self.morph.show_value(dense_state(view).morph)
        self._layer.setText(layer_title(experiment.network, self._nearest() - 1))
        for side, picker in enumerate(self.pickers):
            chosen = self._axes()
            picker.show_value(f"neuron {chosen[side] + 1}" if chosen else f"component {side + 1}")
        why_not = "" if experiment.encoding.features else "No input is switched on, so every point looks the same."
        self.plot.show_message(why_not if new.ready else "Preparing…")
        if why_not or not new.ready:
            self._job.cancel()
            return
        if differs(old, new, lambda f: f.experiment.dataset) or (
            old and old.experiment.network.sizes != experiment.network.sizes
        ):
            self.space = None
        quick = (point_count(experiment) + 800) * experiment.network.forward_cost < _QUICK_NANOSECONDS
        self._job.start(lambda: [hidden_space(experiment, view)], quick, is_steady(old, new))

    def paint_space(self, painter: QPainter, mapping: Mapping) -> None:
        if (space := self.space) is None:
            return
        painter.setPen(pen(colour("muted", 0.4), hairline()))
        for line in mapping.pixels(space.grid):
            draw_curve(painter, line)
        dataset, pixels, radius = space.experiment.dataset, mapping.pixels(space.points), usual_radius(len(space.rows))
        markers, kinds = experiment_markers(space.experiment, self.frame.view.output, by_height=False)
        draw_markers(painter, mapping.rect, pixels, markers, kinds[space.rows], radius)
        chosen = np.isin(dataset.ids[space.rows], self.frame.view.selection)
        draw_markers(painter, mapping.rect, pixels[chosen], (SELECTED,), 0, radius + px(4))
        if self._key.isHidden():
            draw_probe(painter, mapping.pixel(*space.probe.tolist()), radius + px(4))

    def _show_space(self, space: HiddenSpace) -> None:
        self.space = space
        self.plot.show_region(space.bounds, False, space.titles)
        self.plot.refresh()

    def _slide(self, morph: float) -> None:
        """It rests a moment on each layer."""
        self.outbox.adjust(morph=float(round(morph)) if abs(morph - round(morph)) < 0.06 else morph)

    def _nearest(self) -> int:
        return min(round(dense_state(self.frame.view).morph), self.frame.experiment.network.depth)

    def _axes(self) -> tuple[int, int] | None:
        size, chosen = self.frame.experiment.network.sizes[self._nearest()], dense_state(self.frame.view).hidden_axes
        return chosen if chosen and max(chosen) < size else (0, min(1, size - 1)) if chosen or size <= 2 else None

    def _list_axes(self, side: int, menu: QMenu) -> None:
        size, current = self.frame.experiment.network.sizes[self._nearest()], self._axes()
        why_disabled = "With so few neurons, all of the layer can be shown as it is." if size <= 2 else ""
        hint = "The two directions in which the points are spread most."
        entry(
            menu,
            "Principal components",
            partial(self.outbox.adjust, hidden_axes=None),
            hint,
            current is None,
            why_disabled,
        )
        for place in range(size):
            pair = list(current or (0, 1))
            pair[1 - side], pair[side] = pair[side] if pair[1 - side] == place else pair[1 - side], place
            entry(
                menu,
                f"Neuron {place + 1}",
                partial(self.outbox.adjust, hidden_axes=tuple(pair)),
                checked=current is not None and current[side] == place,
            )
