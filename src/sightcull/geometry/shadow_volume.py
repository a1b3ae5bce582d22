"""Where an object must be to cast a shadow into a view."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import VectorLike, vec3
from sightcull.geometry.vectors import direction as unit_vector
from sightcull.geometry.view import View

# Planes and radii grow by this share of the numbers that made them, so that rounding can only keep more.
_SLACK = 2.0**-44
_ANGLE_SLACK = 1e-7  # an arc sine near 1 loses half its digits
_CONE_SIDES = 8
_AT_INFINITY = np.array([[0.0, 0.0, 0.0, 1.0]])
_NOWHERE = checks.read_only(np.array([[0.0, 0.0, 0.0, -1.0]]))


def hull_planes(frustum: NDArray[np.float64], light: NDArray[np.float64]) -> NDArray[np.float64]:
    """The convex hull of a volume and a light: (x, y, z, 1), or the unit way towards a sun and 0.

    With d a plane applied to the light, it has each plane that has the light inside, and |dB| A + |dA| B for
    each such A and each other B. That passes through the light and the edge of A and B. Being a sum of the
    volume's own planes, it holds the volume however it is rounded, so no case needs a threshold. Faces that
    share no edge give planes that cut nothing off the hull, so which faces do is not needed either.
    """
    planes = np.concatenate([frustum, _AT_INFINITY])  # which closes a view that has no far plane
    sides = planes @ light
    slack = _SLACK * (np.abs(planes[:, 3]) + np.abs(light[:3]).sum() * light[3])
    planes[:, 3] += slack
    inner, outer = sides >= 0, sides < 0
    shares = (sides[inner, None] / (sides[inner, None] - sides[outer]))[:, :, None]
    edges = planes[inner, None] * (1 - shares) + planes[outer] * shares
    planes = np.concatenate([planes[inner], edges.reshape(-1, 4)])
    lengths = np.linalg.norm(planes[:, :3], axis=1)
    # Parallel faces cancel, and leave a direction that is all rounding. Leaving a plane out keeps more.
    bounding = lengths > 1e-9
    return np.asarray(planes[bounding] / lengths[bounding, None])


class Reach(NamedTuple):
    """What a point or spot light shines on: the part of a ball that is within `half_angle` of `axis`."""

    position: NDArray[np.float64]
    range: float
    axis: NDArray[np.float64]
    half_angle: float

    def misses(self, planes: NDArray[np.float64], margin: float) -> bool:
        """Whether it is wholly outside one of these planes."""
        normals = planes[:, :3]
        off_axis = np.arctan2(np.linalg.norm(np.cross(normals, self.axis), axis=1), normals @ self.axis)
        nearest = np.cos(np.maximum(off_axis - self.half_angle - _ANGLE_SLACK, 0))
        farthest_in = np.multiply(self.range, nearest, out=np.zeros(len(planes)), where=nearest > 0)
        return bool((normals @ self.position + planes[:, 3] + farthest_in + self._grown(margin) < 0).any())

    def planes(self) -> NDArray[np.float64]:
        """Some planes around it, by which an index can pass over whole branches."""
        parts = [np.zeros((0, 4))]
        if self.range < math.inf:
            parts.append(np.column_stack([np.concatenate([np.eye(3), -np.eye(3)]), np.full(6, self.range)]))
        if self.half_angle <= math.pi / 2:
            across = np.cross(self.axis, np.eye(3)[np.abs(self.axis).argmin()])
            across /= np.linalg.norm(across)
            turns = np.arange(_CONE_SIDES)[:, None] * (2 * math.pi / _CONE_SIDES)
            outward = np.cos(turns) * across + np.sin(turns) * np.cross(self.axis, across)
            normals = math.sin(self.half_angle) * self.axis - math.cos(self.half_angle) * outward
            parts.append(np.column_stack([normals, np.zeros(_CONE_SIDES)]))
        planes = np.concatenate(parts)
        planes[:, 3] += self._grown(0.0) - planes[:, :3] @ self.position
        return planes

    def may_touch(self, boxes: NDArray[Any], margin: float) -> NDArray[np.bool_]:
        """It is exact for the ball. For the cone it takes each box's bounding sphere."""
        low, high = boxes[:, 0] - self.position, boxes[:, 1] - self.position
        grown = self._grown(margin)
        kept = np.linalg.norm(np.maximum(np.maximum(low, -high), 0), axis=1) <= self.range + grown
        if self.half_angle < math.pi:
            centres, radii = low / 2 + high / 2, np.linalg.norm(high / 2 - low / 2, axis=1) + grown
            off_axis = np.arctan2(np.linalg.norm(np.cross(centres, self.axis), axis=1), centres @ self.axis)
            sines = radii / np.linalg.norm(centres, axis=1)
            # NaN, from a box that is too large or lies round the light, keeps it.
            kept &= ~(off_axis - np.arcsin(sines) > self.half_angle + _ANGLE_SLACK)
        return np.asarray(kept)

    def _grown(self, margin: float) -> float:
        size = float(np.abs(self.position).sum()) + (self.range if self.range < math.inf else 0.0)
        return margin + _SLACK * size


class ShadowVolume:
    """Made by `shadow_volume`, for `cull_boxes` and `Index3D.query`. Immutable."""

    __slots__ = ("_margin", "_planes", "_reach")

    def __init__(self, planes: NDArray[np.float64], reach: Reach | None, margin: float) -> None:
        self._planes, self._reach, self._margin = checks.read_only(planes), reach, margin

    @property
    def planes(self) -> NDArray[np.float64]:
        """As a view's. They enclose the volume, which a light's range and cone then round off."""
        return self._planes

    @property
    def _is_rounded(self) -> bool:
        return self._reach is not None and (self._reach.range < math.inf or self._reach.half_angle < math.pi)

    def _keeps(self, boxes: NDArray[Any]) -> NDArray[np.bool_]:
        """Of boxes that the planes have kept."""
        assert self._reach is not None
        with np.errstate(all="ignore"):
            return self._reach.may_touch(boxes, self._margin)

    def __repr__(self) -> str:
        return f"<ShadowVolume of {len(self._planes)} planes>"


def shadow_volume(
    view: View,
    *,
    position: VectorLike | None = None,
    direction: VectorLike | None = None,
    range: float = math.inf,
    half_angle: float | None = None,
    margin: float = 0.0,
) -> ShadowVolume:
    """The space between a light and what `view` sees. Nothing outside it can shade anything in view.

    A sun has only the `direction` in which it shines. A point light has a `position` and any `range`, and a
    spot also a `direction` and a `half_angle`. The volume grows by `margin` metres on every side.
    """
    frustum = checks.instance(view, "view", View).planes
    margin = checks.number(margin, "margin", low=0)
    reach = _checked_reach(position, direction, range, half_angle)
    if reach is None:
        planes = hull_planes(frustum, np.array([*-unit_vector(direction, "direction"), 0.0]))
    elif reach.misses(frustum, margin):
        return ShadowVolume(_NOWHERE, None, margin)
    else:
        planes = np.concatenate([hull_planes(frustum, np.append(reach.position, 1.0)), reach.planes()])
    planes[:, 3] += margin
    return ShadowVolume(planes, reach, margin)


def _checked_reach(position: Any, direction: Any, range: Any, half_angle: Any) -> Reach | None:
    """None for a sun."""
    endless = checks.is_endless(range)
    if position is None:
        if direction is None:
            raise BadTypeError("shadow_volume needs a light: position=, or direction= for a sun")
        if half_angle is not None or not endless:
            raise BadValueError("range and half_angle need a position: a sun has neither")
        return None
    if (direction is None) != (half_angle is None):
        raise BadValueError("a spot light needs both direction and half_angle, and a point light neither")
    return Reach(
        np.array(vec3(position, "position")),
        math.inf if endless else checks.number(range, "range", low=0),
        np.array((0.0, 0.0, -1.0) if direction is None else unit_vector(direction, "direction")),
        math.pi if half_angle is None else checks.number(half_angle, "half_angle", low=0, high=math.pi),
    )


def checked_volume(value: Any) -> View | ShadowVolume:
    if not isinstance(value, View | ShadowVolume):
        raise BadTypeError(f"view must be a View or a shadow volume, not {checks.describe(value)}")
    return value
