"""A scene's cells, which are cut anew when the scene has outgrown them."""

from typing import TYPE_CHECKING

import numpy as np

from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.cell_layout import CELL, EMPTY, VERDICT
from sightcull._kernels.node_layout import NONE, ROW_MASK, ROWS_USED
from sightcull.assets.partition import Partition
from sightcull.cull.cells import cut_into_cells, default_size

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

NO_CELLS, NO_VERDICTS = np.zeros(0, CELL), np.zeros(0, VERDICT)
_SAMPLE = 4096
# In culls. Tight bounds only grow, so now and then they start again.
_TIGHTEN_EVERY, _LEAST_LIFE = 1024, 128
_LARGEST_IN_CELLS = 4


class Layout:
    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self._partitions: dict[int, Partition] = {}  # by the id of the node whose space it is in
        self._made_for: tuple[float | None, int] | None = None  # the size that was asked for, and the objects
        self.age = self._uses = 0  # in culls since the cut; the first counts those of a resting stage too
        self.cells, self.homes = NO_CELLS, aligned_zeros(0, np.int32)
        self.largest = 0.0  # a longer object would spoil the tight bounds of too many cells

    def add_partition(self, node_id: int, partition: Partition) -> None:
        self._partitions[node_id], self._made_for = partition, None

    def partitions(self) -> dict[int, Partition]:
        """By the row of each loaded map that is left."""
        ids = np.array(list(self._partitions), np.int64)
        self._partitions = {each: self._partitions[each] for each in ids[self._tree.are_alive(ids)].tolist()}
        return {node_id & ROW_MASK: partition for node_id, partition in self._partitions.items()}

    def note_strays(self, strays: int, total: int) -> None:
        """So many of the objects in a view were outside the bounds that the cells were made for."""
        if 2 * strays > total and self.age > _LEAST_LIFE:
            self._made_for = None

    def tend(self, size: float | None) -> None:
        """Before each cull that uses cells. The scene must have something to draw."""
        count, made_for = len(self._tree.index), self._made_for
        self._uses += 1
        if made_for is None or made_for[0] != size or not made_for[1] / 3 <= count <= made_for[1] * 3:
            self._cut(size)
            self._made_for, self.age, self._uses = (size, count), 0, 0
        if self._uses % _TIGHTEN_EVERY == 0:
            self.homes, self.cells["tight"] = aligned_zeros(0, np.int32), EMPTY
        self.homes = with_room(self.homes, self._tree.counters[ROWS_USED])

    def _cut(self, size: float | None) -> None:
        tree = self._tree
        rows = np.flatnonzero(tree.resolved["batch"][: tree.counters[ROWS_USED]] != NONE).astype(np.int32)
        sample = np.random.default_rng(0).choice(rows, _SAMPLE) if len(rows) > _SAMPLE else rows
        boxes = np.sort(tree.index.boxes_of(sample).astype(np.float64).clip(-1e15, 1e15), axis=0)
        spared = len(boxes) // 200  # so that a sky or an endless floor does not set the scale
        bounds = [*boxes[spared, 0].tolist(), *boxes[-1 - spared, 1].tolist()]
        self.cells, size = cut_into_cells(bounds, size or default_size(bounds), *self._given_tree())
        self.largest = _LARGEST_IN_CELLS * size

    def _given_tree(self) -> tuple[list[list[float]], list[list[int]]]:
        """The largest that a shown map has brought, in world space."""
        resolved = self._tree.resolved
        shown = [
            (len(each.planes), row, each) for row, each in self.partitions().items() if resolved["shown"][row]
        ]
        if not shown:
            return [], []
        _, row, partition = max(shown, key=lambda each: each[:2])
        with np.errstate(all="ignore"):
            (x, y, z), place = resolved["world"][row, :, :3].T, resolved["world"][row, :, 3]
            cofactors = np.array([np.cross(y, z), np.cross(z, x), np.cross(x, y)])
            normals = partition.planes[:, :3] @ cofactors / (x @ cofactors[0])
            planes = np.column_stack([normals, partition.planes[:, 3] - normals @ place])
            planes /= np.linalg.norm(normals, axis=1, keepdims=True)
        return (planes.tolist(), partition.children.tolist()) if np.isfinite(planes).all() else ([], [])
