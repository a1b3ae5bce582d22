"""What goes round the town: cars and walkers."""

from collections.abc import Mapping
from itertools import islice, product

import numpy as np

from sightcull.app.demos.crowd.person import GAITS, people
from sightcull.app.demos.lights import plan
from sightcull.app.demos.procession import Procession, lit_car
from sightcull.scene.animation.animator import Animator
from sightcull.scene.node3d import Node3D
from sightcull.scene.scene import Scene

_CARS_A_LANE, _WALKERS_A_PATH = 3, 7
_CAR_SPEED = 7.0  # metres a second


def add_cars(scene: Scene, shapes: Mapping[str, Node3D], random: np.random.Generator) -> None:
    for side in (1, -1):
        lane = plan.lane(side * plan.TRAFFIC, rounding=6, backward=side < 0)
        cars = [lit_car(scene, shapes, random) for _ in range(_CARS_A_LANE)]
        scene.add(Procession(cars, lane, _CAR_SPEED, plan.ROAD_LEVEL, random))


def add_walkers(scene: Scene, random: np.random.Generator) -> None:
    walk, outfits = GAITS["walk"], people(random)
    for side, (path, offset) in product((1, -1), enumerate(plan.FOOTPATHS)):
        walkers = [scene._plant(document) for document in islice(outfits, _WALKERS_A_PATH)]
        for walker in walkers:
            walker.find_all(Animator)[0].play("walk", start=random.uniform(0, walk.seconds))
        lane = plan.lane(side * offset, rounding=1.5, backward=path == 1)
        scene.add(Procession(walkers, lane, walk.pace, 0.0, random))
