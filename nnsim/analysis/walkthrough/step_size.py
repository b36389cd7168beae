"""What the update's passage says about the settings that stand between a gradient and a step."""

from typing import Any

from nnsim.analysis.schedule import rate_in_force
from nnsim.analysis.walkthrough.equations import Equation, Writer
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.model.experiment import Experiment
from nnsim.model.settings import Settings


def is_plain_descent(settings: Settings) -> bool:
    """Whether a step is just the rate times the gradient."""
    return settings.optimizer == "sgd" and not (settings.l1 or settings.l2 or settings.clip)


def step_size_equations(experiment: Experiment[Any], length: float, write: Writer) -> list[Equation]:
    """The rate under a half-life, and the factor by which clipping shortens a gradient of that length."""
    settings, equations = experiment.settings, []
    if settings.half_life:
        power = f"{experiment.epoch} / {settings.half_life:.12g}"
        working = f"{write.factor(settings.learning_rate)} \\times 0.5^{{{power}}}"
        equations.append(write.equation("\\eta", working, rate_in_force(experiment), "after the half-life"))
    if settings.clip:
        equations.append(write.equation("|g|", "", length, "the whole gradient's length"))
        working = f"\\operatorname{{min}}(1, {write.number(settings.clip)} / ({write.number(length)} + 10^{{-6}}))"
        equations.append(write.equation("c", working, min(1.0, settings.clip / (length + 1e-6)), "clipping"))
    return equations


def direction_words(settings: Settings) -> str:
    optimizer, has_penalty = OPTIMIZERS[settings.optimizer], bool(settings.l1 or settings.l2)
    if settings.optimizer == "sgd" and not has_penalty:
        return "Clipping multiplies the whole gradient by c, which gives the direction d."
    is_unusual = optimizer.has_momentum and settings.momentum != Settings.momentum
    makers = [optimizer.title + f" (β = {settings.momentum:.12g})" * is_unusual, *["the penalties"] * has_penalty]
    return (
        f"The gradient{', multiplied by c,' * bool(settings.clip)} passes through {' and '.join(makers)} "
        "to give the direction d. With plain SGD, d is the gradient itself."
    )
