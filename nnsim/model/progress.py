"""How far training has come: everything that it needs to go on with the same bits."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model.network import Network
from nnsim.model.value import Value


class Record(IntEnum):
    """The columns of the loss history. What does not exist, such as accuracy in regression, is NaN."""

    epoch = 0
    train_loss = 1
    test_loss = 2
    train_accuracy = 3
    test_accuracy = 4
    train_mistakes = 5
    test_mistakes = 6


class Mark(NamedTuple):
    """An edit made after training began."""

    epoch: float
    what: str


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Progress(Value):
    epoch: int  # finished passes over the training rows
    position: int  # rows visited in the current pass
    updates: int
    optimizer_steps: int  # updates since `moments` were cleared
    moments: Floats | None  # (2, parameters), the optimizer's running averages; None stands for zeros
    first: Network | None  # the weights that training started from; None until the first update
    history: Floats  # (entries, len(Record)), thinner as the epoch grows
    marks: tuple[Mark, ...]

    def check(self) -> None:
        counts = (self.epoch, self.position, self.updates, self.optimizer_steps)
        if (
            not 0 <= min(counts) <= max(counts) < 2**62
            or self.history.shape[1:] != (len(Record),)
            or (self.first is None) != (self.updates == 0)
        ):
            raise NnsimError("The record of training does not make sense.")

    def without_moments(self) -> "Progress":
        return self.changed(moments=None, optimizer_steps=0)


UNTRAINED = Progress.assembled(
    epoch=0,
    position=0,
    updates=0,
    optimizer_steps=0,
    moments=None,
    first=None,
    history=np.empty((0, len(Record))),
    marks=(),
)
