"""Splitting a large mesh into groups of triangles that lie together, so that each can be culled."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.geometry import checks

# Drawing part of a smaller mesh saves less than the extra draw call costs.
FEWEST_TO_SPLIT = 512
_SMALLEST, _ABOUT_AT_MOST = 64, 512  # triangles that a cluster may have; clusters in a mesh
_BITS = 20


class Clusters(NamedTuple):
    """Neighbours in this order are mostly neighbours in space. Within one, triangles keep their order."""

    indices: NDArray[np.uint32]  # the mesh's triangles, cluster by cluster
    starts: NDArray[np.int64]  # each cluster's first triangle, and then the number of all
    boxes: NDArray[np.float64]  # (clusters, 6): min and max corners


def split(positions: NDArray[np.float32], indices: NDArray[np.uint32]) -> Clusters:
    """There must be a triangle. A small mesh is one cluster."""
    low, high = _boxes(positions, indices)
    starts = np.array([0, len(indices)])
    if len(indices) >= FEWEST_TO_SPLIT:
        codes = _curve_codes(low / 2 + high / 2)
        order = codes.argsort()
        starts = _cuts(codes[order], max(_SMALLEST, 2 * len(indices) // _ABOUT_AT_MOST))
        cluster_of = np.empty(len(indices), np.int32)
        cluster_of[order] = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        order = cluster_of.argsort(kind="stable")
        indices, low, high = checks.read_only(indices[order]), low[order], high[order]
    boxes = np.hstack([np.minimum.reduceat(low, starts[:-1]), np.maximum.reduceat(high, starts[:-1])])
    return Clusters(indices, checks.read_only(starts), checks.read_only(boxes.astype(np.float64)))


def _boxes(
    positions: NDArray[np.float32], indices: NDArray[np.uint32]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    a, b, c = (positions.take(corner, axis=0) for corner in indices.T)
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def _curve_codes(centres: NDArray[Any]) -> NDArray[np.int64]:
    """Places along a Morton curve through a cube round the centres."""
    columns = [column - column.min() for column in centres.T.astype(np.float64)]
    scale = (2**_BITS - 1) / (max(column.max() for column in columns) or 1)
    half = np.arange(1 << _BITS // 2)
    spread = np.sum([(half >> bit & 1) << 3 * bit for bit in range(_BITS // 2)], axis=0)
    codes = np.zeros(len(centres), np.int64)
    for axis, column in enumerate(columns):
        upper, lower = np.divmod((column * scale).astype(np.int64), len(half))
        codes |= (spread[upper] << 3 * _BITS // 2 | spread[lower]) << axis
    return codes


def _cuts(codes: NDArray[np.int64], most: int) -> NDArray[np.int64]:
    """Halve each long run where its codes' highest bit changes, which is at a plane in space."""
    starts = np.array([0, len(codes)])
    while len(long := np.flatnonzero(np.diff(starts) > most)):
        first, last = starts[long], starts[long + 1] - 1
        differing = codes[first] ^ codes[last]
        shift = np.maximum(np.frexp(differing)[1] - 1, 0)
        cuts = codes.searchsorted(codes[last] >> shift << shift)
        cuts = np.where((cuts > first) & (cuts <= last), cuts, (first + last + 1) // 2)
        starts = np.union1d(starts, cuts)
    return starts
