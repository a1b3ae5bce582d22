"""The properties that can be read and set on many nodes at once, and the checks of their arrays."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import COLORED, DRAWABLE, FLAT, NO_SHADOW, SPATIAL, SPRITE
from sightcull._store import fields
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.color import rgba_array
from sightcull.geometry.vectors import UNIT_TOLERANCE

Z_LIMIT = 2**31 - 1
_LARGEST_SIZE = float(np.finfo(np.float32).max)


class Column(NamedTuple):
    name: str
    field: fields.Field
    needs: int  # a node has this property if it has one of these kind bits
    dimensions: int  # of an array with a row for each node
    # From a user's value and the number of nodes, to an array with a row for each or one row for all.
    check: Callable[[Any, int], NDArray[Any]]


def checked_layers(value: Any) -> int:
    return checks.integer(value, "layers", low=0, high=fields.ALL_LAYERS)


def checked_size(value: Any) -> list[float]:
    sides = checks.one_or_each(value, "size", 2)
    return [checks.number(side, "size", low=0, high=_LARGEST_SIZE) for side in sides]


def _positions(axes: int, value: Any, count: int) -> NDArray[np.float64]:
    return checks.finite_array(value, "positions", (count, axes), (axes,)).reshape(-1, axes)


def _angles(value: Any, count: int) -> NDArray[np.float64]:
    angles = checks.finite_array(value, "rotations", (count,), ()).reshape(-1)
    return np.stack([angles, np.cos(angles), np.sin(angles)], axis=1)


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


def _along_axes(name: str, axes: int, value: Any, count: int) -> NDArray[np.float64]:
    given = np.atleast_2d(checks.finite_array(value, name, (count, axes), (count, 1), (axes,), ()))
    return given if given.shape[1] == axes else np.repeat(given, axes, axis=1)


def _sizes(value: Any, count: int) -> NDArray[np.float32]:
    sizes = _along_axes("sizes", 2, value, count)
    for extreme in (sizes.min(initial=0), sizes.max(initial=0)):
        checks.number(extreme, "sizes", low=0, high=_LARGEST_SIZE)
    return sizes.astype(np.float32)


def _colors(name: str, value: Any, count: int) -> NDArray[np.float32]:
    return rgba_array(value, name, count)


def _integers(value: Any, name: str, count: int, highest: int, lowest: int = 0) -> NDArray[Any]:
    given = np.atleast_1d(checks.shaped_array(value, name, (count,), ()))
    if given.size:
        if given.dtype.kind == "f":
            raise BadTypeError(f"{name} must hold {'booleans' if highest == 1 else 'integers'}, not floats")
        for extreme in (given.min(), given.max()):
            checks.integer(int(extreme), name, low=lowest, high=highest)
    return given


def _visible(value: Any, count: int) -> NDArray[np.bool_]:
    return _integers(value, "visible", count, 1).astype(bool)


def _shadow_flags(value: Any, count: int) -> NDArray[np.uint8]:
    return np.where(_integers(value, "casts_shadow", count, 1), 0, NO_SHADOW).astype(np.uint8)


def _layers(value: Any, count: int) -> NDArray[np.uint32]:
    return _integers(value, "layers", count, fields.ALL_LAYERS).astype(np.uint32)


def _z_indexes(value: Any, count: int) -> NDArray[np.int32]:
    return _integers(value, "z_indexes", count, Z_LIMIT, -Z_LIMIT).astype(np.int32)


def _frames(value: Any, count: int) -> NDArray[np.int64]:
    return _integers(value, "frames", count, Z_LIMIT).astype(np.int64)


POSITIONS = Column("positions", fields.POSITION, SPATIAL, 2, partial(_positions, 3))
ROTATIONS = Column("rotations", fields.ROTATION, SPATIAL, 2, _rotations)
SCALES = Column("scales", fields.SCALE, SPATIAL, 2, partial(_along_axes, "scales", 3))
COLORS = Column("colors", fields.COLOR, COLORED, 2, partial(_colors, "colors"))
VISIBLE = Column("visible", fields.VISIBLE, SPATIAL | FLAT, 1, _visible)
LAYERS = Column("layers", fields.LAYERS, SPATIAL | FLAT, 1, _layers)
CASTS_SHADOW = Column("casts_shadow", fields.FLAGS_3D, DRAWABLE, 1, _shadow_flags)
POSITIONS_2D = Column("positions", fields.POSITION_2D, FLAT, 2, partial(_positions, 2))
ROTATIONS_2D = Column("rotations", fields.ROTATION_2D, FLAT, 1, _angles)
SCALES_2D = Column("scales", fields.SCALE_2D, FLAT, 2, partial(_along_axes, "scales", 2))
TINTS = Column("tints", fields.TINT, FLAT, 2, partial(_colors, "tints"))
Z_INDEXES = Column("z_indexes", fields.Z_INDEX, FLAT, 1, _z_indexes)
SIZES = Column("sizes", fields.SIZE, SPRITE, 2, _sizes)
FRAMES = Column("frames", fields.PHASE, SPRITE, 1, _frames)  # they are turned into phases to be stored

_FOR_ALL = {
    each.name: each for each in (COLORS, VISIBLE, LAYERS, TINTS, Z_INDEXES, SIZES, FRAMES, CASTS_SHADOW)
}
_FOR_3D = _FOR_ALL | {each.name: each for each in (POSITIONS, ROTATIONS, SCALES)}
_FOR_2D = _FOR_ALL | {each.name: each for each in (POSITIONS_2D, ROTATIONS_2D, SCALES_2D)}


def named(name: str, kind: int) -> Column:
    return (_FOR_2D if kind & FLAT else _FOR_3D)[name]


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
