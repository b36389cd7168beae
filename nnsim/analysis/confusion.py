"""Which classes the network takes for which."""

from typing import Literal, NamedTuple

import numpy as np

from nnsim.analysis.notices import leak_text
from nnsim.analysis.sides import Side, reported_side, scored_rows, sides_of
from nnsim.analysis.view_state import ViewState
from nnsim.engine.names import Flags, Integers
from nnsim.model.evaluation import Assessment
from nnsim.model.experiment import Experiment
from nnsim.model.notation import percent


class Part(NamedTuple):
    """The points to count."""

    name: Side | Literal["all"]
    title: str
    rows: Flags
    why_none: str  # for when there are no rows


def counted_part(experiment: Experiment, view: ViewState) -> Part:
    """The held-out points tell how good the network is, so they come first. Covered test points are never counted."""
    dataset, name = experiment.dataset, view.part or reported_side(experiment)
    is_covered, rows = view.covers_test(dataset), f"{dataset.layout.noun}s"
    if name == "all":
        sides = "Training and validation" if is_covered or not dataset.test_count else "All"
        title = f"{sides if 'validation' in sides_of(dataset) else 'Training and test'} {rows}"
        return Part(name, title, view.uncovered_rows(dataset), f"There are no {rows}.")
    title = f"{name.capitalize()} {rows}"
    if name == "test" and is_covered:
        return Part(name, title, np.zeros(len(dataset), bool), "The test score is covered until you reveal it.")
    why_none = leak_text(experiment, sides=(name,)) or f"There are no {name} {rows}."
    return Part(name, title, scored_rows(experiment, name), why_none)


def caption(assessment: Assessment, part: Part) -> str:
    """Such as "Test points: 44 of 48 right (92%)"."""
    total, right = int(part.rows.sum()), int((part.rows & ~assessment.wrong).sum())
    if total and not assessment.experiment.dataset.classes:
        return f"{part.title}: on the dashed line, a prediction is exact"
    return f"{part.title}: {right:,} of {total:,} right ({percent(right / total)})" if total else ""


def confusion(assessment: Assessment, part: Part) -> Integers:
    """Counts, with a row for each true class and a column for each predicted one."""
    dataset = assessment.experiment.dataset
    size = max(2, len(dataset.classes))
    cells = dataset.labels[part.rows] * size + assessment.choices[part.rows]
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def ids_in_cell(assessment: Assessment, part: Part, true: int, predicted: int) -> Integers:
    dataset = assessment.experiment.dataset
    return np.asarray(dataset.ids[part.rows & (dataset.labels == true) & (assessment.choices == predicted)])


def by_error(assessment: Assessment, among: Flags) -> Integers:
    """Row numbers, from the one whose own class gets the least probability."""
    rows = np.flatnonzero(among)
    return rows[np.argsort(assessment.outputs[rows, assessment.experiment.dataset.labels[rows]], kind="stable")]
