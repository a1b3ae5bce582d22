"""Terraces of houses and shops. A wall's site is at the middle of its foot, and its +Z points outdoors."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos import furniture
from sightcull.app.demos.facades import AWNINGS, PAINTS, ROOMS, TRIM, awning, bays, home, window
from sightcull.app.demos.lamps import wall_lantern
from sightcull.app.demos.lights import plan
from sightcull.app.demos.lights.ground import along
from sightcull.app.demos.site import Site, pick
from sightcull.scene.lights import PointLight

_SHOPS, _DOOR_LANTERNS = 11, 7
_DEPTH, _STOREY = 9.0, 3.1

_WALLS = "#d9b48f", "#b5654d", "#e3d5b8", "#9db3b0", "#c98f7a", "#d8c078", "#a4aec4", "#96594a", "#e0c4b4"
_ROOFS = "#6e4038", "#4a4f5c", "#5b4a45"
_SHOP_LIGHTS = "#ffe2b0", "#ffd0a0", "#d9ecff"


class Plot(NamedTuple):
    front: Site
    width: float
    on_corner: bool  # the wall on its -X side faces a street too


def build_houses(town: Site, random: np.random.Generator) -> Iterator[PointLight]:
    plots = [plot for line in plan.frontages() for plot in _plots(town, line, random)]
    lit = np.linspace(2, len(plots), _SHOPS + _DOOR_LANTERNS, endpoint=False).astype(int).tolist()
    shops = set(random.permutation(lit)[:_SHOPS].tolist())
    for number, plot in enumerate(plots):
        _shell(plot, random)
        if number in shops:
            yield _shop(plot, random)
            continue
        door = home(plot.front, plot.width, random)
        if number in lit:
            yield wall_lantern(door.at(0, 3.0, 0), "door lantern", 13)


def _plots(town: Site, line: NDArray[np.float64], random: np.random.Generator) -> Iterator[Plot]:
    """Where the line turns left, a corner juts out, and its house belongs to the row that starts there."""
    ways = np.roll(line, -1, axis=0) - line
    juts = (np.roll(ways, 1, axis=0)[:, ::-1] * ways) @ (1, -1) > 0
    for number, start in enumerate(line.tolist()):
        following = (number + 1) % len(line)
        row, length = along(town, start, line[following].tolist())
        length -= _DEPTH * juts[following]
        widths = random.uniform(0.8, 1.25, round(length / 7.4))
        widths *= length / widths.sum()
        for place, (end, width) in enumerate(zip(widths.cumsum().tolist(), widths.tolist(), strict=True)):
            yield Plot(row.at(end - width / 2, 0, 0), width, place == 0 and bool(juts[number]))


def _shell(plot: Plot, random: np.random.Generator) -> None:
    """All but the front of the ground floor."""
    front, width, on_corner = plot
    storeys, wall, roof = int(random.integers(2, 5)), pick(random, _WALLS), pick(random, _ROOFS)
    height, middle = storeys * _STOREY + 0.7, front.at(0, 0, -_DEPTH / 2)
    middle.put("house", (0, 0, 0), (width, height, _DEPTH), wall)
    middle.put("plinth", (0, 0, 0), (width + 0.06, 0.5, _DEPTH + 0.12), "#8a857d")
    middle.put("cornice", (0, height - 0.2, 0), (width + 0.1, 0.25, _DEPTH + 0.5), TRIM)
    if random.random() < 0.35:  # its gable faces the street
        across = middle.at(0, height, 0, math.pi / 2)
        across.put("gable", (0, 0, 0), (_DEPTH, 0.45 * width, width), wall, "gable")
        across.put("roof", (0, 0.05, 0), (_DEPTH - 0.3, 0.45 * width + 0.3, width + 0.3), roof, "gable")
        window(front.at(0, height + 0.4, 0), 1.2, None, random)
    else:
        middle.put("roof", (0, height, 0), (width, 3.2, _DEPTH + 0.4), roof, "gable")
    middle.put("chimney", (width / 2 - 0.7, height, 1), (0.7, 4.0, 1.2), "#8a5244")
    for z in (0.7, 1.3):
        middle.put("chimney pot", (width / 2 - 0.7, height + 4, z), (0.3, 0.5, 0.3), "#b06a48", "pole")
    front.put("drainpipe", (width / 2 - 0.15, 0, 0.1), (0.1, height, 0.1), "#4b5055")

    shutters = pick(random, PAINTS) if random.random() < 0.55 else None
    walls = [(front, width, 1, shutters), (front.at(0, 0, -_DEPTH, math.pi), width, 0, None)]
    if on_corner:
        walls.append((middle.at(-width / 2, 0, 0, -math.pi / 2), _DEPTH, 0, shutters))
    for face, span, lowest, paint in walls:
        for storey in range(lowest, storeys):
            for x in bays(span):
                window(face.at(x, 1.15 + storey * _STOREY, 0), 1.6, paint, random)
    if storeys > 2 and not shutters:
        balcony = front.at(0, _STOREY + 0.75, 0)
        balcony.put("balcony", (0, -0.14, 0.45), (width - 1.2, 0.14, 0.9), TRIM)
        furniture.railing(balcony.at(0, 0, 0.85), 0.65 - width / 2, width / 2 - 0.65)


def _shop(plot: Plot, random: np.random.Generator) -> PointLight:
    """A lit window under a striped awning, with tables before it."""
    front, width, _ = plot
    paint, stripe, span = pick(random, PAINTS), pick(random, AWNINGS), width - 2.6
    front.put("shop front", (0, 0, 0.05), (width - 0.5, 3.4, 0.14), paint)
    front.put("shop door", (width / 2 - 1.1, 0.3, 0.1), (0.8, 2, 0.08), ROOMS[2], "glow")
    display = front.at(-0.7, 0, 0)
    display.put("shop window", (0, 0.75, 0.1), (span, 1.75, 0.08), ROOMS[0], "glow")
    for x in np.linspace(-span / 2, span / 2, 5).tolist():
        display.put("mullion", (x, 0.75, 0.14), (0.08, 1.75, 0.06), paint, "joinery")
    awning(display.at(0, 2.5, 0), span, 1.0, stripe)
    for x in (-span / 4, span / 4):
        furniture.table(display.at(x, 0, 1.35), paint)
    return wall_lantern(front.at(width / 2 - 1.1, 2.75, 0.3), "shop light", 20, pick(random, _SHOP_LIGHTS))
