"""Giving a model on the tape another shape, while keeping the weights that remain."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nnsim.model.model import Model
from nnsim.model.tensors import NEW, Tensor


class Heir(NamedTuple):
    """A tensor of the new model, and the old one that it takes its values from."""

    old: Tensor
    new: Tensor
    outputs: Sequence[int] | None = None  # each output's old number, or NEW; None keeps the first ones


def _overlap(old: Tensor, new: Tensor, outputs: Sequence[int] | None) -> tuple[Any, Any] | None:
    """Indices into both, as they are stored, of the values that mean the same in both."""
    is_filter = len(new.shape) == 4
    reads_other_places = len(new.stored) == 4 and not is_filter and old.stored[:2] != new.stored[:2]
    if len(old.stored) != len(new.stored) or reads_other_places:
        return None
    sources, places = [], []
    for axis, (before, after) in enumerate(zip(old.stored, new.stored, strict=True)):
        common = np.arange(count := min(before, after))
        is_centred = is_filter and axis < 2  # a filter grows and shrinks around its middle
        sources.append(common + is_centred * ((before - count) // 2))
        places.append(common + is_centred * ((after - count) // 2))
    if outputs is not None:
        places[-1] = np.flatnonzero(np.array(outputs) != NEW)
        sources[-1] = np.array(outputs)[places[-1]]
    return np.ix_(*sources), np.ix_(*places)


def inheriting[Reshaped: Model](fresh: Reshaped, earlier: Model, heirs: Iterable[Heir]) -> Reshaped:
    """The fresh model with the earlier one's values, locks and exposure."""
    parameters, locks = fresh.parameters.copy(), fresh.locks.copy()
    for old, new, outputs in heirs:
        if both := _overlap(old, new, outputs):
            for values, known in ((parameters, earlier.parameters), (locks, earlier.locks)):
                values[new.span].reshape(new.stored)[both[1]] = known[old.span].reshape(old.stored)[both[0]]
    return fresh.changed(parameters=parameters, locks=locks, exposure=earlier.exposure)
