"""Drawing the weights: colour for sign, width for size."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPen

from nnsim.analysis.frame import Frame
from nnsim.analysis.walkthrough.stages import Stage
from nnsim.engine.names import Flags, Floats
from nnsim.model.network import Network, Neuron, Parameter
from nnsim.model.notation import rounded
from nnsim.ui.drawing.canvas import draw_pill, draw_segments, pill_rect
from nnsim.ui.graph.layout import GraphLayout
from nnsim.ui.theme import colour, hairline, icon, pen, px

# Edges go on in batches that share a pen. These are the sizes of weight at which the next pen begins.
_SIZES = np.array([0.03, 0.12, 0.25, 0.45, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 6.0])
_CROWD = 260  # edges; wide lines cost four times as much as thin ones, so in a crowd only the strongest are wide


def _edge_pen(level: int, crowded: bool, faded: bool) -> QPen:
    share = abs(level) / len(_SIZES)
    ink = colour(
        "positive" if level > 0 else "negative" if level else "faint",
        (0.25 + 0.65 * share if level else 0.55) * (0.3 if faded else 1),
    )
    width = 0.6 + 4.6 * share**1.5
    if crowded:
        width = width * 0.6 if share > 0.6 else hairline()
    return pen(ink, max(width, hairline()))


def _drawn(layout: GraphLayout, network: Network, vector: Floats | Flags) -> list[Floats]:
    """The entries that belong to the drawn edges, for each layer (sources, neurons)."""
    pairs = zip(network.blocks(vector), layout.columns, layout.columns[1:], strict=False)
    return [block[a.places.start : a.places.stop, b.places.start : b.places.stop] for block, a, b in pairs]


def draw_edges(painter: QPainter, layout: GraphLayout, frame: Frame, stage: Stage | None) -> None:
    network, muted = frame.experiment.network, frame.view.muted
    weights, locks = _drawn(layout, network, network.parameters), _drawn(layout, network, network.locks)
    faded = [np.zeros(w.shape, bool) for w in weights]
    if stage is not None:
        faded = [~mask for mask in _lit(layout, stage)]
    if muted and muted.layer + 1 < network.depth and muted.place in (places := layout.columns[muted.layer + 1].places):
        faded[muted.layer + 1][places.index(muted.place)] = True
    ends = np.concatenate([layer.reshape(-1, 4) for layer in layout.edges])
    values, locked, dim = (np.concatenate([part.ravel() for part in parts]) for parts in (weights, locks, faded))
    dim = dim.astype(bool)
    levels = np.searchsorted(_SIZES, np.abs(values)) * np.sign(values).astype(int)
    cut = locked.astype(bool) & (values == 0)
    if stage is not None:
        painter.setPen(pen(colour("attention", 0.4), 7))
        draw_segments(painter, ends[~dim & ~cut][:80])
    painter.setPen(pen("faint", dashed=True))
    draw_segments(painter, ends[cut])
    keys = np.where(cut, 999, 2 * levels + dim)
    for key in sorted(set(keys.tolist()) - {999}, key=abs):
        painter.setPen(_edge_pen(key // 2, len(ends) > _CROWD, bool(key % 2)))
        draw_segments(painter, ends[keys == key])
    for number in np.flatnonzero(locked)[:60]:
        x, y = ends[number, :2] + (ends[number, 2:] - ends[number, :2]) * 0.22
        spot = QRectF(x - px(6), y - px(6), px(12), px(12)).toRect()
        icon("content-cut" if cut[number] else "lock", "muted").paint(painter, spot)


def _lit(layout: GraphLayout, stage: Stage) -> list[Flags]:
    """The edges that a stage of the walkthrough uses."""
    lit = [np.zeros(ends.shape[:2], bool) for ends in layout.edges]
    if stage.phase in ("input", "loss"):
        return lit
    places = layout.columns[stage.layer + 1].places
    chosen = np.array([stage.place in (None, place) for place in places])
    lit[stage.layer][:, chosen] = True
    if stage.phase == "backward" and stage.layer + 1 < len(lit):
        lit[stage.layer + 1][chosen] = True
    return lit


def draw_halo(painter: QPainter, layout: GraphLayout, parameter: Parameter) -> None:
    if (ends := layout.ends(parameter)) is not None:
        painter.setPen(pen(colour("text", 0.16), 10))
        draw_segments(painter, ends[None])


def draw_connections(painter: QPainter, layout: GraphLayout, neuron: Neuron) -> None:
    """A glow behind the edges that go into a neuron and out of it."""
    places = layout.columns[neuron.layer + 1].places
    if neuron.place in places:
        step = places.index(neuron.place)
        painter.setPen(pen(colour("accent", 0.13), 9))
        if neuron.layer >= 0:
            draw_segments(painter, layout.edges[neuron.layer][:, step])
        if neuron.layer + 1 < len(layout.edges):
            draw_segments(painter, layout.edges[neuron.layer + 1][step])


def draw_numbers(
    painter: QPainter,
    layout: GraphLayout,
    frame: Frame,
    hovered: Parameter | None,
    skipped: Parameter | None,
    editor: QRectF,
) -> dict[Parameter, QRectF]:
    """The selected neuron's weights, or all, as far as they fit without overlap. Returns where each one is."""
    network, view = frame.experiment.network, frame.view
    neurons = [view.neuron] if view.neuron and view.neuron.layer >= 0 else []
    if view.all_numbers:
        neurons += [Neuron(column.layer, place) for column in layout.columns[1:] for place in column.places]
    wanted = [hovered] if hovered else []
    for neuron in neurons:
        wanted += [Parameter(*neuron)] * view.all_numbers
        wanted += [Parameter(*neuron, source) for source in layout.columns[neuron.layer].places]
    plates: dict[Parameter, QRectF] = {}
    taken = [editor] if skipped else []
    size, gap = 11.5 if len(wanted) < 30 else 10, layout.spacing - layout.node
    for parameter in list(dict.fromkeys(wanted))[:130]:
        text = rounded(network.value(parameter), view.decimals)
        spots = layout.clear_spots(parameter) if view.all_numbers else [0.5, 0.3, 0.7]
        for along in spots if parameter.source is not None else [0.0]:
            if parameter == skipped or (at := layout.anchor(parameter, along)) is None:
                break
            plate = pill_rect(at, text, size)
            if parameter.source is None:
                plate.translate(-plate.width() / 2 - layout.bias_radius + 2, px(5))
            elif parameter != hovered and plate.width() > gap * 2 * min(along, 1 - along) + px(6):
                continue
            if not any(map(plate.intersects, taken)):
                plates[parameter] = plate
                taken.append(plate)
                draw_pill(painter, plate, text, "negative" if network.value(parameter) < 0 else "positive", size)
                break
    return plates
