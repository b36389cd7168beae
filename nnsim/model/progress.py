"""How far training has come: everything that it needs to go on with the same bits."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Self

import numpy as np

from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model.any_model import M
from nnsim.model.task import Record
from nnsim.model.value import Value


class Mark(NamedTuple):
    """An edit made after training began."""

    epoch: float
    what: str


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Progress(Value, Generic[M]):  # noqa: UP046
    epoch: int  # finished passes over the training rows
    position: int  # rows visited in the current pass
    updates: int
    optimizer_steps: int  # updates since `moments` were cleared
    second_steps: int  # the same for a second group of parameters: a GAN's generator
    moments: Floats | None  # (2, parameters), the optimizer's running averages; None stands for zeros
    first: M | None  # the weights that training started from; None until the first update
    history: Floats  # (entries, the task's measures), thinner as the epoch grows
    marks: tuple[Mark, ...]

    def check(self) -> None:
        counts = self.counts
        if (
            not 0 <= min(counts) <= max(counts) < 2**62
            or self.history.ndim != 2
            or (self.first is None) != (self.updates == 0)
        ):
            raise NnsimError("The record of training does not make sense.")

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(getattr(self, name) for name in COUNTS)

    def without_moments(self) -> Self:
        return self.changed(moments=None, optimizer_steps=0, second_steps=0)


COUNTS = ("epoch", "position", "updates", "optimizer_steps", "second_steps")  # the first of the engine's counters
UNTRAINED: Progress[Any] = Progress.assembled(
    **dict.fromkeys(COUNTS, 0),
    moments=None,
    first=None,
    history=np.empty((0, len(Record))),
    marks=(),
)
