"""The weights that a layer starts from."""

from collections.abc import Callable

import numpy as np

from nnsim.engine.names import Floats
from nnsim.model.value import one_of

_DRAWS: dict[str, Callable[[np.random.Generator, int, int], Floats]] = {
    "zeros": lambda _, n_in, n_out: np.zeros((n_in, n_out)),
    "constant": lambda _, n_in, n_out: np.full((n_in, n_out), 0.5),
    "small_random": lambda rng, n_in, n_out: rng.uniform(-0.1, 0.1, (n_in, n_out)),
    "uniform": lambda rng, n_in, n_out: rng.uniform(-0.5, 0.5, (n_in, n_out)),
    "glorot": lambda rng, n_in, n_out: rng.uniform(-1, 1, (n_in, n_out)) * np.sqrt(6 / (n_in + n_out)),
    "he": lambda rng, n_in, n_out: rng.normal(0, np.sqrt(2 / max(n_in, 1)), (n_in, n_out)),
    "lecun": lambda rng, n_in, n_out: rng.normal(0, np.sqrt(1 / max(n_in, 1)), (n_in, n_out)),
}


def initial_weights(init: str, rng: np.random.Generator, inputs: int, neurons: int) -> Floats:
    """An (inputs, neurons) matrix."""
    return _DRAWS[one_of(init, _DRAWS, "initialiser")](rng, inputs, neurons)
