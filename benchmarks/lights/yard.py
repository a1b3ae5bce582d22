"""The scene that Panda3D gets too: 2,000 boxes, and 8 point lights of which 2 reach the view."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks import world

BOXES, LIGHTS, LIGHTS_IN_VIEW = 2_000, 8, 2
RANGE, SHADOW_SIZE = 20.0, 256  # a PointLight's own
LIGHT_HEIGHT, GROUND_HEIGHT = 4.0, -0.5
FRAMES = 12  # that a placement lasts


def placements(layout: world.World) -> Iterator[NDArray[np.float64]]:
    """Endless. Lights are scattered at random, and kept if the right number reach the turning view.

    How much of those two is in view decides the result, so no one placement is chosen.
    """
    random = np.random.default_rng(2)
    ways = random.normal(size=(4_000, 3))
    ball = ways * (RANGE / np.linalg.norm(ways, axis=1, keepdims=True))
    views = [_view(world.heading(frame)) for frame in (0, FRAMES)]

    def reaching(lights: NDArray[np.float64], view: sc.View) -> int:
        depths = (lights[:, None] + ball) @ view.planes[:, :3].T + view.planes[:, 3]
        return int((depths >= 0).all(axis=2).any(axis=1).sum())

    while True:
        lights = random.uniform(-layout.side / 2, layout.side / 2, (LIGHTS, 3))
        lights[:, 1] = LIGHT_HEIGHT
        if all(reaching(lights, view) == LIGHTS_IN_VIEW for view in views):
            yield lights


def _view(heading: float) -> sc.View:
    eye = sc.Vec3(0, world.EYE_HEIGHT, 0)
    target = eye - (np.sin(heading), 0, np.cos(heading))
    lens = {"fov_y": world.FOV_Y, "near": world.NEAR, "far": world.FAR}
    return sc.View.perspective(eye=eye, target=target, size=world.SIZE, **lens)
