"""The menus for activations, layers, neurons and weights."""

import functools
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QMenu

from nnsim.analysis.dense.signals import activation_curve
from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.frame import Frame
from nnsim.engine.activations import ACTIVATIONS
from nnsim.model import limits
from nnsim.model.dense import layers
from nnsim.model.dense.network import Neuron, Parameter
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.ui.kit.drawing.canvas import polygon
from nnsim.ui.kit.theme import Colours, look, pen
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import add_choices, entry, new_menu
from nnsim.ui.views.weight_menus import offer


@functools.cache
def curve_icon(name: str, _theme: Colours) -> QIcon:
    a = np.linspace(-3.2, 3.2, 81)
    y = activation_curve(name, a)
    low, high = min(y.min(), 0), y.max()
    heights = 56 - 48 * (np.append(y, 0) - low) / (high - low)
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen("faint", 2 / look.scale))
        painter.drawLine(0, int(heights[-1]), 64, int(heights[-1]))
        painter.setPen(pen("accent", 6.5 / look.scale / look.weight))
        painter.drawPolyline(polygon(np.column_stack([32 + a * 9.5, heights[:-1]])))
    return QIcon(pixmap)


def too_deep(frame: Frame) -> str:
    full = frame.experiment.network.depth > limits.HIDDEN_LAYERS.most
    return f"nnsim takes at most {limits.HIDDEN_LAYERS.most} hidden layers." if full else ""


def fill_activation_menu(menu: QMenu, frame: Frame, outbox: Outbox, layer: int | None) -> None:
    """`layer` None stands for all hidden layers."""
    network = frame.experiment.network
    current = set(network.activations[:-1]) if layer is None else {network.activations[layer]}
    add_choices(
        menu,
        ACTIVATIONS,
        current.pop() if len(current) == 1 else None,
        lambda name: outbox.edit(change(layers.set_activation, layer, name)),
        lambda name: frame.rules.refusal("activation") or layers.unfit_activation(frame.experiment, layer, name),
        lambda name: curve_icon(name, look.colours) if frame.ready else None,
    )
    if layer is not None and layer < network.depth - 1 and network.depth > 2:
        everywhere = new_menu(menu, "For all hidden layers")
        fill_activation_menu(everywhere, frame, outbox, None)
        menu.addMenu(everywhere)


def fill_layer_menu(menu: QMenu, frame: Frame, outbox: Outbox, layer: int) -> None:
    network, add = frame.experiment.network, partial(offer, menu, frame, outbox)
    if "activation" not in frame.rules.hidden:
        fill_activation_menu(menu, frame, outbox, layer)
        menu.addSeparator()
    if layer < network.depth - 1:
        size = network.sizes[layer + 1]
        for title, wanted in (
            ("Add a neuron", size + 1),
            ("Remove a neuron", size - 1),
            ("Double the neurons", 2 * size),
        ):
            add(title, change(layers.resize_layer, layer, wanted), "" if wanted else "This is the last one.")
        add("Remove this layer", change(layers.remove_layer, layer))
    add("Add a layer before this one", change(layers.insert_layer, layer), too_deep(frame))


def fill_part_menu(menu: QMenu, frame: Frame, outbox: Outbox, part: Neuron | Parameter) -> None:
    network, add = frame.experiment.network, partial(offer, menu, frame, outbox)
    if isinstance(part, Parameter):
        locked = network.is_locked(part)
        add(
            "Unlock" if locked else "Lock",
            change(weights.set_locks, [part], not locked),
            hint="Training leaves a locked number alone.",
        )
        add("Cut", change(weights.cut, part), hint="Set it to 0 and lock it.")
        add("Flip the sign", change(weights.set_parameters, {part: 0.0 - network.value(part)}))
        return
    is_off = dense_state(frame.view).muted == part
    why_disabled = "An output cannot be switched off." if part.layer == network.depth - 1 else ""
    hint = "See what the network answers without it. Training and the loss still use it."
    entry(
        menu,
        "Switch off for a moment",
        partial(outbox.adjust, muted=None if is_off else part),
        hint,
        is_off,
        why_disabled,
    )
    if part.layer >= 0:
        own = network.parameters_of(part)
        locked = all(map(network.is_locked, own))
        add(f"{'Unlock' if locked else 'Lock'} its weights and bias", change(weights.set_locks, own, not locked))
        is_last = network.sizes[part.layer + 1] == 1 and not why_disabled
        removal = change(layers.remove_layer, part.layer) if is_last else change(layers.remove_neuron, part)
        add("Remove this neuron", removal, why_disabled and "The data decides the outputs.")
