"""The training jobs that the benchmark times, and how a speed is measured."""

import time
from typing import NamedTuple

import numpy as np

LEARNING_RATE = 0.01
REPEATS = 3


class Workload(NamedTuple):
    """Regression with an identity output, which every peer has, unless `output` names another."""

    shape: tuple[int, ...]
    activation: str
    points: int
    batch: int
    output: str = "identity"
    settings: tuple[tuple[str, object], ...] = ()
    seconds: float = 1.0  # the least length of one timed run

    @property
    def title(self):
        extras = [self.output] * (self.output != "identity") + [f"{name} {value}" for name, value in self.settings]
        return " ".join(["-".join(map(str, self.shape)), self.activation, *extras])

    @property
    def cost(self):
        """Points times parameters."""
        return self.points * sum((a + 1) * b for a, b in zip(self.shape, self.shape[1:], strict=False))

    def rows(self):
        """Inputs, and smooth targets that are (points, outputs)."""
        rng = np.random.default_rng(0)
        x = rng.uniform(-1, 1, (self.points, self.shape[0]))
        return x, np.sin(x @ rng.normal(0, 3 / self.shape[0] ** 0.5, (self.shape[0], self.shape[-1])))


def epochs_per_second(train, least):
    """The best of a few runs of `train(epochs)`, by this process's CPU time, so that other programs matter less."""

    def timed(epochs):
        began = time.process_time()
        train(epochs)
        return time.process_time() - began

    train(1)  # whatever has to be compiled or loaded
    epochs = 1
    while (seconds := timed(epochs)) < least:
        epochs = int(epochs * min(30, 1.3 * least / max(seconds, 1e-6))) + 1
    return epochs / min(seconds, *(timed(epochs) for _ in range(REPEATS - 1)))
