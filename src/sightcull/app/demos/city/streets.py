"""The ground, and what stands along the kerbs."""

import math
from collections.abc import Iterator

import numpy as np

from sightcull.app.demos import furniture
from sightcull.app.demos.city import plan, sky
from sightcull.app.demos.lamps import street_lamp
from sightcull.app.demos.paving import STONES, stones
from sightcull.app.demos.site import Site
from sightcull.assets.material import Material
from sightcull.assets.shapes import plane
from sightcull.scene.drawables import Model
from sightcull.scene.lights import SpotLight
from sightcull.scene.scene import Scene

_SIDE = (2 * plan.RINGS + 1) * plan.PITCH + 2 * (plan.PITCH / 2 - plan.KERB)
_ROAD = plan.PITCH - 2 * plan.KERB
_PAINT = "#e9e4d8"


def paved(side: float, color: str, stone: float, variety: float, random: np.random.Generator) -> Model:
    """A level square of stones."""
    texture = stones(random, variety).mapped(scale=(side / (stone * STONES),) * 2)
    return Model(plane(side), Material(color=color, texture=texture, roughness=0.9), casts_shadow=False)


def lay_ground(scene: Scene, random: np.random.Generator) -> None:
    fields = Material(color="#7d8a5a", roughness=1)
    scene.add(Model(plane(2 * sky.RADIUS), fields, name="fields", position=(0, -0.9, 0), casts_shadow=False))
    road = scene.add(paved(_SIDE, "#a09a9a", 0.32, 0.16, random))
    road.name, road.position = "road", (0, plan.ROAD_LEVEL, 0)
    pavement = paved(2 * plan.KERB, "#dccdb8", 0.8, 0.09, random)
    pavement.name = "pavement"
    scene.add_many(pavement, positions=np.insert(plan.PITCH * np.array(plan.BLOCKS), 1, 0, axis=1))


def plant_woods(city: Site, random: np.random.Generator) -> None:
    """They close the view at the ends of the streets."""
    for side in plan.sides_of(city, _SIDE / 2):
        for street in (np.arange(-plan.RINGS - 1, plan.RINGS + 1) + 0.5) * plan.PITCH:
            for x, z, size in random.uniform((-14, 5, 2.2), (14, 30, 3.6), (6, 3)).tolist():
                furniture.tree(side.at(street + x, -1.8 * size, z), size, random)


def line_kerb(side: Site, random: np.random.Generator, *, planted: bool = True) -> None:
    """One side of a block, whose site is at the middle of its kerb."""
    side.put("kerb", (0, plan.ROAD_LEVEL, -0.1), (2 * plan.KERB + 0.1, 0.15, 0.3), "#c4bdb0", "fitting")
    for z in np.arange(0.5, _ROAD / 2, 1.0).tolist():
        for x in (-1, 1):
            foot = x * (plan.KERB - 2), plan.ROAD_LEVEL, z
            side.put("crossing", foot, (2.6, 0.015, 0.5), _PAINT, "fitting")
    furniture.bollards(side.at(plan.KERB - 5.5, 0, -0.7))
    furniture.litter_bin(side.at(-12, 0, -0.8))
    if planted:
        for x in (-19, -6, 6, 19):
            if random.random() < 0.6:
                furniture.tree(side.at(x, 0, -0.9), random.uniform(0.85, 1.15), random)
        furniture.bench(side.at(0, 0, -0.8, math.pi))


def raise_lamps(city: Site) -> Iterator[SpotLight]:
    """One on each side of each block."""
    for block in plan.BLOCKS:
        for side in plan.sides_of(plan.middle_of(block, city), plan.KERB - 0.6):
            yield street_lamp(side.at(13, 0, 0))
