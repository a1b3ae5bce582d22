"""What moves in the city: 200 people in threaded groups, and cars."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import cast

import numpy as np

from sightcull.app.demos.city import plan
from sightcull.app.demos.city.square import PROMENADES
from sightcull.app.demos.crowd.person import GAITS, people
from sightcull.app.demos.crowd.promenade import Promenade
from sightcull.app.demos.procession import Procession, lit_car, running_car
from sightcull.app.demos.touring import Lane
from sightcull.scene.animation.animator import Animator
from sightcull.scene.node3d import Node3D
from sightcull.scene.scene import Scene
from sightcull.scene.stepping.conduct import ProcessGroup

PEOPLE = 200

_OUTFITS, _ON_THE_PROMENADES = 40, (22, 50)
_WALKED_ROUND = plan.SQUARE, (1, 0), (0, 1), (-1, 0), (-1, 1), (-2, 0)
_ON_A_FOOTPATH, _IN_A_HALL = 8, 16
_DRIVEN_ROUND = plan.SQUARE, (1, 0), (1, -1), (0, 1), (-1, 0), (-2, 0), (0, -2)
_CARS_A_LANE, _CAR_SPEED = 3, 6.0


def add_people(scene: Scene, random: np.random.Generator) -> None:
    crowd, walk = iter(_crowd(scene, random)), GAITS["walk"]
    for radius, count in zip(PROMENADES, _ON_THE_PROMENADES, strict=True):
        promenade = Promenade(radius, random.spawn(1)[0])
        for person in islice(crowd, count):
            promenade.add(person)
        scene.add(promenade)
    for number, (lane, count) in enumerate(_footpaths()):
        walkers = list(islice(crowd, count))
        procession = scene.add(Procession(walkers, lane, walk.pace, 0.0, random))
        procession.process_group = ProcessGroup(name=f"footpath {number}")
        for walker in walkers:
            procession.add(walker).find_all(Animator)[0].play("walk", start=random.uniform(0, walk.seconds))


def add_cars(scene: Scene, shapes: Mapping[str, Node3D], random: np.random.Generator) -> None:
    """Each goes clockwise round one block, so no two ever cross. Those round the square have headlights."""
    for block in _DRIVEN_ROUND:
        lane = plan.round_about(np.multiply(block, plan.PITCH), plan.KERB + 2, rounding=4)
        make = lit_car if block == plan.SQUARE else running_car
        cars = [make(scene, shapes, random) for _ in range(_CARS_A_LANE)]
        scene.add(Procession(cars, lane, _CAR_SPEED, plan.ROAD_LEVEL, random))


def _crowd(scene: Scene, random: np.random.Generator) -> list[Node3D]:
    crowd: list[Node3D] = []
    for document in islice(people(random), _OUTFITS):
        prototype = scene._plant(document)
        sizes = random.uniform(0.92, 1.06, (PEOPLE // _OUTFITS, 1))
        crowd += cast(Iterable[Node3D], scene.add_many(prototype, scales=sizes))
        prototype.remove()
    return [crowd[who] for who in random.permutation(PEOPLE)]


def _footpaths() -> Iterator[tuple[Lane, int]]:
    for block in _WALKED_ROUND:
        for offset, backward in ((2.2, False), (2.9, True)):
            middle = np.multiply(block, plan.PITCH)
            yield (
                plan.round_about(middle, plan.FRONTS + offset, rounding=1.5, backward=backward),
                _ON_A_FOOTPATH,
            )
    for block in (plan.MUSEUM, plan.LIBRARY):
        yield plan.round_about(np.multiply(block, plan.PITCH), plan.ROOM + 0.9, rounding=2.5), _IN_A_HALL
