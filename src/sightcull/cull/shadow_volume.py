"""Where an object must be to cast a shadow into a view."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import compiler, shadow_hull
from sightcull._kernels.shadow_layout import HULL_PLANES, VOLUME
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import VectorLike, vec3
from sightcull.geometry.vectors import direction as unit_vector
from sightcull.geometry.view import View

_CONE_SIDES = 8
_ANGLE_SLACK = 1e-7  # a cosine near 1 has lost half the angle's digits
_NOWHERE = checks.read_only(np.array([[0.0, 0.0, 0.0, -1.0]]))


class ShadowVolume:
    """Made by `shadow_volume`, for `cull_boxes` and `Index3D.query`. Immutable."""

    __slots__ = ("_planes", "_reach")

    def __init__(self, planes: NDArray[np.float64], reach: NDArray[np.void] | None) -> None:
        self._planes, self._reach = checks.read_only(planes), reach

    @property
    def planes(self) -> NDArray[np.float64]:
        """As a view's. They enclose the volume, which a light's range and cone then round off."""
        return self._planes

    @property
    def _is_rounded(self) -> bool:
        return self._reach is not None

    def _keeps(self, boxes: NDArray[Any]) -> NDArray[np.bool_]:
        """Of boxes that the planes have kept."""
        assert self._reach is not None
        kept = np.empty(len(boxes), np.bool_)
        shadow_hull.which_in_reach(self._reach, np.ascontiguousarray(boxes, np.float64).reshape(-1, 6), kept)
        return kept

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
    volume = _checked_light(position, direction, range, half_angle, margin)
    compiler.load(shadow_hull)
    hull = np.empty((HULL_PLANES, 4))
    count = shadow_hull.hull_of(volume, frustum, position is None, hull)
    if count < 0:
        return ShadowVolume(_NOWHERE, None)
    hull[:count, 3] += margin
    around = _planes_around(volume[0])
    rounded = volume["range"][0] < math.inf or volume["cos"][0] > -1
    return ShadowVolume(np.concatenate([hull[:count], around]), volume if rounded else None)


def _checked_light(
    position: Any, direction: Any, range: Any, half_angle: Any, margin: float
) -> NDArray[np.void]:
    endless = checks.is_endless(range)
    if position is None:
        if direction is None:
            raise BadTypeError("shadow_volume needs a light: position=, or direction= for a sun")
        if half_angle is not None or not endless:
            raise BadValueError("range and half_angle need a position: a sun has neither")
    elif (direction is None) != (half_angle is None):
        raise BadValueError("a spot light needs both direction and half_angle, and a point light neither")
    volume = np.zeros(1, VOLUME)
    volume["position"] = place = (0, 0, 0) if position is None else vec3(position, "position")
    volume["axis"] = (0, 0, -1) if direction is None else unit_vector(direction, "direction")
    reach = 0.0 if endless else checks.number(range, "range", low=0)
    angle = math.pi if half_angle is None else checks.number(half_angle, "half_angle", low=0, high=math.pi)
    angle = min(angle + _ANGLE_SLACK, math.pi)
    volume["range"], volume["cos"], volume["sin"] = (
        math.inf if endless else reach,
        math.cos(angle),
        math.sin(angle),
    )
    volume["margin"] = margin + shadow_hull.SLACK * (sum(map(abs, place)) + reach)
    return volume


def _planes_around(volume: Any) -> NDArray[np.float64]:
    """Some planes round a lamp's ball and cone, by which an index can pass over whole branches."""
    axis, parts = volume["axis"], [np.zeros((0, 4))]
    if volume["range"] < math.inf:
        parts.append(np.column_stack([np.concatenate([np.eye(3), -np.eye(3)]), np.full(6, volume["range"])]))
    if volume["cos"] >= 0:
        across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
        across /= np.linalg.norm(across)
        turns = np.arange(_CONE_SIDES)[:, None] * (2 * math.pi / _CONE_SIDES)
        outward = np.cos(turns) * across + np.sin(turns) * np.cross(axis, across)
        parts.append(np.column_stack([volume["sin"] * axis - volume["cos"] * outward, np.zeros(_CONE_SIDES)]))
    planes = np.concatenate(parts)
    planes[:, 3] += volume["margin"] - planes[:, :3] @ volume["position"]
    return planes


def checked_volume(value: Any) -> View | ShadowVolume:
    if not isinstance(value, View | ShadowVolume):
        raise BadTypeError(f"view must be a View or a shadow volume, not {checks.describe(value)}")
    return value
