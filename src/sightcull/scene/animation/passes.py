"""Running animation's kernels on a scene's threads: in a step, and around a commit."""

import threading
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import rig_jobs, rig_plan
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.node_layout import DIRTY, JOINED, ROOT
from sightcull._kernels.rig_jobs import BOUND, CARRY, PLACE, SAMPLE
from sightcull._kernels.rig_layout import ENDED, PLAYING, ROLE, UNIT
from sightcull._kernels.tickets import LINE, NEWS, linger
from sightcull.geometry.viewpoint import GPU_ROUNDING
from sightcull.scene.animation.deformers import Deformers
from sightcull.scene.animation.players import Players
from sightcull.scene.stepping.spans import Span

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

# In the units' cost, the work that is worth waking a thread for: some tens of microseconds of a whole pass.
_COST_OF_A_THREAD = 1500
_NO_JOBS = np.zeros(0, np.int32)


class Passes:
    """Callers hold the tree's lock."""

    def __init__(self, tree: "Tree", players: Players, deformers: Deformers) -> None:
        self._tree, self._players, self._deformers = tree, players, deformers
        self.roles, self._marked = aligned_zeros(0, ROLE), aligned_zeros(0, np.int32)
        self._units: NDArray[np.void] | None = None  # None while there is no plan
        self._marked_count = self._mean_cost = 0
        self._latest_first = np.zeros(0, np.int64)
        self._playing, self._playing_at = _NO_JOBS, -1  # the units, and the zones' version for which
        self._stamp = self._joins = self._stale_count = 0
        self._carried = 0  # the subtrees that scripts had moved, in the commits that followed a step
        self._committed = False  # since the last step
        self.reserve()

    def reserve(self) -> NDArray[np.void]:
        """Returns `roles`, with a record for each row. Only the pages that are written take memory."""
        if len(self.roles) < len(self._tree.authored):
            roles = with_room(self.roles, len(self._tree.authored))
            self._marked = with_room(self._marked, len(roles))
            self._boxes, self._found = np.empty((len(roles), 6)), np.empty((len(roles), 6))
            self._rows, self._tops = np.empty(len(roles), np.int32), np.empty(len(roles), np.int32)
            self.roles = roles
        return self.roles

    def forget_plan(self) -> None:
        self._units, self._playing_at = None, -1

    def forget_playing(self) -> None:
        self._playing_at = -1

    def _plan(self) -> NDArray[np.void]:
        self.reserve()
        if self._units is None:
            tree, players, deformers = self._tree, self._players.records, self._deformers.records
            numbers = np.flatnonzero(players.array["row"])
            self._latest_first = numbers[(-tree.links["joined"][players.array["row"][numbers]]).argsort()]
            units = np.zeros(players.used + deformers.used, UNIT)
            nodes = tree.resolved, tree.links, *tree.edit_queue(), self.roles
            users = players.array[: players.used], self._players.channels.array
            used = deformers.array[: deformers.used], self._deformers.joints.array
            planning: tuple[Any, ...] = self._latest_first, units, self._marked, self._marked_count
            self._marked_count = rig_plan.plan(*nodes, *users, *used, *planning)
            self._mean_cost = int(units["cost"].sum() // max(1, np.count_nonzero(units["cost"])))
            self._stale, self._units = np.empty(len(units), np.int32), units
        return self._units

    def _next_stamp(self) -> int:
        """It may come round again: an old stamp only makes a node be worked out once more."""
        self._stamp = self._stamp % (2**31 - 1) + 1
        return self._stamp

    def any_playing(self) -> bool:
        zones = self._tree.zones
        if self._players.bind_late():
            self.forget_plan()
        if self._playing_at != zones.version:
            players = self._players.records.array[: self._players.records.used]
            playbacks = self._players.playbacks[: len(players)]
            status, rows = playbacks["status"], players["row"]
            moving = (status == PLAYING) | ((status == ENDED) & (playbacks["fade"] > 0))
            players["advancing"] = advancing = moving & (rows != 0) & zones.running(rows)
            self._playing = _NO_JOBS
            if advancing.any():
                busy = np.zeros(len(self._plan()), np.bool_)
                busy[players["unit"][advancing]] = True
                self._playing = np.flatnonzero(busy).astype(np.int32)
            self._playing_at = zones.version
        return len(self._playing) > 0

    def advance(self, dt: float) -> list[int]:
        """Returns the rows of the animators that have finished, oldest first."""
        if not self.any_playing():
            return []
        tree, jobs = self._tree, self._playing
        # While scripts move most characters in every step, placing them now would be done for nothing.
        if self._carried * 2 >= len(jobs):
            rig_jobs.mark_heads(tree.links, *tree.edit_queue(), self.reserve(), self._plan(), jobs)
            stages = SAMPLE
        else:
            tree.commit()
            stages = SAMPLE | PLACE | BOUND
        self._next_stamp()
        self._committed = False
        if not self._run("animate", stages, jobs, dt):
            return []
        self.forget_playing()
        players, order = self._players.records.array, self._latest_first[::-1]
        rows: list[int] = players["row"][order[players["finished"][order]]].tolist()
        players["finished"] = False
        return rows

    def show(self, numbers: NDArray[np.int32]) -> None:
        tree, deformers = self._tree, self._deformers
        nodes = tree.authored, tree.resolved, tree.links, self.reserve(), *tree.edit_queue()
        state = *self._players.arrays(), deformers.records.array, deformers.weights.array
        rig_jobs.show(*nodes, *state, numbers, self._next_stamp())

    def commit(self) -> None:
        """Characters that have only moved are shared among threads, and the ordinary commit does the rest."""
        tree = self._tree
        self._plan()
        if not self._marked_count:
            tree.commit_to(tree.looks.shapes, tree.index.put)
            return
        self._next_stamp()
        self._stale_count = 0
        try:
            state = tree.authored, tree.resolved, tree.links, self.roles
            count, heads = rig_jobs.find_carriers(*state, tree.edited_rows(), self._joins, self._tops)
            self._carried = count - heads + (self._carried if self._committed else 0)
            self._committed = True
            if count:
                self._run("carry", CARRY, self._tops[:count])
            tree.commit_to(tree.looks.shapes, self._put)
            self._joins = tree.counters[JOINED]
            if self._stale_count:
                self._run("bound", BOUND, self._stale[: self._stale_count])
        except BaseException:
            tree.links["mark"][tree.edited_rows()] = DIRTY
            tree.touched.add(ROOT)
            raise

    def _put(self, rows: NDArray[np.int32], boxes: NDArray[np.float64]) -> None:
        noting = self.roles, self._plan(), rows, self._stamp, self._stale, self._stale_count
        self._stale_count = rig_jobs.note_moved(*noting)
        self._tree.index.put(rows, boxes)

    def _run(self, name: str, stages: int, jobs: Any, dt: float = 0.0) -> bool:
        """Do the jobs, and put the new boxes in the index. Returns whether an animator has news."""
        tree, pool, threads = self._tree, self._tree.pool, 1
        if pool.threads > 1 and not tree.guard.parallel:  # else the workers are busy with groups
            cost = len(jobs) * self._mean_cost // (1 if stages & PLACE else 2)
            threads = min(pool.threads, len(jobs), cost // _COST_OF_A_THREAD) or 1
        chains, tickets = np.empty(len(jobs), np.int32), np.zeros((threads + 1) * LINE, np.int64)
        units = self._plan()
        nodes = tree.authored, tree.resolved, tree.links, self.roles, units
        bounds = tree.looks.shapes, tree.all_custom_bounds, self._boxes
        state = self._players.arrays() + self._deformers.arrays()
        task = jobs, chains, tickets, pool.calls, stages, self._stamp, self._joins
        arguments: tuple[Any, ...] = *nodes, *bounds, *state, *task, GPU_ROUNDING, dt
        job: Callable[[], None] = partial(rig_jobs.work, *arguments)
        if tree.spans is not None:
            job = partial(_recorded, job, name, tree.spans)
        try:
            if threads > 1:
                pool.run(job, threads, partial(linger, tickets, pool.calls, pool.calls.item() + 2))
            else:
                job()
            if stages != SAMPLE:
                count = rig_jobs.collect(self.roles, self._boxes, chains, self._rows, self._found)
                (self._put if stages == CARRY else tree.index.put)(self._rows[:count], self._found)
        except BaseException:  # after Ctrl-C the next commit works everything out again
            tree.touched.add(ROOT)
            self.forget_playing()
            raise
        return bool(tickets[NEWS])


def _recorded(job: Callable[[], None], name: str, spans: list[Span]) -> None:
    start = perf_counter()
    job()
    spans.append(Span(name, "work", threading.get_ident(), start, perf_counter()))
