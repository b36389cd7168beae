"""What all edits to the shape of a model on the tape have in common."""

from collections.abc import Callable
from typing import Any

from nnsim.model.any_model import M
from nnsim.model.experiment import Experiment


def rebuilt(experiment: Experiment[M], rebuild: Callable[[M], M], **others: Any) -> Experiment[M]:
    """The model and its first weights alike. `others` are new fields of the experiment."""
    progress = experiment.progress.without_moments()
    if progress.first is not None:
        progress = progress.changed(first=rebuild(progress.first))
    return experiment.changed(network=rebuild(experiment.network), progress=progress, **others)
