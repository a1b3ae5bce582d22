"""Where the lamps, trees, benches and parked cars stand: along the kerbs, and in the square."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos import furniture
from sightcull.app.demos.lamps import post_lantern, street_lamp
from sightcull.app.demos.lights import plan
from sightcull.app.demos.site import Site
from sightcull.app.demos.touring import Lane
from sightcull.scene.lights import PointLight, SpotLight

_LAMPS_A_SIDE = 15
# From each lamp to the next.
_ALONG_THE_KERB = "lamp", "tree", "bin", "", "tree", "", "bollards", "bench"
_PARKING_SPACE, _CLEAR_OF_CORNERS = 5.6, 11.0
_STONE = "#c4bdb0"


def furnish_kerbs(town: Site, random: np.random.Generator) -> Iterator[SpotLight]:
    for side, first in ((1, 1), (-1, 5)):
        kerb = plan.lane(side * plan.FURNITURE, rounding=0.3, backward=side < 0)
        things = _ALONG_THE_KERB * _LAMPS_A_SIDE
        distances = (np.arange(len(things)) + first) * kerb.length / len(things)
        for thing, site in zip(things, _sites(town, kerb, distances, math.pi / 2), strict=True):
            if thing == "lamp":
                yield street_lamp(site)
            elif thing == "tree" and random.random() < 0.8:
                furniture.tree(site, random.uniform(0.8, 1.0), random)
            elif thing == "bench":
                furniture.bench(site.at(0, 0, 0, math.pi))
            elif thing == "bin":
                furniture.litter_bin(site)
            elif thing == "bollards":
                furniture.bollards(site)


def park_cars(town: Site, random: np.random.Generator) -> None:
    corners = plan.outline(0)
    for side in (1, -1):
        lane = plan.lane(side * plan.PARKING, rounding=0.3, backward=side < 0)
        for site in _sites(town, lane, np.arange(0, lane.length, _PARKING_SPACE), 0):
            clear = np.linalg.norm(corners - site.place[::2], axis=1).min() > _CLEAR_OF_CORNERS
            if clear and random.random() < 0.3:
                furniture.car(site.at(0, plan.ROAD_LEVEL, random.uniform(-0.4, 0.4)), random, running=False)


def furnish_square(town: Site, random: np.random.Generator) -> Iterator[PointLight]:
    """A railed monument, with lanterns, benches and trees in rings about it."""
    middle = town.at((plan.SQUARE_WEST + plan.SQUARE_EAST) / 2, 0, (plan.SQUARE_BACK - plan.FRONTS) / 2 + 2)
    for y, width, height in ((0, 4.2, 0.2), (0.2, 3.4, 0.2), (0.4, 1.5, 1.5), (1.9, 1.9, 0.2)):
        middle.put("pedestal", (0, y, 0), (width, height, width), _STONE, "drum")
    middle.put("column", (0, 2.1, 0), (0.95, 5.5, 0.95), _STONE, "pole")
    middle.put("spire", (0, 7.6, 0), (1.0, 1.2, 1.0), "#d4af4f", "cone")
    for quarter in range(4):
        side, diagonal = (middle.at(0, 0, 0, (quarter + half) * math.pi / 2) for half in (0, 0.5))
        furniture.railing(side.at(0, 0, 2.6), -2.6, 2.6)
        for x in (-1.3, 1.3):
            furniture.bench(side.at(x, 0, 7, math.pi))
        furniture.litter_bin(side.at(2.8, 0, 7))
        furniture.tree(diagonal.at(0, 0, 12), 1.45, random)
        yield post_lantern(diagonal.at(0, 0, 6.2))


def _sites(town: Site, lane: Lane, distances: NDArray[np.float64], turn: float) -> Iterator[Site]:
    for (x, y, z), heading in zip(lane.places(distances).tolist(), lane.headings(distances), strict=True):
        yield town.at(x, y, z, float(heading) + turn)
