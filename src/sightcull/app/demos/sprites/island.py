"""An island of 300,000 sprites: woods, meadows and villages sorted by Y, animals that move, and clouds."""

import math

import numpy as np

from sightcull.app.demos.sprites import art
from sightcull.app.demos.sprites.canvas import prototypes
from sightcull.app.demos.sprites.ground import GRASS, HILLS, ROAD, SEA, SHORE, SIDE, Floats, Ground
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.flat.label import Label
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.node import Node
from sightcull.scene.nodes import Nodes
from sightcull.scene.scene import Scene

_SPOTS = 800  # a side of the grid of places, each of which one thing at most takes
_DRY, _OFF_ROAD = (GRASS + 0.2, math.inf), 0.49
# Name, number, the heights that it keeps between, and how much it favours woods. The first choose first.
_LIVING = (
    ("mill", 250, (2.5, ROAD - 1.5), -3.0),
    ("house", 2_600, (ROAD - 1.7, ROAD - 0.9), -3.0),
    ("duck", 1_000, (-4.0, -1.6), 0.0),
    ("sheep", 2_500, (3.0, math.inf), -3.5),
    ("gull", 500, (-4.0, 3.0), 0.0),
    ("fir", 58_000, (HILLS - 2.5, math.inf), 1.6),
    ("oak", 38_000, (2.4, HILLS), 2.6),
    ("reeds", 3_000, (SHORE - 0.55, SHORE + 0.3), 1.5),
    ("rock", 7_000, (SHORE, math.inf), 0.0),
    ("bush", 30_000, _DRY, 0.7),
    ("flowers", 64_000, _DRY, -1.2),
    ("grass", 92_700, _DRY, -0.2),
)
_BUILDINGS, _PLOT = ("mill", "house"), 2  # how many spots a building keeps clear on each side
_FPS = {"mill": 12, "duck": 6, "sheep": 10, "gull": 12}
# The half width and half height of an animal's round, and the radians of it that it goes in a second.
_ROUNDS = {"duck": ((22, 9), 0.4), "sheep": ((30, 12), 0.35), "gull": ((170, 110), 0.4)}
_CLOUDS, _CLOUD_PARALLAX = 450, 1.4
_START = (-1900, -3580)


class Herd(Node):
    """Takes each animal round an oval of its own and turns it to face its way, in two bulk edits."""

    def __init__(self, animals: Nodes, reach: tuple[float, float], pace: float, angles: Floats) -> None:
        super().__init__(name="herd")
        self.animals, self.reach, self.pace, self.angles = animals, reach, pace, angles
        self.centres, self.scales = animals.positions, np.array(animals.scales)
        self.process(0)

    def process(self, dt: float) -> None:
        self.angles = self.angles + self.pace * dt
        cos, sin = np.cos(self.angles), np.sin(self.angles)
        self.animals.positions = self.centres + np.stack([sin, cos], axis=1) * self.reach
        self.scales[:, 0] = np.copysign(self.scales[:, 0], cos)
        self.animals.scales = self.scales


def build(threads: int | None = None) -> Scene:
    random = np.random.default_rng(3)
    scene = Scene(threads=threads, background=SEA)
    ground, sprites = Ground(random), prototypes(art.frames())
    scene.add(ground.layer(random))
    land = scene.add(Node2D(name="land", y_sort=True))
    sprites["gull"].z_index = 1
    for name, places in _settle(ground, random).items():
        sprite, count = sprites[name], len(places)
        sprite.fps = _FPS.get(name, 0)
        variety = 0 if name in _BUILDINGS else random.uniform(-0.5, 0.5, (count, 1))
        nodes = scene.add_many(
            sprite,
            positions=places,
            scales=1 + 0.3 * variety,
            frames=random.integers(len(sprite.regions), size=count),
            colors=random.uniform(0.98 if sprite.fps else 0.92, 1, (count, 3)),
            parent=land,
        )
        if name in _ROUNDS:
            scene.add(Herd(nodes, *_ROUNDS[name], random.uniform(0, math.tau, count)))
    scene.add_many(
        sprites["cloud"],
        positions=random.uniform(-0.5, 0.5, (_CLOUDS, 2)) * SIDE,
        scales=random.uniform(1.2, 2, (_CLOUDS, 1)),
        frames=random.integers(len(sprites["cloud"].regions), size=_CLOUDS),
        parent=scene.add(Node2D(name="sky", parallax=_CLOUD_PARALLAX, z_index=2, tint=(1, 1, 1, 0.85))),
    )
    caption = Label("300,000 sprites", font_size=28, outline=2.5, outline_color="#1d3d4f", pivot=(0, 1))
    caption.screen_fixed, caption.screen_anchor, caption.position = True, (0, 1), (18, -14)
    scene.add(caption)
    scene.add(Camera2D(position=_START))
    return scene


def _settle(ground: Ground, random: np.random.Generator) -> dict[str, Floats]:
    """The places of each kind."""
    spots = np.indices((_SPOTS, _SPOTS)).reshape(2, -1).T
    places = ((spots + random.uniform(0.1, 0.9, spots.shape)) / _SPOTS - 0.5) * SIDE
    heights, woods = ground.height(places), ground.woods(places).clip(-1.5, 1)
    free, settled = abs(heights - ROAD) > _OFF_ROAD, {}
    around = np.add.outer(np.arange(-_PLOT, _PLOT + 1) * _SPOTS, np.arange(-_PLOT, _PLOT + 1)).ravel()
    for name, count, (low, high), woodland in _LIVING:
        fitting = np.flatnonzero(free & (low < heights) & (heights < high))
        dislike = -random.gumbel(size=len(fitting)) - woodland * woods[fitting]
        if name in _BUILDINGS:
            chosen: list[int] = []
            for spot in fitting[dislike.argsort()].tolist():
                if free[spot] and len(chosen) < count:
                    chosen.append(spot)
                    free[spot + around] = False
            settled[name] = places[chosen]
        else:
            best = fitting[dislike.argpartition(count)[:count]]
            settled[name], free[best] = places[best], False
    return settled
