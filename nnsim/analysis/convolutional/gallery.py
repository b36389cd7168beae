"""Which pictures to show in what order, and which of a picture's pixels mattered."""

from typing import NamedTuple

import numpy as np

from nnsim.analysis.convolutional.inspection import Region, outputs_after, receptive_field
from nnsim.analysis.convolutional.picture import ground_of
from nnsim.analysis.convolutional.view_state import Spot, shapes_of
from nnsim.engine.names import Flags, Floats, Integers
from nnsim.model.convolutional.convnet import ConvNet
from nnsim.model.experiment import Experiment

_MOST_PATCHES = 200
_SEARCH_NANOSECONDS = 400_000_000


class Excitement(NamedTuple):
    rows: Integers
    values: Floats
    regions: list[Region]  # of the pictures
    searched: int


def most_exciting(experiment: Experiment[ConvNet], spot: Spot, among: Flags) -> Excitement:
    """The pictures in which a filter or a neuron gives most, each with the patch that does it."""
    network, dataset = experiment.network, experiment.dataset
    searched = min(int(among.sum()), max(64, _SEARCH_NANOSECONDS // network.forward_cost))
    rows = np.flatnonzero(among)[np.linspace(0, among.sum() - 1, searched).astype(np.int64)]
    width = shapes_of(network)[spot.layer + 1][2]
    parts = outputs_after(network, dataset.inputs[rows], spot.layer + 1)
    maps = np.concatenate([part[:, spot.channel].reshape(len(part), -1) for part in parts] or [np.empty((0, 1))])
    best = np.argsort(-maps.max(axis=1), kind="stable")[:_MOST_PATCHES]
    places = [divmod(int(place), width) for place in maps[best].argmax(axis=1)]
    regions = [receptive_field(network, Spot(spot.layer, spot.channel, *place))[-1] for place in places]
    return Excitement(rows[best], maps[best].max(axis=1), regions, searched)


def saliency(network: ConvNet, pixels: Floats) -> Floats:
    """(height, width) from −1 to 1: how much covering the pixels there weakens the answer against its rivals."""
    _, height, width = pixels.shape
    size = max(1, round(max(height, width) / 7))
    hop = max(1, size // 2)
    corners = [(top, left) for top in range(hop - size, height, hop) for left in range(hop - size, width, hop)]
    masks = np.zeros((1 + len(corners), height, width), bool)
    for mask, (top, left) in zip(masks[1:], corners, strict=True):
        mask[max(top, 0) : top + size, max(left, 0) : left + size] = True
    covered = np.where(masks[:, None], ground_of(pixels), pixels)
    sums = np.concatenate(list(outputs_after(network, covered, len(network.architecture.layers) + 1)))[:, :, 0, 0]
    with np.errstate(all="ignore"):
        choice = sums[0].argmax()
        odds = sums[:, choice] - np.logaddexp.reduce(np.delete(sums, choice, axis=1), axis=1)
        losses = np.nan_to_num(np.tensordot(odds[0] - odds, masks, 1) / masks.sum(axis=0))
    return np.asarray(losses / max(np.abs(losses).max(), 1e-12))
