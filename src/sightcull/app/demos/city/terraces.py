"""Rows of town houses, with shops below. Four rows, each from a corner, close a block."""

import math

import numpy as np

from sightcull.app.demos import furniture
from sightcull.app.demos.city.parts import TRADES
from sightcull.app.demos.city.plan import FRONTS
from sightcull.app.demos.facades import AWNINGS, PAINTS, TRIM, awning, bays, home, window
from sightcull.app.demos.lamps import IRON
from sightcull.app.demos.site import Site, pick

_DEPTH, _GROUND_FLOOR, _STOREY = 10.0, 4.2, 3.0
_WALLS = "#f0cfa0", "#c9705a", "#f3e6cc", "#a9c4bd", "#e5a48a", "#ecc872", "#b4c0da", "#a85c4c", "#f2d4c4"
_TILES, _SLATES = ("#b05a40", "#94493a", "#c0704a"), ("#586078", "#4b5468", "#5f8a82")
_BLOOMS = "#ff5a6a", "#ff9ac0", "#ffd24a", "#6aa84a"
_GOLD = "#ffdf9a"


def build_terrace(side: Site, random: np.random.Generator) -> None:
    """`side` is the middle of the block's front."""
    widths = random.uniform(0.8, 1.3, random.integers(4, 6))
    widths *= (2 * FRONTS - _DEPTH) / widths.sum()
    walls = random.permutation(_WALLS).tolist()
    for number, (end, width) in enumerate(zip(widths.cumsum().tolist(), widths.tolist(), strict=True)):
        front = side.at(end - width / 2 - FRONTS, 0, 0)
        _house(front, width, walls[number], random, on_corner=number == 0)


def _house(front: Site, width: float, wall: str, random: np.random.Generator, *, on_corner: bool) -> None:
    storeys = int(random.integers(2, 5))
    height, middle = _GROUND_FLOOR + storeys * _STOREY + 0.5, front.at(0, 0, -_DEPTH / 2)
    middle.put("house", (0, 0, 0), (width, height, _DEPTH), wall, "wall")
    middle.put("plinth", (0, 0, 0), (width + 0.06, 0.5, _DEPTH + 0.08), "#8a857d", "fitting")
    middle.put("string course", (0, _GROUND_FLOOR - 0.1, 0), (width + 0.12, 0.2, _DEPTH + 0.24), TRIM)
    middle.put("cornice", (0, height - 0.25, 0), (width + 0.3, 0.3, _DEPTH + 0.7), TRIM)
    front.put("drainpipe", (width / 2 - 0.12, 0, 0.1), (0.1, height, 0.1), "#4b5055")
    _roof(middle.at(0, height, 0), width, wall, random)

    faces = [(front, width)] + on_corner * [(middle.at(-width / 2, 0, 0, -math.pi / 2), _DEPTH)]
    style, paint = str(random.choice(("shutters", "balconies", "hoods"))), pick(random, PAINTS)
    for face, span in faces:
        if on_corner or random.random() < 0.7:
            _shop(face, span, random)
        else:
            home(face, span, random)
        for storey in range(storeys):
            floor = face.at(0, _GROUND_FLOOR + storey * _STOREY, 0)
            _storey(floor, span, "flowers" if style == "balconies" and storey % 2 else style, paint, random)
    back = front.at(0, 0, -_DEPTH, math.pi)
    for storey in range(0 if on_corner else storeys + 1):
        for x in bays(width):
            window(back.at(x, 1.8 + storey * _STOREY, 0), 1.6, None, random)


def _storey(floor: Site, span: float, style: str, paint: str, random: np.random.Generator) -> None:
    for x in bays(span):
        sill = floor.at(x, 0.8, 0)
        window(sill, 1.7, paint if style == "shutters" else None, random, lit=0.4)
        if style == "hoods":
            sill.put("hood", (0, 1.75, 0.1), (1.4, 0.16, 0.24), TRIM)
        if style != "balconies" and random.random() < (0.8 if style == "flowers" else 0.2):
            sill.put("window box", (0, -0.12, 0.28), (1.0, 0.2, 0.22), "#6b4630")
            sill.put("flowers", (0, -0.05, 0.3), (1.2, 0.5, 0.4), pick(random, _BLOOMS), "bough")
    if style == "balconies":
        floor.put("balcony", (0, 0.25, 0.4), (span - 1.0, 0.14, 0.8), TRIM)
        floor.put("handrail", (0, 1.3, 0.76), (span - 1.0, 0.05, 0.06), IRON)
        for x in bays(span - 1.0):
            floor.put(
                "grille", (x, 0.39, 0.75), ((span - 1.0) / len(bays(span - 1.0)), 0.92, 0.02), IRON, "grille"
            )


def _roof(top: Site, width: float, wall: str, random: np.random.Generator) -> None:
    if random.random() < 0.35:  # its gable faces the street
        across = top.at(0, 0, 0, math.pi / 2)
        across.put("gable", (0, 0, 0), (_DEPTH, 0.55 * width, width), wall, "gable")
        size = _DEPTH - 0.3, 0.55 * width + 0.3, width + 0.4
        across.put("roof", (0, 0.05, 0), size, pick(random, _TILES), "gable")
        window(top.at(0, 0.5, _DEPTH / 2), 1.3, None, random)
    else:
        roof = pick(random, _SLATES + _TILES[:1])
        top.put("roof", (0, 0, 0), (width, 3.3, _DEPTH + 0.2), roof, "mansard")
        for x in bays(width):
            dormer = top.at(x, 0.3, _DEPTH / 2 - 0.1)
            dormer.put("dormer", (0, 0, -0.7), (1.3, 1.5, 1.4), TRIM)
            dormer.at(0, 1.5, -0.65, math.pi / 2).put(
                "dormer roof", (0, 0, 0), (1.6, 0.5, 1.6), roof, "gable"
            )
            window(dormer.at(0, 0.2, 0), 1.2, None, random)
    top.put("chimney", (width / 2 - 0.6, 0, 1), (0.7, 4.4, 1.6), "#a5624e")
    for z in (0.5, 1.0, 1.5):
        top.put("chimney pot", (width / 2 - 0.6, 4.4, z), (0.3, 0.5, 0.3), "#c8784e", "pole")


def _shop(front: Site, width: float, random: np.random.Generator) -> None:
    paint, trade, span = pick(random, PAINTS), pick(random, TRADES), width - 2.4
    front.put("shop front", (0, 0, 0.05), (width - 0.4, 4.05, 0.16), paint, "fitting")
    front.put("shop sign", (0, 3.3, 0.1), (3.6, 0.68, 0.1), _GOLD, trade)
    front.put("shop door", (width / 2 - 1.0, 0.25, 0.1), (0.9, 2.2, 0.1), "#ffcf8a", "lit pane")
    display = front.at(-0.65, 0, 0)
    display.put("shop window", (0, 0.65, 0.1), (span, 2.0, 0.1), "#ffffff", "display")
    for x in np.linspace(-span / 2, span / 2, 4).tolist():
        display.put("mullion", (x, 0.65, 0.16), (0.08, 2.0, 0.06), paint, "joinery")
    if random.random() < 0.8:
        awning(display.at(0, 2.55, 0), span, 1.6, pick(random, AWNINGS))
    for x in (-span / 4, span / 4):
        if trade in ("CAFE", "BISTRO", "BAKERY"):
            furniture.table(display.at(x, 0, 1.0), paint)
        elif trade in ("FLOWERS", "HOTEL", "GROCER"):
            furniture.shrub(display.at(x, 0, 0.6), random)
