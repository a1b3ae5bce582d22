"""Threaded groups write to working copies, which reach the store at the barrier.

So the store stands still while they run. Whoever else reads it gets the values of the last barrier, with no
lock and no snapshot.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import staged
from sightcull._kernels.arrays import aligned_zeros
from sightcull._kernels.flat_layout import AUTHORED_2D
from sightcull._kernels.node_layout import AUTHORED
from sightcull._store.fields import LAYERS, VISIBLE, Field
from sightcull.scene.stepping.crew import Crew, Shift

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

KERNELS = (staged,)
_USUAL_DEPTH = 64


class Staging:
    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self._working = self._flats = aligned_zeros(0, AUTHORED)

    def prepare(self) -> None:
        """Before threaded groups run. Only the pages that are written take memory."""
        if len(self._working) != len(self._tree.authored):
            self._working = aligned_zeros(len(self._tree.authored), AUTHORED)
            self._flats = self._working.view(AUTHORED_2D)

    def discard(self) -> None:
        """After Ctrl-C, which can leave a working copy that no shift lists."""
        self._working = aligned_zeros(0, AUTHORED)

    def view(self) -> Any:
        return self._working.view(np.uint8).data

    def merge(self, shifts: Sequence[Shift], crews: Sequence[Crew]) -> None:
        """Store what was written, in the crews' order. If it is interrupted, it can be called again."""
        tree, parts = self._tree, []
        for shift in shifts:
            parts += [np.array(list(shift.rows), np.int64)] if shift.rows else []
            parts += shift.bulk_rows
        with tree.lock:
            if parts:
                rows = np.concatenate(parts)
                rows.sort()  # which thread had which group must leave no trace
                tree.note_edits(rows)
                staged.copy_back(tree.authored, self._working, rows)
            for crew in crews:
                crew.has_staged_looks = False
                for key, (value, store) in list(crew.pending.items()):
                    store(value)
                    del crew.pending[key]

    def _column(self, field: Field) -> NDArray[Any]:
        return (self._working if field.record is AUTHORED else self._flats)[field.name]

    def read_column(self, crew: Crew, rows: NDArray[np.int64], field: Field) -> NDArray[Any]:
        values: NDArray[Any] = self._tree.column(field)[rows]
        if crew.shift is not None and (crew.shift.rows or crew.shift.bulk_rows):
            own = (self._tree.zones.crews_at(rows) == crew.number) & (self._working["kind"][rows] != 0)
            values[own] = self._column(field)[rows[own]]
        return values

    def write_column(self, crew: Crew, rows: NDArray[np.int64], field: Field, values: NDArray[Any]) -> None:
        """`values` has a row for each, or one row for all."""
        copied, column = np.empty(len(rows), np.int64), self._column(field)
        assert crew.shift is not None
        if count := staged.copy_out(self._tree.authored, self._working, rows, copied):
            crew.shift.bulk_rows.append(copied[:count])
        if field in (VISIBLE, LAYERS):
            crew.pending["switches", len(crew.pending)] = (
                rows[column[rows] != values],
                self._tree.note_switches,
            )
        column[rows] = values.reshape(-1, *column.shape[1:])

    def worlds(self, crew: Crew, ids: NDArray[np.int64]) -> NDArray[np.float64]:
        """(N, 3, 4) world matrices as a crew sees them, to the bit as a commit would make them."""
        tree, matrices, depth = self._tree, np.empty((3 * len(ids), 4)), _USUAL_DEPTH
        seen = tree.authored, self._working, tree.zones.numbers, tree.zones.crew_numbers, crew.number
        while not staged.worlds(*seen, tree.links, ids, np.empty(depth, np.int32), matrices):
            depth *= _USUAL_DEPTH
        return matrices.reshape(-1, 3, 4)

    def flat_worlds(self, crew: Crew, ids: NDArray[np.int64]) -> NDArray[np.float64]:
        """(N, 7): as `placing.world_of`. It takes no account of staged looks."""
        tree, matrices = self._tree, np.empty((len(ids), 7))
        seen = tree.flats, self._flats, tree.zones.numbers, tree.zones.crew_numbers, crew.number
        staged.flat_worlds(*seen, tree.links, ids, tree.looks.flat.records, matrices)
        return matrices
