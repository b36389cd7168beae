"""How a network is trained."""

from dataclasses import dataclass

import numpy as np

from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.errors import NnsimError
from nnsim.model.choices import INITIALISERS, LOSSES
from nnsim.model.value import amount, one_of, whole_number


@dataclass(frozen=True)
class Settings:
    loss: str | None = None  # None: the one that fits the output layer
    optimizer: str = "adam"
    learning_rate: float = 0.01
    batch_size: int = 32
    l1: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    shuffle: bool = True
    test_fraction: float = 0.2
    seed: int = 0
    init: str = "glorot"  # for new weights and new neurons
    stop_epoch: int | None = None
    stop_loss: float | None = None  # with a step output, a number of mistakes
    stop_when_right: bool = False
    l1_prunes: bool = False  # as in TensorFlow Playground: a weight that L1 takes to 0 stays there
    momentum: float = 0.9  # for momentum, Nesterov and Adam (β₁)
    clip: float = 0.0  # the greatest length of a batch's gradient, or 0 for no limit
    half_life: float = 0.0  # the epochs in which the learning rate halves, or 0 if it stays
    validation_fraction: float = 0.0
    discriminator_rate: float | None = None  # None: the learning rate
    discriminator_steps: int = 1  # for each of the generator's
    shift: float = 0.0  # a training picture is moved at random by up to this many pixels, across and up
    turn: float = 0.0  # and turned by up to this many degrees

    def __post_init__(self) -> None:
        checked = {
            "loss": None if self.loss is None else one_of(self.loss, LOSSES, "loss"),
            "optimizer": one_of(self.optimizer, OPTIMIZERS, "optimizer"),
            "init": one_of(self.init, INITIALISERS, "initialiser"),
            "learning_rate": amount(self.learning_rate, "The learning rate"),
            "batch_size": whole_number(self.batch_size, "The batch size", 1),
            "l1": amount(self.l1, "The L1 penalty"),
            "l2": amount(self.l2, "The L2 penalty"),
            "dropout": amount(self.dropout, "Dropout", below=1),
            "test_fraction": amount(self.test_fraction, "The test fraction", below=1),
            "seed": whole_number(self.seed, "The seed", 0),
            "stop_epoch": None if self.stop_epoch is None else whole_number(self.stop_epoch, "The last epoch", 1),
            "stop_loss": None if self.stop_loss is None else amount(self.stop_loss, "The loss to stop at"),
            "momentum": amount(self.momentum, "The momentum", below=1),
            "shift": amount(self.shift, "The pixels to move a picture by", below=65),
            "turn": amount(self.turn, "The degrees to turn a picture by", below=181),
            "clip": amount(self.clip, "The length to clip the gradient at"),
            "half_life": amount(self.half_life, "The half-life"),
            "validation_fraction": amount(self.validation_fraction, "The validation fraction", below=1),
            "discriminator_steps": whole_number(self.discriminator_steps, "The discriminator's steps", 1, 1000),
        }
        if self.discriminator_rate is not None:
            checked["discriminator_rate"] = amount(self.discriminator_rate, "The discriminator's learning rate")
        if self.validation_fraction and self.test_fraction + self.validation_fraction >= 1:
            raise NnsimError("The test and validation fractions together must leave some rows for training.")
        for name in ("shuffle", "stop_when_right", "l1_prunes"):
            if not isinstance(getattr(self, name), int | np.bool_) or getattr(self, name) not in (True, False):
                raise NnsimError(f"{name} must be True or False, not {getattr(self, name)!r}.")
            checked[name] = bool(getattr(self, name))
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def fitting_losses(output: str, classifying: bool) -> tuple[str, ...]:
    """The losses that go with an output activation, the default first."""
    if output == "step":
        return ("perceptron",) if classifying else ()
    if classifying and output in ("sigmoid", "softmax"):
        return ("cross_entropy", "squared_error")
    return ("squared_error",)
