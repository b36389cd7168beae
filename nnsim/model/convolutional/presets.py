"""A ready network and settings for any set of pictures."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim.errors import NnsimError
from nnsim.model.convolutional.convnet import Conv, ConvNet, Dense, Pool
from nnsim.model.data.columns import Column
from nnsim.model.data.dataset import CLASSIFICATION, Dataset
from nnsim.model.data.holdout import BY_COLUMN
from nnsim.model.data.pictures import Pictures
from nnsim.model.data.preparing import is_centred, is_ink
from nnsim.model.edits.change import edit
from nnsim.model.experiment import Experiment
from nnsim.model.settings import Settings

Layers = Sequence[Conv | Pool | Dense]
NO_CONVOLUTION = (Dense(32),)
DRAWINGS = "Your drawings"
_FEW = 500  # pictures
_DRAWN = (28, 28)  # the size of a set that is drawn by hand
_SMALL = 16  # pixels along the shorter side


def _shape(dataset: Dataset) -> tuple[int, int, int]:
    if not isinstance(dataset.layout, Pictures) or not dataset.classes:
        raise NnsimError("A convolutional network learns from pictures with labels.")
    return dataset.layout.shape


def layers_for(dataset: Dataset) -> Layers:
    """As few as learn well, so that every filter and feature map can be seen at once."""
    channels, height, width = _shape(dataset)
    side = min(height, width)
    if side < 4:
        return (Conv(8, 3, padding=1),)
    if side < _SMALL:
        if height == width and len(dataset.classes) <= 4 and is_ink(dataset) and not is_centred(dataset):
            return Conv(4, 3), Pool(side - 2)  # a few small shapes that may lie anywhere
        return Conv(8, 3, padding=1), Pool(2)
    first, second = (6, 12) if channels == 1 else (8, 16)
    if side <= 40:
        return Conv(first, 5), Pool(2), Conv(second, 5), Pool(2)
    return Conv(first, 5, stride=2, padding=2), Pool(2), Conv(second, 5), Pool(2)


def settings_for(dataset: Dataset) -> Settings:
    """The rate never falls, so that the network can still learn a drawing or a layer that is added later."""
    _, height, width = _shape(dataset)
    settings = Settings(learning_rate=0.01, batch_size=16 if len(dataset) < _FEW else 32)
    if dataset.split_by == BY_COLUMN and dataset.test_share:
        settings = replace(settings, test_fraction=dataset.test_share, validation_fraction=dataset.validation_share)
    if min(height, width) < _SMALL:
        return settings
    if is_ink(dataset):
        return replace(settings, learning_rate=0.005, shift=1, turn=10)
    return replace(settings, learning_rate=0.002)  # where most pixels are bright, larger steps kill filters


def experiment_for_pictures(
    dataset: Dataset, settings: Settings | None = None, layers: Layers | None = None
) -> Experiment[ConvNet]:
    """A new network that fits the pictures. Whatever is None follows from their size and number."""
    settings = settings or settings_for(dataset)
    layers = layers_for(dataset) if layers is None else layers
    network = ConvNet.create(_shape(dataset), len(dataset.classes), layers, settings.seed, settings.init)
    return Experiment(network, dataset, settings)


def blank_set(classes: Sequence[str]) -> Dataset:
    """No pictures yet, for the user to draw."""
    if len(classes) < 2:
        raise NnsimError("Name at least two classes, with commas between them.")
    layout, rows = Pictures.of(np.empty((0, *_DRAWN), np.uint8))
    columns = (Column("label", tuple(classes)),)
    return Dataset.of_columns(CLASSIFICATION, (), columns, rows, np.empty((0, 1)), layout=layout, name=DRAWINGS)


@edit("dataset", "choose_data")
def use_pictures(experiment: Experiment[ConvNet], dataset: Dataset) -> Experiment[ConvNet]:
    """Start afresh with what suits these pictures. The user's own settings stay, and so do layers that fit."""
    old, usual, shape = experiment.settings, settings_for(experiment.dataset), experiment.network.architecture
    own = {name: value for name, value in vars(old).items() if name != "loss" and value != getattr(usual, name)}
    settings = replace(settings_for(dataset), **own)
    if shape.layers != tuple(layers_for(experiment.dataset)):
        with contextlib.suppress(NnsimError):
            return experiment_for_pictures(dataset, settings, shape.layers)
    return experiment_for_pictures(dataset, settings)
