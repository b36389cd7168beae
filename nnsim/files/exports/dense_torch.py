"""A dense network's part of the PyTorch script."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nnsim.analysis.sides import Side, scored_rows
from nnsim.engine.names import Floats
from nnsim.files.exports import python_source as source
from nnsim.files.exports.torch_script import TorchParts, body, module
from nnsim.model.dense.network import Network
from nnsim.model.experiment import Experiment

_CELLS_AT_ONCE = 200_000
_SAMPLES = '''\
    """The network's inputs and targets, from lines of numbers."""
    values = np.fromstring(text.strip(), sep=" ").reshape(-1, len(COLUMNS) + {target_columns})
    return tensor(features(values[:, : len(COLUMNS)])), targets(values[:, len(COLUMNS) :])'''


def _layers(network: Network) -> str:
    lines = [
        f"nn.Linear({inputs}, {neurons}), {module(activation)},"
        for inputs, neurons, activation in zip(network.sizes, network.sizes[1:], network.activations, strict=False)
    ]
    return body(*(f"    {line} nn.Dropout(DROPOUT)," for line in lines[:-1]), f"    {lines[-1]}")


def _loss(experiment: Experiment) -> str:
    if experiment.settings.loss == "squared_error":
        return body("return 0.5 * ((model(x) - t) ** 2).sum() / len(x)")
    if experiment.settings.loss == "perceptron":
        total = "((model[-1](a) - t) * a).sum()"
    elif experiment.network.activations[-1] == "softmax":
        total = 'nn.functional.cross_entropy(a, t, reduction="sum")'
    else:
        total = 'nn.functional.binary_cross_entropy_with_logits(a, t, reduction="sum")'
    return body("a = model[:-1](x)  # the output layer's sums, before its activation", f"return {total} / len(x)")


def _targets(experiment: Experiment) -> str:
    if not experiment.dataset.classes:
        scaled = "(t - TARGET_MEANS) / TARGET_DEVIATIONS" if experiment.encoding.target_scale else "t"
        return body("t = np.reshape(values, (-1, len(TARGETS)))", f"return tensor({scaled})")
    own = "1" if experiment.network.sizes[-1] == 1 else "np.arange(len(CLASSES))"
    return body(
        '"""What each output neuron should give, from the places of classes in CLASSES."""',
        f"return tensor(np.where(np.reshape(values, (-1, 1)) == {own}, 1, {experiment.network.output.low:g}))",
    )


def _locks(network: Network) -> Floats:
    locks = network.locks.astype(float)
    for block in network.blocks(locks)[: network.frozen_layers]:
        block[:] = 1
    return locks


def _rows(experiment: Experiment, side: Side) -> Iterator[str]:
    dataset, rows = experiment.dataset, np.flatnonzero(scored_rows(experiment, side))
    step = _CELLS_AT_ONCE // (len(dataset.input_columns) + len(dataset.target_columns))
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        values = np.hstack([dataset.inputs[part], dataset.targets[part]]).tolist()
        yield "".join(" ".join(map(repr, row)) + "\n" for row in values)


def dense_parts(experiment: Experiment) -> TorchParts:
    network, classes = experiment.network, experiment.dataset.classes
    takes = "predict(rows) takes rows with a value for each of COLUMNS, in the data's own units."
    return TorchParts(
        summary=source.summary(experiment),
        usage=f"{takes}\n{source.reading(experiment)}",
        constants=source.constants(experiment),
        layers=_layers(network),
        activations=network.activations,
        inputs="tensor(features(table(rows)))",
        outputs=source.decoded(experiment, "y"),
        loss=_loss(experiment),
        samples=_SAMPLES.format(target_columns=1 if classes else "len(TARGETS)"),
        targets=_targets(experiment),
        definitions=source.input_functions(experiment, reads_classes=bool(classes)),
        locks=_locks(network),
        about_rows="A line for each row: its inputs, then its targets. A category or a class is given by its place.",
        rows=partial(_rows, experiment),
    )
