"""What the maths needs from the compiler. numba is imported only when a kernel is compiled or loaded.

So the menus can read the declarations of activations and optimizers, and a model can record its tape, without it.
"""

import functools
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, cast

from nnsim.engine.names import Floats


class Deferred:
    """Stands for something that compiled code calls, and makes it when numba first asks for its type."""

    def __init__(self, module: str, name: str, *arguments: Any) -> None:
        self._recipe = module, name, arguments

    @functools.cached_property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        module, name, arguments = self._recipe
        found = getattr(import_module(f"{__name__}.{module}"), name)
        self._made = found(*arguments) if arguments else found  # its type holds only a weak reference to it
        cpu_target.target_context.refresh()
        return cpu_target.typing_context.resolve_value_type(self._made)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError("Only compiled code can call this")


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only compiled code may call."""
    return cast(Function, Deferred("compiler", "part", function, False))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `compiled`, but pasted into its callers, so that their loops can be vectorised."""
    return cast(Function, Deferred("compiler", "part", function, True))


def interleaved[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `compiled`, for long loops over plain numbers that take exponentials.

    Each step of an exponential waits for the one before, so the processor is given several at a time.
    """
    return cast(Function, Deferred("compiler", "interleaved", function))


def switch(functions: Sequence[Callable[..., None]]) -> Callable[..., None]:
    """`switch(functions)(n, *arguments)` calls function number n."""
    return Deferred("dispatch", "switch", tuple(functions))


def elementwise(function: Callable[[float], tuple[float, float]]) -> Callable[[Floats, Floats, Floats], None]:
    """`elementwise(f)(a, y, z)` sets y[k], z[k] = f(a[k]) throughout three contiguous arrays."""
    return Deferred("dispatch", "elementwise", function)


# matrix(buffer, start, rows, columns) is part of a buffer. It is several times cheaper than slice and reshape.
matrix: Callable[[Floats, int, int, int], Floats] = Deferred("views", "matrix")
# flat(matrix) is a contiguous matrix seen as one long vector.
flat: Callable[[Floats], Floats] = Deferred("views", "flat")
# Three views of one type, so that a product is compiled once for them all: a matrix as it is, a matrix
# transposed, and a matrix of any size with one number in every place.
upright: Callable[[Floats], Floats] = Deferred("views", "upright")
transposed: Callable[[Floats], Floats] = Deferred("views", "transposed")
everywhere: Callable[[float], Floats] = Deferred("views", "everywhere")
# block(matrix, row, rows, column, columns) is a rectangle of a matrix.
block: Callable[[Floats, int, int, int, int], Floats] = Deferred("views", "block")
# view(array, start, shape, steps) has any shape. A step along an axis moves that many elements in memory.
view: Callable[[Floats, int, tuple[int, ...], tuple[int, ...]], Floats] = Deferred("views", "view")

# These three take numbers or vectors. choose(condition, a, b) is `a if condition else b`, lane by lane.
choose: Callable[[Any, Any, Any], Any] = Deferred("numbers", "choose")
nearest_whole: Callable[[float], float] = Deferred("numbers", "nearest_whole")
# power_of_two(n) is 2ⁿ for a whole n from −1022 to 1023, and 0 for −1023.
power_of_two: Callable[[float], float] = Deferred("numbers", "power_of_two")

# dot(left, row, right) is one row of `left` times `right`, which is one row or one column.
dot: Callable[[Floats, int, Floats], float] = Deferred("tiles", "dot")
# transpose(values, out) fills a contiguous matrix from another.
transpose: Callable[[Floats, Floats], None] = Deferred("tiles", "transpose")

# A vector has a number for each of a few samples, and is written like one number. as_vectors(buffer) is a buffer
# seen as vectors, and lanes(signal, row) one row of vectors seen as a matrix of numbers, (width, lanes).
as_vector: Callable[[float], Any] = Deferred("vectors", "as_vector")
as_vectors: Callable[[Floats], Floats] = Deferred("vectors", "as_vectors")
lanes: Callable[[Floats, int], Floats] = Deferred("vectors", "lanes")
sum_of_lanes: Callable[[Any], float] = Deferred("vectors", "sum_of_lanes")
product: Callable[[Floats, Floats, Floats, Floats, bool], None] = Deferred("vector_tiles", "product")
deep: Callable[[Floats], Floats] = Deferred("vector_tiles", "deep")
