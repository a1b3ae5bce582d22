"""How far two surfaces are apart: the Hausdorff distance, from samples on each (as Metro measures it)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.mesh import Mesh
from sightcull.bake import meshopt
from sightcull.geometry.areas import doubled_areas

Floats = NDArray[np.float64]

_SAMPLES = 4096  # by area, and as many again at vertices, where thin and small features show
_BRANCHES = 4
_PAIRS_AT_ONCE = 2**13
_AS_TRIANGLE = {"triangles": [0, 1, 2], "lines": [0, 1, 1], "points": [0, 0, 0]}


class Surface:
    """Meshes in a tree of boxes. Lines and points count as triangles without area."""

    def __init__(self, meshes: Sequence[Mesh]) -> None:
        corners = np.concatenate(
            [mesh.positions[mesh.indices[:, _AS_TRIANGLE[mesh.mode]]] for mesh in meshes]
        )
        self._corners = corners = corners[meshopt.spatial_order(corners[:, 0])]
        self._tiers = [(corners.min(axis=1), corners.max(axis=1))]  # the leaves first
        while len(self._tiers[-1][0]) > 1:
            low, high = self._tiers[-1]
            starts = np.arange(0, len(low), _BRANCHES)
            self._tiers.append((np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)))
        self._samples = _samples(corners)

    def distance(self, other: "Surface") -> float:
        return max(self.farthest(other._samples), other.farthest(self._samples))

    def farthest(self, points: Floats) -> float:
        """The greatest distance of any of the points from this surface."""
        # An exact answer for the likeliest few lets the search drop every point that is known to be nearer.
        bounds = self._first_guess(points)
        order, worst = np.argsort(-bounds), 0.0
        for batch in np.split(order, [64, 512]):
            batch = batch[bounds[batch] > worst]
            worst = float(self._search(points[batch], bounds[batch], worst).max(initial=worst))
        return float(np.sqrt(worst))

    def _first_guess(self, points: Floats) -> Floats:
        """Squared distances to the triangles that always taking the nearest box leads to."""
        nodes = np.zeros(len(points), np.intp)
        for low, high in self._tiers[-2::-1]:
            children = np.minimum(nodes[:, None] * _BRANCHES + np.arange(_BRANCHES), len(low) - 1)
            gaps = _squared_to_boxes(points[:, None], low[children], high[children])
            nodes = children[np.arange(len(points)), gaps.argmin(axis=1)]
        return _squared_to_triangles(points, self._corners[nodes])

    def _search(self, points: Floats, best: Floats, enough: float) -> Floats:
        """Lowers `best` to each point's squared distance, or to `enough`."""
        stack = [(len(self._tiers) - 1, np.arange(len(points)), np.zeros(len(points), np.intp))]
        while stack:
            tier, asking, nodes = stack.pop()
            low, high = self._tiers[tier]
            gaps = _squared_to_boxes(points[asking], low[nodes], high[nodes])
            near = (gaps < best[asking]) & (best[asking] > enough)
            asking, nodes = asking[near], nodes[near]
            if tier == 0:
                np.minimum.at(best, asking, _squared_to_triangles(points[asking], self._corners[nodes]))
                continue
            offsets = points[asking] - self._corners[nodes * _BRANCHES**tier, 0]
            np.minimum.at(best, asking, _dot(offsets, offsets))
            children = (nodes[:, None] * _BRANCHES + np.arange(_BRANCHES)).ravel()
            exist = children < len(self._tiers[tier - 1][0])
            asking, children = asking.repeat(_BRANCHES)[exist], children[exist]
            for start in range(0, len(asking), _PAIRS_AT_ONCE):
                pairs = slice(start, start + _PAIRS_AT_ONCE)
                stack.append((tier - 1, asking[pairs], children[pairs]))
        return best


def _samples(corners: NDArray[np.float32]) -> Floats:
    random, vertices = np.random.default_rng(0), corners.reshape(-1, 3)
    count = min(_SAMPLES, 16 * len(corners))
    chosen = random.choice(len(vertices), min(len(vertices), _SAMPLES), replace=False)
    samples = [vertices[chosen], vertices[vertices.argmin(axis=0)], vertices[vertices.argmax(axis=0)]]
    areas = doubled_areas(corners)
    if areas.any():
        triangles = corners[random.choice(len(corners), count, p=areas / areas.sum())]
        samples.append(np.einsum("ij,ijk->ik", random.dirichlet(np.ones(3), count), triangles))
    return np.concatenate(samples, dtype=np.float64)


def _dot(first: NDArray[Any], second: NDArray[Any]) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", first, second))


def _squared_to_boxes(points: Floats, low: NDArray[Any], high: NDArray[Any]) -> Floats:
    gaps = points - np.clip(points, low, high)
    return _dot(gaps, gaps)


def _squared_to_triangles(points: Floats, corners: NDArray[Any]) -> Floats:
    """To the plane for a point that is over its triangle, and else to the nearest side."""
    offsets = points[:, None] - corners
    sides = np.subtract(np.roll(corners, -1, axis=1), corners, dtype=np.float64)
    lengths = _dot(sides, sides)
    along = (_dot(offsets, sides) / np.where(lengths > 0, lengths, 1)).clip(0, 1)
    beside = offsets - along[..., None] * sides
    normals = np.cross(sides[:, 0], sides[:, 1])
    is_over = (_dot(np.cross(sides, offsets), normals[:, None]) > 0).all(axis=1)
    areas = _dot(normals, normals)
    heights = _dot(offsets[:, 0], normals) ** 2 / np.where(areas > 0, areas, 1)
    return np.where(is_over, heights, _dot(beside, beside).min(axis=1))
