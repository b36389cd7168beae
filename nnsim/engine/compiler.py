"""Every compiler trick, kept here so that the rest of the engine reads like the maths."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from llvmlite import ir
from numba.extending import intrinsic

from nnsim.engine.names import Floats

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> str:
    """A writable folder named after the engine's source.

    numba notices changes only in a function's own file, so on its own it would run stale machine code.
    """
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    folder = platformdirs.user_cache_path("nnsim") / f"engine-{hashlib.sha256(sources).hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return tempfile.mkdtemp(prefix="nnsim-")
    return str(folder) if os.access(folder, os.W_OK) else tempfile.mkdtemp(prefix="nnsim-")


_CACHE = _cache_folder()

# Without reference counting (`_nrt`) nothing can allocate, and small networks train twice as fast.
# Full fastmath is left out because it assumes that NaN never occurs.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}
_PRIVATE = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and its machine code is cached."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def compiled(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, numba.njit(**_PRIVATE)(function))


def inlined(function: Function) -> Function:
    """Like `compiled`, but pasted into its callers, so that their loops can be vectorised."""
    return cast(Function, numba.njit(forceinline=True, **_PRIVATE)(function))


def summing(function: Function) -> Function:
    """Like `inlined`, and its sums may be regrouped to add several numbers at a time."""
    options = _PRIVATE | {"fastmath": {"contract", "reassoc"}}
    return cast(Function, numba.njit(forceinline=True, **options)(function))


def counting(function: Function) -> Function:
    """Like `compiled`, with reference counting, which `np.dot` needs."""
    return cast(Function, numba.njit(**_PRIVATE | {"_nrt": True})(function))


def viewing(function: Function) -> Function:
    """For a function that returns a view. Without reference counting, only pasted source may do that."""
    return cast(Function, numba.njit(inline="always")(function))


def _view(context: Any, builder: Any, result: Any, data: Any, shape: list[Any]) -> Any:
    """An array that borrows `data`, and owns nothing."""
    eight = context.get_constant(numba.intp, 8)
    strides = [builder.mul(length, eight) for length in shape[1:]] + [eight]
    view = context.make_array(result)(context, builder)
    context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=eight, meminfo=None)
    return view._getvalue()


def _matrix(_context: Any, buffer: Any, _start: Any, _rows: Any, _columns: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = builder.gep(context.make_array(buffer)(context, builder, arguments[0]).data, [arguments[1]])
        return _view(context, builder, signature.return_type, data, list(arguments[2:]))

    return numba.float64[:, ::1](buffer, numba.intp, numba.intp, numba.intp), generate


def _flat(_context: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(values)(context, builder, arguments[0])
        return _view(context, builder, signature.return_type, array.data, [array.nitems])

    return numba.float64[::1](values), generate


def _power_of_two(_context: Any, exponent: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        # Adding 2⁵² leaves the biased exponent in the low bits, from where it is shifted into place.
        biased = builder.fadd(arguments[0], ir.DoubleType()(2.0**52 + 1023))
        bits = builder.shl(builder.bitcast(biased, ir.IntType(64)), ir.IntType(64)(52))
        return builder.bitcast(bits, ir.DoubleType())

    return numba.float64(numba.float64), generate


# matrix(buffer, start, rows, columns) is part of a buffer. It is several times cheaper than slice and reshape.
matrix: Callable[[Floats, int, int, int], Floats] = intrinsic(_matrix)
# flat(matrix) is a matrix seen as one long vector.
flat: Callable[[Floats], Floats] = intrinsic(_flat)
# power_of_two(n) is 2ⁿ for a whole n from −1022 to 1023, and 0 for −1023.
power_of_two: Callable[[float], float] = intrinsic(_power_of_two)
