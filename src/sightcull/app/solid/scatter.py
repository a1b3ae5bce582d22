"""Filling a level with small objects, so that there is something for its walls to hide."""

import math

import numpy as np

from sightcull.app.demos.turning import about_y, turned
from sightcull.app.solid.open_space import OpenSpace
from sightcull.assets.material import Material
from sightcull.assets.shapes import box, sphere
from sightcull.scene.drawables import Model
from sightcull.scene.node3d import Node3D
from sightcull.scene.scene import Scene

_SMALLEST, _LARGEST = 0.12, 0.45  # metres: from a grenade to a box of ammunition
_COLORS = (0.85, 0.3, 0.22), (0.93, 0.74, 0.25), (0.36, 0.68, 0.34), (0.27, 0.52, 0.85), (0.85, 0.83, 0.78)
_WHITE = (1.0, 1.0, 1.0)
_CAN = [(0, -0.5, _WHITE), (0.33, -0.5, _WHITE), (0.33, 0.5, _WHITE), (0, 0.5, _WHITE)]
_GEM = [(0, -0.5, _WHITE), (0.4, 0.2, _WHITE), (0.22, 0.5, _WHITE), (0, 0.5, _WHITE)]


def scatter(scene: Scene, count: int, *, seed: int = 0) -> Node3D:
    """Add `count` models, spread evenly through the scene's open space, and return their parent."""
    random = np.random.default_rng(seed)
    places = OpenSpace(scene).places(count, random, margin=_LARGEST / 2)
    shapes = {"crate": box(), "ball": sphere(segments=10), "can": turned(_CAN, 10), "gem": turned(_GEM, 6)}
    holder, material = scene.add(Node3D(name="scattered")), Material(roughness=0.7)
    for (name, mesh), some in zip(shapes.items(), np.array_split(places, len(shapes)), strict=True):
        scene.add_many(
            Model(mesh, material, name=name),
            positions=some,
            rotations=about_y(random.uniform(0, math.tau, len(some))),
            scales=_SMALLEST * (_LARGEST / _SMALLEST) ** random.random((len(some), 1)),
            colors=random.choice(_COLORS, len(some)),
            parent=holder,
        )
    return holder
