"""Checks of what users hand in. Each returns a clean value or raises an error that names the argument."""

import math
import operator
import re
import reprlib
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sightcull.errors import BadTypeError, BadValueError

T = TypeVar("T")

_TEXT = (str, bytes, bytearray)
_LONGEST_SIDE = 2**31 - 1
_SIZE = re.compile(r"(\d+(?:\.\d+)?) *(?:(?:([kmgt])(i)?)?b)?")


def describe(value: object) -> str:
    """A short form of a value, for messages."""
    return reprlib.repr(value)


def number(
    value: Any, name: str, *, low: float = -math.inf, high: float = math.inf, above: float = -math.inf
) -> float:
    """A finite float with `low <= value <= high` and `value > above`."""
    try:
        math.isfinite(value)  # unlike float(), this refuses text
        result = float(value)
    except TypeError:
        raise BadTypeError(f"{name} must be a number, not {describe(value)}") from None
    except OverflowError:
        result = math.inf
    if not math.isfinite(result):
        raise BadValueError(f"{name} must be finite, not {result}")
    if result <= above:
        raise BadValueError(f"{name} must be greater than {above:g}, not {result:g}")
    if not low <= result <= high:
        allowed = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise BadValueError(f"{name} must be {allowed}, not {result:g}")
    return result


def is_endless(value: Any) -> bool:
    """For a distance that may be `math.inf`, and must otherwise pass `number`."""
    return isinstance(value, float | np.floating) and value == math.inf


def integer(value: Any, name: str, *, low: int, high: int | None = None) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        raise BadTypeError(f"{name} must be an integer, not {describe(value)}") from None
    if result < low or (high is not None and result > high):
        allowed = f"at least {low}" if high is None else f"between {low} and {high}"
        raise BadValueError(f"{name} must be {allowed}, not {result}")
    return result


def flag(value: Any, name: str) -> bool:
    if isinstance(value, int | np.bool_ | np.integer) and value in (0, 1):
        return bool(value)
    raise BadTypeError(f"{name} must be True or False, not {describe(value)}")


def choice(value: Any, name: str, options: Collection[str]) -> Any:
    if isinstance(value, str) and value in options:
        return value
    raise BadValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {describe(value)}")


def instance(value: Any, name: str, kind: type[T]) -> T:
    if not isinstance(value, kind):
        article = "an" if kind.__name__[0] in "AEIOaeio" else "a"
        raise BadTypeError(f"{name} must be {article} {kind.__name__}, not {describe(value)}")
    return value


def callback(value: T, name: str) -> T:
    if not callable(value):
        raise BadTypeError(f"{name} must be something to call, not {describe(value)}")
    return value


def _items(value: Any, name: str, lengths: tuple[int, ...]) -> tuple[Any, ...]:
    try:
        items = None if isinstance(value, (*_TEXT, set, dict)) else tuple(value)
    except TypeError:
        items = None
    if items is not None and len(items) in lengths:
        return items
    error = BadTypeError if items is None else BadValueError
    raise error(f"{name} must be {' or '.join(map(str, lengths))} numbers, not {describe(value)}")


def numbers(value: Any, name: str, *lengths: int) -> tuple[float, ...]:
    """Finite floats, as many as one of `lengths`."""
    if type(value) is np.ndarray and value.ndim == 1 and len(value) in lengths:
        value = value.tolist()
    try:
        if isinstance(value, (tuple, list)) and len(value) in lengths and math.isfinite(math.fsum(value)):
            return tuple(map(float, value))
    except (TypeError, ValueError, OverflowError):
        pass  # the slow way names the cause
    return tuple([number(item, name) for item in _items(value, name, lengths)])


def one_or_each(value: Any, name: str, count: int) -> tuple[float, ...]:
    """`count` finite floats, for which one may stand."""
    return numbers(value, name, count) if np.iterable(value) else (number(value, name),) * count


def corners(value: Any, name: str, axes: int) -> NDArray[np.float64]:
    """A new array of a box's min and max corners."""
    if (shape := numeric_array(value, name).shape) != (2, axes):
        raise BadValueError(f"{name} must have shape {(2, axes)}, a min and a max corner, not {shape}")
    box = finite_array(value, name, (2, axes)).copy()
    if (box[0] > box[1]).any():
        raise BadValueError(f"{name} has its min above its max: {box.tolist()}")
    return box


def pixel_size(value: Any, name: str = "size") -> tuple[int, int]:
    width, height = value if type(value) is tuple and len(value) == 2 else _items(value, name, (2,))
    return (
        integer(width, f"the width in {name}", low=1, high=_LONGEST_SIDE),
        integer(height, f"the height in {name}", low=1, high=_LONGEST_SIDE),
    )


def square_or_size(value: Any, name: str) -> tuple[int, int]:
    return pixel_size((value, value) if isinstance(value, int | np.integer) else value, name)


def byte_size(value: Any, name: str) -> int:
    """A positive number of bytes, from a number or from text such as "512MB" or "2 GiB"."""
    if isinstance(value, str):
        match = _SIZE.fullmatch(value.strip().lower())
        if match is None:
            raise BadValueError(f'{name} as text must look like "512MB" or "2GiB", not {describe(value)}')
        amount, prefix, binary = match.groups()
        value = float(amount) * (1024 if binary else 1000) ** " kmgt".index(prefix or " ")
    return round(number(value, name, low=1))


def numeric_array(value: Any, name: str) -> NDArray[Any]:
    """`value` as an array of real numbers, without a copy where it is one already."""
    try:
        result = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise BadValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if result.dtype.kind not in "biuf":
        raise BadTypeError(f"{name} must hold real numbers, not {describe(value)}")
    return result


def shaped_array(value: Any, name: str, *shapes: tuple[int | None, ...]) -> NDArray[Any]:
    """An array of numbers in one of `shapes`, where None stands for any length."""
    result = numeric_array(value, name)
    for shape in shapes:
        if result.shape == (0,) and len(shape) > 1 and not shape[0]:
            return result.reshape([length or 0 for length in shape])
        if len(shape) == result.ndim and all(
            wanted is None or wanted == length for wanted, length in zip(shape, result.shape, strict=True)
        ):
            return result
    wanted = " or ".join(str(shape).replace("None", "N") for shape in shapes)
    raise BadValueError(f"{name} must have shape {wanted}, not {result.shape}")


def finite_array(
    value: Any, name: str, *shapes: tuple[int | None, ...], dtype: DTypeLike = np.float64
) -> NDArray[Any]:
    """A contiguous, aligned array of `dtype` in one of `shapes`, free of NaN and infinity."""
    result = shaped_array(value, name, *shapes)
    if result.dtype != dtype or not (result.flags.c_contiguous and result.flags.aligned):
        with np.errstate(over="ignore", invalid="ignore"):
            result = result.astype(dtype, order="C")
    finite = np.isfinite(result)
    if not finite.all():
        where = tuple(np.argwhere(~finite)[0])
        place = f"{name}[{', '.join(map(str, where))}]" if where else name
        raise BadValueError(f"{name} must be finite, but {place} is {result[where]}")
    return result


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
