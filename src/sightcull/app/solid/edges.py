"""The line segments that outline volumes, as (N, 2, 3) arrays."""

import math

import numpy as np
from numpy.typing import NDArray

_SEGMENTS_A_TURN, _SPOKES = 48, 4
# Planes at a smaller angle are taken for parallel, and an edge of under this share of `reach` for a point.
_TINY = 1e-7


def edges_of_planes(planes: NDArray[np.float64], reach: float) -> NDArray[np.float64]:
    """Of the convex volume inside these unit planes. Where it is open they end `reach` from the origin."""
    normals, offsets = planes[:, :3], planes[:, 3]
    first, second = np.triu_indices(len(planes), 1)
    ways = np.cross(normals[first], normals[second])
    sines = np.linalg.norm(ways, axis=1, keepdims=True)
    first, second, ways, sines = (each[sines[:, 0] > _TINY] for each in (first, second, ways, sines))
    ways /= sines
    # The point of each pair's line that is nearest the origin.
    mixed = offsets[second, None] * normals[first] - offsets[first, None] * normals[second]
    points = np.cross(mixed, ways) / sines

    heights, rates = points @ normals.T + offsets, ways @ normals.T
    along = abs(rates) <= _TINY
    crossings = -heights / np.where(along, 1, rates)
    half = np.sqrt((reach**2 - (points**2).sum(axis=1)).clip(0))
    starts = np.maximum(crossings.max(axis=1, where=rates > _TINY, initial=-np.inf), -half)
    ends = np.minimum(crossings.min(axis=1, where=rates < -_TINY, initial=np.inf), half)
    kept = (ends - starts > _TINY * reach) & ~(along & (heights < -_TINY * reach)).any(axis=1)
    spans = np.stack([starts, ends], axis=1)[kept, :, None]
    return np.asarray(points[kept, None] + spans * ways[kept, None])


def edges_of_cone(half_angle: float) -> NDArray[np.float64]:
    """Of the part of the unit ball that is within `half_angle` of -Z. With pi that is three circles."""
    whole = half_angle >= math.pi
    bearings = np.arange(_SPOKES) * math.tau / _SPOKES
    arcs = _on_ball(np.linspace(0, half_angle, _SEGMENTS_A_TURN // 2 + 1), bearings[:, None])
    rim = _on_ball(math.pi / 2 if whole else half_angle, np.linspace(0, math.tau, _SEGMENTS_A_TURN + 1))
    lines = [*arcs, rim, *(() if whole else (np.array([(0, 0, 0), end]) for end in arcs[:, -1]))]
    return np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in lines])


def _on_ball(off_axis: NDArray[np.float64] | float, bearing: NDArray[np.float64]) -> NDArray[np.float64]:
    off_axis, bearing = np.broadcast_arrays(off_axis, bearing)
    aside = np.sin(off_axis)
    return np.stack([aside * np.cos(bearing), aside * np.sin(bearing), -np.cos(off_axis)], axis=-1)
