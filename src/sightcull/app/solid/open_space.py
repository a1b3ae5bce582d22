"""Where things and people can be in a 3D scene: the air above its floors."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from sightcull.app.solid.air import Air
from sightcull.app.solid.soundings import sound
from sightcull.errors import BadValueError
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.camera import Camera3D, viewpoint_of
from sightcull.scene.scene import Scene

EYE_HEIGHT, ELBOW_ROOM = 1.6, 0.45
_HEADROOM, _STAIR, _LONG_VIEW = 1.9, 0.5, 30.0
_LOWEST_ROOM = 0.6
_UNDER_THE_SKY = 4.0  # how high the space reaches where there is no ceiling
_LEAST_UP = 0.7  # of the normal of a floor that one can stand on
# With this share under a ceiling, a stretch of floor is indoors, and not the top of a wall or a roof.
_INDOOR_SHARE = 1 / 3
_SURROUNDINGS = 0.25  # of the inhabited part's length, on every side of it
# The underside of a crate is level with the floor, and has to come after it.
_TOUCHING = 1e-3
_AROUND = np.array([(x, 0, z) for x in (-1, 0, 1) for z in (-1, 0, 1)]) * ELBOW_ROOM

_GAP = np.dtype([("ray", np.int64), ("floor", float), ("height", float), ("roofed", bool), ("stands", bool)])


class OpenSpace:
    """Gaps along upright rays, each from a floor to the ceiling or the sky. Props make no difference.

    A map's tree rules out what is solid or outside it. A scene `is_interior` if it has such a tree, or if
    much of its floor is indoors. Then one stands only indoors, and near its cameras if any is there.
    """

    def __init__(self, scene: Scene) -> None:
        self._grid, crossings = sound(scene)
        order = np.lexsort((crossings.heights + _TOUCHING * (crossings.ups < 0), crossings.rays))
        rays, floors, ups = (each[order] for each in crossings)
        roofed = np.diff(rays, append=-1) == 0
        heights = np.where(roofed, np.roll(floors, -1) - floors, _UNDER_THE_SKY)
        stands = (ups >= _LEAST_UP) & (heights >= _HEADROOM)
        gaps = np.asarray(np.rec.fromarrays([rays, floors, heights, roofed, stands], _GAP))
        # A floor with another floor next above it is inside something.
        self._keep(gaps[(ups > 0) & ~(roofed & (np.roll(ups, -1) > 0)) & (heights >= _LOWEST_ROOM)])
        self._air = Air(scene)
        middles = self._points(np.arange(len(self._gaps)), self._gaps["height"] / 2)
        self._keep(self._gaps[self._air.holds(middles)])

        views = list(_views(scene))
        under = self._gaps_at(np.reshape([view.eye for view in views], (-1, 3)))
        self.views = [view for view, gap in zip(views, under, strict=True) if gap >= 0]  # those within it
        self.is_interior = self._keep_what_is_inhabited(under[under >= 0])

    def _keep(self, gaps: NDArray[np.void]) -> None:
        self._gaps = gaps
        self._keys = gaps["ray"] + 1j * gaps["floor"]  # complex numbers sort by one part and then the other

    def _keep_what_is_inhabited(self, under_cameras: NDArray[np.int64]) -> bool:
        """If there is no such floor it keeps all, and returns False."""
        gaps, stretches = self._gaps, self._stretches()
        areas = np.bincount(stretches, gaps["stands"])
        indoors = (np.bincount(stretches, gaps["stands"] & gaps["roofed"]) > _INDOOR_SHARE * areas)[stretches]
        indoors = gaps["stands"] & (indoors | bool(self._air))
        inhabited = np.isin(stretches, stretches[under_cameras]) & indoors
        if not inhabited.any():
            if indoors.sum() <= _INDOOR_SHARE * gaps["stands"].sum():
                return False
            inhabited = indoors
        gaps["stands"] = inhabited
        # Some maps have a vast room apart, for a view of the sky, which would take all the props.
        floors = self._points(np.arange(len(gaps)), 0)
        low, high = floors[inhabited].min(axis=0), floors[inhabited].max(axis=0)
        is_near = (abs(floors - floors.clip(low, high)) <= _SURROUNDINGS * (high - low).max()).all(axis=1)
        self._keep(gaps[(gaps["roofed"] | indoors | bool(self._air)) & is_near])
        return True

    def _stretches(self) -> NDArray[np.int64]:
        """A number for each gap, which those share that one can walk between."""
        gaps, step = self._gaps, self._grid.step
        here, stair = np.flatnonzero(gaps["stands"]), max(_STAIR, step)
        eyes = self._points(here, EYE_HEIGHT)
        there = self._gaps_at(np.concatenate([eyes + step * way for way in np.eye(3)[::2]]))
        pairs = np.array([np.tile(here, 2), there])[:, there >= 0]
        pairs = pairs[:, gaps["stands"][pairs[1]] & (np.ptp(gaps["floor"][pairs], axis=0) <= stair)]
        numbers = np.arange(len(gaps))
        while (pairs := pairs[:, pairs[0] != pairs[1]]).size:
            numbers[pairs.max(axis=0)] = pairs.min(axis=0)
            while (numbers != (further := numbers[numbers])).any():
                numbers = further
            pairs = numbers[pairs]
        return numbers

    def places(self, count: int, random: np.random.Generator, *, margin: float) -> NDArray[np.float64]:
        """(count, 3) points, spread evenly through the space, `margin` from its floors and ceilings."""
        if not len(self._gaps):
            raise BadValueError("there is no open space to fill: the scene has no floor with room above it")
        heights, step = self._gaps["height"], self._grid.step
        gaps = random.choice(len(heights), count, p=heights / heights.sum())
        points = self._points(gaps, margin + random.random(count) * (heights[gaps] - 2 * margin).clip(0))
        # Off the rays, or they would stand in rows; but not where a wall may be before the next ray.
        offsets = random.uniform(-0.5, 0.5, (count, 3)) * (step, 0, step)
        is_free = self._gaps_at(points + np.sign(offsets) * step) >= 0
        points = np.where(is_free[:, None], points + offsets, points)
        # A tree may call a part of a gap solid, but never its middle.
        return np.where(self._air.holds(points)[:, None], points, self._points(gaps, heights[gaps] / 2))

    def eye_places(self, count: int, random: np.random.Generator) -> NDArray[np.float64]:
        """(count, 3) points at eye height, spread evenly over the floors; empty with nowhere to stand."""
        standing = np.flatnonzero(self._gaps["stands"])
        if not len(standing):
            return np.zeros((0, 3))
        eyes = self._points(random.choice(standing, 4 * count + 256), EYE_HEIGHT)
        around = self._gaps_at((eyes[:, None] + _AROUND).reshape(-1, 3)).reshape(len(eyes), -1)
        is_even = abs(self._gaps["floor"][around] + EYE_HEIGHT - eyes[:, 1:2]) <= _STAIR
        eyes = eyes[((around >= 0) & is_even).all(axis=1) & self._air.holds(eyes)]
        return np.resize(eyes, (count, 3)) if len(eyes) else eyes

    def clear_run(self, eye: NDArray[np.float64], way: NDArray[np.float64]) -> float:
        """How far from `eye` along a unit vector the open space ends, as far as that matters to a walker."""
        distances = np.arange(0, _LONG_VIEW, ELBOW_ROOM / 8)
        shut = self._gaps_at(eye + distances[:, None] * way) < 0
        return float(distances[shut.argmax()]) if shut.any() else _LONG_VIEW

    def _points(self, gaps: NDArray[np.int64], above: NDArray[np.float64] | float) -> NDArray[np.float64]:
        chosen = self._gaps[gaps]
        return np.insert(self._grid.places(chosen["ray"]), 1, chosen["floor"] + above, axis=1)

    def _gaps_at(self, points: NDArray[np.float64]) -> NDArray[np.int64]:
        """The gap of the nearest ray that holds each point, or -1."""
        if not len(self._gaps):
            return np.full(len(points), -1)
        rays = self._grid.nearest(points[:, ::2])
        gaps = self._keys.searchsorted(rays + 1j * points[:, 1], side="right") - 1
        found = self._gaps[gaps]
        return np.where((found["ray"] == rays) & (points[:, 1] < found["floor"] + found["height"]), gaps, -1)


def _views(scene: Scene) -> Iterator[Viewpoint]:
    """Of the perspective cameras."""
    for camera in scene.root.find_all(Camera3D):
        # A scale of zero, which is how files hide a branch, leaves a camera no direction.
        with suppress(BadValueError):
            if camera.ortho_height is None:
                yield viewpoint_of(camera, (1, 1))
