"""The controls above a layer's column."""

from PySide6.QtCore import QSize

from nnsim.analysis.convolutional.inspection import layer_title
from nnsim.analysis.convolutional.notices import layer_words
from nnsim.model.convolutional import layers
from nnsim.model.convolutional.convnet import Conv, ConvNet, Dense, Layer, Pool
from nnsim.model.edits.change import change
from nnsim.ui.kit.theme import font, px
from nnsim.ui.kit.view import Outbox, View
from nnsim.ui.kit.widgets.boxes import column, row
from nnsim.ui.kit.widgets.buttons import Button, MenuButton, Picker, small
from nnsim.ui.kit.widgets.number_field import whole
from nnsim.ui.kit.widgets.stepper import Stepper
from nnsim.ui.kit.widgets.text import CENTRE, Readout, label
from nnsim.ui.views.convolutional.menus import fill_insert_menu, fill_layer_menu
from nnsim.ui.views.convolutional.network.layout import header_width

_HINTS = {
    Conv: "This layer's filter size, stride, padding and activation.",
    Pool: "How this layer shrinks each map: the size of its patches, and what it keeps of each.",
    Dense: "This layer's activation.",
}


class LayerHeader(View):
    """For one kind of layer. In a figure, words take the place of the controls."""

    def __init__(self, outbox: Outbox, layer: int, kind: type[Layer], is_figure: bool) -> None:
        super().__init__(outbox)
        self.layer, self._title, self._words = layer, label(kind.__name__, "muted", 12), Readout(size=12, align=CENTRE)
        self.stepper = Stepper("filter" if kind is Conv else "neuron", self._resize)
        self.picker = Picker(kind.__name__, _HINTS[kind], lambda menu: fill_layer_menu(menu, self.frame, outbox, layer))
        self.picker.setFont(font(12.5))
        self._title.setFixedHeight(px(20))
        top = row(None, self._title, self.control("neurons", self.stepper), None, gap=0)
        self.setLayout(column(top, self.control("layers", self.picker), self._words, None, gap=3))
        self.stepper.setVisible(kind is not Pool and not is_figure)
        self.picker.setVisible(not is_figure)
        self._words.setVisible(is_figure)

    def arrange(self, network: ConvNet, is_narrow: bool) -> None:
        own = network.architecture.layers[self.layer]
        words = layer_words(own).partition(" ")[0] if is_narrow else layer_words(own)
        self.setFixedSize(header_width(type(own), is_narrow), px(52))
        self._title.setVisible(not is_narrow or self.stepper.isHidden())
        self.stepper.show_count(network.architecture.maps[self.layer + 1][-1])
        self.picker.show_value(words)
        self.picker.setMinimumWidth(1)
        self.picker.setAccessibleName(layer_title(network, self.layer))
        self._words.setText(words)

    def _resize(self, count: float) -> None:
        resize = change(layers.resize_layer, self.layer, whole(count))  # type: ignore[arg-type]
        self.outbox.edit(resize if count else change(layers.remove_layer, self.layer))


def insert_button(owner: View, place: int) -> Button:
    made = MenuButton(
        "Add a layer",
        "Add a layer here.",
        lambda menu: fill_insert_menu(menu, owner.frame, owner.outbox, place),
        "plus-circle-outline",
        "quiet",
    )
    small(made).setIconSize(QSize(px(17), px(17)))
    return made
