"""A city at sunset, in which all the engine's parts work together."""

import math
from collections.abc import Mapping

import numpy as np

from sightcull.app.demos.city import halls, life, parts, plan, sky, streets
from sightcull.app.demos.city.overlay import add_guide
from sightcull.app.demos.city.screen import add_screen
from sightcull.app.demos.city.square import furnish_square
from sightcull.app.demos.city.statues import Sculptor
from sightcull.app.demos.city.terraces import build_terrace
from sightcull.app.demos.city.towers import build_tower
from sightcull.app.demos.site import Site
from sightcull.app.demos.touring import GuidedCamera
from sightcull.app.demos.turning import about_y
from sightcull.scene.lights import PointLight, SpotLight
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.scene import Scene

LAMPS = 64

_TERRACES = 16  # designs, which the blocks share
_SEEDS = 8, 3, 6, 4, 5, 6, 7, 29  # each part has its own, so that a change to one leaves the others alone


def build(threads: int | None = None) -> Scene:
    scene = Scene(threads=threads, memory_budget="256MB")
    ground, houses, towers, square, museum, library, crowd, cars = map(np.random.default_rng, _SEEDS)
    city, shapes = Site.empty(), parts.shapes(ground)
    camera = scene.add(GuidedCamera(plan.pose_at, first=plan.START, speed=plan.SPEED))
    camera.far = 2 * sky.RADIUS
    sky.add_evening(scene, ground)
    streets.lay_ground(scene, ground)
    streets.plant_woods(city, ground)
    _add_terraces(scene, shapes, houses)
    for block in plan.DOWNTOWN:
        build_tower(plan.middle_of(block, city), towers)
    for block in (*plan.DOWNTOWN, plan.SQUARE, plan.MUSEUM, plan.LIBRARY):
        for side in plan.sides_of(plan.middle_of(block, city), plan.KERB):
            streets.line_kerb(side, ground, planted=block in plan.DOWNTOWN)
    sculptor = Sculptor(scene.add(Node(name="statues")))
    for light in (
        *furnish_square(plan.middle_of(plan.SQUARE, city), sculptor, square),
        *halls.build_museum(plan.middle_of(plan.MUSEUM, city), sculptor, museum),
        *halls.build_library(plan.middle_of(plan.LIBRARY, city), library),
    ):
        scene.add(light)
    add_screen(scene, city)
    life.add_cars(scene, shapes, cars)
    _light_the_route(scene, list(streets.raise_lamps(city)))
    city.build(scene, shapes)
    life.add_people(scene, crowd)
    add_guide(scene, camera)
    return scene


def _add_terraces(scene: Scene, shapes: Mapping[str, Node3D], random: np.random.Generator) -> None:
    """Each design is built once, and copied with all its parts."""
    taken = {plan.SQUARE, plan.MUSEUM, plan.LIBRARY, *plan.DOWNTOWN}
    middles = plan.PITCH * np.array([(x, 0, z) for x, z in plan.BLOCKS if (x, z) not in taken]).repeat(
        4, axis=0
    )
    turns = about_y(np.arange(len(middles)) * math.pi / 2)
    for sides in np.array_split(random.permutation(len(middles)), _TERRACES):
        site, terrace = Site.empty(), scene.add(Node3D(name="terrace"))
        build_terrace(site.at(0, 0, plan.FRONTS), random)
        streets.line_kerb(site.at(0, 0, plan.KERB), random)
        site.build(scene, shapes, parent=terrace)
        scene.add_many(terrace, positions=middles[sides], rotations=turns[sides])
        terrace.remove()


def _light_the_route(scene: Scene, lamps: list[SpotLight]) -> None:
    """Street lamps make up the number, from the nearest to the route. The others only glow."""
    route = plan.ROUTE.places(np.arange(0, plan.ROUTE.length, 4))
    lamps.sort(key=lambda lamp: float(np.linalg.norm(route - lamp.position, axis=1).min()))
    for lamp in lamps[: LAMPS - len(scene.root.find_all(PointLight | SpotLight))]:
        scene.add(lamp)
