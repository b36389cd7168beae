"""Edits to a set of pictures."""

import numpy as np

from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model.any_model import M
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.layout import Inputs
from nnsim.model.data.pictures import as_bytes, picture_rows, picture_shape
from nnsim.model.edits.change import edit
from nnsim.model.edits.points import with_rows
from nnsim.model.experiment import Experiment


@edit("points", "add_picture")
def add_picture(experiment: Experiment[M], pixels: Floats, label: int) -> Experiment[M]:
    """As a training picture. It is (channels, height, width), from 0 to 1."""
    dataset = experiment.dataset
    given = picture_rows(pixels, picture_shape(dataset.layout))
    row: Inputs = as_bytes(given) if dataset.inputs.dtype == np.uint8 else given
    if (dataset.inputs == row).all(axis=1)[~dataset.train].any():
        raise NnsimError("This very picture is held out, and the network must never learn from those.")
    targets = np.full((1, len(dataset.target_columns)), float(label))
    return with_rows(experiment, dataset.extended(row, targets, test=False, placed=True))


@edit("count", "change_number_of_pictures")
def use_first(experiment: Experiment[M], whole: Dataset, count: int) -> Experiment[M]:
    """The first pictures of the set that the data came from. Those that were added or relabelled by hand stay."""
    dataset, settings = experiment.dataset, experiment.settings
    first = whole.split(settings.test_fraction, 0).with_validation(settings.validation_fraction, 0)
    first = first.subset(np.arange(min(count, len(first))))
    kept = dataset.subset(dataset.placed | np.isin(dataset.keys, first.keys))
    new = first.subset(~np.isin(first.keys, kept.keys))
    return with_rows(experiment, kept.extended(new.inputs, new.targets, new.test, False, new.keys, new.validation))
