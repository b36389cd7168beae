"""The learning curves, and the scores beside them."""

import numpy as np

from nnsim.analysis.sides import Score, Side, held_out_side, history_column, row_count, score_of, scored_count
from nnsim.engine.names import Floats
from nnsim.model.evaluation import Assessment
from nnsim.model.experiment import Experiment
from nnsim.model.notation import brief, percent, rounded
from nnsim.model.task import Record

REVEAL_HINT = (
    "Show how the network does on the test data. Make your choices by the validation data first, and look once, "
    "at the end. Training, or changing the network or the data, covers it again."
)


def loss_curves(experiment: Experiment, assessment: Assessment | None, side: Side | None = None) -> Floats:
    """Rows of the epoch, the training loss and the loss on another side, by default the held-out one.

    A step output has mistakes in place of losses.
    """
    history = experiment.progress.history
    if assessment and (not len(history) or assessment.record[Record.epoch] >= history[-1, Record.epoch]):
        history = np.vstack([history[history[:, Record.epoch] < assessment.record[Record.epoch]], assessment.record])
    score: Score = "mistakes" if experiment.counts_mistakes else "loss"
    other = history_column(side or held_out_side(experiment.dataset), score)
    return history[:, [Record.epoch, history_column("training", score), other]]


def best_epoch(curves: Floats) -> float | None:
    """Where the held-out curve is lowest."""
    return None if np.isnan(curves[:, 2]).all() else float(curves[np.nanargmin(curves[:, 2]), 0])


def score_text(experiment: Experiment, assessment: Assessment | None, side: Side, decimals: int) -> str:
    """Such as "test 0.106 · 97% right". Empty where that side has no points."""
    if not row_count(experiment.dataset, side):
        return ""
    if assessment is None:
        return f"{side} …"
    scored, rows = scored_count(assessment.experiment, side), row_count(assessment.experiment.dataset, side)
    if not scored:
        return f"{side}: all were learnt from" if rows else ""
    name, metrics = f"{side} ({scored:,} of {rows:,})" if scored < rows else side, assessment.metrics
    if experiment.counts_mistakes:
        value = f"{score_of(metrics, side, 'mistakes'):,} wrong"
    else:
        loss = score_of(metrics, side, "loss") or 0.0
        value = brief(loss, max(2, decimals)) if 0 < loss < 10.0**-decimals else rounded(loss, decimals)
    accuracy = score_of(metrics, side, "accuracy")
    return f"{name} {value}" + ("" if accuracy is None else f" · {percent(accuracy)} right")
