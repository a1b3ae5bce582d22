"""Eight neighbouring pixels as one value: their 32-bit words, or a float64 for each.

`lanes.py` says why these are LLVM vectors. Its sixteen would mostly hang over the edge of a small sprite.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 8


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, element: Any, count: int = WIDTH) -> None:
        self.dtype, self.llvm = dtype, ir.VectorType(element, count)
        super().__init__(name=f"Vector({count} x {dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


WORDS = Vector(types.int32, ir.IntType(32))
REALS = Vector(types.float64, ir.DoubleType())
_NUMBERS = list(range(WIDTH))


def operation(result: Any, *takes: Any) -> Callable[[Callable[..., Any]], Any]:
    """Makes an intrinsic of a function of an IR builder and values. A number may stand for a vector of it."""

    def decorate(function: Callable[..., Any]) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = [
                value if given == wanted else _repeated(builder, value, wanted.llvm)
                for value, given, wanted in zip(args, signature.args, takes, strict=True)
            ]
            return function(builder, *values)

        def typed(*given: Any) -> Any:
            kinds = [
                wanted if isinstance(each, Vector) else getattr(wanted, "dtype", wanted)
                for each, wanted in zip(given, takes, strict=True)
            ]
            return result(*kinds), build

        # Numba reads the number of arguments from the function's own signature.
        by_count = (lambda _, a: typed(a), lambda _, a, b: typed(a, b), lambda _, a, b, c: typed(a, b, c))
        return intrinsic(by_count[len(takes) - 1])

    return decorate


def shuffle(builder: Any, left: Any, right: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), len(places))(places))


def _repeated(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(ir.Undefined), value, ir.IntType(32)(0))
    return shuffle(builder, first, first, [0] * kind.count)


def _each(builder: Any, places: Any, read: Callable[[Any], Any]) -> Any:
    words = WORDS.llvm(ir.Undefined)
    for lane in map(ir.IntType(32), _NUMBERS):
        words = builder.insert_element(words, read(builder.extract_element(places, lane)), lane)
    return words


def _pointer(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: int) -> Any:
    parts = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for place in (start, builder.add(start, start.type(count - 1))):
            cgutils.do_boundscheck(context, builder, place, parts.nitems)
    pointer = builder.gep(parts.data, [start])
    return pointer if count == 1 else builder.bitcast(pointer, WORDS.llvm.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, args[0], args[1], WIDTH), align=1)

    return WORDS(array, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, start: Any, words: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, array, args[0], args[1], WIDTH), align=1)

    return types.none(array, types.intp, WORDS), build


@intrinsic  # type: ignore[untyped-decorator]
def gather(_: Any, array: Any, start: Any, places: Any) -> Any:
    """`array[start + places]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def read(place: Any) -> Any:
            at = builder.add(args[1], builder.zext(place, args[1].type))
            return builder.load(_pointer(context, builder, array, args[0], at, 1))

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
    kind = ir.FunctionType(REALS.llvm, [REALS.llvm])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.floor.v8f64"), [reals])


@operation(REALS, REALS, REALS)
def minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@operation(WORDS, REALS, REALS)
def truncated(builder: Any, reals: Any, most: Any) -> Any:
    """Integers from 0 to `most`, whatever comes in."""
    zero = REALS.llvm(0)
    reals = builder.select(builder.fcmp_ordered(">", reals, zero), reals, zero)
    return builder.fptosi(builder.select(builder.fcmp_ordered("<", reals, most), reals, most), WORDS.llvm)
