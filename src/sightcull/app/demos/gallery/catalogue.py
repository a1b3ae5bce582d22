"""What each of the 200 scans is: its shape, its paint and its size."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from sightcull.app.demos.gallery import shapes
from sightcull.app.demos.gallery.painting import STRIPS, Paint
from sightcull.app.demos.gallery.shapes import Surface

COUNT = 200

_BORDER = "meander laurel rays"
# Each is a ground, an ink and a stain.
_GLAZES = (
    ("#f4f4ee", "#1f3f9a", "#55524a"),
    ("#f1efe4", "#23508f", "#5d5240"),
    ("#a9d3b8", "#3f7a62", "#22352c"),
    ("#f3e6c8", "#a8281e", "#59452c"),
    ("#1f4796", "#f0d58a", "#070d22"),
    ("#4fc2c4", "#12262e", "#123c40"),
    ("#edc548", "#2d6b3c", "#5b3d10"),
)
_CLAYS = (
    ("#e58a48", "#1f1a18", "#4a2412"),
    ("#ecd2a0", "#6a2c18", "#59401f"),
    ("#2b2523", "#e0803e", "#0c0a09"),
)
_METALS = ("#b98c4a", "#3a2a14", "#0c4f45"), ("#62ab96", "#d2b064", "#2a2112")
_STONES = (
    ("#ebe6dc", "#5c5a5e", "#46423c"),
    ("#d9a98c", "#f3e9d8", "#33180f"),
    ("#3f8f6a", "#cfe8cf", "#04150e"),
    ("#41599e", "#e3c878", "#080b20"),
    ("#77747a", "#efece4", "#0d0d10"),
)
_SLABS = (
    ("#e6cfa0", "#54391e", "#4a3319"),
    ("#55565c", "#dcd8c8", "#0e0e10"),
    ("#d99f7c", "#46231a", "#3c1c10"),
)
_FOSSILS = (
    ("#e2c08a", "#8a5a2c", "#24160a"),
    ("#b7aca0", "#5e554e", "#17130f"),
    ("#dca24e", "#6e3a1a", "#1e1004"),
)
_SHELLS = (
    ("#fbeedc", "#b4562a", "#8a6448"),
    ("#fbdcd0", "#c2607a", "#8a5a4c"),
    ("#f2ecd8", "#43362e", "#77694e"),
)


class Design(NamedTuple):
    body: Surface
    paint: Paint
    roughness: float
    slenderness: float = 1.0  # its grid's rows to each column
    fittings: tuple[Surface, ...] = ()  # such as handles, which share the texture's last frieze
    is_mounted: bool = False  # it cannot stand by itself


class Exhibit(NamedTuple):
    name: str
    size: float  # its longest side, in metres
    design: Design


@cache
def exhibit(number: int) -> Exhibit:
    random = np.random.default_rng([7, number])
    # Each run of ten has every kind, in an order of its own.
    order = np.random.default_rng([8, number // len(_KINDS)]).permutation(len(_KINDS))
    name, design, smallest, largest = _KINDS[order[number % len(_KINDS)]]
    return Exhibit(f"{name} {number}", float(random.uniform(smallest, largest)), design(random))


def _paint(
    random: Generator,
    colors: tuple[tuple[str, str, str], ...],
    grain: str,
    staining: float,
    *friezes: tuple[str, int],
) -> Paint:
    """A frieze may name several motifs to choose from."""
    chosen = tuple(
        (names.split()[random.integers(names.count(" ") + 1)], strips) for names, strips in friezes
    )
    assert sum(strips for _, strips in chosen) == STRIPS
    return Paint(*colors[random.integers(len(colors))], grain, chosen, staining, int(random.integers(2**31)))


def _pot(random: Generator, outside: ArrayLike, *, flutes: int = 0) -> Surface:
    """From points (radius, height) between lip and foot. The inside is hardly seen, and gets little of V."""
    points = np.asarray(outside, np.float64)
    (lip, top), (neck, throat), foot = points[0], points[1], points[-1, 0]
    inside = [(0, throat - 0.2, 0), (neck - 0.02, throat - 0.2, 0.02), (neck - 0.02, throat, 0.05)]
    inside += [(lip - 0.03, top, 0.1), (lip, top + 0.012, 0.14)]
    along = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    wall = np.column_stack([points - (0, 0.02), 0.18 + 0.78 * along / along[-1]])
    outline = np.vstack([inside, wall, (foot, 0, 0.98), (0.8 * foot, 0, 1)])
    return shapes.vessel(outline, flutes=flutes, lean=random.uniform(0, 0.02))


def _vase(random: Generator) -> Design:
    neck, belly, shoulder = random.uniform((0.05, 0.24, 0.4), (0.12, 0.36, 0.68))
    lip, foot = neck + random.uniform(0.02, 0.08), belly * random.uniform(0.45, 0.6)
    outside = [(lip, 1), (neck, 0.94), (neck, shoulder + 0.17), (belly, shoulder + 0.06)]
    outside += [(belly, shoulder - 0.18), (foot, 0.08), (foot + 0.015, 0.04)]
    friezes = [("bare", 4), ("solid", 1), ("bare", 1), ("rays", 2), ("bare laurel", 2), (_BORDER, 2)]
    friezes += [("bare", 1), ("blossom", 8), ("bare", 1), (_BORDER, 2), ("palmette bare", 4)]
    friezes += [("rays", 2), ("solid", 2)]
    return Design(_pot(random, outside), _paint(random, _GLAZES, "crackle", 0.25, *friezes), 0.25)


def _amphora(random: Generator) -> Design:
    neck, belly = random.uniform((0.08, 0.26), (0.12, 0.35))
    outside = [(neck + 0.06, 1), (neck, 0.95), (neck, 0.77), (belly, 0.72), (belly, 0.46), (0.14, 0.16)]
    outside += [(0.06, 0.09), (0.15, 0.05)]
    ear = np.array([(neck - 0.01, 0.87), (belly - 0.08, 0.93), (belly - 0.02, 0.86), (belly - 0.07, 0.65)])
    friezes = [("solid", 8), ("laurel", 2), ("solid", 1), ("rays", 2), ("bare", 1), ("palmette", 4)]
    friezes += [("meander", 2), ("solid", 2), ("laurel meander", 2), ("solid", 1), ("rays", 2), ("solid", 5)]
    handles = tuple(shapes.handle(ear * (side, 1), 0.016) for side in (-1, 1))
    return Design(_pot(random, outside), _paint(random, _CLAYS, "clay", 0.6, *friezes), 0.45, 1.2, handles)


def _urn(random: Generator) -> Design:
    mouth, belly = random.uniform((0.24, 0.3), (0.36, 0.4))
    outside = [
        (mouth + 0.08, 1),
        (mouth - 0.04, 0.9),
        (mouth - 0.05, 0.62),
        (belly + 0.04, 0.5),
        (belly, 0.3),
    ]
    outside += [(0.07, 0.2), (0.07, 0.1), (0.22, 0.05)]
    friezes = ("bare", 7), ("meander", 2), ("script palmette", 4), ("laurel", 2), ("bare", 17)
    body = _pot(random, outside, flutes=int(random.integers(14, 24)))
    return Design(body, _paint(random, _METALS, "grit", 1, *friezes), 0.4, 0.8)


def _bowl(random: Generator) -> Design:
    top, full, foot = random.uniform((0.36, 0.36, 0.14), (0.55, 0.48, 0.22))
    outline = [(0, 0.1, 0), (full - 0.12, 0.1, 0.14), (0.45, 0.8 * top, 0.32), (0.48, top, 0.39)]
    outline += [(0.51, top, 0.44), (0.485, 0.8 * top, 0.52), (full, 0.12, 0.78), (foot - 0.02, 0.06, 0.92)]
    outline += [(foot + 0.01, 0, 0.97), (foot - 0.02, 0, 1)]
    friezes = [("bare", 2), ("blossom", 8), ("meander laurel", 2), ("bare", 1), ("solid", 1), ("bare", 1)]
    friezes += [("meander laurel", 2), ("blossom", 8), ("rays", 2), ("bare", 3), ("solid", 2)]
    return Design(shapes.vessel(outline), _paint(random, _GLAZES, "crackle", 0.3, *friezes), 0.25, 0.7)


def _boulder(random: Generator) -> Design:
    return Design(shapes.boulder(random), _paint(random, _STONES, "grit", 1, ("veins", 32)), 0.55, 0.7)


def _ammonite(random: Generator) -> Design:
    growth, ribs = random.uniform(1.8, 2.3), int(random.integers(64, 90))
    girth = 1.2 * (growth - 1) / (growth + 1)
    body = shapes.coil(
        turns=3.7 / math.log(growth), growth=growth, girth=girth, rise=0, ribs=ribs, knobs=0.02
    )
    return Design(body, _paint(random, _FOSSILS, "grit", 1, ("veins flames", 32)), 0.6, 8, is_mounted=True)


def _shell(random: Generator) -> Design:
    growth, rise, knobs = random.uniform((1.55, 3.2, 0), (1.9, 5.5, 0.2))
    body = shapes.coil(turns=3 / math.log(growth), growth=growth, girth=1.05, rise=rise, ribs=29, knobs=knobs)
    return Design(
        body, _paint(random, _SHELLS, "clay", 0.5, ("flames", 29), ("bare", 3)), 0.3, 5, is_mounted=True
    )


def _stele(random: Generator) -> Design:
    width, depth, arch = random.uniform((0.42, 0.1, 0.1), (0.62, 0.15, 0.26))
    body = shapes.slab(width, depth, arch, random)
    friezes = ("bare", 8), ("palmette", 4), ("script", 16), ("meander laurel", 2), ("bare", 2)
    return Design(body, _paint(random, _SLABS, "grit", 0.9, *friezes), 0.85, 0.6)


_KINDS: tuple[tuple[str, Callable[[Generator], Design], float, float], ...] = (
    ("vase", _vase, 0.4, 0.8),
    ("tall vase", _vase, 0.8, 1.3),
    ("amphora", _amphora, 0.6, 1.0),
    ("great amphora", _amphora, 1.0, 1.4),
    ("urn", _urn, 0.5, 1.0),
    ("bowl", _bowl, 0.3, 0.8),
    ("boulder", _boulder, 0.5, 1.0),
    ("ammonite", _ammonite, 0.4, 1.0),
    ("shell", _shell, 0.35, 0.9),
    ("stele", _stele, 1.0, 1.5),
)
