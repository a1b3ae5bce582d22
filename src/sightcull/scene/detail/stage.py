"""The two places where a cull meets levels of detail: it takes loads in first, and plans last.

Looks change only in the first, so a passive cull sees the levels of the cull before it.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.arrivals import Arrival, Arrivals
from sightcull._kernels import compiler, importance, knapsack, rungs
from sightcull._kernels.arrays import with_room
from sightcull._kernels.node_layout import COMMITS, NONE
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.lod.importance import gauge_of
from sightcull.lod.loads import Load
from sightcull.lod.planner import Demand
from sightcull.lod.streamer import Streamer, Usage
from sightcull.scene.detail.members import Members
from sightcull.scene.sights import Viewer

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

# With no word from a renderer for this many culls, a level is shown as soon as it is loaded.
_PATIENCE = 8
# More nodes than this are planned less often, so that the mean cost of a frame stays bounded.
_NODES_A_CULL = 4096
_NO_ROWS = np.zeros(0, np.int32)


class _Watch(NamedTuple):
    """What a camera last saw."""

    viewpoint: Viewpoint
    layers: int
    occluded: bytes  # rows


class Detail:
    """Callers hold the tree's lock. Making one loads the kernels."""

    def __init__(self, tree: "Tree") -> None:
        compiler.load(importance, knapsack, rungs)
        self._tree, self.streamer = tree, Streamer()
        self.members = Members(tree, self.streamer)
        self._watches: dict[int, _Watch] = {}  # by the identity of a camera
        self._arrivals: dict[Load, Arrival] = {}
        self._culls = self._planned_at = self._commit = self._starved = 0
        self._mailbox = [-_PATIENCE - 1]
        self._is_stale = self._has_unshown = False
        self._block, self._marks = np.empty(importance.SCRATCH), np.zeros(0, np.bool_)

    def take_in(self, budget: int, tolerance: float, *, hurry: bool = False) -> None:
        """Show what has loaded, and let go of what was evicted. `hurry` waits for no renderer."""
        tree, streamer = self._tree, self.streamer
        if tree.guard.parallel:  # a group's copy of a record would bring the old look back
            return
        streamer.limit(budget, tolerance)
        is_drawn = not hurry and self._culls - self._mailbox[0] <= _PATIENCE
        streamer.collect(self._is_uploaded if is_drawn else lambda _: True)
        if self._refresh() or (streamer.is_repriced and streamer.account.room < 0):
            self._replan()
            streamer.make_fit()
        if streamer.changed or self._has_unshown:
            self.members.show()
            self._has_unshown = False

    def _refresh(self) -> bool:
        has_changed = self.members.refresh()
        self._has_unshown |= has_changed
        return has_changed

    def _is_uploaded(self, load: Load) -> bool:
        if load not in self._arrivals:
            assert load.content is not None
            parts = [(mesh, None if each is None else each._version()) for mesh, each in load.content.parts]
            self._arrivals[load] = Arrival(parts)
        return self._arrivals[load].is_uploaded

    def watch(self, viewer: Viewer, hidden: NDArray[np.int32] | None) -> bool:
        """Note what a camera sees. Returns whether a node that has levels is among the `hidden` rows."""
        occluded = _NO_ROWS if hidden is None else self.members.among(hidden)
        watches = {viewer.camera: _Watch(viewer.viewpoint, viewer.layers, occluded.tobytes())}
        if len(self._watches) > (viewer.camera in self._watches):
            active = viewer.sights.identities(self._tree)
            watches = {key: each for key, each in self._watches.items() if key in active} | watches
        self._is_stale |= watches != self._watches
        self._watches, self._culls = watches, self._culls + 1
        self.streamer.heap.tend(busy=bool(self.streamer.loads))
        return len(occluded) > 0

    def plan(self, *, hurry: bool = False) -> None:
        """Choose levels for all the active cameras, and start loading them."""
        self._is_stale |= self._refresh() or self._tree.counters[COMMITS] != self._commit
        is_due = hurry or self._culls - self._planned_at > len(self.members.rows) // _NODES_A_CULL
        if self.streamer.is_repriced or (self._is_stale and is_due):
            self._replan()
        self.streamer.advance()

    def _replan(self) -> None:
        tree, members, streamer = self._tree, self.members, self.streamer
        tree.commit()
        rows, members.sharpness[:] = members.rows, 0
        sharpness, weights = np.zeros((2, len(streamer.costs)))
        nodes, found = (tree.resolved, rows, members.ladders, streamer.boxes), np.empty(len(rows), np.int32)
        for viewpoint, layers, hidden in self._watches.values():
            gauge, tolerance = gauge_of(viewpoint), rungs.SLACK * streamer.tolerance
            near = found[: importance.find_near(gauge, layers, *nodes, streamer.drawable, tolerance, found)]
            judged = near, self._among(rows[near], hidden), self._block
            importance.judge_nodes(gauge, *nodes, *judged, members.sharpness, sharpness, weights)
        streamer.replan(Demand(weights, sharpness))
        self._starved = int(members.users[streamer.starved].sum())
        self._has_unshown |= bool(streamer.shared.any()) and members.has_changes()
        self._is_stale, self._planned_at, self._commit = False, self._culls, tree.counters[COMMITS]

    def _among(self, rows: NDArray[np.int32], hidden: bytes) -> NDArray[np.bool_]:
        if not hidden:
            return np.zeros(len(rows), np.bool_)
        marks = self._marks = with_room(self._marks, len(self._tree.resolved))
        marks[marked := np.frombuffer(hidden, np.int32)] = True
        found, marks[marked] = marks[rows], False
        return found

    def arrivals(self) -> Arrivals:
        if self._arrivals:
            wanted = [load for load in self.streamer.loads if not load.cancelled.is_set()]
            self._arrivals = {load: self._arrivals[load] for load in wanted if load in self._arrivals}
        return Arrivals(
            self._culls, tuple(self._arrivals.values()), self.streamer.account.loading, self._mailbox
        )

    def usage(self, budget: int) -> Usage:
        unshown = len(self.streamer.changed) or int(self._has_unshown or self._is_stale)
        return self.streamer.usage(budget, unshown, self._starved)

    def levels_at(self, rows: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The level that each row draws, or NONE, and how many it has."""
        levels, counts = np.full(len(rows), NONE), np.zeros(len(rows), np.int64)
        places = np.flatnonzero(self.members.ladders_at(rows) != NONE)
        looks, look_of = np.unique(self._tree.authored["look"][rows[places]], return_inverse=True)
        found = [self._tree.looks.items[look].streamed for look in looks.tolist()]
        pairs = [(NONE if each.level is None else each.level, len(each.ladder.levels)) for each in found]
        levels[places], counts[places] = np.array(pairs, np.int64).reshape(-1, 2)[look_of].T
        return levels, counts
