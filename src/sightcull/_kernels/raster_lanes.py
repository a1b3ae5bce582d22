"""Eight neighbouring pixels as one value: their 32-bit words, or a float64 for each.

`lanes.py` says why these are LLVM vectors. Its sixteen would mostly hang over the edge of a small sprite.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sightcull._kernels.simd import Vector, call, operation, pointer

WIDTH = 8


WORDS = Vector(types.int32, WIDTH)
REALS = Vector(types.float64, WIDTH)
_NUMBERS = list(range(WIDTH))


def _each(builder: Any, places: Any, read: Callable[[Any], Any]) -> Any:
    words = WORDS.llvm(ir.Undefined)
    for lane in map(ir.IntType(32), _NUMBERS):
        words = builder.insert_element(words, read(builder.extract_element(places, lane)), lane)
    return words


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(pointer(context, builder, array, args[0], args[1], WIDTH), align=1)

    return WORDS(array, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, start: Any, words: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], pointer(context, builder, array, args[0], args[1], WIDTH), align=1)

    return types.none(array, types.intp, WORDS), build


@intrinsic  # type: ignore[untyped-decorator]
def gather(_: Any, array: Any, start: Any, places: Any) -> Any:
    """`array[start + places]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def read(place: Any) -> Any:
            at = builder.add(args[1], builder.zext(place, args[1].type))
            address = pointer(context, builder, array, args[0], at, 1)
            return builder.load(builder.bitcast(address, WORDS.llvm.element.as_pointer()))

        return _each(builder, args[2], read)

    return WORDS(array, types.intp, WORDS), build


@intrinsic  # type: ignore[untyped-decorator]
def words_at(_: Any, address: Any, length: Any) -> Any:
    """An array that somebody else keeps alive. `numba.carray` would need reference counts."""
    kind = types.Array(types.uint32, 1, "C")

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, four = context.make_array(kind)(context, builder), args[1].type(4)
        data = builder.inttoptr(args[0], array.data.type)
        context.populate_array(array, data=data, shape=[args[1]], strides=[four], itemsize=four, meminfo=None)
        return array._getvalue()

    return kind(types.intp, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def permute(_: Any, words: Any, places: Any) -> Any:
    """`words[places]`, for places from 0 to 7. LLVM has no portable word for it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _, _, features = context.codegen().magic_tuple()
        if "+avx2" not in features:
            return _each(builder, args[1], lambda place: builder.extract_element(args[0], place))
        kind = ir.FunctionType(WORDS.llvm, [WORDS.llvm] * 2)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx2.permd"), args)

    return WORDS(WORDS, WORDS), build


def _on_words(instruction: str) -> Any:
    return operation(WORDS, WORDS, WORDS)(lambda builder, *args: getattr(builder, instruction)(*args))


add, subtract, multiply, shift_right, both = map(_on_words, ("add", "sub", "mul", "ashr", "and_"))
spread = operation(WORDS, WORDS)(lambda builder, words: words)


@operation(types.int64, WORDS, types.int32)
def lane(builder: Any, words: Any, number: Any) -> Any:
    return builder.sext(builder.extract_element(words, number), ir.IntType(64))


@operation(types.boolean, WORDS)
def are_lanes(builder: Any, places: Any) -> Any:
    """Whether all are between 0 and 7."""
    beyond = builder.bitcast(builder.icmp_unsigned(">=", places, WORDS.llvm(WIDTH)), ir.IntType(WIDTH))
    return builder.icmp_unsigned("==", beyond, beyond.type(0))


@operation(WORDS, WORDS, WORDS)
def between(builder: Any, start: Any, stop: Any) -> Any:
    """-1 in the lanes from `start` to before `stop`, and 0 in the others."""
    numbers = WORDS.llvm(_NUMBERS)
    flags = builder.and_(builder.icmp_signed(">=", numbers, start), builder.icmp_signed("<", numbers, stop))
    return builder.sext(flags, WORDS.llvm)


@operation(WORDS, WORDS, WORDS, WORDS)
def if_negative(builder: Any, words: Any, chosen: Any, other: Any) -> Any:
    return builder.select(builder.icmp_signed("<", words, WORDS.llvm(0)), chosen, other)


@operation(REALS, REALS)
def counting(builder: Any, start: Any) -> Any:
    """`start`, `start + 1` and so on."""
    return builder.fadd(start, REALS.llvm(_NUMBERS))


@operation(REALS, REALS, REALS, REALS)
def multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    return builder.fadd(builder.fmul(left, right), addend)


@operation(REALS, REALS)
def floor(builder: Any, reals: Any) -> Any:
    return call(builder, "floor", reals)


@operation(REALS, REALS, REALS)
def minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@operation(WORDS, REALS, REALS)
def truncated(builder: Any, reals: Any, most: Any) -> Any:
    """Integers from 0 to `most`, whatever comes in."""
    zero = REALS.llvm(0)
    reals = builder.select(builder.fcmp_ordered(">", reals, zero), reals, zero)
    return builder.fptosi(builder.select(builder.fcmp_ordered("<", reals, most), reals, most), WORDS.llvm)
