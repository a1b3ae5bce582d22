"""What goes round the town: cars and walkers."""

import math
from collections.abc import Mapping
from itertools import islice, product

import numpy as np

from sightcull.app.demos.crowd.person import GAITS, people
from sightcull.app.demos.lights import furniture, plan
from sightcull.app.demos.site import Site
from sightcull.app.demos.touring import Lane
from sightcull.app.demos.turning import about_y
from sightcull.geometry.vectors import Quat
from sightcull.scene.animation.animator import Animator
from sightcull.scene.lights import SpotLight
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.nodes import Nodes
from sightcull.scene.scene import Scene

_CARS_A_LANE, _WALKERS_A_PATH = 3, 7
_CAR_SPEED = 7.0  # metres a second


class Procession(Node):
    """Carries nodes along a lane. They share one speed, so none runs into another."""

    def __init__(
        self, members: list[Node3D], lane: Lane, speed: float, level: float, random: np.random.Generator
    ) -> None:
        super().__init__(name="procession")
        count = len(members)
        self.members, self.lane, self.speed, self.level = Nodes(members), lane, speed, level
        self.distances = (np.arange(count) + random.uniform(0, 0.8, count)) * lane.length / count
        self.process(0)

    def process(self, dt: float) -> None:
        self.distances = self.distances + self.speed * dt
        self.members.positions = self.lane.places(self.distances, self.level)
        self.members.rotations = about_y(self.lane.headings(self.distances))


def add_cars(scene: Scene, shapes: Mapping[str, Node3D], random: np.random.Generator) -> None:
    for side in (1, -1):
        lane = plan.lane(side * plan.TRAFFIC, rounding=6, backward=side < 0)
        cars = [_car(scene, shapes, random) for _ in range(_CARS_A_LANE)]
        scene.add(Procession(cars, lane, _CAR_SPEED, plan.ROAD_LEVEL, random))


def _car(scene: Scene, shapes: Mapping[str, Node3D], random: np.random.Generator) -> Node3D:
    car, site = scene.add(Node3D(name="moving car")), Site.empty()
    furniture.car(site, random, running=True)
    site.build(scene, shapes, parent=car)
    for x in (-0.58, 0.58):
        beam = SpotLight(name="headlight", position=(x, 0.62, 2.15), color="#eef3ff", shadows=True)
        beam.rotation = Quat.from_euler(x=-0.02, y=math.pi)
        beam.intensity, beam.range, beam.half_angle, beam.inner_angle = 150, 28, 0.45, 0.1
        car.add(beam)
    return car


def add_walkers(scene: Scene, random: np.random.Generator) -> None:
    walk, outfits = GAITS["walk"], people(random)
    for side, (path, offset) in product((1, -1), enumerate(plan.FOOTPATHS)):
        walkers = [scene._plant(document) for document in islice(outfits, _WALKERS_A_PATH)]
        for walker in walkers:
            walker.find_all(Animator)[0].play("walk", start=random.uniform(0, walk.seconds))
        lane = plan.lane(side * offset, rounding=1.5, backward=path == 1)
        scene.add(Procession(walkers, lane, walk.pace, 0.0, random))
