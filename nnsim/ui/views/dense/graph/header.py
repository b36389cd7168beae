"""The controls above the graph's columns: each layer's name, size and activation."""

from functools import partial

from PySide6.QtCore import QSize

from nnsim.analysis.dense.signals import layer_title
from nnsim.analysis.frame import Frame
from nnsim.engine.activations import ACTIVATIONS
from nnsim.model import limits
from nnsim.model.dense import layers
from nnsim.model.edits.change import change
from nnsim.ui.kit.theme import look, px
from nnsim.ui.kit.view import Outbox, View
from nnsim.ui.kit.widgets.boxes import column, row
from nnsim.ui.kit.widgets.buttons import Button, MenuButton, Picker, small
from nnsim.ui.kit.widgets.number_field import whole
from nnsim.ui.kit.widgets.stepper import Stepper
from nnsim.ui.kit.widgets.text import CENTRE, Readout
from nnsim.ui.views.dense.graph.layout import GraphLayout
from nnsim.ui.views.dense.graph.menus import curve_icon, fill_activation_menu, fill_layer_menu, too_deep

_ROOMY, _NARROW = 144, 74  # the distances between columns from which more controls fit


class LayerControls(View):
    def __init__(self, outbox: Outbox, layer: int) -> None:
        super().__init__(outbox)
        self.layer = layer
        self.title = Readout("muted", 12, align=CENTRE)
        self._sizing = Stepper("neuron", self._resize)
        self.fewer, self.count, self.more = self._sizing.fewer, self._sizing.field, self._sizing.more
        hint = "The function that this layer's neurons apply to their sums."
        self.activation = Picker("Activation", hint, lambda menu: fill_activation_menu(menu, self.frame, outbox, layer))
        hint = "This layer's activation and neurons."
        self.compact = MenuButton(
            "Layer", hint, lambda menu: fill_layer_menu(menu, self.frame, outbox, layer), kind="chip"
        )
        self.compact.setText("")
        self.compact.setMinimumWidth(1)
        self._caption = Readout(align=CENTRE)
        self._caption.hide()
        for widget in (self.fewer, self.count):
            self.control("neurons", widget)
        self.control("neurons", self.more, self._too_wide)
        self.control("activation", self.activation)
        self._top = row((self.title, 1), self._sizing, gap=0)
        self.setLayout(column(self._top, self.activation, self.compact, self._caption, None, gap=3))

    def arrange(self, frame: Frame, spacing: float) -> None:
        network = frame.experiment.network
        size, name = network.sizes[self.layer + 1], ACTIVATIONS[network.activations[self.layer]].title
        is_hidden, roomy, narrow = self.layer < network.depth - 1, spacing >= px(_ROOMY), spacing < px(_NARROW)
        title = layer_title(network, self.layer)
        short = str(size) if narrow else f"H{self.layer + 1}" if spacing >= px(114) else ""
        self.title.setText(title if roomy or not (is_hidden or narrow) else short)
        self.title.setVisible(bool(self.title.text()))
        self.title.setFixedHeight(px(20))
        self._sizing.setVisible(is_hidden and not narrow)
        self._sizing.show_count(size)
        self.activation.show_value(name)
        self.activation.setVisible(not narrow and "activation" not in frame.rules.hidden)
        if narrow and frame.ready:
            self.compact.setIcon(curve_icon(network.activations[self.layer], look.colours))
        self.compact.setAccessibleName(f"{title}: {name}")
        self.compact.setVisible(narrow)
        self.setFixedSize(min(px(122 if is_hidden else 104), int(spacing) - px(3)), px(52))
        spare = max(self.width() - self._sizing.sizeHint().width(), 0) // 2
        self._top.setContentsMargins(*(0 if roomy or narrow else min(px(9), spare), 0) * 2)

    def arrange_for_figure(self, frame: Frame, spacing: float) -> None:
        """Words in place of the controls."""
        network = frame.experiment.network
        self.title.setText(layer_title(network, self.layer))
        self._caption.setText(ACTIVATIONS[network.activations[self.layer]].title)
        for widget in (self._sizing, self.activation, self.compact, self._caption):
            widget.setVisible(widget is self._caption)
        self.setFixedSize(min(px(122), int(spacing)), px(52))

    def _resize(self, size: float) -> None:
        if not size:
            self.outbox.edit(change(layers.remove_layer, self.layer))
        elif isinstance(count := whole(size), int) and 0 < count <= limits.NEURONS.most:
            self.outbox.edit(change(layers.resize_layer, self.layer, count))
        else:
            self.outbox.complain(f"A layer takes a whole number of neurons, at most {limits.NEURONS.most}.")

    def _too_wide(self, frame: Frame) -> str:
        full = frame.experiment.network.sizes[self.layer + 1 :][:1] == (limits.NEURONS.most,)
        return f"A layer takes at most {limits.NEURONS.most} neurons." if full else ""


class Header(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.layers: list[LayerControls] = []
        self.inserts: list[Button] = []
        self.is_figure = False
        self._input = Readout("muted", 12, align=CENTRE)
        self._input.setParent(self)
        self._input.setText("Input")
        self.setFixedHeight(px(54))

    def arrange(self, frame: Frame, layout: GraphLayout) -> None:
        depth = frame.experiment.network.depth
        for layer in range(len(self.layers), depth):
            self.layers.append(self.part(LayerControls(self.outbox, layer)))
            adding = partial(self.outbox.edit, change(layers.insert_layer, layer))
            self.inserts.append(
                small(Button("Add a layer", "Add a hidden layer here.", adding, "plus-circle-outline", "quiet"))
            )
            self.inserts[-1].setIconSize(QSize(px(17), px(17)))
            for widget in (self.layers[-1], self.inserts[-1]):
                widget.setParent(self)
        self._input.setGeometry(round(layout.columns[0].x) - px(20), 0, px(40), px(20))
        edge = layout.columns[0].x
        for layer, (controls, insert) in enumerate(zip(self.layers, self.inserts, strict=True)):
            if layer < depth:
                controls.display(frame)
                (controls.arrange_for_figure if self.is_figure else controls.arrange)(frame, layout.spacing)
                left = min(round(layout.columns[layer + 1].x - controls.width() / 2), self.width() - controls.width())
                controls.move(left, 0)
                # Between the lists if there is room, or else between the titles.
                middle = (
                    (edge + left) / 2 if left - edge >= insert.width() else layout.columns[layer].x + layout.spacing / 2
                )
                insert.move(round(middle - insert.width() / 2), px(27) * (left - edge >= insert.width()))
                insert.raise_()
                insert.setEnabled(not (frame.rules.refusal("layers") or too_deep(frame)))
                has_room, edge = layout.spacing >= px(44), left + controls.width()
            controls.setVisible(layer < depth)
            insert.setVisible(layer < depth and has_room and not self.is_figure and "layers" not in frame.rules.hidden)
