"""A repeatable series of cameras that tries a 3D scene from every kind of place."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from sightcull.app.solid.framing import NEAR_SHARE, subject_box
from sightcull.app.solid.open_space import OpenSpace
from sightcull.app.solid.walks import FRAMES_A_WALK, Walks
from sightcull.geometry.vectors import Quat, Vec3
from sightcull.scene.camera import Camera3D
from sightcull.scene.extents import extents
from sightcull.scene.scene import Scene

_FRAMES_A_STOP = 3
_AMONG_OBJECTS = "close", "wide", "orthographic", "inside", "narrow", "short", "below"
_ON_FOOT = tuple(
    kind for odd in ("wall", "orthographic", "outside", "narrow") for kind in ("walk", "walk", odd)
)


class Stops:
    """Endless. It jumps from stop to stop, and moves a little at each.

    An interior is toured on foot. Elsewhere most stops are among the objects, where the view's planes cut
    through the scene.
    """

    def __init__(self, scene: Scene) -> None:
        parts, space = extents(scene), OpenSpace(scene)
        self._subject = subject_box(parts)
        self._boxes = parts.boxes if len(parts.boxes) else self._subject[None]
        self._space, self._walks = space, Walks(space)
        self._kinds = _ON_FOOT if space.is_interior and self._walks else _AMONG_OBJECTS
        self.lengths = tuple(FRAMES_A_WALK if kind == "walk" else _FRAMES_A_STOP for kind in self._kinds)

    def __iter__(self) -> Iterator[Camera3D]:
        random, camera = np.random.default_rng(0), Camera3D()
        walks = self._walks.stops(camera)
        for kind in itertools.cycle(self._kinds):
            if kind == "walk":
                yield from next(walks)
                continue
            if kind == "wall":
                self._go_into_a_wall(next(next(walks)))
            else:
                self._look_at_an_object(camera, kind, random)
            for _ in range(_FRAMES_A_STOP):
                yield camera
                camera.rotation = Quat.from_euler(y=camera.fov_y / 3) * camera.rotation

    def _look_at_an_object(self, camera: Camera3D, kind: str, random: np.random.Generator) -> None:
        span = float(np.linalg.norm(self._subject[1] - self._subject[0]))
        box = self._boxes[random.integers(len(self._boxes))].clip(*self._subject)
        target = Vec3(*random.uniform(*box))
        own_span = max(float(np.linalg.norm(box[1] - box[0])), span / 1000)
        distances = {"close": own_span, "inside": own_span / 10, "narrow": span, "outside": 0.7 * span}
        distance = distances.get(kind, span / 5)
        height = random.uniform(0.1, 0.8) * (-1 if kind == "below" else 1)
        heading = random.uniform(0, math.tau)
        camera.position = target + Vec3(math.sin(heading), height, math.cos(heading)).normalized() * distance
        camera.look_at(target)
        camera.ortho_height, camera.fov_y = None, {"wide": 1.9, "narrow": 0.12}.get(kind, 0.9)
        camera.far = math.inf
        camera.near = distance * (0.7 if kind == "short" else NEAR_SHARE)
        if kind in ("short", "orthographic"):
            camera.far = distance * (1.2 if kind == "short" else 4)
            camera.ortho_height = span / 6 if kind == "orthographic" else None

    def _go_into_a_wall(self, camera: Camera3D) -> None:
        """Sideways from a walk's start to where the open space ends, so that the near plane cuts a wall."""
        eye, right = np.array(camera.position), np.array(camera.rotation * (1, 0, 0))
        camera.position = eye + right * self._space.clear_run(eye, right)
