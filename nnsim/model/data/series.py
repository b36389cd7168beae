"""A series of values. A row is `context` of them in a run, and holds just the place of the first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from nnsim.engine.names import Floats, Integers
from nnsim.engine.tape.layout import TapeRows, sequences
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.layout import Inputs, Layout
from nnsim.model.data.row_keys import fingerprints
from nnsim.model.value import finite_numbers, whole_number


def windows(values: Floats, starts: Integers, context: int, targets: Floats) -> TapeRows:
    """Only the last step of each has a target."""
    lengths = np.full_like(starts, context)
    return sequences(values, starts, lengths, lengths - 1, targets)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Series(Layout):
    values: Floats
    context: int

    name: ClassVar[str] = "series"
    tasks: ClassVar[tuple[str, ...]] = ("regression",)

    @classmethod
    def of(cls, values: ArrayLike, context: int) -> tuple[Series, Inputs]:
        numbers = finite_numbers(values, "A series' values")
        numbers = numbers[:, 0].copy() if numbers.shape[1:] == (1,) else numbers
        layout = cls.assembled(values=numbers, context=whole_number(context, "The context", 1))
        return layout, np.arange(len(numbers) - layout.context, dtype=np.int64)[:, None]

    def check(self) -> None:
        if self.values.ndim != 1:
            raise NnsimError(f"A series is one flat list of values, not of the shape {self.values.shape}.")
        limits.SERIES.check(len(self.values))
        limits.STEPS.check(self.context)
        limits.check_size(self.values)
        if not 0 < self.context < len(self.values):
            raise NnsimError(
                f"With a context of {self.context}, a series needs at least {self.context + 1} values, "
                f"and this one has {len(self.values)}."
            )

    @property
    def is_in_order(self) -> bool:
        return True

    def fits(self, inputs: Inputs, columns: int, targets: int) -> bool:
        return (columns, targets) == (0, 1) and inputs.shape[1:] == (1,) and inputs.dtype == np.int64

    def check_rows(self, inputs: Inputs) -> None:
        if not ((inputs >= 0) & (inputs < len(self.values) - self.context)).all():
            raise NnsimError("A row lies outside its series.")

    def fingerprints(self, inputs: Inputs) -> Integers:
        """A row is known by the value that it predicts, and by that value's place."""
        places = inputs[:, 0] + self.context
        return fingerprints(np.column_stack([places, self.values[places]]))

    def copies(self, inputs: Inputs) -> None:
        return None

    def longest(self, inputs: Inputs) -> int:
        return self.context

    def samples(self, inputs: Inputs, rows: Integers, targets: Floats, scaled: Callable[[Floats], Floats]) -> TapeRows:
        return windows(scaled(self.values), inputs[rows, 0], self.context, targets)

    def describe(self, inputs: Inputs) -> str:
        return f"{len(self.values):,} values in {len(inputs):,} rows of {self.context}"
