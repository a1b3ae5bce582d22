"""Terraces of houses and shops. A wall's site is at the middle of its foot, and its +Z points outdoors."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos.lamps import wall_lantern
from sightcull.app.demos.lights import furniture, plan
from sightcull.app.demos.lights.ground import along
from sightcull.app.demos.site import Site, pick
from sightcull.scene.lights import PointLight

_SHOPS, _DOOR_LANTERNS = 11, 7
_DEPTH, _STOREY, _BAY, _YARD = 9.0, 3.1, 2.2, 1.6

_WALLS = "#d9b48f", "#b5654d", "#e3d5b8", "#9db3b0", "#c98f7a", "#d8c078", "#a4aec4", "#96594a", "#e0c4b4"
_ROOFS = "#6e4038", "#4a4f5c", "#5b4a45"
_PAINTS = "#2f5d50", "#30496e", "#7c2f2f", "#3d4248", "#57748a"
_AWNINGS = "#c0392b", "#1f7a5c", "#d9902b", "#2b5d9c"
_ROOMS = "#ffd58a", "#ffc46b", "#f2b56b", "#ffe6b0", "#c98f52", "#9fc0e8"
_SHOP_LIGHTS = "#ffe2b0", "#ffd0a0", "#d9ecff"
_TRIM, _DARK_GLASS = "#efe8da", "#27324a"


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
        door = _home(plot, random)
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
    middle.put("cornice", (0, height - 0.2, 0), (width + 0.1, 0.25, _DEPTH + 0.5), _TRIM)
    if random.random() < 0.35:  # its gable faces the street
        across = middle.at(0, height, 0, math.pi / 2)
        across.put("gable", (0, 0, 0), (_DEPTH, 0.45 * width, width), wall, "gable")
        across.put("roof", (0, 0.05, 0), (_DEPTH - 0.3, 0.45 * width + 0.3, width + 0.3), roof, "gable")
        _window(front.at(0, height + 0.4, 0), 1.2, None, random)
    else:
        middle.put("roof", (0, height, 0), (width, 3.2, _DEPTH + 0.4), roof, "gable")
    middle.put("chimney", (width / 2 - 0.7, height, 1), (0.7, 4.0, 1.2), "#8a5244")
    for z in (0.7, 1.3):
        middle.put("chimney pot", (width / 2 - 0.7, height + 4, z), (0.3, 0.5, 0.3), "#b06a48", "pole")
    front.put("drainpipe", (width / 2 - 0.15, 0, 0.1), (0.1, height, 0.1), "#4b5055")

    shutters = pick(random, _PAINTS) if random.random() < 0.55 else None
    walls = [(front, width, 1, shutters), (front.at(0, 0, -_DEPTH, math.pi), width, 0, None)]
    if on_corner:
        walls.append((middle.at(-width / 2, 0, 0, -math.pi / 2), _DEPTH, 0, shutters))
    for face, span, lowest, paint in walls:
        for storey in range(lowest, storeys):
            for x in _bays(span):
                _window(face.at(x, 1.15 + storey * _STOREY, 0), 1.6, paint, random)
    if storeys > 2 and not shutters:
        balcony = front.at(0, _STOREY + 0.75, 0)
        balcony.put("balcony", (0, -0.14, 0.45), (width - 1.2, 0.14, 0.9), _TRIM)
        furniture.railing(balcony.at(0, 0, 0.85), 0.65 - width / 2, width / 2 - 0.65)


def _bays(width: float) -> list[float]:
    count = int(width / _BAY)
    return [(bay + 0.5) * width / count - width / 2 for bay in range(count)]


def _window(site: Site, height: float, shutters: str | None, random: np.random.Generator) -> None:
    site.put("window frame", (0, 0, 0.02), (1.1, height, 0.06), _TRIM)
    pane = (0, 0.08, 0.04), (0.94, height - 0.16, 0.06)
    if random.random() < 0.3:
        site.put("lit window", *pane, pick(random, _ROOMS), "glow")
    else:
        site.put("window", *pane, _DARK_GLASS, "glass")
    site.put("mullion", (0, 0.08, 0.07), (0.06, height - 0.16, 0.05), _TRIM)
    site.put("transom", (0, 0.66 * height, 0.07), (0.94, 0.05, 0.04), _TRIM)
    site.put("sill", (0, -0.1, 0.1), (1.3, 0.1, 0.24), _TRIM)
    if shutters:
        for x in (-0.78, 0.78):
            site.put("shutter", (x, 0, 0.04), (0.42, height, 0.06), shutters)


def _home(plot: Plot, random: np.random.Generator) -> Site:
    """A door, windows and a railed yard. Returns the door's site."""
    front, width, _ = plot
    bays = _bays(width)
    door_x = bays.pop(random.integers(len(bays)))
    door = front.at(door_x, 0, 0)
    door.put("door frame", (0, 0.3, 0.04), (1.35, 2.4, 0.12), _TRIM)
    door.put("door", (0, 0.34, 0.08), (1.05, 1.95, 0.1), pick(random, _PAINTS))
    door.put("fanlight", (0, 2.35, 0.08), (1.05, 0.25, 0.08), pick(random, _ROOMS[:5]), "glow")
    for step in (0, 1):
        door.put("step", (0, 0.17 * step, 0.5 - 0.17 * step), (1.5, 0.17, 1 - 0.34 * step), "#a8a39a")
    for x in bays:
        _window(front.at(x, 1.15, 0), 1.6, None, random)
        if random.random() < 0.4:
            furniture.shrub(front.at(x, 0, 0.8), random)
    furniture.railing(front.at(0, 0, _YARD), -width / 2, door_x - 0.7)
    furniture.railing(front.at(0, 0, _YARD), door_x + 0.7, width / 2)
    return door


def _shop(plot: Plot, random: np.random.Generator) -> PointLight:
    """A lit window under a striped awning, with tables before it."""
    front, width, _ = plot
    paint, stripe, span = pick(random, _PAINTS), pick(random, _AWNINGS), width - 2.6
    front.put("shop front", (0, 0, 0.05), (width - 0.5, 3.4, 0.14), paint)
    front.put("shop door", (width / 2 - 1.1, 0.3, 0.1), (0.8, 2, 0.08), _ROOMS[2], "glow")
    window = front.at(-0.7, 0, 0)
    window.put("shop window", (0, 0.75, 0.1), (span, 1.75, 0.08), _ROOMS[0], "glow")
    for x in np.linspace(-span / 2, span / 2, 5).tolist():
        window.put("mullion", (x, 0.75, 0.14), (0.08, 1.75, 0.06), paint)
    stripes = np.linspace(-span / 2, span / 2, 2 * round(span) + 1).tolist()
    for number, x in enumerate(stripes):
        size = stripes[1] - stripes[0], 0.7, 1.0
        window.put("awning", (x, 2.5, 0.6), size, _TRIM if number % 2 else stripe, "slope")
    for x in (-span / 4, span / 4):
        furniture.table(window.at(x, 0, 1.35), paint)
    return wall_lantern(front.at(width / 2 - 1.1, 2.75, 0.3), "shop light", 20, pick(random, _SHOP_LIGHTS))
