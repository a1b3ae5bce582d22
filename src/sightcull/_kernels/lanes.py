"""Sixteen floats as one value, which LLVM maps to the vector registers of whatever machine this is.

Numba unrolls a loop this short before its vectoriser sees it, so plain loops would stay scalar.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16
ALL = (1 << WIDTH) - 1


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: int) -> Any:
    """The address of `count` floats, from number `start` of a contiguous array of any shape."""
    parts = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for place in (start, builder.add(start, start.type(count - 1))):
            cgutils.do_boundscheck(context, builder, place, parts.nitems)
    vector = ir.VectorType(context.get_value_type(kind.dtype), count)
    return builder.bitcast(builder.gep(parts.data, [start]), vector.as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), len(places))(places))


def _call(builder: Any, name: str, args: list[Any]) -> Any:
    vector = args[0].type
    name = f"llvm.{name}.v{WIDTH}{vector.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector] * len(args)), name
    )
    return builder.call(function, args)


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, start: Any) -> Any:
    """Consecutive floats."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, args[0], args[1], WIDTH), align=4)

    return _Lanes(array.dtype)(array, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def load_columns(_: Any, array: Any, start: Any, stride: Any) -> Any:
    """Four neighbouring columns of 16 rows.

    This is the classic 4x4 transpose, four times side by side. Its shuffles never cross 128 bits, which
    makes it several times faster than what LLVM makes of a strided load.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def row(number: int) -> Any:
            at = builder.add(args[1], builder.mul(args[2], args[2].type(number)))
            return builder.load(_pointer(context, builder, array, args[0], at, 4), align=4)

        def join(left: Any, right: Any) -> Any:
            return _shuffle(builder, left, right, list(range(2 * left.type.count)))

        def weave(left: Any, right: Any, pattern: tuple[int, ...]) -> Any:
            return _shuffle(
                builder, left, right, [quad + at for quad in range(0, WIDTH, 4) for at in pattern]
            )

        a, b, c, d = (join(join(row(k), row(k + 4)), join(row(k + 8), row(k + 12))) for k in range(4))
        columns = []
        for singles in ((0, 16, 1, 17), (2, 18, 3, 19)):
            first, second = weave(a, b, singles), weave(c, d, singles)
            columns += [weave(first, second, pairs) for pairs in ((0, 1, 16, 17), (2, 3, 18, 19))]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(_Lanes(array.dtype), 4)(array, types.intp, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, array, args[0], args[1], WIDTH), align=4)

    return types.none(array, types.intp, _Lanes(array.dtype)), build


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, value: Any, like: Any) -> Any:
    """One number in every lane, in the precision of `like`: an array or other lanes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        empty = context.get_value_type(signature.return_type)(ir.Undefined)
        return _shuffle(
            builder, builder.insert_element(empty, args[0], ir.IntType(32)(0)), empty, [0] * WIDTH
        )

    return _Lanes(like.dtype)(like.dtype, like), build


@intrinsic  # type: ignore[untyped-decorator]
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`. Only `left` may be narrower than the others."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        widened = args[0] if left == right else builder.fpext(args[0], args[1].type)
        return _call(builder, "fmuladd", [widened, *args[1:]])

    return right(left, right, right), build


@intrinsic  # type: ignore[untyped-decorator]
def absolute(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda context, builder, signature, args: _call(builder, "fabs", list(args))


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
