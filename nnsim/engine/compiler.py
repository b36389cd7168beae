"""How the engine is compiled. The tricks are kept here, so that the rest reads like the maths."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding, ir
from numba.core import cgutils, codegen, compiler
from numba.extending import intrinsic

from nnsim.engine.cache import KernelCache
from nnsim.engine.names import Floats

Function = TypeVar("Function", bound=Callable[..., Any])


class _ShortLoops(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Most loops here run a few times. Unrolled for long runs, they are slower, and slower to compile."""

    def add_ir_module(self, module: Any) -> None:
        hint = ir.MDValue(module, [], name=str(len(module.metadata)))
        hint.operands = (hint, module.add_metadata(["llvm.loop.unroll.runtime.disable"]))
        for function in module.functions:
            passed = set()
            for block in function.blocks:
                passed.add(block.name)
                if any(isinstance(to, ir.Block) and to.name in passed for to in block.terminator.operands):
                    block.terminator.set_metadata("llvm.loop", hint)
        super().add_ir_module(module)


class _Part(_ShortLoops):
    """A function that is only ever linked into a kernel.

    numba would optimise it and make machine code for it, and do both again for each caller up the chain.
    """

    def _optimize_final_module(self) -> None:
        """Left to the kernel."""

    def _finalize_final_module(self) -> None:
        # numba goes on to set the function's environment pointer, so that variable has to exist.
        code = self._final_module  # type: ignore[has-type]
        pointers = [str(variable) for variable in code.global_variables if "NumbaEnv" in variable.name]
        self._final_module = binding.parse_assembly("\n".join(pointers))
        super()._finalize_final_module()
        self._final_module = code


class _Whole(_ShortLoops):
    """A kernel with its parts. Once they are private, the optimiser may drop the arguments that they do not use."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal
        super()._optimize_final_module()


def _pipeline(library: type) -> type:
    class Pipeline(compiler.Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__name__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return Pipeline


# Without reference counting (`_nrt`) nothing can allocate, and small networks train twice as fast.
# Full fastmath is left out because it assumes that NaN never occurs.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False, "no_cfunc_wrapper": True}
_PRIVATE = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": _pipeline(_Part)}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and its machine code is cached."""
    dispatcher = numba.njit(nogil=True, pipeline_class=_pipeline(_Whole), **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function.__name__)
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Compile a function that only compiled code may call."""
    return cast(Function, numba.njit(**_PRIVATE)(function))


def inlined(function: Function) -> Function:
    """Like `compiled`, but pasted into its callers, so that their loops can be vectorised."""
    return cast(Function, numba.njit(forceinline=True, **_PRIVATE)(function))


def viewing(function: Function) -> Function:
    """For a function that returns a view. Without reference counting, only pasted source may do that."""
    return cast(Function, numba.njit(inline="always")(function))


_ANY_STRIDES = numba.float64[:, :]


def _view(context: Any, builder: Any, result: Any, data: Any, shape: list[Any], strides: Any = None) -> Any:
    """An array that borrows `data`, and owns nothing."""
    eight = context.get_constant(numba.intp, 8)
    strides = strides or [builder.mul(length, eight) for length in shape[1:]] + [eight]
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


def _with_axes(order: int) -> Any:
    def declare(_context: Any, values: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            array = context.make_array(values)(context, builder, arguments[0])
            shape, strides = (cgutils.unpack_tuple(builder, field)[::order] for field in (array.shape, array.strides))
            return _view(context, builder, _ANY_STRIDES, array.data, shape, strides)

        return _ANY_STRIDES(values), generate

    return declare


def _everywhere(_context: Any, _value: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zeros = [context.get_constant(numba.intp, 0)] * 2
        return _view(context, builder, _ANY_STRIDES, cgutils.alloca_once_value(builder, arguments[0]), zeros, zeros)

    return _ANY_STRIDES(numba.float64), generate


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
# Three views of one type, so that a product is compiled once for them all: a matrix as it is, a matrix
# transposed, and a matrix of any size with one number in every place.
upright: Callable[[Floats], Floats] = intrinsic(_with_axes(1))
transposed: Callable[[Floats], Floats] = intrinsic(_with_axes(-1))
everywhere: Callable[[float], Floats] = intrinsic(_everywhere)
# power_of_two(n) is 2ⁿ for a whole n from −1022 to 1023, and 0 for −1023.
power_of_two: Callable[[float], float] = intrinsic(_power_of_two)
