"""The city's plan: a grid of blocks round a square, and the walk through it. North is -Z."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sightcull.app.demos.site import Site
from sightcull.app.demos.touring import Lane
from sightcull.geometry.vectors import Quat, VectorLike

Block = tuple[int, int]  # counted east and south from the square

# From a block's middle: to the fronts of its houses, to its kerb, and to the middle of the next block.
FRONTS, KERB, PITCH = 22.0, 27.0, 62.0
ROAD_LEVEL = -0.12
RINGS = 3  # of blocks round the square
BLOCKS = [(x, z) for x in range(-RINGS, RINGS + 1) for z in range(-RINGS, RINGS + 1)]
SQUARE, MUSEUM, LIBRARY = (0, 0), (0, -1), (-1, -1)
DOWNTOWN = [(x, -RINGS) for x in range(-1, RINGS)]
ROOM = 13.0  # a hall has three by three

_STREET = PITCH / 2
_CORNERS = [(_STREET, _STREET), (_STREET, -15), (0, -15), (0, -PITCH - ROOM), (-ROOM, -PITCH - ROOM)]
_CORNERS += [(-ROOM, -PITCH), (-PITCH, -PITCH), (-PITCH, -_STREET), (-3 * _STREET, -_STREET)]
_CORNERS += [(-3 * _STREET, _STREET)]
ROUTE = Lane(np.array(_CORNERS, np.float64), rounding=3.5)
SPEED, START = 3.0, 3.0
_EYE_HEIGHT = 2.2  # it passes over people and cars
# The walk starts with a view over the square, and comes down from there within a few seconds.
_OUTLOOK_RISE, _OUTLOOK_TURN, _OUTLOOK_FADES = 3.4, 0.4, 14.0


def middle_of(block: Block, city: Site) -> Site:
    return city.at(block[0] * PITCH, 0, block[1] * PITCH)


def sides_of(middle: Site, reach: float) -> list[Site]:
    """The south, east, north and west sides, each with its +Z outward."""
    return [middle.at(0, 0, 0, quarter * math.pi / 2).at(0, 0, reach) for quarter in range(4)]


def round_about(middle: ArrayLike, reach: float, *, rounding: float, backward: bool = False) -> Lane:
    """A square lane about (x, z), which unless `backward` has its inside to the right."""
    corners = np.add(middle, reach * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]))
    return Lane(corners[:: -1 if backward else 1], rounding)


def pose_at(distance: float) -> tuple[VectorLike, Quat]:
    away = (distance - START + ROUTE.length / 2) % ROUTE.length - ROUTE.length / 2
    outlook = math.exp(-((away / _OUTLOOK_FADES) ** 2))
    heading = float(ROUTE.headings(distance + SPEED, span=1.5 * SPEED)) + math.pi + _OUTLOOK_TURN * outlook
    return ROUTE.places(distance, _EYE_HEIGHT + _OUTLOOK_RISE * outlook), Quat.from_euler(x=0.02, y=heading)


def hall_at(x: float, z: float) -> Block | None:
    """The public building that a point is in."""
    block = round(x / PITCH), round(z / PITCH)
    is_within = max(abs(x - block[0] * PITCH), abs(z - block[1] * PITCH)) < 1.5 * ROOM
    return block if is_within and block in (MUSEUM, LIBRARY) else None
