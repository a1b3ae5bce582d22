"""What goes round the town: cars, walkers and the camera."""

import math
from collections.abc import Mapping
from itertools import islice, product

import numpy as np

from sightcull.app.demos.crowd.person import GAITS, people
from sightcull.app.demos.lights import furniture, plan
from sightcull.app.demos.lights.site import Site
from sightcull.app.demos.turning import about_y
from sightcull.geometry.vectors import Quat
from sightcull.scene.animation.animator import Animator
from sightcull.scene.camera import Camera3D
from sightcull.scene.lights import SpotLight
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.nodes import Nodes
from sightcull.scene.scene import Scene

_CARS_A_LANE, _WALKERS_A_PATH = 3, 7
_CAR_SPEED, _CAMERA_SPEED = 7.0, 4.0  # metres a second
_CAMERA_START, _CAMERA_HEIGHT = 30.0, 4.6


class Procession(Node):
    """Carries nodes along a lane. They share one speed, so none runs into another."""

    def __init__(
        self, members: list[Node3D], lane: plan.Lane, speed: float, level: float, random: np.random.Generator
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


class TouringCamera(Camera3D):
    """It follows the street until something else moves it, and sets off anew if put back at its start."""

    def __init__(self) -> None:
        super().__init__(name="camera", fov_y=0.9, near=0.3, far=200)
        self.lane = plan.Lane(0, rounding=9)
        self._go_to(_CAMERA_START)
        self.start = self.left_at

    def process(self, dt: float) -> None:
        pose = np.array([*self.position, *self.rotation])
        if np.array_equal(pose, self.left_at):
            self._go_to(self.distance + _CAMERA_SPEED * dt)
        elif np.allclose(pose, self.start, rtol=0, atol=1e-9):
            self._go_to(_CAMERA_START)

    def _go_to(self, distance: float) -> None:
        self.distance, self.position = distance, self.lane.places(distance, _CAMERA_HEIGHT)
        heading = float(self.lane.headings(distance + 4, span=6))  # it looks into a corner before it turns
        self.rotation = Quat.from_euler(x=-0.17, y=heading + math.pi)
        self.left_at = np.array([*self.position, *self.rotation])


def add_cars(scene: Scene, shapes: Mapping[str, Node3D], random: np.random.Generator) -> None:
    for side in (1, -1):
        lane = plan.Lane(side * plan.TRAFFIC, rounding=6, backward=side < 0)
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
        lane = plan.Lane(side * offset, rounding=1.5, backward=path == 1)
        scene.add(Procession(walkers, lane, walk.pace, 0.0, random))
