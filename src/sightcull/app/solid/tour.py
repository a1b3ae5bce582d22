"""A repeatable series of cameras that tries a 3D scene from every kind of place."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from sightcull.app.solid.framing import NEAR_SHARE, subject_box
from sightcull.geometry.vectors import Quat, Vec3
from sightcull.scene.camera import Camera3D
from sightcull.scene.extents import extents
from sightcull.scene.scene import Scene

_FRAMES_A_STOP = 3


def stops(scene: Scene) -> Iterator[Camera3D]:
    """Endless. It jumps from stop to stop, and turns a little at each.

    Most stops are among the objects, where the view's planes cut through the scene.
    """
    parts = extents(scene)
    subject = subject_box(parts)
    span = float(np.linalg.norm(subject[1] - subject[0]))
    boxes = parts.boxes if len(parts.boxes) else subject[None]
    random = np.random.default_rng(0)
    camera = Camera3D()
    for stop in itertools.cycle(("close", "wide", "orthographic", "inside", "narrow", "short", "below")):
        box = boxes[random.integers(len(boxes))].clip(*subject)
        target = Vec3(*random.uniform(*box))
        own_span = max(float(np.linalg.norm(box[1] - box[0])), span / 1000)
        distance = {"close": own_span, "inside": own_span / 10, "narrow": span}.get(stop, span / 5)
        height = random.uniform(0.1, 0.8) * (-1 if stop == "below" else 1)
        heading = random.uniform(0, math.tau)
        camera.position = target + Vec3(math.sin(heading), height, math.cos(heading)).normalized() * distance
        camera.look_at(target)
        camera.ortho_height, camera.fov_y = None, {"wide": 1.9, "narrow": 0.12}.get(stop, 0.9)
        camera.far = math.inf
        camera.near = distance * (0.7 if stop == "short" else NEAR_SHARE)
        if stop in ("short", "orthographic"):
            camera.far = distance * (1.2 if stop == "short" else 4)
            camera.ortho_height = span / 6 if stop == "orthographic" else None
        for _ in range(_FRAMES_A_STOP):
            yield camera
            camera.rotation = Quat.from_euler(y=camera.fov_y / 3) * camera.rotation
