"""The four corners of a tile as one vector. Numba would leave so short a loop scalar, at twice the cost."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sightcull._kernels.simd import pointer, shuffle

_ALL_X, _ALL_Y = 0b01010101, 0b10101010


def _pairs(builder: Any, x: Any, y: Any) -> Any:
    """The same X and Y for each corner."""
    pair = ir.VectorType(ir.DoubleType(), 2)(ir.Undefined)
    for place, value in enumerate((x, y)):
        pair = builder.insert_element(pair, value, ir.IntType(32)(place))
    return shuffle(builder, pair, pair, [0, 1] * 4)


@intrinsic  # type: ignore[untyped-decorator]
def place_corners(_: Any, target: Any, source: Any, x: Any, y: Any, matrix: Any, window: Any) -> Any:
    """Move float64 corners by X and Y, apply a matrix, and round them into `target`.

    It tells whether their bounds touch the rectangle `window`. Every corner goes through the same
    operations, so tiles that share one agree on it to the last bit.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b, c, d, e, f = (builder.extract_value(args[4], place) for place in range(6))
        edges = [builder.extract_value(args[5], place) for place in range(4)]
        start = context.get_constant(types.intp, 0)
        own = builder.load(pointer(context, builder, source, args[1], start, 8), align=8)
        own = builder.fadd(own, _pairs(builder, args[2], args[3]))
        swapped = shuffle(builder, own, own, [place ^ 1 for place in range(8)])
        products = builder.fmul(own, _pairs(builder, a, e)), builder.fmul(swapped, _pairs(builder, b, d))
        corners = builder.fadd(builder.fadd(*products), _pairs(builder, c, f))
        rounded = builder.fptrunc(corners, ir.VectorType(ir.FloatType(), 8))
        builder.store(rounded, pointer(context, builder, target, args[0], start, 8), align=4)

        touches = ir.IntType(1)(1)
        for comparison, edge in (("<", edges[:2]), (">", edges[2:])):
            beyond = builder.fcmp_ordered(comparison, corners, _pairs(builder, *edge))
            bits = builder.bitcast(beyond, ir.IntType(8))
            for axis in (bits.type(_ALL_X), bits.type(_ALL_Y)):
                touches = builder.and_(touches, builder.icmp_unsigned("!=", builder.and_(bits, axis), axis))
        return touches

    return types.boolean(target, source, types.float64, types.float64, matrix, window), build
