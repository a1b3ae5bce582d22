"""An X and a Y as one value, and the channels of a colour as another. That halves the work of a 2D walk."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sightcull._kernels.simd import Vector, call, operation, pointer, shuffle

PAIR, COLOR = Vector(types.float64, 2), Vector(types.float32, 4)
_X, _Y = ir.IntType(32)(0), ir.IntType(32)(1)


@operation(PAIR, types.float64, types.float64)
def pair(builder: Any, x: Any, y: Any) -> Any:
    return builder.insert_element(builder.insert_element(PAIR.llvm(ir.Undefined), x, _X), y, _Y)


x_of = operation(types.float64, PAIR)(lambda builder, value: builder.extract_element(value, _X))
y_of = operation(types.float64, PAIR)(lambda builder, value: builder.extract_element(value, _Y))
add = operation(PAIR, PAIR, PAIR)(lambda builder, *args: builder.fadd(*args))
subtract = operation(PAIR, PAIR, PAIR)(lambda builder, *args: builder.fsub(*args))
multiply = operation(PAIR, PAIR, PAIR)(lambda builder, *args: builder.fmul(*args))
absolute = operation(PAIR, PAIR)(lambda builder, value: call(builder, "fabs", value))
least = operation(PAIR, PAIR, PAIR)(
    lambda builder, *args: builder.select(builder.fcmp_ordered("<", *args), *args)
)
most = operation(PAIR, PAIR, PAIR)(
    lambda builder, *args: builder.select(builder.fcmp_ordered(">", *args), *args)
)


@operation(types.boolean, PAIR, PAIR)
def any_less(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(2))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@intrinsic  # type: ignore[untyped-decorator]
def store_two(_: Any, array: Any, start: Any, first: Any, second: Any) -> Any:
    """Two pairs as four float32."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rounded = builder.fptrunc(shuffle(builder, args[2], args[3], [0, 1, 2, 3]), COLOR.llvm)
        builder.store(rounded, pointer(context, builder, array, args[0], args[1], 4), align=4)

    return types.none(array, types.intp, PAIR, PAIR), build


@intrinsic  # type: ignore[untyped-decorator]
def color_at(_: Any, array: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(pointer(context, builder, array, args[0], ir.IntType(64)(0), 4), align=4)

    return COLOR(array), build


@intrinsic  # type: ignore[untyped-decorator]
def put_color(_: Any, array: Any, color: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], pointer(context, builder, array, args[0], ir.IntType(64)(0), 4), align=4)

    return types.none(array, COLOR), build


tinted = operation(COLOR, COLOR, COLOR)(lambda builder, *args: builder.fmul(*args))
alpha_only = operation(COLOR, COLOR)(
    lambda builder, color: shuffle(builder, COLOR.llvm(1), color, [0, 1, 2, 7])
)


@operation(types.uint32, COLOR)
def packed(builder: Any, color: Any) -> Any:
    """Channels of 0 to 1 as bytes, red lowest."""
    scaled = builder.fadd(builder.fmul(color, COLOR.llvm(255)), COLOR.llvm(0.5))
    whole = builder.fptosi(scaled, ir.VectorType(ir.IntType(32), 4))
    return builder.bitcast(builder.trunc(whole, ir.VectorType(ir.IntType(8), 4)), ir.IntType(32))
