"""How a tape, its signals and its rows lie in memory.

Samples go through in bundles, as many as a vector register has lanes. So a signal is a (rows, width) matrix of
vectors, and the operations treat each vector as one number. A bundle has one row for each step of its longest
sequence, or just one row. A picture lies along its row: line by line, pixel by pixel, channel by channel.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nnsim.engine.names import Floats, Integers

SIGNAL_ROLES = ("x", "x2", "x3", "y", "kept")
WEIGHT_ROLES = ("w", "b")
SHAPE_FIELDS = ("height", "width", "channels", "size", "stride", "mode")
# One operation on a tape. Signals and weights are given by their numbers, and 0 stands for none.
# `clears` has a bit for each of the signals whose gradient this operation is the first to add to.
NODE = np.dtype(
    [(name, np.int64) for name in ("kind", *SIGNAL_ROLES, *WEIGHT_ROLES, "clears", "goes_back", *SHAPE_FIELDS)]
    + [("amount", np.float64), ("angle", np.float64)]
)
Node = Any  # one such record


class Given(IntEnum):
    """The signals that are filled from the rows."""

    inputs = 1  # values, or a symbol's number
    targets = 2  # values, or the number of a class or symbol
    counted = 3  # 1 where the target counts, else 0
    present = 4  # 1 within the sequence, and 0 in its padding
    step = 5  # the position in the sequence
    cell = 6  # a number that no other step of any sample in the epoch has, for drawing random numbers


class Operands(NamedTuple):
    """An operation's values, or their gradients. What it lacks, and a gradient that nobody needs, has no rows."""

    x: Floats  # what goes in
    x2: Floats
    x3: Floats
    y: Floats  # what comes out
    kept: Floats  # what the forward pass leaves for the backward pass
    w: Floats  # weights, (inputs, outputs), as plain numbers
    b: Floats  # biases, (1, outputs)


class Chunk(NamedTuple):
    """The bundles that are going through."""

    starts: Integers  # each bundle's first row, and last the number of rows
    present: Floats  # that signal
    scratch: Floats
    counters: Integers
    is_training: bool
    dropout: float
    key: int  # for random numbers


class Program(NamedTuple):
    """A tape as the kernels take it, with room for one chunk."""

    nodes: NDArray[Any]
    group_starts: Integers  # where the nodes for each group of parameters begin, and last their number
    signals: Integers  # (signals, 4): where its values and its gradient (or −1) start, its width, and its rows' pitch
    tensors: Integers  # (tensors, 4): where it starts, its rows and its columns, and whether it learns
    memory: Floats
    weights: Floats  # the parameters, and after them the tape's constants
    parameters: Floats
    gradient: Floats
    scratch: Floats
    starts: Integers  # (bundles in a chunk + 1,)
    places: Integers  # in the epoch's order, of the next rows: the longest first
    longest: int
    output: int  # the signal with the model's answer
    score: int  # the signal with each step's loss, and 1 where the answer is wrong


class TapeRows(NamedTuple):
    """Samples, as stretches of one long run of steps. The run is in one of the first three arrays."""

    numbers: Floats
    bytes: NDArray[np.uint8]  # 255 stands for 1
    symbols: NDArray[np.int16]
    starts: Integers  # (rows,) in steps
    lengths: Integers
    first_counted: Integers  # the first step whose target counts
    targets: Floats  # (rows, width); (rows, 0) if each step's target is the step after it; (0, 0) if there are none
    channels: int = 1  # a picture comes channel by channel
    is_scored_whole: bool = True  # a mistake is a row with any wrong answer, and not each wrong answer


RUN_TYPES: tuple[Any, ...] = (np.float64, np.uint8, np.int16)
NO_TARGETS = np.empty((0, 0))


def sequences(
    run: NDArray[Any], starts: Integers, lengths: Integers, first_counted: Integers, targets: Floats, **others: Any
) -> TapeRows:
    """`run` holds floats, bytes or the numbers of symbols."""
    numbers, pixels, symbols = (run.reshape(-1) if run.dtype == kind else np.empty(0, kind) for kind in RUN_TYPES)
    return TapeRows(numbers, pixels, symbols, starts, lengths, first_counted, targets, **others)


def single_steps(
    values: NDArray[Any], targets: Floats = NO_TARGETS, rows: Integers | None = None, channels: int = 1
) -> TapeRows:
    """Rows of a table, or pictures: those with these numbers, or else all."""
    rows = np.arange(len(values)) if rows is None else rows
    return sequences(values, rows, np.ones_like(rows), np.zeros_like(rows), targets, channels=channels)
