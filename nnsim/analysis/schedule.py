"""The learning rate as the epochs go by."""

from typing import Any

from nnsim.model.experiment import Experiment


def rate_in_force(experiment: Experiment[Any]) -> float:
    """The rate of the next update."""
    rate, half_life = experiment.settings.learning_rate, experiment.settings.half_life
    return float(rate * 0.5 ** (experiment.epoch / half_life)) if half_life else rate
