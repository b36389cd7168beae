"""Turning a recorded tape into the tables that the kernels take."""

import functools
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nnsim.engine.names import Integers
from nnsim.engine.tape.layout import NODE, SIGNAL_ROLES, WEIGHT_ROLES
from nnsim.engine.tape.operations import attention, augmentation, elementwise, linear, losses, pictures, recurrence
from nnsim.engine.tape.recording import NO_WEIGHTS, Operation, Tape

# Every operation that these files define, in an order that does not depend on which was imported first.
KINDS = tuple(
    found
    for module in (linear, elementwise, pictures, recurrence, attention, losses, augmentation)
    for found in vars(module).values()
    if isinstance(found, Operation)
)
_RESULT = SIGNAL_ROLES.index("y")


class Assembly(NamedTuple):
    nodes: NDArray[Any]
    group_starts: Integers
    signals: Integers  # as in a Program, but as if a chunk had one row
    tensors: Integers
    width: int  # vectors for each row, in all values and gradients together


@functools.lru_cache(maxsize=16)
def assemble(tape: Tape) -> Assembly:
    """Gradients take turns in the same memory, unless the tape is traced: each is needed only for a while."""
    # An odd pitch spreads a signal's rows over the cache.
    pitches = [signal.width | 1 for signal in tape.signals]
    values = np.cumsum([0, *pitches]).tolist()
    width, gradients, spare = values.pop(), [-1] * len(pitches), defaultdict[int, list[int]](list)
    tensors, nodes = {NO_WEIGHTS: 0}, np.zeros(len(tape.entries), NODE)
    for node, entry in zip(nodes[::-1], reversed(tape.entries), strict=True):
        node["kind"], node["goes_back"] = KINDS.index(entry.operation), entry.signals[_RESULT].has_gradient
        for role, weights in zip(WEIGHT_ROLES, entry.weights, strict=True):
            node[role] = tensors.setdefault(weights, len(tensors))
        for name, value in entry.settings.items():
            node[name] = value
        for place, (number, _, has_gradient) in enumerate(entry.signals):
            node[SIGNAL_ROLES[place]] = number
            if has_gradient and gradients[number] < 0:
                free = spare[pitches[number]]
                gradients[number], width = (free.pop(), width) if free else (width, width + pitches[number])
                node["clears"] |= 1 << place
        for number, _, has_gradient in entry.signals[_RESULT:]:
            if has_gradient and not tape.is_traced:
                spare[pitches[number]].append(gradients[number])
    signals = np.array([values, gradients, [signal.width for signal in tape.signals], pitches], np.int64).T.copy()
    group_starts = np.array([*tape.group_starts, len(nodes)], np.int64)
    return Assembly(nodes, group_starts, signals, np.array(list(tensors), np.int64), width)
