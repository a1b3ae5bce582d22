"""Which nodes each group runs, in what order, and the order of the groups."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from sightcull._interrupts import calls_users
from sightcull.scene.home import NOBODY, is_gone
from sightcull.scene.stepping.conduct import CALLBACKS, PHYSICS, PROCESS
from sightcull.scene.stepping.crew import Crew
from sightcull.scene.stepping.hooks import overrides

if TYPE_CHECKING:
    from sightcull.scene.node import Node
    from sightcull.scene.tree import Tree


_NO_ROWS = np.zeros(0, np.int64)


class Ticker:
    """Stands in for a node that has work of the engine's to do, which its subclass cannot override."""

    __slots__ = ("_callback", "node")

    def __init__(self, node: Any, phase: int) -> None:
        self.node, self._callback = node, CALLBACKS[phase] if overrides(node, CALLBACKS[phase]) else None

    @calls_users
    def process(self, dt: float) -> None:
        self.node._sc_tick(dt)
        if self._callback is not None and not is_gone(self.node):
            getattr(self.node, self._callback)(dt)

    physics_process = process


def node_of(actor: Any) -> "Node":
    return actor.node if type(actor) is Ticker else actor  # type: ignore[no-any-return]


class Cast:
    """The nodes of one crew that have a callback for one phase."""

    __slots__ = ("_actors", "_rows", "crew", "due", "is_sorted", "members")

    def __init__(self, crew: Crew) -> None:
        self.crew = crew
        self.members: dict[int, tuple[int, int, Any]] = {}  # by row: the priority, the row and the actor
        self.is_sorted = False
        self.due: list[Any] = []  # replaced between phases, and never changed
        self._actors: list[Any] = []
        self._rows = _NO_ROWS

    def refresh(self, tree: "Tree") -> None:
        if not self.is_sorted:
            members, rows = self.members, list(self.members)
            if len(rows) > 1:
                rows = tree.in_tree_order(np.array(rows, np.int64)).tolist()
            ordered = sorted([members[row] for row in rows if row in members], key=itemgetter(0))
            self._rows = np.array([row for _, row, _ in ordered], np.int64)
            self._actors, self.is_sorted = [actor for _, _, actor in ordered], True
        running, actors = tree.zones.running(self._rows), self._actors
        self.due = actors if running.all() else [actors[place] for place in running.nonzero()[0].tolist()]

    def stopped(self, tree: "Tree") -> list[int]:
        rows = np.fromiter(self.members, np.int64, len(self.members))
        return [id(node_of(self.members[row][2])) for row in rows[~tree.zones.running(rows)].tolist()]


class Roster:
    """Edits are noted at once, and the lists are made anew before the next phase."""

    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self.casts: tuple[dict[Crew, Cast], ...] = ({}, {})  # by phase
        self._crew_of: dict[int, Crew] = {}  # by row
        self._stale: set[Crew] = set()
        self._stages: list[dict[int, list[Cast]] | None] = [None, None]
        self.is_ranked = False
        self.unsettled: set[int] = set()  # the ids of nodes that may have stopped or moved in this phase
        self.in_phase = False

    def enlist(self, node: "Node") -> None:
        """Take in a node's place, crew and conduct."""
        row, crew, conduct = node._sc_row, self._tree.zones.crew_at(node._sc_row), node._sc_conduct
        self.discharge(node, row)
        if crew is self._tree.zones.loose or not conduct.process_enabled:
            return
        for phase in (PHYSICS, PROCESS):
            if node._sc_ticks_in == phase or overrides(node, CALLBACKS[phase]):
                actor = Ticker(node, phase) if node._sc_ticks_in == phase else node
                cast = self.casts[phase].get(crew) or self.casts[phase].setdefault(crew, Cast(crew))
                cast.members[row], cast.is_sorted = (conduct.priority(phase), row, actor), False
                self._crew_of[row] = crew
                self._stale.add(crew)

    def is_due(self, node: "Node") -> bool:
        tree = self._tree
        return node._sc_home is tree and node._sc_row in self._crew_of and tree.zones.runs(node._sc_row)

    def discharge(self, node: "Node", row: int) -> None:
        crew = self._crew_of.pop(row, None)
        if crew is not None:
            for casts in self.casts:
                if crew in casts and row in casts[crew].members:
                    del casts[crew].members[row]
                    casts[crew].is_sorted = False
            self._stale.add(crew)
            if self.in_phase:
                self.unsettled.add(id(node))

    def wake_or_stop(self, crews: Iterable[Crew]) -> None:
        """Zones of these crews have started or stopped running."""
        for crew in crews:
            self._stale.add(crew)
            for casts in self.casts if self.in_phase else ():
                if crew in casts:
                    self.unsettled.update(casts[crew].stopped(self._tree))

    def refresh(self) -> None:
        if self._stale or not self.is_ranked:
            with self._tree.lock:
                if not self.is_ranked:
                    self._rank()
                for crew in self._stale:
                    self._refresh_crew(crew)
                self._stale.clear()

    def _refresh_crew(self, crew: Crew) -> None:
        for phase, casts in enumerate(self.casts):
            if (cast := casts.get(crew)) is not None:
                was_busy = bool(cast.due)
                cast.refresh(self._tree)
                if was_busy != bool(cast.due):
                    self._stages[phase] = None
                if not cast.members:
                    del casts[crew]

    def _rank(self) -> None:
        """By order, the threaded ones first, and then by their first nodes in tree order."""
        zones, self._stages = self._tree.zones, [None, None]
        named = {row: crew for crew in zones.crews.values() for row in crew.heads}
        rows = self._tree.in_tree_order(np.fromiter(named, np.int64, len(named))).tolist()
        crews = dict.fromkeys([zones.root, *(named[row] for row in rows if row in named)])
        stage, last = NOBODY, None
        for rank, crew in enumerate(
            sorted(crews, key=lambda crew: (crew.group.order, not crew.group.threaded))
        ):
            beside = crew.group.order if crew.group.threaded else None
            stage += beside is None or beside != last
            crew.rank, crew.stage, last = rank, stage, beside
        self.is_ranked = True

    def stages(self, phase: int) -> dict[int, list[Cast]]:
        """The casts that have nodes to run. The roster must be refreshed."""
        stages = self._stages[phase]
        if stages is None:
            stages = self._stages[phase] = by_stage(cast for cast in self.casts[phase].values() if cast.due)
        return stages


def by_stage(casts: Iterable[Cast]) -> dict[int, list[Cast]]:
    """In the order of their groups."""
    ranked = sorted(casts, key=attrgetter("crew.rank"))
    return {stage: list(beside) for stage, beside in groupby(ranked, attrgetter("crew.stage"))}
