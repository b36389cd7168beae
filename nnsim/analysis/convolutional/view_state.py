"""What the user is looking at in a convolutional network."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nnsim.analysis.view_state import FamilyState, ViewState
from nnsim.model.convolutional.convnet import ConvNet
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.pictures import picture_shape
from nnsim.model.experiment import Experiment

Pixels = NDArray[np.uint8]


class Spot(NamedTuple):
    """One value in the network. The input is layer −1, the output layer is last, and a neuron is a channel."""

    layer: int
    channel: int = 0
    row: int = 0
    column: int = 0


@dataclass(frozen=True, eq=False)
class Drawing:
    """What is on the pad, at its own size. It is cached by its identity."""

    pixels: Pixels  # (height, width) or (height, width, channels)
    # Light strokes on dark, a picture from outside, or an enlarged one of the kind that the network takes.
    kind: Literal["strokes", "scan", "prepared"] = "strokes"


def shapes_of(network: ConvNet) -> list[tuple[int, int, int]]:
    """(channels, height, width) of the input and of what each layer gives."""
    maps = [*network.architecture.maps, (network.architecture.classes,)]
    return [(shape[2], shape[0], shape[1]) if len(shape) == 3 else (shape[0], 1, 1) for shape in maps]


def _first_spot(dataset: Dataset, maps: tuple[int, int, int]) -> Spot:
    """About where the first training picture has most to see."""
    if not len(dataset):
        return Spot(0, 0, maps[1] // 2, maps[2] // 2)
    grey = dataset.inputs[dataset.train.argmax()].reshape(picture_shape(dataset.layout)).mean(axis=0)
    patch = [
        min(side, max(3, min(side - count + 1, side // 3))) for side, count in zip(grey.shape, maps[1:], strict=True)
    ]
    variety = sliding_window_view(grey, patch).std(axis=(2, 3))
    sides = zip(np.unravel_index(variety.argmax(), variety.shape), maps[1:], variety.shape, strict=True)
    return Spot(0, 0, *(int(at) * min(count, side) // side + max(count - side, 0) // 2 for at, count, side in sides))


@dataclass(frozen=True)
class ConvState(FamilyState):
    drawing: Drawing | None = None  # on show unless a picture is selected
    pad_tool: Literal["brush", "eraser", "move", "turn"] = "brush"
    centre: bool | None = None  # whether a drawing is centred and scaled; None is as the data's pictures are
    offset: tuple[int, int] = (0, 0)  # pixels down and across, by which the picture on show is moved
    angle: float = 0.0  # degrees anticlockwise
    saliency: bool = False
    spot: Spot | None = None  # what the Filter view explains
    hover: Spot | None = None
    sliding: bool = False  # the spot moves on by itself, and its map fills up behind it
    source: int = 0  # the channel that goes in, of those that the spot reads
    place: int | None = None  # the chosen weight, among the parameters
    paint: float | None = None  # what a click on a weight sets it to; None for typing and dragging
    order: Literal["class", "error", "excitement"] = "class"  # of the gallery
    seen_by: int | None = None  # the layers before the hidden space; None is all but the output

    def fitted(self, experiment: Experiment[Any]) -> Self:
        shapes = shapes_of(experiment.network)

        def kept(spot: Spot | None) -> Spot | None:
            if spot is None or spot.layer + 1 >= len(shapes):
                return None
            return Spot(
                spot.layer, *(min(at, size - 1) for at, size in zip(spot[1:], shapes[spot.layer + 1], strict=True))
            )

        spot = kept(self.spot) or _first_spot(experiment.dataset, shapes[1])
        place = experiment.network.place_of(self.place)
        return replace(
            self, spot=spot, hover=kept(self.hover), source=min(self.source, shapes[spot.layer][0] - 1), place=place
        )

    def after(self, before: Experiment[Any], after: Experiment[Any]) -> Self:
        old, new, state = before.network.architecture, after.network.architecture, self
        if (before.dataset.name, old.image) != (after.dataset.name, new.image):
            state = replace(state, drawing=None, centre=None, offset=(0, 0), angle=0.0, spot=None)
        if old != new:
            state = replace(state, place=None, hover=None, sliding=False)
        return state if len(old.layers) == len(new.layers) else replace(state, spot=None, walk=0)

    def without_hover(self) -> Self:
        return replace(self, hover=None)

    def without_editor(self) -> Self:
        return replace(self, place=None, sliding=False)


_USUAL = ConvState()


def conv_state(view: ViewState) -> ConvState:
    return view.own if isinstance(view.own, ConvState) else _USUAL


def chosen_spot(view: ViewState) -> Spot:
    return conv_state(view).spot or Spot(0)
