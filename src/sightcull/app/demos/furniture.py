"""What stands in the street. Each thing faces its site's +Z."""

import math

import numpy as np

from sightcull.app.demos.lamps import IRON
from sightcull.app.demos.site import Site, pick

_WOOD, _BARK = "#9a6a42", "#6b5442"
_GREENS = "#5f9440", "#74a547", "#4f8a45", "#8fae4a"
_CAR_PAINTS = "#c23b33", "#2f66b0", "#e6e2d8", "#e0ae35", "#3c8a6e", "#8f98a3", "#d9773a", "#7fb4c9"
_BAR_GAP, _BOUGHS = 0.16, 13


def railing(site: Site, start: float, end: float) -> None:
    """Along X."""
    for y in (0.12, 0.92):
        site.put("rail", ((start + end) / 2, y, 0), (end - start, 0.045, 0.045), IRON)
    for x in np.linspace(start + 0.04, end - 0.04, round((end - start) / _BAR_GAP) + 1).tolist():
        site.put("railing", (x, 0, 0), (0.035, 1.08, 0.035), IRON)


def bench(site: Site) -> None:
    for x in (-0.75, 0.75):
        site.put("bench leg", (x, 0, 0), (0.06, 0.42, 0.44), IRON)
        site.put("bench leg", (x, 0, -0.25), (0.06, 0.92, 0.06), IRON)
    for slat in range(3):
        site.put("slat", (0, 0.42, 0.17 * slat - 0.13), (1.8, 0.04, 0.11), _WOOD)
        site.put("slat", (0, 0.54 + 0.15 * slat, -0.2), (1.8, 0.09, 0.04), _WOOD)


def litter_bin(site: Site) -> None:
    site.put("bin", (0, 0, 0), (0.48, 0.85, 0.48), "#35594a", "drum")
    site.put("bin lid", (0, 0.85, 0), (0.56, 0.16, 0.56), IRON, "cone")


def bollards(site: Site) -> None:
    for x in (-1.1, 0, 1.1):
        site.put("bollard", (x, 0, 0.2), (0.2, 0.9, 0.2), IRON, "pole")


def table(site: Site, paint: str) -> None:
    site.put("table leg", (0, 0, 0), (0.08, 0.72, 0.08), IRON, "pole")
    site.put("table", (0, 0.72, 0), (0.7, 0.04, 0.7), "#e8e2d4", "drum")
    for side in (-1, 1):
        chair = site.at(0.55 * side, 0, 0, -side * math.pi / 2)
        chair.put("seat", (0, 0.43, 0), (0.38, 0.04, 0.38), paint)
        chair.put("chair back", (0, 0.68, -0.17), (0.38, 0.18, 0.03), paint)
        for x in (-0.17, 0.17):
            chair.put("chair leg", (x, 0, 0.17), (0.035, 0.43, 0.035), IRON)
            chair.put("chair leg", (x, 0, -0.17), (0.035, 0.7, 0.035), IRON)


def shrub(site: Site, random: np.random.Generator) -> None:
    site.put("pot", (0, 0, 0), (0.5, 0.4, 0.5), "#a85f3e", "drum")
    site.at(0, 0.3, 0, random.uniform(0, math.tau)).put("shrub", (0, 0, 0), (1, 1, 1), _GREENS[2], "bough")


def tree(site: Site, size: float, random: np.random.Generator) -> None:
    site.put("tree pit", (0, 0, 0), (1.0, 0.04, 1.0), "#4a3d32", "drum")
    site.put("trunk", (0, 0, 0), (0.26 * size, 3.8 * size, 0.26 * size), _BARK, "pole")
    ways = random.normal(size=(_BOUGHS, 3))
    ways *= random.uniform(0.6, 1.15, (_BOUGHS, 1)) / np.linalg.norm(ways, axis=1, keepdims=True)
    for x, y, z in ((ways + np.array([0, 3.0, 0])) * size).tolist():
        bough = site.at(x, y, z, random.uniform(0, math.tau))
        bough.put("leaves", (0, 0, 0), (1.5 * size,) * 3, pick(random, _GREENS), "bough")


def car(site: Site, random: np.random.Generator, *, running: bool) -> None:
    paint = pick(random, _CAR_PAINTS)
    site.put("car", (0, 0.24, 0), (1.7, 0.66, 4.1), paint, "car")
    site.put("car windows", (0, 0.9, -0.4), (1.54, 0.5, 2.5), "#2a3547", "cabin")
    site.put("car roof", (0, 1.39, -0.55), (1.56, 0.05, 1.55), paint, "glass")
    shape, ahead, behind = ("glow", "#fffbe8", "#ff3020") if running else ("glass", "#cfd4d8", "#7a1c18")
    for side in (-1, 1):
        site.put("car pillar", (0.76 * side, 0.9, -0.5), (0.05, 0.5, 0.12), paint, "glass")
        site.put("bumper", (0, 0.26, 2.04 * side), (1.74, 0.14, 0.12), "#3a3d42")
        site.put("headlamp", (0.58 * side, 0.52, 2.02), (0.32, 0.16, 0.08), ahead, shape)
        site.put("tail lamp", (0.62 * side, 0.62, -2.02), (0.3, 0.13, 0.08), behind, shape)
        for z in (-1.25, 1.3):
            site.put("wheel", (0.77 * side, 0, z), (0.22, 0.64, 0.64), "#1d1e20", "wheel")
            site.put("hubcap", (0.8 * side, 0.16, z), (0.2, 0.32, 0.32), "#b9bdc2", "wheel")
        if running:
            site.put("halo", (0.58 * side, 0.6, 2.15), (1.1, 1.1, 1.1), ahead, "halo")
