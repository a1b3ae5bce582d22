"""Arithmetic on the vectors of `simd.py`, with Python's operators. A number may stand for a vector of it.

A comparison gives a vector of flags, which are false where either side is NaN.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin

from sightcull._kernels import raster_lanes
from sightcull._kernels.lanes import WIDTH
from sightcull._kernels.raster_lanes import REALS
from sightcull._kernels.simd import Vector, call, operation, pointer, repeated, shuffle

_FLAG = types.Integer("uint1", 1, False)
FLOATS, INTS = Vector(types.float32, WIDTH), Vector(types.int32, WIDTH)


def _last_vector(kinds: Any) -> Any:
    return next((kind for kind in reversed(kinds) if isinstance(kind, Vector)), None)


def _lowering(function: Callable[..., Any]) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _last_vector(signature.args)
        values = [
            value
            if isinstance(kind, Vector)
            else repeated(builder, context.cast(builder, value, kind, vector.dtype), vector.llvm)
            for value, kind in zip(args, signature.args, strict=True)
        ]
        return function(builder, *values)

    return build


def _are_ints(value: Any) -> bool:
    return isinstance(value.type.element, ir.IntType)


def _define(symbol: Any, function: Callable[..., Any], *, gives_flags: bool = False) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, _: Any) -> Any:
            vector = _last_vector(args)
            if vector is None or not all(kind == vector or isinstance(kind, types.Number) for kind in args):
                return None
            return (Vector(_FLAG, vector.llvm.count) if gives_flags else vector)(*args)

    infer_global(symbol)(Typing)
    for kinds in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(symbol, *kinds)(_lowering(function))


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name if _are_ints(a) else f"f{name}")(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: (builder.icmp_signed if _are_ints(a) else builder.fcmp_ordered)(sign, a, b)


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _define(getattr(operator, _name), _arithmetic(_name))
_define(operator.truediv, _arithmetic("div"))
for _name, _sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "=="), ("ne", "!=")):
    _define(getattr(operator, _name), _comparison(_sign), gives_flags=True)


def _picking(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(_comparison(sign)(builder, a, b), a, b)


def _of_two(function: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a, b: (_last_vector((a, b))(a, b), _lowering(function)))


def _of_three(function: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a, b, c: (_last_vector((a, b, c))(a, b, c), _lowering(function)))


def _across(function: Callable[..., Any]) -> Any:
    """One number from all lanes."""

    def fold(builder: Any, lanes: Any) -> Any:
        while half := lanes.type.count // 2:
            halves = (shuffle(builder, lanes, lanes, list(range(at, at + half))) for at in (0, half))
            lanes = function(builder, *halves)
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return intrinsic(lambda _, lanes: (lanes.dtype(lanes), _lowering(fold)))


# These two give their second argument where either is NaN.
lesser, greater = _of_two(_picking("<")), _of_two(_picking(">"))
least, greatest = _across(_picking("<")), _across(_picking(">"))
# One of the two choices must be a vector.
where = _of_three(lambda builder, flags, chosen, other: builder.select(flags, chosen, other))
multiply_add = _of_three(lambda builder, *args: call(builder, "fmuladd", *args))


@intrinsic  # type: ignore[untyped-decorator]
def bits(_: Any, flags: Any) -> Any:
    """A bit for each flag."""

    def pack(builder: Any, value: Any) -> Any:
        return builder.zext(builder.bitcast(value, ir.IntType(value.type.count)), ir.IntType(64))

    return types.int64(flags), _lowering(pack)


def _constant(values: list[int]) -> Any:
    return intrinsic(lambda _: (FLOATS(), lambda *_: FLOATS.llvm(values)))


counting = _constant(list(range(WIDTH)))
tile_lefts = _constant([lane % 4 * 8 for lane in range(WIDTH)])
tile_tops = _constant([lane // 4 * 4 for lane in range(WIDTH)])


def _corners(axis: int) -> Any:
    """One coordinate of a box's eight corners, from its least and its greatest."""
    places = [8 * (corner >> axis & 1) for corner in range(8)]
    return operation(REALS, REALS, REALS)(lambda builder, low, high: shuffle(builder, low, high, places))


corner_xs, corner_ys, corner_zs = map(_corners, range(3))
ints = operation(INTS, INTS)(lambda builder, value: value)
ceiling = operation(REALS, REALS)(lambda builder, reals: call(builder, "ceil", reals))
_SINGLES = ir.VectorType(ir.FloatType(), raster_lanes.WIDTH)


@intrinsic  # type: ignore[untyped-decorator]
def vertices(_: Any, positions: Any, indices: Any, first: Any, last: Any) -> Any:
    """X, Y and Z of the vertices at every third of `indices` from `first`. That at `last` fills the rest."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def point(lane: int) -> Any:
            at = builder.add(args[2], args[2].type(3 * lane))
            at = builder.select(builder.icmp_signed("<", at, args[3]), at, args[3])
            index = builder.load(pointer(context, builder, indices, args[1], at, 1), align=4)
            start = builder.mul(builder.zext(builder.bitcast(index, ir.IntType(32)), at.type), at.type(3))
            words = builder.load(pointer(context, builder, positions, args[0], start, 3), align=4)
            return shuffle(builder, words, words, [0, 1, 2, 2])

        points = [point(lane) for lane in range(raster_lanes.WIDTH)]
        while len(points) > 2:
            places = list(range(2 * points[0].type.count))
            points = [shuffle(builder, a, b, places) for a, b in zip(points[::2], points[1::2], strict=True)]
        axes = (shuffle(builder, points[0], points[1], list(range(axis, 32, 4))) for axis in range(3))
        reals = [builder.fpext(builder.bitcast(axis, _SINGLES), REALS.llvm) for axis in axes]
        return context.make_tuple(builder, signature.return_type, reals)

    return types.UniTuple(REALS, 3)(positions, indices, types.intp, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def store_narrowed(_: Any, table: Any, row: Any, reals: Any) -> Any:
    """Fill a row of eight float32."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start = builder.mul(args[1], args[1].type(_SINGLES.count))
        place = pointer(context, builder, table, args[0], start, _SINGLES.count)
        builder.store(builder.fptrunc(args[2], _SINGLES), place, align=4)

    return types.none(table, types.intp, REALS), build


@operation(INTS, FLOATS, FLOATS)
def pixel_from(builder: Any, place: Any, most: Any) -> Any:
    """The first whole number from `place` on, kept between 0 and `most` whatever comes in."""
    place = _picking("<")(builder, _picking(">")(builder, place, FLOATS.llvm(0)), most)
    return builder.fptosi(call(builder, "ceil", place), INTS.llvm)


@operation(INTS, INTS, INTS)
def tile_masks(builder: Any, starts: Any, stops: Any) -> Any:
    """From the run of pixels in each row of a block, to a mask for each of its tiles."""

    def onward(place: Any) -> Any:
        place = _picking(">")(builder, place, INTS.llvm(0))
        within = builder.icmp_unsigned("<", place, INTS.llvm(32))
        return builder.select(within, builder.shl(INTS.llvm(-1), place), INTS.llvm(0))

    rows = builder.and_(onward(starts), builder.not_(onward(stops)))
    octets = builder.bitcast(rows, ir.VectorType(ir.IntType(8), 4 * WIDTH))
    order = [at & ~15 | at % 4 * 4 | at // 4 % 4 for at in range(4 * WIDTH)]
    return builder.bitcast(shuffle(builder, octets, octets, order), INTS.llvm)
