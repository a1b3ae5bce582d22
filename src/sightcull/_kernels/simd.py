"""Making Numba intrinsics that work on LLVM vectors, which compile to whatever the machine has."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        floats = {types.float32: ir.FloatType(), types.float64: ir.DoubleType()}
        self.dtype, self.llvm = dtype, ir.VectorType(floats.get(dtype) or ir.IntType(dtype.bitwidth), count)
        super().__init__(name=f"Vector({count} x {dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def shuffle(builder: Any, left: Any, right: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), len(places))(places))


def repeated(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(ir.Undefined), value, ir.IntType(32)(0))
    return shuffle(builder, first, first, [0] * kind.count)


def pointer(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: int) -> Any:
    """The address of `count` numbers, from number `start` of a contiguous array of any shape."""
    parts = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for place in (start, builder.add(start, start.type(count - 1))):
            cgutils.do_boundscheck(context, builder, place, parts.nitems)
    vector = ir.VectorType(context.get_value_type(kind.dtype), count)
    return builder.bitcast(builder.gep(parts.data, [start]), vector.as_pointer())


def call(builder: Any, name: str, *args: Any) -> Any:
    """One of LLVM's functions whose arguments and result are float vectors of one type."""
    vector = args[0].type
    name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    kind = ir.FunctionType(vector, [vector] * len(args))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def operation(result: Any, *takes: Any) -> Callable[[Callable[..., Any]], Any]:
    """Makes an intrinsic of a function of an IR builder and values. A number may stand for a vector of it."""

    def decorate(function: Callable[..., Any]) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = [
                value if given == wanted else repeated(builder, value, wanted.llvm)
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
