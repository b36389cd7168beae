"""How the engine is compiled. The tricks are kept here, so that the rest reads like the maths."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import binding, ir
from numba.core import codegen, compiler

from nnsim.engine.compiling.cache import KernelCache


class _ShortLoops(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Most loops here run a few times. Unrolled for long runs, they are slower, and slower to compile."""

    interleaves = False

    def add_ir_module(self, module: Any) -> None:
        wishes = [module.add_metadata(["llvm.loop.unroll.runtime.disable"])]
        if self.interleaves:
            wishes.append(module.add_metadata(["llvm.loop.interleave.count", ir.IntType(32)(4)]))
        hint = ir.MDValue(module, [], name=str(len(module.metadata)))
        hint.operands = (hint, *wishes)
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


class _InterleavedPart(_Part):
    interleaves = True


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


def kernel[Function: Callable[..., Any]](function: Function, name: str) -> Function:
    """Compile a function that Python calls. It releases the GIL, and its machine code is cached under that name."""
    dispatcher = numba.njit(nogil=True, pipeline_class=_pipeline(_Whole), **_OPTIONS)(function)
    dispatcher._cache = KernelCache(name)
    return cast(Function, dispatcher)


def part[Function: Callable[..., Any]](function: Function, forceinline: bool) -> Function:
    """Compile a function that only compiled code may call."""
    return cast(Function, numba.njit(forceinline=forceinline, **_PRIVATE)(function))


def interleaved[Function: Callable[..., Any]](function: Function) -> Function:
    """A part whose loops work on four vectors at once."""
    return cast(Function, numba.njit(**_PRIVATE | {"pipeline_class": _pipeline(_InterleavedPart)})(function))


def viewing[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that returns a view. Without reference counting, only pasted source may do that."""
    return cast(Function, numba.njit(inline="always")(function))
