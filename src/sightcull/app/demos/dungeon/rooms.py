"""What the rooms hold. All keep to their corners, and leave the ways between the doors free."""

import math
from collections.abc import Callable

import numpy as np

from sightcull.app.demos.lamps import IRON
from sightcull.app.demos.site import Site, pick

_WOODS = "#8a6238", "#7a5431", "#9c7445"
_JEWELS = "#e23b4e", "#38c172", "#3f8cff", "#c86bff"
_BINDINGS = "#7d2a2a", "#2f5d43", "#2d4373", "#b08d4a", "#4a3a2c"
_GOLD, _STONE = "#f2c14b", "#b9b2a4"


def furnish(room: Site, random: np.random.Generator) -> None:
    for quarter in range(4):
        corner = room.at(0, 0, 0, quarter * math.pi / 2).at(2.55, 0, 2.55)
        _CORNERS[random.integers(len(_CORNERS))](corner, random)


def _stores(corner: Site, random: np.random.Generator) -> None:
    for x, z in ((-0.5, -0.5), (-0.5, 0.6), (0.6, -0.5)):
        site = corner.at(x, 0, z, random.uniform(-0.3, 0.3))
        for _ in range(random.integers(1, 3)):
            site = site.at(0, (_crate if random.random() < 0.5 else _barrel)(site, random), 0, 0.3)


def _crate(site: Site, random: np.random.Generator) -> float:
    """Returns its height, as does a barrel."""
    edge = random.uniform(0.55, 0.8)
    site.put("crate", (0, 0, 0), (edge, edge, edge), pick(random, _WOODS))
    for x in (-edge / 2, edge / 2):
        for z in (-edge / 2, edge / 2):
            site.put("batten", (x, 0, z), (0.08, edge + 0.01, 0.08), "#5c3f24")
    return float(edge)


def _barrel(site: Site, random: np.random.Generator) -> float:
    site.put("barrel", (0, 0, 0), (0.68, 0.9, 0.68), pick(random, _WOODS), "drum")
    for y in (0.12, 0.42, 0.72):
        site.put("hoop", (0, y, 0), (0.71, 0.06, 0.71), IRON, "drum")
    return 0.9


def _hoard(corner: Site, random: np.random.Generator) -> None:
    corner.put("gold", (0, 0, 0), (1.7, 0.55, 1.7), _GOLD, "cone")
    for reach, bearing, luck in random.random((60, 3)):
        site = corner.at(0, 0.55 * max(0, 1 - 1.4 * reach), 0, bearing * math.tau).at(1.2 * reach, 0, 0)
        if luck < 0.2:
            site.put("jewel", (0, 0, 0), (0.13, 0.16, 0.13), pick(random, _JEWELS), "cone")
        else:
            site.put("coins", (0, 0, 0), (0.12, 0.14 * luck**3 + 0.02, 0.12), _GOLD, "drum")


def bookcase(corner: Site, random: np.random.Generator) -> None:
    site = corner.at(-0.3, 0, 0.92)
    for x in (-0.72, 0.72):
        site.put("bookcase", (x, 0, 0), (0.06, 2.1, 0.4), _WOODS[1])
    for y in (0.1, 0.6, 1.1, 1.6):
        site.put("shelf", (0, y, 0), (1.4, 0.04, 0.38), _WOODS[0])
        for book in np.flatnonzero(random.random(15) < 0.85).tolist():
            size = 0.075, random.uniform(0.24, 0.38), 0.26
            site.put("book", (0.09 * book - 0.63, y + 0.04, 0), size, pick(random, _BINDINGS), "joinery")


def _altar(corner: Site, random: np.random.Generator) -> None:
    for y, width, height in ((0, 1.5, 0.2), (0.2, 0.9, 0.6), (0.8, 1.3, 0.15)):
        corner.put("altar", (0, y, 0), (width, height, width), _STONE, "drum")
    for number, height in enumerate(random.uniform(0.1, 0.4, 9).tolist()):
        site = corner.at(0, 0.95, 0, number * math.tau / 9).at(0.45, 0, 0)
        site.put("candle", (0, 0, 0), (0.06, height, 0.06), "#f3ead2", "pole")
        site.put("flame", (0, height + 0.01, 0), (0.025, 0.06, 0.025), "#ffd98a", "glow")


_CORNERS: tuple[Callable[[Site, np.random.Generator], None], ...] = (
    _stores,
    _stores,
    _hoard,
    bookcase,
    _altar,
)
