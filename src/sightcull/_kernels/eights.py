"""One number of each of eight records, as a value that plain arithmetic works on.

So one helper serves a single record and eight at once, and both ways agree to the bit.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from sightcull._kernels.simd import Vector, call, operation, repeated, shuffle

COUNT = 8
_EIGHT = Vector(types.float64, COUNT)
_FOUR = ir.VectorType(ir.DoubleType(), 4)


def _overload(function: Any, lowered: Any, arguments: int = 2) -> None:
    ways = {1: lambda a: lowered(a), 2: lambda a, b: lowered(a, b)}
    choices = {
        1: lambda a: ways[1] if a == _EIGHT else None,
        2: lambda a, b: ways[2] if _EIGHT in (a, b) else None,
    }
    overload(function, jit_options={"forceinline": True, "_nrt": False})(choices[arguments])


_binary = operation(_EIGHT, _EIGHT, _EIGHT)
_overload(operator.add, _binary(lambda builder, a, b: builder.fadd(a, b)))
_overload(operator.sub, _binary(lambda builder, a, b: builder.fsub(a, b)))
_overload(operator.mul, _binary(lambda builder, a, b: builder.fmul(a, b)))
_overload(abs, operation(_EIGHT, _EIGHT)(lambda builder, a: call(builder, "fabs", a)), 1)


@intrinsic  # type: ignore[untyped-decorator]
def if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then if left < right else otherwise`, of floats or of eights among them."""
    given = left, right, then, otherwise
    result = _EIGHT if _EIGHT in given else types.float64

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b, yes, no = (
            value if kind == result else repeated(builder, value, result.llvm)
            for value, kind in zip(args, signature.args, strict=True)
        )
        return builder.select(builder.fcmp_ordered("<", a, b), yes, no)

    return result(*(each if each == _EIGHT else types.float64 for each in given)), build


@operation(types.int64, _EIGHT)
def negatives(builder: Any, values: Any) -> Any:
    """A bit for each that is below zero."""
    flags = builder.fcmp_ordered("<", values, values.type(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(COUNT)), ir.IntType(64))


def _fours(context: Any, builder: Any, kinds: Any, args: Any) -> list[Any]:
    """The addresses of four floats in each of eight rows of an array, from float number `first`."""
    array, rows, first = context.make_array(kinds[0])(context, builder, args[0]), args[1], args[2]
    length, step = (builder.extract_value(each, 0) for each in (array.shape, array.strides))
    if kinds[0].ndim == 1:
        step = step.type(kinds[0].dtype.size)
    start, found = builder.bitcast(array.data, cgutils.voidptr_t), []
    for row in cgutils.unpack_tuple(builder, rows):
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, row, length)
        offset = builder.add(builder.mul(row, step), builder.mul(first, first.type(8)))
        found.append(builder.bitcast(builder.gep(start, [offset]), _FOUR.as_pointer()))
    return found


def _transposed(builder: Any, pairs: list[Any]) -> list[Any]:
    """Two 4x4 transposes side by side."""

    def weave(left: Any, right: Any, pattern: tuple[int, ...]) -> Any:
        return shuffle(builder, left, right, [half + at for half in (0, 4) for at in pattern])

    low, high = (
        [weave(pairs[k], pairs[k + 1], pattern) for pattern in ((0, 8, 2, 10), (1, 9, 3, 11))] for k in (0, 2)
    )
    return [weave(low[k], high[k], pattern) for pattern in ((0, 1, 8, 9), (2, 3, 10, 11)) for k in (0, 1)]


_ROWS = types.UniTuple(types.int64, COUNT)


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, rows: Any, first: Any) -> Any:
    """Four neighbouring floats of these rows, each as an eight."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        fours = [builder.load(each, align=8) for each in _fours(context, builder, signature.args, args)]
        pairs = [shuffle(builder, fours[k], fours[k + 4], list(range(COUNT))) for k in range(4)]
        return context.make_tuple(builder, signature.return_type, _transposed(builder, pairs))

    return types.UniTuple(_EIGHT, 4)(array, _ROWS, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, rows: Any, first: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pairs = _transposed(builder, cgutils.unpack_tuple(builder, args[3]))
        for k, address in enumerate(_fours(context, builder, signature.args, args)):
            half = [k // 4 * 4 + at for at in range(4)]
            builder.store(shuffle(builder, pairs[k % 4], pairs[k % 4], half), address, align=8)

    return types.none(array, _ROWS, types.int64, types.UniTuple(_EIGHT, 4)), build
