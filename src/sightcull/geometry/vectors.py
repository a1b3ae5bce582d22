"""Immutable vectors and rotations. They are tuples, so any sequence of numbers can stand in for one."""

import math
import operator
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, NoReturn, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks

VectorLike: TypeAlias = Sequence[float] | NDArray[Any]

# What is this close to length 1 is left alone, so that a value read back is the value that was set.
UNIT_TOLERANCE = 1e-15


class Vector(tuple[float, ...]):
    """Floats whose arithmetic works on each component."""

    __slots__ = ()

    def _combine(self, other: Any, operation: Callable[[float, float], float]) -> Self:
        if isinstance(other, np.ndarray):
            if other.ndim > 1:
                return NotImplemented  # type: ignore[no-any-return]  # NumPy broadcasts it
            other = other.tolist()
        if not isinstance(other, (tuple, list)):
            if not isinstance(other, (float, int, Real)):  # the abstract class alone is slow to ask
                raise BadTypeError(f"cannot combine a vector with {checks.describe(other)}")
            other = (other,) * len(self)
        elif len(other) != len(self):
            raise BadValueError(f"cannot combine {len(self)} components with {len(other)}")
        return tuple.__new__(type(self), map(operation, self, map(float, other)))

    def __add__(self, other: Any) -> Self:
        return self._combine(other, operator.add)

    def __sub__(self, other: Any) -> Self:
        return self._combine(other, operator.sub)

    def __rsub__(self, other: Any) -> Self:
        return self._combine(other, lambda mine, theirs: theirs - mine)

    def __mul__(self, other: Any) -> Self:
        return self._combine(other, operator.mul)

    def __truediv__(self, other: Any) -> Self:
        return self._combine(other, operator.truediv)

    def __neg__(self) -> Self:
        return self * -1.0

    __radd__ = __add__
    __rmul__ = __mul__


class _Point(Vector):
    __slots__ = ()

    def __getnewargs__(self) -> tuple[float, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(self)}"

    @property
    def x(self) -> float:
        """The first component."""
        return self[0]

    @property
    def y(self) -> float:
        """The second component."""
        return self[1]

    @property
    def length(self) -> float:
        """The distance from the origin."""
        return math.hypot(*self)

    def dot(self, other: VectorLike) -> float:
        """The dot product."""
        return sum(self * other)

    def normalized(self) -> Self:
        """The same direction with length 1. A zero vector, as when no key is held, stays zero."""
        if not any(self):
            return self
        return tuple.__new__(type(self), _unit(self, "a vector to normalise", len(self)))


class Vec2(_Point):
    """A point or direction in 2D. Its arithmetic is that of `Vec3`."""

    __slots__ = ()

    def __new__(cls, x: float = 0.0, y: float = 0.0) -> Self:
        return tuple.__new__(cls, (float(x), float(y)))

    def __add__(self, other: Any) -> Self:
        if isinstance(other, tuple) and len(other) == 2:
            return tuple.__new__(type(self), (self[0] + float(other[0]), self[1] + float(other[1])))
        return self._combine(other, operator.add)

    def __mul__(self, other: Any) -> Self:
        if type(other) is float:
            return tuple.__new__(type(self), (self[0] * other, self[1] * other))
        return self._combine(other, operator.mul)

    @property
    def angle(self) -> float:
        """From the X axis, clockwise on screen: the `rotation` of a node whose X axis points this way."""
        return math.atan2(self[1], self[0])

    def rotated(self, angle: float) -> "Vec2":
        """Turned clockwise on screen."""
        cos, sin = math.cos(checks.number(angle, "angle")), math.sin(angle)
        return Vec2(cos * self[0] - sin * self[1], sin * self[0] + cos * self[1])


class Vec3(_Point):
    """A point or direction. `+`, `-`, `*` and `/` work on each component, with numbers or sequences."""

    __slots__ = ()

    def __new__(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Self:
        return tuple.__new__(cls, (float(x), float(y), float(z)))

    # `position += velocity * dt` is what behaviour does most, so these two skip the general way.

    def __add__(self, other: Any) -> Self:
        if isinstance(other, tuple) and len(other) == 3:
            sums = self[0] + float(other[0]), self[1] + float(other[1]), self[2] + float(other[2])
            return tuple.__new__(type(self), sums)
        return self._combine(other, operator.add)

    def __mul__(self, other: Any) -> Self:
        if type(other) is float:
            return tuple.__new__(type(self), (self[0] * other, self[1] * other, self[2] * other))
        return self._combine(other, operator.mul)

    @property
    def z(self) -> float:
        """The third component."""
        return self[2]

    def cross(self, other: VectorLike) -> "Vec3":
        """The cross product, by the right-hand rule."""
        ax, ay, az = self
        bx, by, bz = vec3(other, "the other vector")
        return Vec3(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


class Quat(tuple[float, ...]):
    """A rotation as a unit XYZW quaternion. `a * b` turns by `b`, then by `a`; `a * vector` turns it."""

    __slots__ = ()

    def __new__(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0, w: float = 1.0) -> Self:
        return tuple.__new__(cls, quat((x, y, z, w), "a quaternion"))

    def __getnewargs__(self) -> tuple[float, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"Quat{tuple(self)}"

    @classmethod
    def from_axis_angle(cls, axis: VectorLike, angle: float) -> Self:
        """A turn of `angle` radians, anticlockwise when `axis` points at the viewer."""
        half = checks.number(angle, "angle") / 2
        return cls(*(direction(axis, "axis") * math.sin(half)), math.cos(half))  # type: ignore[call-arg]

    @classmethod
    def from_euler(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Quat":
        """Roll about Z, then pitch about X, then yaw about Y, in radians."""
        turn = cls.from_axis_angle
        return turn((0, 1, 0), y)._after(turn((1, 0, 0), x))._after(turn((0, 0, 1), z))

    x = property(operator.itemgetter(0), doc="The X of the axis, times the sine of half the angle.")
    y = property(operator.itemgetter(1), doc="The Y of the axis, times the sine of half the angle.")
    z = property(operator.itemgetter(2), doc="The Z of the axis, times the sine of half the angle.")
    w = property(operator.itemgetter(3), doc="The cosine of half the angle.")

    def __add__(self, other: Any) -> NoReturn:
        raise BadTypeError("rotations combine with *, not +")

    def inverse(self) -> "Quat":
        """The rotation that undoes this one."""
        x, y, z, w = self
        return tuple.__new__(Quat, (-x, -y, -z, w))

    def _after(self, first: Sequence[float]) -> "Quat":
        ax, ay, az, aw = self
        bx, by, bz, bw = first
        return Quat(
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        )

    def __mul__(self, other: Any) -> Any:
        values = checks.numbers(other, "what a rotation multiplies", 3, 4)
        if len(values) == 4:
            return self._after(values)
        axis = Vec3(*self[:3])
        twice = axis.cross(values) * 2
        return twice * self[3] + axis.cross(twice) + values

    def __rmul__(self, other: Any) -> "Quat":
        return quat(other, "what multiplies a rotation")._after(self)


def vec2(value: Any, name: str) -> Vec2:
    return tuple.__new__(Vec2, checks.numbers(value, name, 2))


def vec3(value: Any, name: str) -> Vec3:
    return tuple.__new__(Vec3, checks.numbers(value, name, 3))


def _unit(value: Any, name: str, count: int) -> list[float]:
    values = checks.numbers(value, name, count)
    if abs(math.hypot(*values) - 1) < UNIT_TOLERANCE:
        return list(values)
    largest = max(map(abs, values))
    if largest == 0:
        raise BadValueError(f"{name} must not have length zero")
    scaled = [item / largest for item in values]
    length = math.hypot(*scaled)
    return [item / length for item in scaled]


def direction(value: Any, name: str) -> Vec3:
    """A checked vector, scaled to length 1."""
    return tuple.__new__(Vec3, _unit(value, name, 3))


def quat(value: Any, name: str) -> Quat:
    """A checked XYZW quaternion, scaled to length 1."""
    return tuple.__new__(Quat, _unit(value, name, 4))
