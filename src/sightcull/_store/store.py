"""The arrays that hold a scene's nodes, and the commit that brings their resolved state up to date."""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import dirty, flat_marks, resolve, topology
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.flat_layout import AUTHORED_2D, EPOCH, HOLDS_3D
from sightcull._kernels.node_layout import AUTHORED, COUNTS, LINK, NONE, QUEUED, RESOLVED, ROOT, ROW_MASK
from sightcull._store import sharing
from sightcull._store.fields import HAS_CUSTOM_BOUNDS, LAYERS, VISIBLE, Field
from sightcull._store.marks import Marks
from sightcull.errors import BadValueError
from sightcull.geometry.viewpoint import GPU_ROUNDING

KERNELS = (dirty, resolve, topology)

# Changes are resolved and handed on in runs of this many, so that their boxes stay in the CPU's cache.
_CHUNK = 2048
# A world matrix is composed from this many ancestors at most; for deeper nodes a commit is cheaper.
_LONGEST_CHAIN = 64
_WATCHED_MASKS = 32
_WORLD = struct.Struct("12d")


class Store:
    """Callers check their input, and load `KERNELS`."""

    __slots__ = (
        "_boxes",
        "_chain",
        "_counts",
        "_custom_bounds",
        "_floats",
        "_free",
        "_masks",
        "_places",
        "_queue",
        "_resolved_bytes",
        "_rows",
        "_tallies",
        "_waiting",
        "authored",
        "counters",
        "counts",
        "flats",
        "links",
        "marks",
        "records",
        "resolved",
        "touched",
    )

    def __init__(self) -> None:
        # Single nodes are written through `records`, the authored bytes, and their rows are noted here.
        self.touched: set[int] = set()
        self.marks: Marks | None = None  # until the first 2D node comes
        self._counts = np.zeros(1, COUNTS)
        self.counts = self._counts[0]
        self.counters = self._counts.view(np.int64).data  # the same, and several times quicker to read
        self.authored = aligned_zeros(0, AUTHORED)
        self.resolved = aligned_zeros(0, RESOLVED)
        self.links = aligned_zeros(0, LINK)
        self._queue = aligned_zeros(0, np.int32)
        self._free = aligned_zeros(0, np.int64)
        self._places = np.zeros(0, np.int32)
        self._custom_bounds = np.zeros((0, 6))  # grown when a node first needs it
        self._masks, self._tallies = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._waiting = np.empty(resolve.WAITING, np.int32)
        self._boxes, self._chain = np.zeros((_CHUNK, 6)), np.empty(_LONGEST_CHAIN, np.int32)
        self._grow(1)

    def reserve(self, extra: int) -> None:
        needed = int(self.counts["rows_used"] - self.counts["rows_free"]) + extra
        if needed > len(self.authored):
            self._grow(needed)
            self.follow_growth()

    def follow_growth(self) -> None:
        """Lets a subclass replace its views of the arrays."""

    def _grow(self, needed: int) -> None:
        if needed > ROW_MASK >> 2:
            raise BadValueError(f"a scene cannot hold {needed} nodes")
        # All are made before any is replaced, so that running out of memory changes nothing.
        grown = [
            with_room(array, needed) for array in (self.authored, self.resolved, self.links, self._queue)
        ]
        self._rows = np.empty(len(grown[0]), np.int32)
        self._free = with_room(self._free, len(grown[0]) // 64 + 1)
        if self.marks is not None:
            self.marks.reserve(len(grown[0]))
        self.authored, self.resolved, self.links, self._queue = grown
        self.flats = self.authored.view(AUTHORED_2D)
        self.records: Any = self.authored.view(np.uint8).data
        self._resolved_bytes = self.resolved.view(np.uint8).data
        self._floats = self.authored.view(np.float64).reshape(len(self.authored), -1)

    def add_rows(
        self, records: NDArray[np.void], parents: NDArray[np.int32], parent: int, copies: int = 1
    ) -> NDArray[np.int64]:
        """Add copies of a subtree (see `topology.graft`), and return all their ids."""
        self.reserve(len(records) * copies)
        ids = np.empty(len(records) * copies, np.int64)
        arrays = self.authored, self.resolved, self.links, self._queue, self._counts, self._free
        topology.graft(*arrays, records, parents, parent, ids)
        return ids

    def reparent(self, row: int, parent: int) -> bool:
        return topology.reparent(self.resolved, self.links, self._queue, self._counts, row, parent)

    def remove_rows(self, ids: NDArray[np.int64]) -> NDArray[np.intp]:
        """Returns the freed rows, whose authored records last until more rows are added."""
        arrays = self.authored, self.resolved, self.links, self._queue, self._counts, self._free
        return self._rows[: topology.remove(*arrays, ids, self._rows)].astype(np.intp)

    def rows_below(self, row: int, *, deep: bool) -> NDArray[np.int32]:
        return self._rows[: topology.list_below(self.links, row, deep, self._rows)].copy()

    def subtree_rows(self, top: int) -> NDArray[np.int32]:
        """In tree order, so `top` is first."""
        return np.concatenate([np.array([top], np.int32), self.rows_below(top, deep=True)])

    def rows_up_from(self, row: int) -> Iterator[int]:
        """This row, and then its ancestors."""
        parents = self.links["parent"]
        while row != NONE:
            yield row
            row = int(parents[row])

    def in_tree_order(self, rows: NDArray[np.int64]) -> NDArray[np.int32]:
        """These rows and their ancestors that are below the root. It visits no other node."""
        places = self._places
        self._places = np.zeros(0, np.int32)  # if this is interrupted, the next call starts from zeros
        if len(places) < len(self.links):
            places = np.zeros(len(self.links), np.int32)
        found = self._rows[: topology.list_lineages(self.links, np.append(rows, ROOT), places, self._rows)]
        found = found[self.links["joined"][found].argsort()]  # the root joined first
        excerpt, order = np.empty(len(found), LINK), np.empty(len(found), np.int32)
        topology.link_excerpt(self.links, found, places, excerpt)
        self._places = places
        return found[order[: topology.list_below(excerpt, 0, True, order)]]

    def ids_of(self, rows: NDArray[np.int32]) -> NDArray[np.int64]:
        ids: NDArray[np.int64] = self.resolved["generation"][rows].astype(np.int64) << 32 | rows
        return ids

    def are_alive(self, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        rows = ids & ROW_MASK
        alive = (self.resolved["generation"][rows] == ids >> 32) & (self.authored["kind"][rows] != 0)
        return np.asarray(alive)

    def check_ids(self, ids: NDArray[np.int64]) -> tuple[int, int]:
        return dirty.check_ids(self.authored, self.resolved, ids)

    def write_column(self, ids: NDArray[np.int64], field: Field, values: NDArray[Any]) -> None:
        """`values` has a row for each id, or one row for all."""
        if values.dtype == np.float64:
            writing = ids, self._floats, field.offset // values.itemsize, values
            if field.record is AUTHORED:
                dirty.write_floats(self.links, self._queue, self._counts, *writing)
            elif self.marks is not None:  # else there are no ids
                flat_marks.write_floats(*self.marks.arrays, *writing)
            return
        column, rows = self.column(field), ids & ROW_MASK
        if field in (VISIBLE, LAYERS) and self.marks is not None:
            self.note_switches(rows[column[rows] != values])
        column[rows] = values
        self.note_edits(ids)

    def column(self, field: Field) -> NDArray[Any]:
        return (self.authored if field.record is AUTHORED else self.flats)[field.name]

    def note_edits(self, ids: NDArray[np.int64]) -> None:
        if self.marks is None:
            self._mark(ids)
        else:
            flat_marks.note_edits(*self.marks.arrays, self.flats, self.links, self._queue, self._counts, ids)

    def note_switches(self, rows: Any) -> None:
        """One row or an array gets a new value of something that decides why its subtree is not drawn."""
        if self.marks is not None:
            self.marks.switched_at[rows] = self.marks.ledger[EPOCH]
            above_3d = self.marks.marks[rows] & HOLDS_3D
            if above_3d.any() if above_3d.ndim else above_3d:
                self._mark(np.array(rows, np.int64, ndmin=1)[np.atleast_1d(above_3d) != 0])

    def _mark(self, ids: NDArray[np.int64]) -> None:
        dirty.mark_all(self.links, self._queue, self._counts, ids)

    def custom_bounds(self, row: int) -> NDArray[np.float64] | None:
        has_them = HAS_CUSTOM_BOUNDS.read(self.records, row)[0]
        return self._custom_bounds[row].reshape(2, 3).copy() if has_them else None

    @property
    def all_custom_bounds(self) -> NDArray[np.float64]:
        """By row. Only the rows of nodes that have them may be read."""
        return self._custom_bounds

    def set_custom_bounds(self, rows: Any, bounds: NDArray[np.float64] | None) -> None:
        """For one row or an array of them."""
        if bounds is not None:
            if len(self._custom_bounds) < len(self.authored):
                longer = np.zeros((len(self.authored), 6))
                longer[: len(self._custom_bounds)] = self._custom_bounds
                self._custom_bounds = longer
            self._custom_bounds[rows] = bounds.ravel()
        self.authored["has_custom_bounds"][rows] = bounds is not None
        self._mark(np.array(rows, np.int64, ndmin=1))

    def edit_queue(self) -> tuple[NDArray[np.int32], NDArray[np.void]]:
        """What a kernel needs, besides the links, to mark rows."""
        return self._queue, self._counts

    def edited_rows(self) -> NDArray[np.int32]:
        return self._queue[: self.counters[QUEUED]]

    @property
    def has_changes(self) -> bool:
        return bool(self.touched or self.counters[QUEUED])

    def resolved_world(self, row: int) -> tuple[float, ...]:
        """Three rows of four, as of the last commit."""
        return _WORLD.unpack_from(self._resolved_bytes, row * RESOLVED.itemsize)

    def composed_world(self, row: int) -> tuple[float, ...] | None:
        """What the next commit will make `resolved_world`, or None if the node is too deep."""
        world = np.empty((3, 4))
        composed = resolve.compose_chain(self.authored, self.links, row, self._chain, world)
        return tuple(world.ravel().tolist()) if composed else None

    def note_touched(self, *, alone: bool) -> None:
        """`alone` says that no other thread can be adding to them."""
        touched = self.touched if alone else self.touched.copy()
        self.note_edits(np.fromiter(touched, np.int64, len(touched)))
        if alone:
            touched.clear()
        else:
            self.touched -= touched

    def sharer(self) -> sharing.Run | None:
        """Lets a subclass lend its threads to a large commit."""
        return None

    def commit_to(self, shapes: NDArray[np.void], put: sharing.Put) -> None:
        """Resolve every change that is marked, and hand `put` the rows with their new world boxes."""
        while self.counters[QUEUED]:  # twice if a 3D node has come below a 2D one
            queue = self.links, self._queue, self._counts
            changed = self.edited_rows()  # until there is a list with their descendants too
            nodes = self.authored, self.resolved, self.links, shapes, self._custom_bounds
            state = *nodes, GPU_ROUNDING, self._counts, self._masks, self._tallies
            try:
                count, parents = dirty.order_changes(*queue, self._rows)
                changed = self._rows[:count]
                run = self.sharer() if count - parents >= sharing.ROUND else None
                alone = changed if run is None else changed[:parents]
                for start in range(0, len(alone), _CHUNK):
                    rows = alone[start : start + _CHUNK]
                    resolve.resolve(*state, self._waiting, rows, self._boxes)
                    put(rows, self._boxes)
                if run is not None:
                    sharing.resolve_leaves(run, state, changed[parents:], put)
                if self.marks is not None:
                    flat_marks.note_resolved(*self.marks.arrays, self.flats, *queue, changed)
            except BaseException:  # Ctrl-C must not lose edits
                self._mark(changed.astype(np.int64))
                raise

    def drawables_on(self, layers: int) -> int:
        """How many shown drawables share a layer with this mask. Only a new mask costs a pass over all."""
        masks = self._masks.tolist()
        if layers in masks:
            return int(self._tallies[masks.index(layers)])
        nodes = self.resolved[: self.counts["rows_used"]]
        count = int(np.count_nonzero((nodes["batch"] != NONE) & (nodes["layers"] & layers != 0)))
        self._masks = np.append(self._masks[-_WATCHED_MASKS:], layers)
        self._tallies = np.append(self._tallies[-_WATCHED_MASKS:], count)
        return count
