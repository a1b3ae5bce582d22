"""The museum and the library: nine rooms each, with a door on every side."""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from sightcull.app.demos import furniture
from sightcull.app.demos.city.parts import PAINTINGS
from sightcull.app.demos.city.plan import ROOM, sides_of
from sightcull.app.demos.city.square import STONE, pedestal
from sightcull.app.demos.city.statues import Sculptor
from sightcull.app.demos.dungeon.rooms import bookcase
from sightcull.app.demos.facades import TRIM, window
from sightcull.app.demos.lamps import IRON, lantern
from sightcull.app.demos.site import Site, pick
from sightcull.scene.lights import PointLight

_CEILING, _HEIGHT, _HALF = 6.5, 12.0, 1.5 * ROOM + 0.6
_DOOR_WIDTH, _DOOR_HEIGHT, _LINING = 3.4, 4.4, 0.25
_OVERLAP = 0.05  # walls reach into each other, so that no crack opens
_SILKS = "#b8463c", "#4f8f7c", "#d9b061", "#5f7fb0"
_COPPER, _GOLD, _OAK = "#6fb8a2", "#e8bc52", "#8a5c36"


def build_museum(middle: Site, sculptor: Sculptor, random: np.random.Generator) -> Iterator[PointLight]:
    _shell(middle, "MUSEUM", "#f0dfc2", random)
    _dome(middle.at(0, _HEIGHT, 0))
    is_statue = itertools.cycle((True, False))

    def furnish(wall: Site) -> None:
        for x in (-4.1, 4.1):
            wall.put("picture frame", (x, 2.0, 0), (2.7, 2.2, 0.12), _GOLD, "fitting")
            wall.put(
                "painting",
                (x, 2.15, 0),
                (2.4, 1.9, 0.16),
                "#fff0dc",
                f"painting {random.integers(PAINTINGS)}",
            )
        corner = wall.at(4.3, 0, 1.9, -math.pi / 4)
        if next(is_statue):
            sculptor.statue(pedestal(corner, 0.9, 0.7), 2.7)
        else:
            sculptor.antiquity(pedestal(corner, 0.8, 1.0))

    return _rooms(middle, _SILKS, furnish, random)


def build_library(middle: Site, random: np.random.Generator) -> Iterator[PointLight]:
    _shell(middle, "LIBRARY", "#cf8a6a", random)
    _clock_tower(middle.at(ROOM, _HEIGHT, -ROOM))

    def furnish(wall: Site) -> None:
        for x, y in itertools.product((-4.6, -3.1, 3.1, 4.6), (0, 2.1)):
            bookcase(wall.at(x + 0.3, y, -0.7), random)
        furniture.table(wall.at(3.9, 0, 2.4), _OAK)

    return _rooms(middle, ("#e6d2a8", "#a9b894"), furnish, random)


def _rooms(
    middle: Site, colors: tuple[str, ...], furnish: Callable[[Site], None], random: np.random.Generator
) -> Iterator[PointLight]:
    """`furnish` gets each wall, whose +Z points into the room."""
    for east, south in itertools.product((-1, 0, 1), repeat=2):
        room, color = middle.at(east * ROOM, 0, south * ROOM), pick(random, colors)
        room.put("floor", (0, 0, 0), (ROOM, 0.02, ROOM), "#b98a58", "fitting")
        room.put("carpet", (0, 0, 0), (6, 0.04, 6), "#8e3434", "rotunda")
        room.put("chain", (0, 4.6, 0), (0.04, _CEILING - 4.6, 0.04), IRON, "fitting")
        for offset in (-4.0, -1.4, 1.4, 4.0):
            room.put("beam", (offset, _CEILING - 0.3, 0), (0.35, 0.35, ROOM), TRIM)
        for side in sides_of(room, ROOM / 2 - _LINING):
            wall, beyond = side.at(0, 0, 0, math.pi), np.subtract(side.point(0, 0, 2), middle.place)
            has_door = abs(beyond).max() < _HALF or abs(beyond[::2]).min() < 1
            _wall(wall, ROOM, _CEILING + _OVERLAP, _LINING + _OVERLAP, color, has_door=has_door)
            wall.put("frieze", (0, _CEILING - 0.9, 0), (ROOM, 0.6, 0.2), TRIM, "fitting")
            gap = _DOOR_WIDTH * has_door
            for x in (-1, 1):
                wall.put("dado", (x * (ROOM + gap) / 4, 0, 0), ((ROOM - gap) / 2, 0.9, 0.1), TRIM, "fitting")
            furnish(wall)
        light = lantern(room.at(0, 4.3, 0), "hall lantern", 95, "#ffdcae")
        light.shadow_size = 512
        yield light


def _wall(face: Site, span: float, height: float, thickness: float, color: str, *, has_door: bool) -> None:
    if not has_door:
        face.put("wall", (0, -_OVERLAP, -thickness / 2), (span, height, thickness), color)
        return
    for x in (-1, 1):
        size = (span - _DOOR_WIDTH) / 2, height, thickness
        face.put("wall", (x * (span + _DOOR_WIDTH) / 4, -_OVERLAP, -thickness / 2), size, color)
        size = 0.45, _DOOR_HEIGHT, thickness + 0.2
        face.put("door jamb", (x * (_DOOR_WIDTH / 2 + 0.15), 0, -thickness / 2), size, TRIM)
    size = _DOOR_WIDTH + 0.4, height - _DOOR_HEIGHT - _OVERLAP, thickness
    face.put("wall", (0, _DOOR_HEIGHT, -thickness / 2), size, color)
    size = _DOOR_WIDTH + 1.1, 0.5, thickness + 0.3
    face.put("lintel", (0, _DOOR_HEIGHT - 0.1, -thickness / 2), size, TRIM)


def _shell(middle: Site, name: str, color: str, random: np.random.Generator) -> None:
    width = 2 * _HALF
    middle.put("upper floor", (0, _CEILING, 0), (width - 0.5, _HEIGHT - _CEILING, width - 0.5), TRIM)
    middle.put("cornice", (0, _HEIGHT - 0.3, 0), (width + 1, 0.6, width + 1), TRIM)
    middle.put("roof", (0, _HEIGHT, 0), (width - 3, 2.2, width - 3), "#64708a", "mansard")
    sides = sides_of(middle, _HALF)
    for side in sides:
        _wall(side, width - 0.02, _HEIGHT, 0.6, color, has_door=True)
        side.put("string course", (0, 6.2, 0), (width, 0.3, 0.3), TRIM)
        for x in np.linspace(-_HALF + 2.5, _HALF - 2.5, 13).tolist():
            if abs(x) > 1:
                side.put("pilaster", (x + math.copysign(1.46, x), 0, 0), (0.5, _HEIGHT, 0.24), TRIM)
            for y in (2.0, 7.4)[abs(x) < 3 :]:
                window(side.at(x, y, 0), 3.0, None, random, lit=0.9)
        for x in np.linspace(-_HALF, _HALF, 61).tolist():
            side.put("baluster", (x, _HEIGHT + 0.3, 0), (0.3, 0.8, 0.3), TRIM, "pole")
        side.put("balustrade", (0, _HEIGHT + 1.1, 0), (width + 0.3, 0.18, 0.4), TRIM)
    _portico(sides[0], name)


def _portico(front: Site, name: str) -> None:
    for x in (-8.4, -5.4, -2.4, 2.4, 5.4, 8.4):
        front.put("column", (x, 0, 2.4), (1.4, 10.4, 1.4), TRIM, "column")
    front.put("entablature", (0, 10.4, 1.4), (18.6, 1.7, 3.6), STONE)
    front.put("inscription", (0, 10.5, 3.2), (8, 1.5, 0.1), "#6b4a2b", name)
    across = front.at(0, 12.1, 0, math.pi / 2)
    across.put("pediment", (-0.6, 0, 0), (5.8, 0.3, 19.6), TRIM)
    across.put("pediment", (-0.4, 0.3, 0), (5.4, 3.2, 18.4), STONE, "gable")
    across.put("pediment roof", (-0.1, 0.3, 0), (5.4, 3.7, 20.4), "#64708a", "gable")


def _dome(top: Site) -> None:
    top.put("drum", (0, 0, 0), (17.5, 4, 17.5), STONE, "rotunda")
    top.put("drum", (0, 4, 0), (14, 5.5, 14), STONE, "rotunda")
    for number in range(16):
        spoke = top.at(0, 4, 0, number * math.tau / 16)
        spoke.put("column", (0, 0, 7.8), (0.95, 5, 0.95), TRIM, "column")
        spoke.at(0, 0, 0, math.tau / 32).put("lit window", (0, 1, 7), (1.1, 3, 0.1), "#ffd58a", "lit pane")
    top.put("drum", (0, 9, 0), (17, 0.8, 17), TRIM, "rotunda")
    top.put("dome", (0, 9.8, 0), (15, 8.5, 15), _COPPER, "dome")
    top.put("cupola", (0, 18, 0), (2.6, 2.6, 2.6), TRIM, "drum")
    top.put("dome", (0, 20.6, 0), (3.2, 1.6, 3.2), _COPPER, "dome")
    top.put("finial", (0, 22, 0), (0.6, 2.4, 0.6), _GOLD, "cone")


def _clock_tower(foot: Site) -> None:
    foot.put("clock tower", (0, 0, 0), (7, 24, 7), "#cf8a6a", "wall")
    for y in (9, 16.5, 23.6):
        foot.put("cornice", (0, y, 0), (7.8, 0.6, 7.8), TRIM)
    foot.put("spire", (0, 24.2, 0), (8, 11, 8), _COPPER, "cone")
    for side in sides_of(foot, 3.5):
        for x in (-1.3, 1.3):
            side.put("lit window", (x, 11, 0), (1.1, 3.8, 0.2), "#ffd58a", "lit pane")
        side.put("clock", (0, 18, 0), (4.6, 4.6, 0.3), "#fff0c8", "dial")
        side.put("clock hand", (0, 20.2, 0.2), (0.2, 1.9, 0.1), IRON, "fitting")
        side.put("clock hand", (-0.6, 20.2, 0.2), (1.4, 0.25, 0.1), IRON, "fitting")
