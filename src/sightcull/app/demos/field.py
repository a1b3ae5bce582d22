"""A plain with 100,000 separate objects: the ground, woods, rocks, huts, and 1,000 drifting balloons."""

import math

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos.turning import about_y, turned
from sightcull.assets.material import Material
from sightcull.assets.shapes import plane
from sightcull.geometry.vectors import Quat
from sightcull.scene.camera import Camera3D
from sightcull.scene.drawables import Model
from sightcull.scene.lights import SunLight
from sightcull.scene.node import Node
from sightcull.scene.nodes import Nodes
from sightcull.scene.scene import Scene

_SIDE = 1400.0
_BARK, _WHITE = (0.42, 0.3, 0.22), (1.0, 1.0, 1.0)

_FIR = [(0.14, 0, _BARK), (0.14, 0.7, _BARK), (1.1, 0.7, _WHITE), (0, 4.2, _WHITE)]
_OAK = [(0.16, 0, _BARK), (0.16, 1.0, _BARK), (1.15, 1.5, _WHITE), (1.0, 2.5, _WHITE), (0, 3.1, _WHITE)]
_ROCK = [(0.7, 0, _WHITE), (0.5, 0.45, _WHITE), (0, 0.6, _WHITE)]
_HUT = [(1.4, 0, _WHITE), (1.4, 1.5, _WHITE), (1.8, 1.45, (0.8, 0.33, 0.25)), (0, 2.7, (0.8, 0.33, 0.25))]
_BALLOON = [(0, -1.7, _BARK), (0.25, -1.7, _BARK), (0.25, -1.3, _BARK), (1.0, -0.2, _WHITE)]
_BALLOON += [(1.05, 0.4, _WHITE), (0.65, 1.0, _WHITE), (0, 1.15, _WHITE)]

# Name, rings, sides, number, how much it favours woodland, and the two colours that its own lies between.
_STILL = (
    ("fir", _FIR, 5, 44_000, 1.0, ((0.13, 0.4, 0.27), (0.3, 0.56, 0.3))),
    ("oak", _OAK, 5, 26_000, 0.25, ((0.42, 0.66, 0.25), (0.93, 0.68, 0.22))),
    ("rock", _ROCK, 5, 27_500, -0.1, ((0.52, 0.53, 0.55), (0.78, 0.76, 0.7))),
    ("hut", _HUT, 4, 1_499, -1.5, ((0.98, 0.93, 0.8), (0.9, 0.9, 0.92))),
)
_BALLOONS = 1_000
_BALLOON_COLORS = ((0.95, 0.26, 0.21), (1.0, 0.8, 0.2), (0.25, 0.55, 0.95), (0.95, 0.45, 0.75), _WHITE)


class Wind(Node):
    """Carries each balloon round a circle of its own, in one bulk edit."""

    def __init__(self, balloons: Nodes, phases: NDArray[np.float64]) -> None:
        super().__init__(name="wind")
        self.balloons, self.centres, self.angles = balloons, balloons.positions, phases
        self.process(0)

    def process(self, dt: float) -> None:
        self.angles = self.angles + 0.4 * dt
        offsets = [9 * np.cos(self.angles), 1.5 * np.sin(2 * self.angles), 9 * np.sin(self.angles)]
        self.balloons.positions = self.centres + np.stack(offsets, axis=1)


def build(threads: int | None = None) -> Scene:
    random = np.random.default_rng(7)
    scene = Scene(threads=threads, background="#a9d2f0", ambient=(0.62, 0.66, 0.72))
    scene.add(Model(plane(_SIDE), Material(color=(0.55, 0.7, 0.36), roughness=1), name="ground"))
    matt = Material(roughness=0.9)
    for name, rings, sides, count, woodland, colors in _STILL:
        turns = about_y(random.uniform(0, math.tau, count))
        scene.add_many(
            Model(turned(rings, sides), matt, name=name),
            positions=_scatter(random, count, woodland),
            rotations=turns,
            scales=random.uniform(0.7, 1.35, (count, 1)),
            colors=colors[0] + random.random((count, 1)) ** 2 * np.subtract(colors[1], colors[0]),
        )
    balloons = scene.add_many(
        Model(turned(_BALLOON, 8), Material(roughness=0.5), name="balloon", scale=1.3),
        positions=_scatter(random, _BALLOONS, 0) + random.uniform(9, 26, (_BALLOONS, 1)) * (0, 1, 0),
        colors=random.choice(_BALLOON_COLORS, _BALLOONS),
    )
    scene.add(Wind(balloons, random.uniform(0, math.tau, _BALLOONS)))
    scene.add(SunLight(rotation=Quat.from_euler(x=-0.8, y=-0.9), color=(1, 0.96, 0.88), intensity=2.4))
    scene.add(
        Camera3D(position=(0, 30, 0), rotation=Quat.from_euler(x=-0.25, y=0.5), fov_y=0.8, near=1, far=360)
    )
    return scene


def _scatter(random: np.random.Generator, count: int, woodland: float) -> NDArray[np.float64]:
    """Places on the ground that gather in the woods, or with a negative `woodland` in the clearings."""
    x, z = random.uniform(-_SIDE / 2, _SIDE / 2, (2, 4 * count))
    woods = np.sin(x / 23 + 2 * np.sin(z / 41)) + np.sin(z / 29 + 2 * np.sin(x / 53))
    chosen = np.argsort(random.gumbel(size=len(x)) + 2.5 * woodland * woods)[-count:]
    return np.stack([x, 0 * x, z], axis=1)[chosen]
