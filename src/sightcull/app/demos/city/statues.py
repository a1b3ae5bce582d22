"""Robed figures of marble and bronze, made and streamed as the gallery's scans are."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from sightcull.app.demos.gallery.catalogue import Design, Exhibit
from sightcull.app.demos.gallery.painting import STRIPS, Paint
from sightcull.app.demos.gallery.scans import levels_of
from sightcull.app.demos.gallery.shapes import Floats, Surface, ripple, rounded
from sightcull.app.demos.site import Site
from sightcull.geometry.vectors import Quat
from sightcull.scene.drawables import Model
from sightcull.scene.node import Node

# From the crown down: the height, half the width and half the depth, and how deep the folds are.
_BODY: list[tuple[float, ...]] = [
    (1, 0, 0, 0),
    (1, 0.048, 0.055, 0),
    (0.93, 0.056, 0.064, 0),
    (0.875, 0.04, 0.05, 0),
]
_BODY += [(0.865, 0.022, 0.024, 0), (0.835, 0.026, 0.028, 0), (0.815, 0.135, 0.06, 0.02)]
_BODY += [(0.73, 0.1, 0.09, 0.05), (0.63, 0.07, 0.055, 0.04), (0.54, 0.12, 0.09, 0.08)]
_BODY += [(0.3, 0.105, 0.09, 0.12), (0.08, 0.115, 0.1, 0.16), (0, 0.16, 0.14, 0.16), (0, 0, 0, 0)]
# The elbow and the hand of a left arm, which is on the +X side.
_RAISED, _ON_THE_HIP = ((0.21, 0.88, 0.03), (0.2, 1.08, 0.06)), ((0.27, 0.66, -0.03), (0.09, 0.57, 0.04))
_OFFERING, _LOWERED = ((0.17, 0.62, 0), (0.22, 0.68, 0.24)), ((0.17, 0.64, -0.02), (0.15, 0.46, 0.06))
# Each is a ground, an ink and a stain.
_MARBLE, _BRONZE = ("#f6f2ea", "#b9b5b4", "#8f887c"), ("#7cc4ae", "#4f9c88", "#24483e")
_GILT = "#ffd26a", "#f0b848", "#b07a20"


class Sculptor:
    """Sets up statues and the gallery's antiquities. No two are the same, so none shares a level."""

    def __init__(self, holder: Node) -> None:
        self._holder, self._count = holder, 0

    def statue(self, site: Site, height: float, *, winged: bool = False) -> None:
        self._set_up(site, Model(levels=levels_of(self._count, _victory if winged else _figure)), height)

    def antiquity(self, site: Site) -> None:
        self._set_up(site, Model(levels=levels_of(self._count)), 1.3)

    def _set_up(self, site: Site, model: Model, scale: float) -> None:
        model.name = model.levels[0].name.partition(",")[0]
        model.position, model.rotation, model.scale = site.place, Quat.from_euler(y=site.heading), scale
        self._holder.add(model)
        self._count += 1


@cache
def _figure(number: int) -> Exhibit:
    random = np.random.default_rng([9, number])
    right, left = (_RAISED, _OFFERING)[number % 2], (_ON_THE_HIP, _LOWERED, _OFFERING)[number % 3]
    x, y, z = right[1]
    staff = [(x, 0, z, 0.009), (x, 1.02, z, 0.009), (x, 1.05, z, 0.03), (x, 1.15, z, 0)]
    held = _limb(staff if right is _OFFERING else _torch(x, y, z))
    fittings = _arm(right, -1), _arm(left, 1), _mirrored(held)
    colors = _BRONZE if number % 3 == 1 else _MARBLE
    return Exhibit(f"statue {number}", 1, Design(_body(random), _paint(colors, random), 0.5, 1.2, fittings))


@cache
def _victory(number: int) -> Exhibit:
    random = np.random.default_rng([9, number])
    torch = _mirrored(_limb(_torch(*_RAISED[1])))
    fittings = _arm(_RAISED, -1), _arm(_OFFERING, 1), torch, _wing, _mirrored(_wing)
    return Exhibit(f"statue {number}", 1, Design(_body(random), _paint(_GILT, random), 0.4, 1.2, fittings))


def _paint(colors: tuple[str, str, str], random: np.random.Generator) -> Paint:
    return Paint(*colors, "grit", (("veins", STRIPS),), 0.5, int(random.integers(2**31)))


def _body(random: np.random.Generator) -> Surface:
    outline = rounded(_BODY)
    along, sway, twist = np.linspace(0, 1, len(outline)), *random.uniform((0.012, 0.1), (0.025, 0.35))

    def surface(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
        y, wide, deep, loose = (np.interp(v, along, each) for each in outline.T)
        draped, turn = u + twist * y**2, math.tau * u
        swell = 1 + loose * (0.7 * ripple(draped, 7, columns) + 0.5 * ripple(draped, 17, columns))
        nose = 0.012 * np.exp(-(((y - 0.925) / 0.014) ** 2) - ((u - 0.5) / 0.025) ** 2)
        knee = 0.04 * np.exp(-(((y - 0.3) / 0.12) ** 2) - ((u - 0.57) / 0.08) ** 2)
        x = sway * np.sin(math.tau * y * 1.2 - 2.3) - wide * swell * np.sin(turn)
        return x, y, nose + knee - deep * swell * np.cos(turn)

    return surface


def _arm(pose: tuple[tuple[float, float, float], ...], side: int) -> Surface:
    elbow, hand = np.array(pose)
    points = [(0.06, 0.79, 0, 0.03), (0.115, 0.8, 0, 0.04), (*elbow, 0.027)]
    arm = _limb([*points, (*(hand + 0.2 * (elbow - hand)), 0.016), (*hand, 0.026), (*hand * 1.02, 0)])
    return arm if side > 0 else _mirrored(arm)


def _torch(x: float, y: float, z: float) -> list[tuple[float, ...]]:
    return [(x, y + up, z, radius) for up, radius in ((-0.05, 0.006), (0.04, 0.014), (0.06, 0.05), (0.15, 0))]


def _limb(points: ArrayLike) -> Surface:
    """A tube through points (x, y, z, radius), which never runs along Z. U runs along it."""
    path = rounded(points)
    along, ahead = np.linspace(0, 1, len(path)), np.gradient(path[:, :3], axis=0)
    first = np.cross((0, 0, 1), ahead)
    axes = [each / np.linalg.norm(each, axis=1, keepdims=True) for each in (first, np.cross(ahead, first))]
    tracks = np.stack([path[:, :3], *(each * path[:, 3:] for each in axes)], axis=-1).transpose(1, 2, 0)

    def surface(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
        shares = 1, np.cos(math.tau * v), np.sin(math.tau * v)
        x, y, z = (
            np.asarray(
                sum(np.interp(u, along, part) * share for part, share in zip(track, shares, strict=True))
            )
            for track in tracks
        )
        return x, y, z

    return surface


def _wing(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """A flattened tube that rises from the back, with feathers along its lower edge."""
    breadth = 0.13 * np.sin(math.pi * u.clip(0, 1) ** 0.7) * (1 + 0.1 * ripple(u, 9, columns))
    across = breadth * (np.cos(math.tau * v) - 0.6)
    x, y = 0.03 + 0.38 * u - 0.7 * across, 0.74 + 0.42 * u + 0.7 * across
    return x, y, 0.1 * breadth * np.sin(math.tau * v) - 0.06 - 0.15 * u


def _mirrored(surface: Surface) -> Surface:
    """In X. V runs the other way, so that it still faces outward."""

    def image(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
        x, y, z = surface(u, 1 - v, columns, rows)
        return -x, y, z

    return image
