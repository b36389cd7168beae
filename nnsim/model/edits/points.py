"""Edits to single points. Rows are given as a data set stores them, and named by their ids."""

import numpy as np
from numpy.typing import ArrayLike

from nnsim.model.dataset import Dataset, check_values
from nnsim.model.edits.change import edit
from nnsim.model.experiment import Experiment


def with_rows(experiment: Experiment, dataset: Dataset) -> Experiment:
    """Other rows start a new pass over the data."""
    return experiment.changed(dataset=dataset, progress=experiment.progress.changed(position=0))


@edit("points", "Place points")
def add_points(experiment: Experiment, inputs: ArrayLike, targets: ArrayLike) -> Experiment:
    """Points placed by hand are training points."""
    x, t = np.array(inputs, float, ndmin=2), np.array(targets, float)
    dataset = experiment.dataset
    t = np.broadcast_to(t, (len(x), len(dataset.target_columns)))
    return with_rows(experiment, dataset.extended(x, t, test=False, placed=True))


@edit("points", "Remove points")
def remove_points(experiment: Experiment, ids: ArrayLike) -> Experiment:
    dataset = experiment.dataset
    keep = np.ones(len(dataset), bool)
    keep[dataset.rows_of(ids)] = False
    return experiment if keep.all() else with_rows(experiment, dataset.subset(keep))


@edit("points", "Clear points")
def clear_points(experiment: Experiment) -> Experiment:
    return remove_points(experiment, experiment.dataset.ids)


@edit("points", "Change points")
def set_values(experiment: Experiment, ids: ArrayLike, values: dict[int, ArrayLike]) -> Experiment:
    """Give points new values in some columns, which count through the inputs and on through the targets.

    Each entry is one value for all the points, or one for each id. A changed point counts as placed by hand.
    """
    dataset, wanted = experiment.dataset, np.asarray(ids, np.int64).ravel()
    rows, width = dataset.rows_of(wanted), len(dataset.input_columns)
    present = np.isin(wanted, dataset.ids[rows])
    fields = {"placed": dataset.placed.copy()}
    fields["placed"][rows] = True
    for column, new in values.items():
        name, place = ("inputs", column) if column < width else ("targets", column - width)
        cells = np.broadcast_to(np.asarray(new, float), wanted.shape)[present]
        check_values(cells[:, None], ((dataset.input_columns + dataset.target_columns)[column],))
        if name not in fields:
            fields[name] = getattr(dataset, name).copy()
        fields[name][rows, place] = cells
    return with_rows(experiment, dataset.changed(**fields)) if len(rows) else experiment


@edit("points", "Relabel points")
def relabel(experiment: Experiment, ids: ArrayLike, label: int) -> Experiment:
    return set_values(experiment, ids, {len(experiment.dataset.input_columns): label})


@edit("points", "Mark as test or training")
def mark_as_test(experiment: Experiment, ids: ArrayLike, test: bool) -> Experiment:
    dataset = experiment.dataset
    flags = dataset.test.copy()
    flags[dataset.rows_of(ids)] = test
    return with_rows(experiment, dataset.changed(test=flags))
