"""A grid of upright rays through a scene, and the surfaces that they cross."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import CELL_METRES, Facing
from sightcull._store.fields import ALL_LAYERS
from sightcull.app.solid.framing import subject_box
from sightcull.assets.mesh import Mesh
from sightcull.geometry.transforms import enclose
from sightcull.scene import batching
from sightcull.scene.extents import Extents
from sightcull.scene.scene import Scene

_RAYS = 2**17
# What is narrower than this both ways is a prop, and neither floor nor ceiling.
_PROP_METRES = 0.9
# Of a grid's step. Levels are built on round numbers, and a ray along an edge would meet both its faces.
_OFF_ROUND = 0.4142, 0.5773
_AT_ONCE = 2**18  # triangles, or pairs of a triangle and a ray


class Grid(NamedTuple):
    """Rays are numbered along Z first."""

    first: NDArray[np.float64]  # the X and Z of ray 0
    step: float
    shape: tuple[int, int]

    def places(self, rays: NDArray[np.int64]) -> NDArray[np.float64]:
        return np.asarray(self.first + np.column_stack(np.divmod(rays, self.shape[1])) * self.step)

    def nearest(self, places: NDArray[np.float64]) -> NDArray[np.int64]:
        """-1 for an X and Z that are off the grid."""
        steps = np.rint((places - self.first) / self.step).clip(-1, self.shape).astype(np.int64)
        within = ((steps >= 0) & (steps < self.shape)).all(axis=1)
        return np.where(within, steps[:, 0] * self.shape[1] + steps[:, 1], -1)

    def ranges(self, low: NDArray[np.float64], high: NDArray[np.float64]) -> tuple[NDArray[np.int64], ...]:
        """Along X and Z, the first ray within each rectangle and how many there are."""
        start = np.ceil((low - self.first) / self.step).clip(0, self.shape).astype(np.int64)
        stop = (np.floor((high - self.first) / self.step) + 1).clip(0, self.shape).astype(np.int64)
        return start, stop - start


class Crossings(NamedTuple):
    rays: NDArray[np.int64]
    heights: NDArray[np.float64]
    ups: NDArray[np.float64]  # the Y of each surface's unit normal


class _Placed(NamedTuple):
    mesh: Mesh
    mirrored: bool
    matrices: NDArray[np.float64]
    boxes: NDArray[np.float64]


def sound(scene: Scene) -> tuple[Grid, Crossings]:
    """It passes over props, and all that is blended, deformed or turned to the camera."""
    placed = list(_large_things(scene))
    boxes = np.concatenate([np.zeros((0, 2, 3)), *(each.boxes for each in placed)])
    counts = np.repeat([each.mesh.triangle_count for each in placed], [len(each.boxes) for each in placed])
    low, high = subject_box(Extents(boxes, counts))[:, ::2]
    width, depth = (high - low).tolist()
    step = max(math.sqrt(width * depth / _RAYS), (width + depth) / _RAYS, _PROP_METRES / 8)
    grid = Grid(low + step * np.array(_OFF_ROUND), step, (int(width / step) + 1, int(depth / step) + 1))
    found = [Crossings(np.zeros(0, np.int64), np.zeros(0), np.zeros(0))]
    for each in placed:
        for corners in _triangles(each, grid):
            found += _crossings(corners, grid)
    return grid, Crossings(*map(np.concatenate, zip(*found, strict=True)))


def _large_things(scene: Scene) -> Iterator[_Placed]:
    tree = scene._open_tree()
    with tree.lock:
        tree.commit()
        drawn = batching.batch(tree, np.arange(tree.counts["rows_used"], dtype=np.int32), ALL_LAYERS, None)
    for batch in drawn.batches:
        if batch.mesh.triangle_count and batch.facing == Facing.FIXED and not (batch.blended or batch.posing):
            instances = drawn.instances[batch.start : batch.stop]
            matrices = instances["matrix"].astype(np.float64)
            matrices[..., 3] += instances["cell"] * CELL_METRES
            matrices = matrices[np.isfinite(matrices).all(axis=(1, 2))]
            centres, halves = enclose(matrices, np.broadcast_to(batch.mesh.bounds, (len(matrices), 2, 3)))
            large = 2 * halves[:, ::2].max(axis=1) >= _PROP_METRES
            boxes = np.stack([centres - halves, centres + halves], axis=1)
            yield _Placed(batch.mesh, batch.mirrored, matrices[large], boxes[large])


def _triangles(placed: _Placed, grid: Grid) -> Iterator[NDArray[np.float64]]:
    """(N, 3, 3) corners in the world, of the instances whose boxes some ray meets."""
    mesh, mirrored, matrices, boxes = placed
    matrices = matrices[grid.ranges(boxes[:, 0, ::2], boxes[:, 1, ::2])[1].all(axis=1)]
    indices = mesh.indices[:, ::-1] if mirrored else mesh.indices
    together = max(1, _AT_ONCE // max(len(indices), len(mesh.positions)))
    for start in range(0, len(matrices), together):
        some = matrices[start : start + together]
        points = mesh.positions @ some[..., :3].transpose(0, 2, 1) + some[:, None, :, 3]
        for first in range(0, len(indices), _AT_ONCE):
            yield points[:, indices[first : first + _AT_ONCE]].reshape(-1, 3, 3)


def _crossings(corners: NDArray[np.float64], grid: Grid) -> Iterator[Crossings]:
    a, b, c = corners.transpose(1, 0, 2)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    starts, spans = grid.ranges(low[:, ::2], high[:, ::2])
    kept = spans.all(axis=1)
    a, ab, ac, starts, spans = a[kept], (b - a)[kept], (c - a)[kept], starts[kept], spans[kept]
    normals = np.cross(ab, ac)
    lengths = np.linalg.norm(normals, axis=1)
    counts = spans.prod(axis=1) * (abs(normals[:, 1]) > 1e-6 * lengths)  # no ray crosses a wall
    ends = counts.cumsum()
    for first in range(0, int(counts.sum()), _AT_ONCE):
        pairs = np.arange(first, min(first + _AT_ONCE, ends[-1]))
        of = ends.searchsorted(pairs, side="right")
        across, along = np.divmod(ends[of] - 1 - pairs, spans[of, 1])
        rays = (starts[of, 0] + across) * grid.shape[1] + starts[of, 1] + along
        x, z = (grid.places(rays) - a[of, ::2]).T
        u = (z * ac[of, 0] - x * ac[of, 2]) / normals[of, 1]
        v = (x * ab[of, 2] - z * ab[of, 0]) / normals[of, 1]
        met = (u >= 0) & (v >= 0) & (u + v <= 1)
        of = of[met]
        heights = a[of, 1] + u[met] * ab[of, 1] + v[met] * ac[of, 1]
        yield Crossings(rays[met], heights, normals[of, 1] / lengths[of])
