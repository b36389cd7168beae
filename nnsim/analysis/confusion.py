"""Which classes the network takes for which."""

import numpy as np

from nnsim.engine.names import Flags, Integers
from nnsim.model.dataset import Dataset
from nnsim.model.evaluation import Assessment


def part_mask(dataset: Dataset, part: str) -> Flags:
    """The rows of "all", "training" or "test"."""
    return np.ones(len(dataset), bool) if part == "all" else dataset.test == (part == "test")


def confusion(assessment: Assessment, part: str) -> Integers:
    """Counts, with a row for each true class and a column for each predicted one."""
    dataset = assessment.experiment.dataset
    size, rows = max(2, len(dataset.classes)), part_mask(dataset, part)
    return np.bincount(dataset.labels[rows] * size + assessment.choices[rows], minlength=size * size).reshape(
        size, size
    )


def ids_in_cell(assessment: Assessment, part: str, true: int, predicted: int) -> Integers:
    dataset = assessment.experiment.dataset
    return np.asarray(
        dataset.ids[part_mask(dataset, part) & (dataset.labels == true) & (assessment.choices == predicted)]
    )
