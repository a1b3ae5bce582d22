"""The scans' surfaces, as functions that a grid of any fineness can sample. Each is about 1 across."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
# From U, V, and the grid's columns and rows, to X, Y and Z. All broadcast. Seen from outside with V running
# down, U runs to the right.
Surface: TypeAlias = Callable[[Floats, Floats, ArrayLike, ArrayLike], tuple[Floats, Floats, Floats]]


def vessel(outline: ArrayLike, *, flutes: int = 0, lean: float = 0.0) -> Surface:
    """Turned from points (radius, height, V), which run from the inside over the lip to the foot."""
    radii, heights, along = rounded(outline).T

    def surface(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
        radius, y, turn = np.interp(v, along, radii), np.interp(v, along, heights), math.tau * u
        belly = (1 - ((v - 0.74) / 0.17) ** 2).clip(0)
        swell = 1 + 0.0012 * ripple(v, 47, rows) + 0.022 * belly * ripple(u, flutes, columns)
        radius = radius * (swell + lean * y * np.sin(2 * turn))
        return -radius * np.sin(turn), y, -radius * np.cos(turn)

    return surface


def handle(outline: ArrayLike, thickness: float) -> Surface:
    """A strap along points (x, y). U runs along it."""
    x, y = rounded(outline).T
    along, heading = np.linspace(0, 1, len(x)), np.unwrap(np.arctan2(np.gradient(y), np.gradient(x)))

    def surface(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
        out, way = thickness * np.cos(math.tau * v), np.interp(u, along, heading)
        middle_x, middle_y = np.interp(u, along, x), np.interp(u, along, y)
        return (
            middle_x - out * np.sin(way),
            middle_y + out * np.cos(way),
            1.6 * thickness * np.sin(math.tau * v),
        )

    return surface


def boulder(random: np.random.Generator) -> Surface:
    """A ball from which planes have split pieces, with lumps of many sizes."""
    cuts, waves = (_directions(random, count) for count in (13, 12))
    cuts = np.vstack([cuts / random.uniform(0.3, 0.44, (13, 1)), (0, -1 / 0.33, 0)])
    counts = np.geomspace(1.2, 22, len(waves))  # waves round its girth
    phases, tall = random.uniform(0, math.tau, len(waves)), random.uniform(0.85, 1.25)

    def surface(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
        ring, turn = np.sin(math.pi * v), math.tau * u
        x, y, z = np.broadcast_arrays(-ring * np.sin(turn), np.cos(math.pi * v), -ring * np.cos(turn))
        ways = np.stack([x, y, z], axis=-1).astype(np.float32)
        nearness = np.einsum("...i,ci->...c", ways, cuts.astype(np.float32)).clip(0.1)
        for _ in range(4):
            nearness *= nearness
        angles = np.einsum("...i,wi->...w", ways, (waves * counts[:, None]).astype(np.float32))
        heights = 0.016 / counts**0.8 * _resolved(counts, np.asarray(columns)[..., None])
        lumps = np.einsum("...w,...w->...", np.sin(angles + phases.astype(np.float32)), heights)
        radius = (nearness.sum(axis=-1) + 2.0**16) ** (-1 / 16) + lumps
        return radius * x, radius * y * tall, radius * z

    return surface


def coil(*, turns: float, growth: float, girth: float, rise: float, ribs: int, knobs: float) -> Surface:
    """A tube that widens by `growth` in a turn. With no `rise` it is an upright disc, and else a spire."""

    def surface(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
        # The wide end gets more of V, and the last of it folds into the mouth.
        age = np.interp(v, (0, 0.92, 1), (0, 1, 0.985)) ** 0.55
        size, angle = growth ** (turns * (age - 1)), math.tau * turns * (age - 1)
        closing = np.interp(v, (0, 0.01, 0.92, 0.94, 1), (0, 1, 1, 0.88, 0))
        ridges = ripple(v, ribs, rows) * (0.03 + knobs * np.cos(math.tau * (u - 0.1)).clip(0) ** 6)
        tube = girth * closing * (1 + ridges + 0.004 * ripple(u, 17, columns))
        reach, along = size * (1 + tube * np.cos(math.tau * u)), size * tube * np.sin(math.tau * u)
        if rise:
            return reach * np.cos(angle + 2.6), 1.35 * along - rise * size, -reach * np.sin(angle + 2.6)
        return reach * np.cos(angle - 1), reach * np.sin(angle - 1), 0.75 * along

    return surface


def slab(width: float, depth: float, arch: float, random: np.random.Generator) -> Surface:
    """An upright stone whose top is rounded over a height of `arch`."""
    side, face = 0.5 * width, 0.5 * depth
    half = [(0, -face), (-0.9 * side, -face), (-side, -face), (-side, face), (-0.9 * side, face)]
    girdle = rounded([*half, (0, face), *((-x, z) for x, z in reversed(half))])
    around = np.r_[0, np.linalg.norm(np.diff(girdle, axis=0), axis=1).cumsum()]
    phase = random.uniform(0, math.tau)

    def surface(u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats, Floats]:
        x, z = (np.interp(u % 1 * around[-1], around, each) for each in girdle.T)
        bend = (v / 0.25).clip(0, 1) * math.pi / 2
        y = (1 - arch) * (1 - ((v - 0.25) / 0.75).clip(0, 1)) + arch * np.cos(bend)
        worn = (
            1 + 0.02 * np.sin(9 * y + phase + 14 * x) + 0.012 * ripple(v, 19, rows) * ripple(u, 13, columns)
        )
        return x * np.sin(bend) * (1.04 - 0.08 * y), y, z * worn * (v / 0.03).clip(0, 1) ** 0.5

    return surface


def ripple(along: Floats, count: int, steps: ArrayLike) -> Floats:
    return np.asarray(np.sin(math.tau * count * along) * _resolved(max(count, 1), steps))


def _resolved(count: ArrayLike, steps: ArrayLike) -> Floats:
    """Waves fade out of a grid that is too coarse for them, where they would show as larger ones."""
    return np.asarray(np.divide(steps, count) / 2 - 1).clip(0, 1)


def rounded(corners: ArrayLike) -> Floats:
    """Chaikin's corner cutting, which keeps both ends."""
    points = np.asarray(corners, np.float64)
    for _ in range(5):
        steps = np.diff(points, axis=0)[:, None] * [[0.25], [0.75]]
        points = np.vstack(
            [points[:1], (points[:-1, None] + steps).reshape(-1, points.shape[1]), points[-1:]]
        )
    return points


def _directions(random: np.random.Generator, count: int) -> Floats:
    ways = random.normal(size=(count, 3))
    return np.asarray(ways / np.linalg.norm(ways, axis=1, keepdims=True))
