"""The model as a Python script."""

from collections.abc import Iterator
from typing import Any

from nnsim.analysis.families import family_of
from nnsim.files.atomic import PathLike, replacing
from nnsim.files.exports.dense_torch import dense_parts
from nnsim.files.exports.numpy_script import numpy_script
from nnsim.files.exports.torch_script import torch_script
from nnsim.model.dense.network import Network
from nnsim.model.evaluation import require_experiment
from nnsim.model.experiment import Experiment
from nnsim.model.value import one_of

FRAMEWORKS = ("numpy", "torch")


def _pieces(experiment: Experiment[Any], is_torch: bool) -> Iterator[str]:
    if isinstance(experiment.network, Network):
        return torch_script(experiment, dense_parts(experiment)) if is_torch else numpy_script(experiment)
    from nnsim.files.exports import convolutional

    family_of(experiment)
    return (
        torch_script(experiment, convolutional.torch_parts(experiment))
        if is_torch
        else convolutional.numpy_script(experiment)
    )


def export_script(experiment: Experiment, path: PathLike, framework: str = "numpy") -> None:
    """Write a script that defines `predict(rows)`. The one for "torch" holds the data too, and goes on training."""
    pieces = _pieces(require_experiment(experiment), one_of(framework, FRAMEWORKS, "framework") == "torch")
    with (
        replacing(path, experiment.dataset.source) as scratch,
        scratch.open("w", encoding="utf-8", newline="\n") as stream,
    ):
        stream.writelines(pieces)
