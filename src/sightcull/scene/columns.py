"""The properties that can be read and set on many nodes at once, and the checks of their arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import COLORED, SPATIAL
from sightcull._store import fields
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.color import rgba_array
from sightcull.geometry.vectors import UNIT_TOLERANCE


class Column(NamedTuple):
    name: str
    field: fields.Field
    needs: int  # the kind bit of the nodes that have this property
    dimensions: int  # of an array with a row for each node
    # From a user's value and the number of nodes, to an array with a row for each or one row for all.
    check: Callable[[Any, int], NDArray[Any]]


def _positions(value: Any, count: int) -> NDArray[np.float64]:
    return checks.finite_array(value, "positions", (count, 3), (3,)).reshape(-1, 3)


def _rotations(value: Any, count: int) -> NDArray[np.float64]:
    rotations = checks.finite_array(value, "rotations", (count, 4), (4,)).reshape(-1, 4)
    with np.errstate(over="ignore"):
        squares = np.einsum("ij,ij->i", rotations, rotations)
    if (abs(squares - 1) < 2 * UNIT_TOLERANCE).all():
        return rotations
    if not (squares.min() > 1e-200 and squares.max() < 1e200):
        largest = abs(rotations).max(axis=1, keepdims=True)
        if not largest.all():
            raise BadValueError(f"rotations[{largest.argmin()}] must not have length zero")
        return _rotations(rotations / largest, len(rotations))
    return np.asarray(rotations / np.sqrt(squares)[:, None])


def _scales(value: Any, count: int) -> NDArray[np.float64]:
    scales = np.atleast_2d(checks.finite_array(value, "scales", (count, 3), (count, 1), (3,), ()))
    return scales if scales.shape[1] == 3 else np.repeat(scales, 3, axis=1)


def _colors(value: Any, count: int) -> NDArray[np.float32]:
    return rgba_array(value, "colors", count)


def _integers(value: Any, name: str, count: int, highest: int) -> NDArray[Any]:
    given = np.atleast_1d(checks.shaped_array(value, name, (count,), ()))
    if given.size:
        if given.dtype.kind == "f":
            raise BadTypeError(f"{name} must hold {'booleans' if highest == 1 else 'integers'}, not floats")
        for extreme in (given.min(), given.max()):
            checks.integer(int(extreme), name, low=0, high=highest)
    return given


def _visible(value: Any, count: int) -> NDArray[np.bool_]:
    return _integers(value, "visible", count, 1).astype(bool)


def _layers(value: Any, count: int) -> NDArray[np.uint32]:
    return _integers(value, "layers", count, fields.ALL_LAYERS).astype(np.uint32)


POSITIONS = Column("positions", fields.POSITION, SPATIAL, 2, _positions)
ROTATIONS = Column("rotations", fields.ROTATION, SPATIAL, 2, _rotations)
SCALES = Column("scales", fields.SCALE, SPATIAL, 2, _scales)
COLORS = Column("colors", fields.COLOR, COLORED, 2, _colors)
VISIBLE = Column("visible", fields.VISIBLE, SPATIAL, 1, _visible)
LAYERS = Column("layers", fields.LAYERS, SPATIAL, 1, _layers)
ALL = (POSITIONS, ROTATIONS, SCALES, COLORS, VISIBLE, LAYERS)


def count_rows(given: list[tuple[Column, Any]]) -> int:
    """The length of the first value that has a row for each node."""
    for column, value in given:
        if not isinstance(value, str):
            array = checks.numeric_array(value, column.name)
            if array.ndim >= column.dimensions or array.shape == (0,):
                return len(array)
    raise BadValueError(
        "add_many needs count=, or an array with a row for each copy, such as (N, 3) positions"
    )


class _Snapshot(np.ndarray[Any, Any]):
    """A read-only array on which `+=` makes a new one, as on a tuple, so `nodes.positions += step` works."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array  # results are plain arrays

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _in_place(operation: str) -> Any:
    def operate(self: NDArray[Any], other: Any) -> Any:
        return getattr(np.ndarray, f"__{'i' * self.flags.writeable}{operation}__")(self, other)

    return operate


_ARITHMETIC = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow")
for _operation in (*_ARITHMETIC, "and", "or", "xor", "lshift", "rshift"):
    setattr(_Snapshot, f"__i{_operation}__", _in_place(_operation))


def snapshot(values: NDArray[Any]) -> NDArray[Any]:
    """Writing into a copy would do nothing to the nodes, so it raises."""
    return checks.read_only(values).view(_Snapshot)
