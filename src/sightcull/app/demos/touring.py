"""Closed routes, and a camera that goes round one."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.geometry.vectors import Quat, VectorLike
from sightcull.scene.camera import Camera3D


class Lane:
    """A loop through (x, z) corners, along the axes. It starts to turn `rounding` metres before each."""

    def __init__(self, outline: NDArray[np.float64], rounding: float) -> None:
        corners = outline[:, None]
        before, after = (np.sign(np.roll(corners, shift, axis=0) - corners) for shift in (1, -1))
        share = np.linspace(0, 1, 33)[:, None]
        points = (corners + rounding * ((1 - share) ** 2 * before + share**2 * after)).reshape(-1, 2)
        self._points = np.concatenate([points, points[:1]])
        self._distances = np.r_[0, np.linalg.norm(np.diff(self._points, axis=0), axis=1).cumsum()]
        self.length = float(self._distances[-1])

    def places(self, distances: ArrayLike, height: float = 0.0) -> NDArray[np.float64]:
        x, z = (np.interp(np.mod(distances, self.length), self._distances, each) for each in self._points.T)
        return np.stack([x, np.full_like(x, height), z], axis=-1)

    def headings(self, distances: ArrayLike, span: float = 0.5) -> NDArray[np.float64]:
        """The turns about Y that point +Z from `span` behind each place to `span` ahead of it."""
        way = self.places(np.add(distances, span)) - self.places(np.subtract(distances, span))
        return np.asarray(np.arctan2(way[..., 0], way[..., 2]))


class GuidedCamera(Camera3D):
    """It follows a route until something else moves it, and sets off anew if put back at its start.

    `pose_at` gives its position and rotation at each distance along the route.
    """

    def __init__(
        self, pose_at: Callable[[float], tuple[VectorLike, Quat]], *, first: float = 0.0, speed: float = 1.0
    ) -> None:
        super().__init__(name="camera", fov_y=0.9, near=0.3, far=200)
        self.pose_at, self.first, self.speed = pose_at, first, speed
        self._go_to(self.first)
        self.start = self.left_at

    def process(self, dt: float) -> None:
        pose = np.array([*self.position, *self.rotation])
        if np.array_equal(pose, self.left_at):
            self._go_to(self.distance + self.speed * dt)
        elif np.allclose(pose, self.start, rtol=0, atol=1e-9):
            self._go_to(self.first)

    def _go_to(self, distance: float) -> None:
        self.distance = distance
        self.position, self.rotation = self.pose_at(distance)
        self.left_at = np.array([*self.position, *self.rotation])


class TouringCamera(GuidedCamera):
    """Its route is a lane."""

    def __init__(self, lane: Lane, *, first: float, speed: float, height: float, pitch: float) -> None:
        def pose_at(distance: float) -> tuple[VectorLike, Quat]:
            # It looks a second ahead, and so into a corner before it turns.
            heading = float(lane.headings(distance + self.speed, span=1.5 * self.speed))
            return lane.places(distance, height), Quat.from_euler(x=pitch, y=heading + math.pi)

        super().__init__(pose_at, first=first, speed=speed)
        self.lane = lane
