"""The three sides of a data set, and which of them a model is judged by."""

from typing import Any, Literal

import numpy as np

from nnsim.engine.names import Flags, Integers
from nnsim.model.data.dataset import Dataset
from nnsim.model.evaluation import Metrics
from nnsim.model.experiment import Experiment
from nnsim.model.task import Record

Side = Literal["training", "test", "validation"]
Score = Literal["loss", "accuracy", "mistakes"]
SIDES: tuple[Side, ...] = ("training", "test", "validation")
# As the fields of `Dataset`, `Samples`, `Metrics` and `Record` begin.
PREFIXES: dict[Side, str] = {"training": "train", "test": "test", "validation": "validation"}


def held_out_side(dataset: Dataset) -> Side:
    """The side to make choices by. Validation rows take that job, so that the test rows stay unused until the end."""
    return "validation" if dataset.validation_count else "test"


def reported_side(experiment: Experiment[Any]) -> Side:
    """The held-out side or, where that has no score, the training side."""
    side = held_out_side(experiment.dataset)
    return side if scored_count(experiment, side) else "training"


def sides_of(dataset: Dataset) -> tuple[Side, ...]:
    """Those to offer, in the order of `side_numbers`."""
    return SIDES if dataset.validation_count else SIDES[:2]


def side_numbers(dataset: Dataset) -> Integers:
    """Each row's place in `SIDES`."""
    return np.asarray(dataset.test + 2 * dataset.validation.astype(np.int64))


def side_of(dataset: Dataset, row: int) -> Side:
    return "test" if dataset.test[row] else "validation" if dataset.validation[row] else "training"


def row_count(dataset: Dataset, side: Side) -> int:
    return int(getattr(dataset, f"{PREFIXES[side]}_count"))


def scored_rows(experiment: Experiment[Any], side: Side) -> Flags:
    """The rows that a side's score covers: of held-out rows, those that were never learnt from."""
    if side == "training":
        return experiment.dataset.train
    return experiment.scored if side == "test" else experiment.validated


def scored_count(experiment: Experiment[Any], side: Side) -> int:
    if side == "training":
        return experiment.dataset.train_count
    return experiment.scored_count if side == "test" else experiment.validated_count


def score_of(metrics: Metrics, side: Side, score: Score) -> float | None:
    value: float | None = getattr(metrics, f"{PREFIXES[side]}_{score}")
    return value


def history_column(side: Side, score: Score) -> Record:
    return Record[f"{PREFIXES[side]}_{score}"]


def counts_text(dataset: Dataset) -> str:
    """Such as "144 training · 48 validation · 48 test"."""
    training, *held_out = sides_of(dataset)
    return " · ".join(f"{row_count(dataset, side):,} {side}" for side in (training, *reversed(held_out)))
