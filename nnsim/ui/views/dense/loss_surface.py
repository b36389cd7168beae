"""The Loss surface view: the loss over two parameters, the path of training and the way downhill."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.bounds import Bounds
from nnsim.analysis.dense.signals import layer_title, parameter_symbol, parameter_title
from nnsim.analysis.dense.surface import Pair, Surface, chosen_pair, framing, rough_path, surfaces
from nnsim.analysis.frame import Frame
from nnsim.model.dense.network import Neuron
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.notation import brief
from nnsim.model.training import obstacle
from nnsim.session.background import Job
from nnsim.ui.kit.drawing.canvas import Mapping, draw_arrow, draw_caption, draw_curve, polygon
from nnsim.ui.kit.drawing.plot import Plot
from nnsim.ui.kit.drawing.shades import shade_signed
from nnsim.ui.kit.theme import colour, hairline, look, pen, px
from nnsim.ui.kit.view import Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Button, Picker, entry, new_menu
from nnsim.ui.kit.widgets.text import label, tip


class _Map(Plot):
    def __init__(self, owner: LossSurfaceView) -> None:
        super().__init__("Loss surface", owner.paint_map)
        self._owner, self._gesture = owner, object()
        self.setToolTip(tip("Darker is a higher loss. Click to move the two parameters there. The wheel zooms."))

    def pressed(self, event: QMouseEvent) -> None:
        self._gesture = object()
        self.dragged(event)

    def dragged(self, event: QMouseEvent) -> None:
        pair = self._owner.pair
        if pair and event.buttons() & Qt.MouseButton.LeftButton and self.mapping.rect.contains(event.position()):
            values = dict(zip(pair, self.mapping.place(event.position()).round(4).tolist(), strict=True))
            self._owner.outbox.edit(change(weights.set_parameters, values).within(self._gesture))


class LossSurfaceView(View):
    calm_seconds = 0.03

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.surface: Surface | None = None
        self.pair: Pair | None = None
        self._region: Bounds | None = None
        self._path = np.zeros((1, 2))
        self.plot, self._job = _Map(self), Job(self, self._show_surface)
        self.plot.moved.connect(self._move_to)
        self.plot.resized.connect(lambda: self._move_to(self._region) if self.isVisible() and self.pair else None)
        self.pickers = [
            Picker(
                name,
                "The weight or bias on this axis. Selecting one in the graph works too.",
                partial(self._list_layers, side),
            )
            for side, name in enumerate(("Across", "Up"))
        ]
        fit = Button(
            "Fit",
            "Fit the map to the path of training.",
            partial(self._move_to, None),
            "fit-to-screen-outline",
            "quiet",
        )
        axes = row(
            label("Across", "muted", 12), (self.pickers[0], 1), label("Up", "muted", 12), (self.pickers[1], 1), fit
        )
        self.setLayout(column((self.plot, 1), boxed(axes), margins=(8, 6, 8, 8)))
        self.setFocusProxy(self.pickers[0])

    def figure(self) -> QWidget:
        return self.plot

    def redraw(self, old: Frame | None, new: Frame) -> None:
        experiment, pair = new.experiment, chosen_pair(new.experiment.network, new.view)
        if (
            pair == self.pair
            and not differs(
                old,
                new,
                lambda f: (f.experiment.network, f.experiment.dataset, f.experiment.encoding, f.experiment.settings),
            )
            and old
            and old.running == new.running
        ):
            return
        problem = obstacle(experiment)
        why_not = problem.value if problem else "" if pair else "The network has fewer than two parameters."
        self.plot.show_message(why_not if new.ready else "Preparing…")
        if why_not or not new.ready or not pair:
            self._job.cancel()
            self.pair = None
            return
        if (
            pair != self.pair
            or differs(old, new, lambda f: f.experiment.encoding)
            or (old and old.experiment.dataset.name != experiment.dataset.name)
        ):
            self._region = None
        # A move over the map changes nothing of it. Any other edit does, and the old map must not linger.
        moved_only = pair == self.pair and old is not None and self._same_map(old, new, pair)
        if not (moved_only or is_steady(old, new) or (old and old.generation == new.generation and pair == self.pair)):
            self.surface = None
            self.plot.show_picture(None)
        self.pair, self._path = pair, rough_path(new.timeline, experiment, pair)
        for picker, parameter in zip(self.pickers, pair, strict=True):
            picker.show_value(parameter_title(experiment.network, parameter))
        self._compute(framing(self._path, self._region), is_steady(old, new), moved_only and not new.running)

    def paint_map(self, painter: QPainter, mapping: Mapping) -> None:
        surface, path = self.surface, mapping.pixels(self._path)
        painter.setPen(pen(colour("text", 0.3), hairline()))
        for line in surface.lines if surface else ():
            draw_curve(painter, mapping.pixels(line))
        painter.setPen(pen("text", 1.4))
        draw_curve(painter, path)
        painter.setPen(pen("text", 4.5, dotting=True))
        painter.drawPoints(polygon(path[:60]))
        here = QPointF(*path[-1])
        if surface and 0 < (steepness := float(np.hypot(*surface.gradient))) < np.inf:
            way = QPointF(-surface.gradient[0], surface.gradient[1]) / steepness
            draw_arrow(painter, here, here + way * px(46), "negative", 2.4)
        painter.setPen(pen("panel", 1.5))
        painter.setBrush(colour("negative"))
        painter.drawEllipse(here, px(6), px(6))
        if surface:
            rows = self.frame.experiment.dataset.train_count
            sample = f" on {surface.rows_used:,} of {rows:,} points" if surface.rows_used < rows else ""
            text = (
                f"Loss {brief(surface.losses.min())} (light) to "
                f"{brief(surface.losses.max())}{sample} · arrow: −gradient"
            )
            if look.colours.panel != "#ffffff":
                text = text.replace("light", "dark")
            draw_caption(painter, mapping.rect, text)

    @staticmethod
    def _same_map(old: Frame, new: Frame, pair: Pair) -> bool:
        before, after = old.experiment.network, new.experiment.network
        if (
            differs(old, new, lambda f: (f.experiment.dataset, f.experiment.encoding))
            or old.experiment.loss != new.experiment.loss
        ):
            return False
        if (before.sizes, before.activations) != (after.sizes, after.activations):
            return False
        return set(np.flatnonzero(before.parameters != after.parameters)[:3].tolist()) <= set(map(after.index, pair))

    def _move_to(self, bounds: Bounds | None) -> None:
        self._compute(bounds or framing(self._path, None), False, False)

    def _compute(self, region: Bounds, steady: bool, keep_map: bool) -> None:
        frame, pair = self.frame, self.pair
        if pair is None:
            return
        self._region, network = region, frame.experiment.network
        self.plot.show_region(region, True, (parameter_title(network, pair[0]), parameter_title(network, pair[1])))
        bounds = self.plot.mapping.bounds
        self._keep_sharper = keep_map
        self._job.start(lambda: surfaces(frame.experiment, frame.timeline, pair, bounds, frame.running), steady=steady)
        self.plot.refresh()

    def _show_surface(self, surface: Surface) -> None:
        old = self.surface
        if self._keep_sharper and old and old.bounds == surface.bounds and old.losses.size > surface.losses.size:
            surface = replace(surface, losses=old.losses, lines=old.lines)
        self.surface = surface
        if not self.frame.running:
            self._path = surface.path
        heights = np.sqrt((surface.losses - surface.losses.min()) / (np.ptp(surface.losses) or 1))
        self.plot.show_picture(shade_signed(heights, positive="accent", strength=0.6), surface.bounds)

    def _list_layers(self, side: int, menu: QMenu) -> None:
        network = self.frame.experiment.network
        for layer in range(network.depth):
            neurons = new_menu(menu, layer_title(network, layer))
            menu.addMenu(neurons)
            for place in range(network.sizes[layer + 1]):
                own = new_menu(neurons, f"Neuron {place + 1}")
                own.aboutToShow.connect(partial(self._list_parameters, side, own, Neuron(layer, place)))
                neurons.addMenu(own)

    def _list_parameters(self, side: int, menu: QMenu, neuron: Neuron) -> None:
        menu.clear()
        network, pair = self.frame.experiment.network, self.pair
        for parameter in network.parameters_of(neuron) if pair and network.has(neuron) else ():
            assert pair
            other = pair[side] if parameter == pair[1 - side] else pair[1 - side]
            across, up = (other, parameter) if side else (parameter, other)
            choose = partial(self.outbox.adjust, neuron=across.neuron, parameter=across, second=up)
            entry(menu, parameter_symbol(parameter), choose, checked=parameter == pair[side])
