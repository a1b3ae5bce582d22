"""The road, the pavements and their kerbs."""

import math

import numpy as np

from sightcull.app.demos.lights import plan
from sightcull.app.demos.paving import STONES, stones
from sightcull.app.demos.site import Site, pick
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.scene.drawables import Model
from sightcull.scene.scene import Scene

_OUTSKIRTS = 50.0
_KERBS = "#b4b0a8", "#a8a59f", "#bdb8ae"


def lay_ground(scene: Scene, town: Site, random: np.random.Generator) -> None:
    setts = Material(color="#96938f", texture=stones(random, 0.16), roughness=0.95)
    slabs = Material(color="#bdb6aa", texture=stones(random, 0.08), roughness=0.9)
    for name, material, offsets, level, stone in (
        ("road", setts, (-plan.KERB, plan.KERB), plan.ROAD_LEVEL, 0.28),
        ("pavement", slabs, (-_OUTSKIRTS, -plan.KERB), 0.0, 0.7),
        ("pavement", slabs, (plan.KERB, plan.BLOCK_MIDDLE), 0.0, 0.7),
    ):
        scene.add(Model(_band(*offsets, level, stone), material, name=name, casts_shadow=False))
    for offset in (-plan.KERB, plan.KERB):
        corners = plan.outline(offset).tolist()
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            kerb, length = along(town, start, end)
            count = round(length / 1.2)
            for x in ((np.arange(count) + 0.5) * length / count).tolist():
                size = length / count - 0.02, 0.15, 0.25
                kerb.put("kerbstone", (x, plan.ROAD_LEVEL, 0), size, pick(random, _KERBS))


def along(town: Site, start: list[float], end: list[float]) -> tuple[Site, float]:
    """A site at `start` whose X runs to `end`, so that its Z points to the right; and how far that is."""
    east, south = end[0] - start[0], end[1] - start[1]
    return town.at(start[0], 0, start[1], math.atan2(-south, east)), math.hypot(east, south)


def _band(left: float, right: float, level: float, stone: float) -> Mesh:
    points = np.stack([plan.outline(left), plan.outline(right)], axis=1).reshape(-1, 2)
    faces = (np.arange(0, len(points), 2)[:, None] + (0, 1, 2, 2, 1, 3)) % len(points)
    return Mesh(np.insert(points, 1, level, axis=1), faces.ravel(), uvs=points / (stone * STONES))
