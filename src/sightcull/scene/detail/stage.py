"""The two places where a cull meets levels of detail: it takes loads in first, and plans last.

Looks change only in the first, so a passive cull sees the levels of the cull before it.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.arrivals import Arrival, Arrivals
from sightcull._kernels import compiler, importance, knapsack, rungs
from sightcull._kernels.node_layout import COMMITS, NONE
from sightcull.lod.importance import gauge_of
from sightcull.lod.loads import Load
from sightcull.lod.planner import Demand
from sightcull.lod.streamer import Streamer, Usage
from sightcull.scene.detail.members import Members
from sightcull.scene.detail.watches import NO_ROWS, Watches
from sightcull.scene.sights import Viewer

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

# With no word from a renderer for this many culls, a level is shown as soon as it is loaded.
_PATIENCE = 8
# More nodes than this are planned less often, so that the mean cost of a frame stays bounded.
_NODES_A_CULL = 4096


class Detail:
    """Callers hold the tree's lock. Making one loads the kernels."""

    def __init__(self, tree: "Tree") -> None:
        compiler.load(importance, knapsack, rungs)
        self._tree, self.streamer = tree, Streamer()
        self.members = Members(tree, self.streamer)
        self._watches = Watches(tree)
        self._arrivals: dict[Load, Arrival] = {}
        self._culls = self._planned_at = self._commit = self._starved = 0
        self._mailbox = [-_PATIENCE - 1]
        self._has_new_view = self._has_edits = self._has_unshown = False
        self._block = np.empty(importance.SCRATCH)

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
            if self.members.show():
                self._watches.note_new_levels()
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

    def watch(self, viewer: Viewer, hidden: NDArray[np.int32] | None, drawn: NDArray[np.int32]) -> bool:
        """Note what a camera sees. Returns whether a node that has levels is among the `hidden` rows."""
        occluded = NO_ROWS if hidden is None else self.members.among(hidden)
        self._has_new_view |= self._watches.update(viewer, occluded, drawn)
        self._culls += 1
        self.streamer.heap.tend(busy=bool(self.streamer.loads))
        return len(occluded) > 0

    def catch_up(self, budget: int, tolerance: float) -> None:
        """All of the stage at once, for the cameras as they last were. It waits for no renderer."""
        self._has_new_view |= self._watches.prune()
        for _ in range(2):  # the second shows what the first has evicted
            self.take_in(budget, tolerance, hurry=True)
            self._tree.commit()
            self.plan(hurry=True)
        self.arrivals()  # which lets go of those that are shown now

    def wind_down(self, budget: int, tolerance: float) -> None:
        """In a 2D cull. Once no 3D camera is active, nothing else would end the loads."""
        self._has_new_view |= self._watches.prune()
        if not self._watches:
            self.catch_up(budget, tolerance)

    def plan(self, *, hurry: bool = False) -> None:
        """Choose levels for all the active cameras, and start loading them."""
        self._has_edits |= self._refresh() or self._tree.counters[COMMITS] != self._commit
        is_due = hurry or self._culls - self._planned_at > len(self.members.rows) // _NODES_A_CULL
        if self.streamer.is_repriced or ((self._has_new_view or self._has_edits) and is_due):
            self._replan()
        self.streamer.advance()

    def _replan(self) -> None:
        tree, members, streamer = self._tree, self.members, self.streamer
        tree.commit()
        rows, members.sharpness[:] = members.rows, 0
        sharpness, weights = np.zeros((2, len(streamer.costs)))
        nodes, found = (tree.resolved, rows, members.ladders, streamer.boxes), np.empty(len(rows), np.int32)
        for watch in self._watches:
            gauge, layers, tolerance = (
                gauge_of(watch.viewpoint),
                watch.layers,
                rungs.SLACK * streamer.tolerance,
            )
            near = found[: importance.find_near(gauge, layers, *nodes, streamer.drawable, tolerance, found)]
            hidden, held = watch.hides(rows[near], len(tree.resolved)), (streamer.errors, streamer.tops)
            demands = members.sharpness, sharpness, weights
            importance.judge_nodes(
                gauge, *nodes, near, hidden, *held, streamer.tolerance, self._block, *demands
            )
        streamer.replan(Demand(weights, sharpness))
        self._starved = self._count_starved()
        self._has_unshown |= bool(streamer.shared.any()) and members.has_changes()
        self._has_new_view = self._has_edits = False
        self._planned_at, self._commit = self._culls, tree.counters[COMMITS]

    def _count_starved(self) -> int:
        members, streamer = self.members, self.streamer
        starved = streamer.starved
        if not streamer.shared[starved].any():
            return len(starved)
        flaws = np.zeros(len(streamer.costs))
        flaws[starved] = streamer.errors[starved, streamer.wanted[starved]]
        return int(np.count_nonzero(flaws[members.ladders] * members.sharpness > streamer.tolerance))

    def arrivals(self) -> Arrivals:
        if self._arrivals:
            wanted = [load for load in self.streamer.loads if not load.cancelled.is_set()]
            self._arrivals = {load: self._arrivals[load] for load in wanted if load in self._arrivals}
        return Arrivals(
            self._culls, tuple(self._arrivals.values()), self.streamer.account.loading, self._mailbox
        )

    def usage(self, budget: int) -> Usage:
        unshown = len(self.streamer.changed) or int(self._has_unshown or self._has_new_view)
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
