"""Softmax along a row of vectors, which attention and the cross-entropy share."""

from typing import Any

from nnsim.engine.compiling import as_vector, choose, inlined
from nnsim.engine.names import Floats
from nnsim.engine.tape.in_place import apply_exponential


@inlined
def softmax_row(a: Floats, y: Floats, count: int) -> tuple[Any, Any]:
    """y = eᵃ / Σeᵃ over the first `count` places. Gives the largest a, and Σe^(a − largest)."""
    largest, total = a[0], as_vector(0.0)
    for c in range(1, count):
        largest = choose(a[c] <= largest, largest, a[c])
    for c in range(count):
        y[c] = a[c] - largest
    apply_exponential(y, 0, count)
    for c in range(count):
        total += y[c]
    share = 1.0 / total
    for c in range(count):
        y[c] *= share
    return largest, total
