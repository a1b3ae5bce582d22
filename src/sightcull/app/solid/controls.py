"""Orbiting, panning, zooming and flying a 3D camera."""

import math
from collections.abc import Collection

import numpy as np

from sightcull.app.rig import NOTCHES_A_SECOND, TURN_A_PIXEL, widening
from sightcull.geometry.vectors import Quat, Vec3
from sightcull.scene.camera import Camera3D, viewpoint_of

_STEEPEST = math.pi / 2 - 0.01
# In camera space.
_FLYING = {"w": (0, 0, -1), "s": (0, 0, 1), "a": (-1, 0, 0), "d": (1, 0, 0), "q": (0, -1, 0), "e": (0, 1, 0)}
_FLYING |= {"up": (0, 0, -1), "down": (0, 0, 1), "left": (-1, 0, 0), "right": (1, 0, 0)}


class Controls:
    """Every move starts from where the camera is, so a script can move it too.

    The pivot is `distance` ahead of the camera, and that distance also sets the pace of panning and flying.
    """

    def __init__(self, camera: Camera3D, distance: float) -> None:
        self.camera, self.distance = camera, distance

    def _pose(self) -> tuple[Vec3, Vec3, Vec3, Vec3]:
        _, _, eye, right, up, back = viewpoint_of(self.camera, (1, 1))
        return Vec3(*eye), Vec3(*right), Vec3(*up), Vec3(*back)

    def turn(self, dx: float, dy: float, *, about_pivot: bool) -> None:
        eye, _, up, back = self._pose()
        level = back if abs(back.y) < 0.999 else up * -back.y  # looking straight down, `up` gives the heading
        yaw = math.atan2(level.x, level.z) - dx * TURN_A_PIXEL
        pitch = np.clip(-math.asin(np.clip(back.y, -1, 1)) - dy * TURN_A_PIXEL, -_STEEPEST, _STEEPEST)
        turned_back = Quat.from_euler(x=pitch, y=yaw) * (0, 0, 1)
        if about_pivot:
            eye += (turned_back - back) * self.distance
            self.camera.world_position = eye
        self.camera.look_at(eye - turned_back * self.distance)

    def pan(self, dx: float, dy: float, picture_height: float) -> None:
        """What is at the pivot follows the pointer."""
        eye, right, up, _ = self._pose()
        seen_height = self.camera.ortho_height or 2 * self.distance * math.tan(self.camera.fov_y / 2)
        self.camera.world_position = eye + (up * dy - right * dx) * (seen_height / picture_height)

    def zoom(self, notches: float) -> None:
        """Positive is outward. It stops where float64 could not tell the eye from the pivot."""
        eye, _, _, back = self._pose()
        factor = widening(notches)
        if not 1e-9 * (1 + eye.length) < (self.camera.ortho_height or self.distance) * factor < 1e15:
            return
        if self.camera.ortho_height is not None:
            self.camera.ortho_height *= factor
        else:
            self.camera.world_position = eye + back * (self.distance * (factor - 1))
            self.distance *= factor

    def fly(self, keys: Collection[str], seconds: float) -> None:
        x, y, z = sum((_FLYING[key] for key in keys if key in _FLYING), Vec3())
        if z and self.camera.ortho_height is not None:  # moving ahead would only clip the picture
            self.zoom(z * seconds * NOTCHES_A_SECOND)
            z = 0
        if x or y or z:
            eye, right, up, back = self._pose()
            metres = (self.camera.ortho_height or self.distance) * seconds / 2
            self.camera.world_position = eye + (right * x + up * y + back * z) * metres
