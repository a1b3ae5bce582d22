"""What goes round a lane."""

import math
from collections.abc import Mapping

import numpy as np

from sightcull.app.demos import furniture
from sightcull.app.demos.site import Site
from sightcull.app.demos.touring import Lane
from sightcull.app.demos.turning import about_y
from sightcull.geometry.vectors import Quat
from sightcull.scene.lights import SpotLight
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.nodes import Nodes
from sightcull.scene.scene import Scene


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


def running_car(scene: Scene, shapes: Mapping[str, Node3D], random: np.random.Generator) -> Node3D:
    """Its lamps glow, but light nothing."""
    car, site = scene.add(Node3D(name="moving car")), Site.empty()
    furniture.car(site, random, running=True)
    site.build(scene, shapes, parent=car)
    return car


def lit_car(scene: Scene, shapes: Mapping[str, Node3D], random: np.random.Generator) -> Node3D:
    car = running_car(scene, shapes, random)
    for x in (-0.58, 0.58):
        beam = SpotLight(name="headlight", position=(x, 0.62, 2.15), color="#eef3ff", shadows=True)
        beam.rotation = Quat.from_euler(x=-0.02, y=math.pi)
        beam.intensity, beam.range, beam.half_angle, beam.inner_angle = 150, 28, 0.45, 0.1
        car.add(beam)
    return car
