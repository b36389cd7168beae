"""One update from one row, as a walkthrough ends with."""

from dataclasses import replace

import numpy as np

from nnsim.analysis.sides import side_of
from nnsim.errors import NnsimError
from nnsim.model.any_model import M
from nnsim.model.data.dataset import Dataset
from nnsim.model.edits.change import edit
from nnsim.model.experiment import Experiment
from nnsim.model.training import Run, Stop, diverged_message


def why_not_learnt_from(dataset: Dataset, row: int) -> str:
    side = side_of(dataset, row)
    refusal = f"This is a {side} {dataset.layout.noun}, and the network must never learn from those."
    return "" if side == "training" else refusal


@edit("step", "learn_from_one_point")
def learn_from(experiment: Experiment, point: int) -> Experiment:
    """The engine's own update on a batch of just this point, without dropout, moving or turning."""
    rows = experiment.dataset.rows_of([point])
    if reason := why_not_learnt_from(experiment.dataset, int(rows[0])) if len(rows) else "That point is gone.":
        raise NnsimError(reason)
    return learnt_from(experiment, experiment.dataset.subset(rows))


def learnt_from(experiment: Experiment[M], one: Dataset) -> Experiment[M]:
    """After an update on a data set of one row."""
    dataset, progress = experiment.dataset, experiment.progress
    alone = experiment.changed(
        dataset=one.changed(test=np.zeros(1, bool), validation=np.zeros(1, bool)),
        settings=replace(experiment.settings, dropout=0.0, shift=0.0, turn=0.0),
        progress=progress.changed(position=0),
    )
    run = Run(alone, stops=False)
    if run.advance(1) is Stop.diverged:
        raise NnsimError(diverged_message(experiment))
    learnt = run.snapshot()
    if len(dataset) == dataset.train_count == 1:  # then it is a whole epoch
        return experiment.changed(network=learnt.network, progress=learnt.progress)
    unmoved = {"epoch": progress.epoch, "position": progress.position, "history": progress.history}
    return experiment.changed(network=learnt.network, progress=learnt.progress.changed(**unmoved))
