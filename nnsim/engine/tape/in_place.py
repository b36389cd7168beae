"""Functions with an exponential in them, on a stretch of a row. They are faster in a loop of their own."""

from collections.abc import Callable

from nnsim.engine.activations import sigmoid, tanh
from nnsim.engine.compiling import flat, inlined, interleaved, lanes, view
from nnsim.engine.elementary import exponentials
from nnsim.engine.names import Floats


def _in_place(function: Callable[[float], tuple[float, float]]) -> Callable[[Floats, int, int], None]:
    """Gives apply(row, first, end), which puts each of row[first:end] through the function."""

    @interleaved
    def on_numbers(numbers: Floats) -> None:
        for k in range(numbers.size):
            numbers[k] = function(numbers[k])[0]

    @inlined
    def apply(row: Floats, first: int, end: int) -> None:
        on_numbers(flat(lanes(view(row, first, (1, end - first), (0, 1)), 0)))

    return apply


apply_sigmoid, apply_tanh, apply_exponential = _in_place(sigmoid), _in_place(tanh), _in_place(exponentials)
