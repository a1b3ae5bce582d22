"""A street at night: 64 lights with shadows, over 20,000 objects, and cars and people that go round it."""

import numpy as np

from sightcull.app.demos.kit import shapes
from sightcull.app.demos.lights import plan, street, traffic
from sightcull.app.demos.lights.ground import lay_ground
from sightcull.app.demos.lights.houses import build_houses
from sightcull.app.demos.site import Site
from sightcull.app.demos.touring import TouringCamera
from sightcull.scene.scene import Scene


def build(threads: int | None = None) -> Scene:
    random = np.random.default_rng(5)
    scene = Scene(threads=threads, background="#111a33", ambient=(0.21, 0.25, 0.37))
    town, kit = Site.empty(), shapes(random)
    lay_ground(scene, town, random)
    street.park_cars(town, random)
    for builder in (street.furnish_kerbs, street.furnish_square, build_houses):
        for light in builder(town, random):
            scene.add(light)
    town.build(scene, kit)
    traffic.add_cars(scene, kit, random)
    traffic.add_walkers(scene, random)
    scene.add(TouringCamera(plan.lane(0, rounding=9), first=30, speed=4, height=4.6, pitch=-0.17))
    return scene
