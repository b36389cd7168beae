"""The innermost loops of a matrix product, written in the processor's vector instructions.

Most layers here are too small for a call to BLAS to pay, and too short for the loops that the compiler vectorises.
So a product is cut into tiles whose sums stay in registers, with a mask on the lanes that overhang the matrix.
Nothing here checks a bound. Matrices are contiguous, except a tile's `start` and `left`, which may be any view.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from nnsim.engine.compiling.compiler import part
from nnsim.engine.names import Floats

_HAS_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
LANES = 8 if _HAS_AVX512 else 4  # numbers in a vector register
WIDE = LANES * (4 if _HAS_AVX512 else 3)  # columns in the widest tile whose sums fit the registers
TALL = 4

_INDEX, _LANE = ir.IntType(64), ir.IntType(32)
VECTOR, MASK = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(1), LANES)
_ZEROS, _HALF = VECTOR(None), LANES // 2
_RIFFLES = [ir.VectorType(_LANE, LANES)([n + k // 2 + k % 2 * LANES for k in range(LANES)]) for n in (0, _HALF)]


class VectorWriter:
    """Writes vector instructions."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, arguments)

    def spread(self, value: Any) -> Any:
        """The value in every lane."""
        vector = self.builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _LANE(0))
        return self.builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, LANES)(None))

    def mask(self, first: Any, end: Any) -> Any:
        """The lanes, numbered from `first`, that come before `end`."""
        numbers = ir.VectorType(_INDEX, LANES)(list(range(LANES)))
        return self.builder.icmp_signed("<", numbers, self.spread(self.builder.sub(end, first)))

    def place(self, array: Any, row: Any, column: Any) -> Any:
        builder = self.builder
        down, across = cgutils.unpack_tuple(builder, array.strides)
        offset = builder.add(builder.mul(row, down), builder.mul(column, across))
        return cgutils.pointer_add(builder, array.data, offset)

    def load(self, place: Any, mask: Any) -> Any:
        pointer = self.builder.bitcast(place, VECTOR.as_pointer())
        return self._call(f"masked.load.v{LANES}f64.p0", VECTOR, pointer, _LANE(8), mask, _ZEROS)

    def store(self, vector: Any, place: Any, mask: Any) -> None:
        pointer = self.builder.bitcast(place, VECTOR.as_pointer())
        self._call(f"masked.store.v{LANES}f64.p0", ir.VoidType(), vector, pointer, _LANE(8), mask)

    def add_product(self, total: Any, one: Any, other: Any) -> None:
        self.builder.store(self._call(f"fmuladd.v{LANES}f64", VECTOR, one, other, self.builder.load(total)), total)

    def sum_of_lanes(self, vector: Any) -> Any:
        total = self._call(f"vector.reduce.fadd.v{LANES}f64", ir.DoubleType(), ir.DoubleType()(-0.0), vector)
        total.fastmath.add("reassoc")
        return total


def _tile(height: int, width: int) -> Callable[[Floats, Floats, Floats, Floats, int, int], None]:
    """tile(start, left, right, out, row, column) fills one tile of out = start + left · right.

    `start` has one number for each row.
    """

    def declare(_context: Any, start: Any, left: Any, right: Any, out: Any, _row: Any, _column: Any) -> Any:
        return numba.void(start, left, right, out, numba.intp, numba.intp), generate

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        write = VectorWriter(builder)
        start, left, right, out = (
            context.make_array(signature.args[n])(context, builder, arguments[n]) for n in range(4)
        )
        rows = [builder.add(arguments[4], _INDEX(n)) for n in range(height)]
        columns = [builder.add(arguments[5], _INDEX(n)) for n in range(0, width, LANES)]
        inner, end = cgutils.unpack_tuple(builder, right.shape)
        masks = [MASK([1] * LANES) if width == WIDE else write.mask(column, end) for column in columns]
        firsts = [write.spread(builder.load(write.place(start, _INDEX(0), row))) for row in rows]
        totals = [[cgutils.alloca_once_value(builder, first) for _ in columns] for first in firsts]
        with cgutils.for_range(builder, inner) as loop:
            vectors = [write.load(write.place(right, loop.index, c), m) for c, m in zip(columns, masks, strict=True)]
            for row, row_totals in zip(rows, totals, strict=True):
                factor = write.spread(builder.load(write.place(left, row, loop.index)))
                for total, vector in zip(row_totals, vectors, strict=True):
                    write.add_product(total, factor, vector)
        for row, row_totals in zip(rows, totals, strict=True):
            for total, column, mask in zip(row_totals, columns, masks, strict=True):
                write.store(builder.load(total), write.place(out, row, column), mask)

    return intrinsic(declare)  # type: ignore[no-any-return]


def _dot(_context: Any, left: Any, _row: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        write = VectorWriter(builder)
        one = context.make_array(left)(context, builder, arguments[0])
        other = context.make_array(right)(context, builder, arguments[2])
        total, end = cgutils.alloca_once_value(builder, _ZEROS), other.nitems
        with cgutils.for_range_slice(builder, _INDEX(0), end, _INDEX(LANES)) as (k, _):
            places = (write.place(one, arguments[1], k), builder.gep(other.data, [k]))
            write.add_product(total, *(write.load(place, write.mask(k, end)) for place in places))
        return write.sum_of_lanes(builder.load(total))

    return numba.float64(left, numba.intp, right), generate


def _turn(_context: Any, values: Any, out: Any, _row: Any, _column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        write = VectorWriter(builder)
        source, target = (context.make_array(signature.args[n])(context, builder, arguments[n]) for n in range(2))
        (row, column), (rows, columns) = arguments[2:], cgutils.unpack_tuple(builder, source.shape)

        def strips(array: Any, first: Any, end: Any, across: Any, edge: Any, is_whole: bool) -> Any:
            for n in range(LANES):
                line = builder.add(first, _INDEX(n))
                exists = builder.icmp_signed("<", line, end)
                if is_whole:
                    yield write.place(array, line, across), MASK([1] * LANES)
                else:
                    # Even with every lane masked, an address in memory that was never used is slow.
                    place = write.place(array, builder.select(exists, line, first), across)
                    yield place, write.mask(across, builder.select(exists, edge, _INDEX(0)))

        def square(is_whole: bool) -> None:
            vectors = [write.load(*strip) for strip in strips(source, row, rows, column, columns, is_whole)]
            # Riffling the upper half of the rows into the lower half, log₂ LANES times over, transposes a square.
            for _ in range(_HALF.bit_length()):
                vectors = [builder.shuffle_vector(*vectors[n::_HALF], r) for n in range(_HALF) for r in _RIFFLES]
            for vector, strip in zip(vectors, strips(target, column, columns, row, rows, is_whole), strict=True):
                write.store(vector, *strip)

        # Without AVX-512, a masked store can be many times slower than a plain one.
        ends = ((row, rows), (column, columns))
        fits = builder.and_(*(builder.icmp_signed("<=", builder.add(at, _INDEX(LANES)), end) for at, end in ends))
        with builder.if_else(fits) as branches:
            for branch, is_whole in zip(branches, (True, False), strict=True):
                with branch:
                    square(is_whole)

    return numba.void(values, out, numba.intp, numba.intp), generate


def _transpose(values: Floats, out: Floats) -> None:
    for row in range(0, values.shape[0], LANES):
        for column in range(0, values.shape[1], LANES):
            turn(values, out, row, column)


# turn(values, out, row, column) writes a square of LANES × LANES values, transposed, to its place in `out`.
turn: Callable[[Floats, Floats, int, int], None] = intrinsic(_turn)
transpose = part(_transpose, forceinline=False)
dot: Callable[[Floats, int, Floats], float] = intrinsic(_dot)
tall_wide, tall_medium, tall_narrow = (_tile(TALL, width) for width in (WIDE, 2 * LANES, LANES))
low_wide, low_medium, low_narrow = (_tile(1, width) for width in (WIDE, 2 * LANES, LANES))
