"""The pictures as points, where a layer puts them."""

from typing import NamedTuple

import numpy as np

from nnsim.analysis.bounds import Bounds
from nnsim.analysis.convolutional.inspection import layer_title, outputs_after
from nnsim.analysis.convolutional.picture import pictures_of, shown_picture
from nnsim.analysis.convolutional.view_state import conv_state, shapes_of
from nnsim.analysis.projection import component_titles, framing, principal_plane
from nnsim.analysis.view_state import ViewState
from nnsim.engine.names import Floats, Integers
from nnsim.model.convolutional.convnet import ConvNet
from nnsim.model.experiment import Experiment

_MOST_PICTURES, _MOST_VALUES = 600, 2_000_000


class PictureSpace(NamedTuple):
    experiment: Experiment[ConvNet]
    rows: Integers
    points: Floats  # (rows, 2)
    probe: Floats  # (2,), where the picture on show lands
    bounds: Bounds
    titles: tuple[str, str]


def depth_seen(network: ConvNet, view: ViewState) -> int:
    """How many layers the pictures pass through. At most that is all of them, with the output."""
    hidden, wish = len(network.architecture.layers), conv_state(view).seen_by
    return hidden if wish is None else min(wish, hidden + 1)


def picture_space(experiment: Experiment[ConvNet], view: ViewState, earlier: PictureSpace | None) -> PictureSpace:
    """It is turned to resemble the `earlier` one, so that it does not flip while the network learns."""
    network, dataset, depth = experiment.network, experiment.dataset, depth_seen(experiment.network, view)
    most = min(_MOST_PICTURES, _MOST_VALUES // np.prod(shapes_of(network)[depth]), 200_000_000 // network.forward_cost)
    rows = np.flatnonzero(view.shown_rows(dataset))
    rows = np.sort(np.random.default_rng(0).permutation(rows)[: max(most, 20)])
    pictures = np.concatenate([pictures_of(dataset, rows), shown_picture(dataset, view).pixels[None]])
    parts = outputs_after(network, pictures.reshape(len(pictures), -1), depth)
    outputs = np.concatenate([part.reshape(len(part), -1) for part in parts])
    like = earlier.points if earlier and np.array_equal(earlier.rows, rows) else None
    places, shares = principal_plane(outputs.T, max(len(rows), 1), like if len(rows) else None)
    titles = component_titles(layer_title(network, depth - 1), shares)
    return PictureSpace(experiment, rows, places[:-1], places[-1], framing(places), titles)
