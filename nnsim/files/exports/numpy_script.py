"""A short script that predicts with nothing but NumPy."""

from collections.abc import Iterator

from nnsim.engine.names import LEAK, TIE
from nnsim.files.exports import python_source as source
from nnsim.model.experiment import Experiment

# The lines of each function's body. None of them overflows, however large a is.
_ACTIVATIONS = {
    "step": [f"return np.where(a > {TIE}, 1.0, 0.0)  # rounding must not move a point off the line a = 0"],
    "identity": ["return a"],
    "sigmoid": ["return np.exp(-np.logaddexp(0, -a))  # 1 / (1 + exp(-a)), without overflow"],
    "tanh": ["return np.tanh(a)"],
    "relu": ["return np.maximum(a, 0)"],
    "leaky_relu": [f"return np.where(a > 0, a, {LEAK} * a)"],
    "elu": ["return np.where(a > 0, a, np.expm1(np.minimum(a, 0)))"],
    "softplus": ["return np.logaddexp(0, a)  # ln(1 + exp(a)), without overflow"],
    "silu": ["return a * np.exp(-np.logaddexp(0, -a))  # a * sigmoid(a), without overflow"],
    "gelu": [
        "b = np.clip(a, -30, 30)  # tanh is flat from there on, and the cube could overflow",
        "return 0.5 * a * (1 + np.tanh(np.sqrt(2 / np.pi) * (b + 0.044715 * b**3)))",
    ],
    "sine": ["return np.sin(a)"],
    "softmax": ["e = np.exp(a - a.max(axis=1, keepdims=True))", "return e / e.sum(axis=1, keepdims=True)"],
}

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


def _function(activation: str) -> str:
    return "\n    ".join([f"def {activation}(a):", *_ACTIVATIONS[activation]])


def numpy_script(experiment: Experiment) -> Iterator[str]:
    """The script's text, piece by piece."""
    network = experiment.network
    functions = source.input_functions(experiment)
    yield _SCRIPT.format(
        summary=source.summary(experiment),
        reading=source.reading(experiment),
        constants=source.constants(experiment),
        outputs=source.decoded(experiment, "y"),
        functions="\n\n\n".join([*functions, *map(_function, dict.fromkeys(network.activations))]),
    )
    for weights, biases, activation in zip(network.weights, network.biases, network.activations, strict=True):
        parts = [f"np.array({source.numbers(values, 8, 11)})" for values in (weights, biases)]
        yield "    (\n" + "".join(f"        {part},\n" for part in (*parts, activation)) + "    ),\n"
    yield "]\n"
