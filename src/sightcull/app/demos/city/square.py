"""The square: a fountain with a winged figure, a ring of statues, lanterns, stalls and trees."""

import math
from collections.abc import Iterator

import numpy as np

from sightcull.app.demos import furniture
from sightcull.app.demos.city.statues import Sculptor
from sightcull.app.demos.facades import AWNINGS, awning
from sightcull.app.demos.lamps import IRON, post_lantern
from sightcull.app.demos.site import Site, pick
from sightcull.scene.lights import PointLight

PROMENADES = 8.6, 17.6  # their radii
STONE = "#e2d6c2"

_RING = 13.1  # between the promenades
_FRUIT = "#e8452f", "#f5a623", "#7fb541", "#f2d648", "#a03a6a"


def furnish_square(middle: Site, sculptor: Sculptor, random: np.random.Generator) -> Iterator[PointLight]:
    _fountain(middle, sculptor)
    for quarter in range(4):
        turned = middle.at(0, 0, 0, quarter * math.pi / 2)
        for turn in (-0.42, 0.42):
            sculptor.statue(pedestal(turned.at(0, 0, 0, turn).at(0, 0, _RING), 1.2, 1.7), 2.9)
        diagonal = turned.at(0, 0, 0, math.pi / 4)
        yield post_lantern(diagonal.at(0, 0, _RING))
        for x in (-1.6, 1.6):
            furniture.bench(diagonal.at(x, 0, _RING))
        yield post_lantern(turned.at(-3.5, 0, 21.5))
        if quarter:  # the south-east corner is left open
            furniture.tree(diagonal.at(0, 0, 29), 2.0, random)
            furniture.tree(turned.at(12, 0, 22.5), 1.5, random)
        else:
            _terrace(turned.at(19.5, 0, 16), random)
            yield post_lantern(turned.at(23, 0, 15.4))
        _stall(turned.at(-7.5, 0, 22.6), random)


def pedestal(site: Site, width: float, height: float) -> Site:
    """Returns its top."""
    for y, tall, spread in ((0, 0.25, 0.45), (0.25, height - 0.4, 0), (height - 0.15, 0.15, 0.25)):
        site.put("pedestal", (0, y, 0), (width + spread, tall, width + spread), STONE)
    return site.at(0, height, 0)


def _fountain(middle: Site, sculptor: Sculptor) -> None:
    middle.put("basin", (0, 0, 0), (10.8, 0.18, 10.8), STONE, "rotunda")
    for y, width, height in ((0.18, 9.8, 0.5), (1.9, 4.4, 0.3)):
        middle.put("basin", (0, y, 0), (width, height, width), STONE, "rotunda")
        middle.put("water", (0, y, 0), (width - 0.7, height + 0.02, width - 0.7), "#7fb2d6", "water")
    middle.put("basin", (0, 0.6, 0), (1.9, 1.3, 1.9), STONE, "rotunda")
    middle.put("column", (0, 2.2, 0), (1.7, 5.4, 1.7), STONE, "column")
    for number in range(12):
        spout = middle.at(0, 0.7, 0, number * math.tau / 12)
        spout.put("jet", (0, 0, 3.4), (0.22, 1.1, 0.22), "#eaf4ff", "cone")
    sculptor.statue(middle.at(0, 7.6, 0, 0.7), 4.6, winged=True)


def _terrace(site: Site, random: np.random.Generator) -> None:
    """A cafe's tables, under parasols."""
    for x, z in ((0, 0), (2.8, -3.2), (-2.6, 3.2), (2.4, 2.6)):
        spot = site.at(x, 0, z, random.uniform(0, math.pi))
        furniture.table(spot, "#7c2f2f")
        spot.put("parasol pole", (0, 0.7, 0), (0.05, 1.6, 0.05), IRON, "pole")
        spot.put("parasol", (0, 2.1, 0), (2.5, 0.55, 2.5), pick(random, ("#f4ead4", "#c9483a")), "cone")


def _stall(site: Site, random: np.random.Generator) -> None:
    site.put("counter", (0, 0, 0), (3.0, 0.85, 1.3), "#9a6a42")
    color = pick(random, AWNINGS)
    for facing in (site, site.at(0, 0, 0, math.pi)):
        awning(facing.at(0, 2.1, -0.1), 3.0, 1.2, color)
        for x in (-1.45, 1.45):
            facing.put("stall post", (x, 0, 0.7), (0.06, 2.4, 0.06), "#6b4630")
        for x in (-1.1, -0.37, 0.37, 1.1):
            facing.put("fruit", (x, 0.85, 0.32), (0.66, 0.3, 0.56), pick(random, _FRUIT), "dome")
