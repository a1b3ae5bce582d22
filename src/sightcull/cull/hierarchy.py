"""The cached bounds of a 2D tree, and when they are worth their upkeep."""

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import box_build, box_query, flat_marks, flat_refit
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.box_layout import BLOCK, MAX_LEVELS, TREE
from sightcull._kernels.flat_layout import (
    ACTIVE,
    BACKLOG,
    BRANCH,
    EDITS,
    EPOCH,
    JOINS,
    KNOWN,
    QUEUED,
    RECOUNT,
)
from sightcull._kernels.node_layout import IN_TREE
from sightcull._store.marks import Marks
from sightcull._store.store import Store

KERNELS = (flat_marks, flat_refit)

# Refitting an edited node costs about as much as walking ten, so beyond this share a plain walk wins.
_MASS_CHANGE = 1 / 10
# Fewer edits than this cost less than the Python around them.
_FEW_EDITS = 256
# Catching up after a mass change costs about this many plain walks. Each time the bounds are spoiled sooner,
# they are left alone for twice as many calm culls.
_PAYBACK_CULLS = 64
# It is spread over some frames, each of which refits this share of the nodes, or else this number.
_CATCH_UP_SHARE, _LEAST_CATCH_UP = 1 / 16, 4096
# A program that makes only passive culls and picks needs upkeep too.
_MOST_PASSIVE = 16
_WATCHED_MASKS = 16


class Hierarchy:
    """The owner loads `KERNELS`, and commits the store before each call."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.marks = store.marks = Marks(len(store.authored))
        self.branches = aligned_zeros(0, BRANCH)
        self.places = aligned_zeros(0, np.int32)
        self.blocks = aligned_zeros(1, BLOCK)
        self.trees = np.zeros(1, TREE)
        self.masks = np.zeros(0, np.int64)
        self.tallies = np.zeros((0, 0), np.int32)
        self.stack = np.empty(max(box_query.STACK_SIZE, box_build.STACK_SIZE), np.int64)
        self._columns: dict[int, int] = {}  # by layer mask
        self._culls, self._patience, self._resume_at = 0, 1, -_PAYBACK_CULLS
        self._passive_culls = 0
        self._behind = False  # there was a mass change, and the bounds have not caught up

    def is_ready(self, looks: NDArray[np.void], *, passive: bool) -> bool:
        """Whether a cull should use bounds, or else walk all nodes. It counts culls and edits, never time."""
        ledger, nodes = self.marks.ledger, self.store.counters[IN_TREE]
        # Newcomers are likely to stay.
        restless = ledger[EDITS] > max(_FEW_EDITS, 2 * ledger[JOINS], nodes * _MASS_CHANGE)
        self._passive_culls = (self._passive_culls + 1) % _MOST_PASSIVE if passive else 0
        if self._passive_culls:
            return not (restless or self._behind)
        self._culls += 1
        ledger[EDITS], ledger[JOINS], ledger[ACTIVE] = 0, 0, ledger[EPOCH] - 1
        if restless:
            if self._culls > self._resume_at:
                wasted = self._culls - self._resume_at < _PAYBACK_CULLS
                self._patience = min(self._patience * 2, _PAYBACK_CULLS) if wasted else 1
            self._resume_at, self._behind = self._culls + self._patience, True
        elif self._behind and self._culls >= self._resume_at:
            self._catch_up(looks, max(_LEAST_CATCH_UP, int(nodes * _CATCH_UP_SHARE)))
        return not self._behind

    def _catch_up(self, looks: NDArray[np.void], count: int) -> None:
        """Refit some of the dirty rows. Any order ends right, as each refit marks their ancestors again."""
        marks = self.marks.marks, self.marks.queue, self.marks.ledgers
        if self._culls == self._resume_at:
            flat_marks.shelve(*marks)
        self._behind = flat_marks.unshelve(*marks, count)
        self.refit(looks)

    def _queue_backlog(self) -> None:
        flat_marks.unshelve(self.marks.marks, self.marks.queue, self.marks.ledgers, len(self.marks.marks))

    def tally_column(self, layers: int) -> int:
        """Where `refit` counts the drawables that share a layer with this mask. A new mask costs a pass."""
        column = self._columns.get(layers)
        if column is None:
            masks = [*self._columns, layers][-_WATCHED_MASKS:]
            tallies = np.zeros((len(self.tallies), 4 * len(masks)), np.int32)
            self.marks.marks[self.marks.marks & KNOWN != 0] |= RECOUNT | BACKLOG
            self._queue_backlog()
            columns = {mask: 4 * place for place, mask in enumerate(masks)}
            self.masks, self.tallies, self._columns = np.array(masks, np.int64), tallies, columns
            column = columns[layers]
        return column

    def _keep_up_with_store(self) -> None:
        rows = len(self.store.authored)
        if len(self.tallies) < rows:
            self.branches, self.places = with_room(self.branches, rows), with_room(self.places, 2 * rows)
            tallies = np.zeros((rows, self.tallies.shape[1]), np.int32)
            tallies[: len(self.tallies)] = self.tallies
            self.tallies = tallies

    def mark_ancestors(self) -> int:
        """Returns how many dirty rows have children."""
        self._keep_up_with_store()
        marks = self.marks
        return flat_refit.mark_ancestors(
            self.store.links, self.branches, marks.marks, marks.queue, marks.ledgers
        )

    def refit(self, looks: NDArray[np.void], *, whole: bool = False) -> None:
        """Unless `whole`, it leaves out the backlog."""
        marks = self.marks
        if whole:
            self._queue_backlog()
        # A walk also reads the branches of the root and of 3D nodes, which come with no 2D edit.
        self._keep_up_with_store()
        if not marks.ledger[QUEUED]:
            return
        self.trees[0]["clock"] = self._culls
        tree = (
            self.store.flats,
            self.store.links,
            looks,
            self.branches,
            marks.marks,
            marks.queue,
            marks.ledgers,
        )
        strays = np.empty(marks.ledger[QUEUED], np.int32)
        strays = strays[: flat_refit.drop_quiet(*tree, self.trees, strays)]
        parents, dirty = self.mark_ancestors(), marks.ledger[QUEUED]
        # The most that can be needed: an insert splits a block on each level at worst, and a block that
        # was split is half empty. Blocks that are never touched take no memory.
        used = int(self.trees[0]["blocks_used"])
        needed = used + min(2 * dirty * MAX_LEVELS, 2 * used + dirty // 3 + 8 * parents) + 2 * MAX_LEVELS
        if len(self.blocks) < needed:
            self.blocks = with_room(self.blocks[: used + 1], needed * 5 // 4)
        indexes = self.blocks, self.places, self.trees, self.masks, self.tallies
        flat_refit.refit(*tree, *indexes, strays, np.empty(2 * dirty, box_build.POINT), self.stack)
