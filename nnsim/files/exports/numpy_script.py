"""A short script that predicts with nothing but NumPy."""

from collections.abc import Iterator

from nnsim.files.exports import python_source as source
from nnsim.model.experiment import Experiment

_SCRIPT = '''\
"""{summary} It needs only NumPy.

predict(rows) takes rows with a value for each of COLUMNS, in the data's own units.
{reading}
"""

import numpy as np

{constants}


def predict(rows):
    """The network's outputs, (rows, outputs)."""
    y = features(table(rows))
    for weights, biases, activation in LAYERS:
        y = activation(y @ weights + biases)
    return {outputs}


{functions}


# Each layer's weights, biases and activation. weights[i][j] joins input i to neuron j.
LAYERS = [
'''


def numpy_script(experiment: Experiment) -> Iterator[str]:
    """The script's text, piece by piece."""
    network = experiment.network
    functions = source.input_functions(experiment)
    yield _SCRIPT.format(
        summary=source.summary(experiment),
        reading=source.reading(experiment),
        constants=source.constants(experiment),
        outputs=source.decoded(experiment, "y"),
        functions="\n\n\n".join([*functions, *map(source.numpy_function, dict.fromkeys(network.activations))]),
    )
    for weights, biases, activation in zip(network.weights, network.biases, network.activations, strict=True):
        parts = [f"np.array({source.numbers(values, 8, 11)})" for values in (weights, biases)]
        yield "    (\n" + "".join(f"        {part},\n" for part in (*parts, activation)) + "    ),\n"
    yield "]\n"
