"""The menus for a convolutional network's layers, filters and weights."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.analysis.convolutional.inspection import layer_at, places_of
from nnsim.analysis.convolutional.view_state import Spot
from nnsim.analysis.frame import Frame
from nnsim.engine.activations import HIDDEN_ACTIVATIONS
from nnsim.engine.names import Choice
from nnsim.errors import NnsimError
from nnsim.model.convolutional import layers
from nnsim.model.convolutional.convnet import Conv, ConvNet, Dense, Layer, Pool
from nnsim.model.edits import weights
from nnsim.model.edits.change import Change, change
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import add_choices, entry, new_menu
from nnsim.ui.views.convolutional.frames import network_in
from nnsim.ui.views.weight_menus import offer

_KINDS: dict[type[Layer], Choice] = {
    Conv: Choice(
        "Convolution", "Filters that slide over the picture, each making a map of where it finds its pattern."
    ),
    Pool: Choice("Pooling", "Shrinks each map, so that a small move changes less."),
    Dense: Choice("Dense layer", "Neurons that each see every value before them."),
}
# For each kind of layer and each of its numbers: the title, the tool tip and the values on offer.
_NUMBERS: dict[type[Layer], Mapping[str, tuple[str, str, tuple[int, ...]]]] = {
    Conv: {
        "size": ("Filter size", "How many pixels a filter covers, across and down.", (1, 2, 3, 4, 5, 7, 9, 11)),
        "stride": ("Stride", "How many pixels the filter moves at a time.", (1, 2, 3, 4)),
        "padding": ("Padding", "How many pixels of 0 are put around the picture.", (0, 1, 2, 3, 4, 5)),
    },
    Pool: {"size": ("Size", "How many values across and down become one.", (2, 3, 4, 5, 6, 7, 8))},
    Dense: {},
}
_POOLING = {
    "max": Choice("Max", "Keeps the largest value of each patch."),
    "average": Choice("Average", "Keeps the mean of each patch."),
}


def _why_not(attempt: Callable[[], object]) -> str:
    try:
        attempt()
    except NnsimError as error:
        return str(error)
    return ""


def fill_insert_menu(menu: QMenu, frame: Frame, outbox: Outbox, place: int) -> None:
    for kind, choice in _KINDS.items():
        why_not = _why_not(partial(layers.inserted, network_in(frame).architecture, place, kind))
        offer(menu, frame, outbox, choice.title, change(layers.insert_layer, place, kind), why_not, choice.hint)


def fill_layer_menu(menu: QMenu, frame: Frame, outbox: Outbox, layer: int) -> None:
    shape = network_in(frame).architecture
    own = shape.layers[layer]

    def set_to(name: str, value: object) -> None:
        outbox.edit(change(layers.change_layer, layer, **{name: value}))

    for name, (title, hint, usual) in _NUMBERS[type(own)].items():
        now = getattr(own, name)
        menu.addMenu(values := new_menu(menu, f"{title}: {now}"))
        for value in sorted({*usual, now}):
            why_not = _why_not(partial(layers.altered, shape, layer, **{name: value}))
            text = (f"{value}×{value}" if name == "size" else str(value)) + " (does not fit)" * bool(why_not)
            entry(values, text, partial(set_to, name, value), hint, value == now, why_not)
    menu.addSeparator()
    if isinstance(own, Pool):
        add_choices(menu, _POOLING, own.kind, partial(set_to, "kind"))
    else:
        add_choices(menu, HIDDEN_ACTIVATIONS, own.activation, partial(set_to, "activation"))
    menu.addSeparator()
    why_not = _why_not(partial(layers.removed, shape, layer))
    offer(menu, frame, outbox, "Remove this layer", change(layers.remove_layer, layer), why_not)


def unit_places(network: ConvNet, spot: Spot) -> list[int]:
    """Of a filter's or a neuron's weights and its bias. Pooling and the input have none."""
    if spot.layer < 0 or not (tensors := network.tensors_of_layer(spot.layer)):
        return []
    return [*places_of(network, spot.layer, spot.channel).tolist(), tensors[1].start + spot.channel]


def locking(network: ConvNet, places: list[int]) -> tuple[str, Change]:
    is_locked = bool(network.locks[places].all())
    return "Unlock" if is_locked else "Lock", change(weights.set_locks, places, not is_locked)


def fill_kernel_menu(menu: QMenu, frame: Frame, outbox: Outbox, spot: Spot) -> None:
    for name, kernel in layers.KERNELS.items() if isinstance(layer_at(network_in(frame), spot.layer), Conv) else ():
        offer(menu, frame, outbox, kernel.title, change(layers.start_filter, *spot[:2], name), hint=kernel.hint)
    offer(menu, frame, outbox, "Random weights", change(layers.renew, [spot[:2]]), hint="Draw its weights anew.")


def fill_unit_menu(menu: QMenu, frame: Frame, outbox: Outbox, spot: Spot) -> None:
    network = network_in(frame)
    if places := unit_places(network, spot):
        offer(menu, frame, outbox, *locking(network, places))
        menu.addMenu(kernels := new_menu(menu, "Start from"))
        fill_kernel_menu(kernels, frame, outbox, spot)
    entry(menu, "What excites it most", partial(outbox.do, "show_excitement"), "Search the pictures for it.")
