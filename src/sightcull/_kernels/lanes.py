"""Sixteen floats as one value, which LLVM maps to the vector registers of whatever machine this is.

Numba unrolls a loop this short before its vectoriser sees it, so plain loops would stay scalar.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sightcull._kernels.simd import Vector, call, pointer, repeated, shuffle

WIDTH = 16
ALL = (1 << WIDTH) - 1


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, start: Any) -> Any:
    """Consecutive floats."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(pointer(context, builder, array, args[0], args[1], WIDTH), align=4)

    return Vector(array.dtype, WIDTH)(array, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def load_columns(_: Any, array: Any, start: Any, stride: Any) -> Any:
    """Four neighbouring columns of 16 rows.

    This is the classic 4x4 transpose, four times side by side. Its shuffles never cross 128 bits, which
    makes it several times faster than what LLVM makes of a strided load.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def row(number: int) -> Any:
            at = builder.add(args[1], builder.mul(args[2], args[2].type(number)))
            return builder.load(pointer(context, builder, array, args[0], at, 4), align=4)

        def join(left: Any, right: Any) -> Any:
            return shuffle(builder, left, right, list(range(2 * left.type.count)))

        def weave(left: Any, right: Any, pattern: tuple[int, ...]) -> Any:
            return shuffle(builder, left, right, [quad + at for quad in range(0, WIDTH, 4) for at in pattern])

        a, b, c, d = (join(join(row(k), row(k + 4)), join(row(k + 8), row(k + 12))) for k in range(4))
        columns = []
        for singles in ((0, 16, 1, 17), (2, 18, 3, 19)):
            first, second = weave(a, b, singles), weave(c, d, singles)
            columns += [weave(first, second, pairs) for pairs in ((0, 1, 16, 17), (2, 3, 18, 19))]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(Vector(array.dtype, WIDTH), 4)(array, types.intp, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], pointer(context, builder, array, args[0], args[1], WIDTH), align=4)

    return types.none(array, types.intp, Vector(array.dtype, WIDTH)), build


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, value: Any, like: Any) -> Any:
    """One number in every lane, in the precision of `like`: an array or other lanes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return repeated(builder, args[0], signature.return_type.llvm)

    return Vector(like.dtype, WIDTH)(like.dtype, like), build


@intrinsic  # type: ignore[untyped-decorator]
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`. Only `left` may be narrower than the others."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        widened = args[0] if left == right else builder.fpext(args[0], args[1].type)
        return call(builder, "fmuladd", widened, *args[1:])

    return right(left, right, right), build


@intrinsic  # type: ignore[untyped-decorator]
def absolute(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda context, builder, signature, args: call(builder, "fabs", *args)


def _choosing(comparison: str) -> Any:
    def choose(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *args), *args)

        return left(left, left), build

    return intrinsic(choose)


# Both give their second argument where either is NaN.
minimum = _choosing("<")
maximum = _choosing(">")


@intrinsic  # type: ignore[untyped-decorator]
def at_most(_: Any, left: Any, right: Any) -> Any:
    """A bit for each lane where `left <= right`, so none for NaN."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.fcmp_ordered("<=", *args)
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(left, left), build


@intrinsic  # type: ignore[untyped-decorator]
def first(_: Any, bits: Any) -> Any:
    """The number of the lowest bit that is set, or 64 if none is."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def leading(_: Any, bits: Any) -> Any:
    """How many of the highest bits are clear."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctlz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build
