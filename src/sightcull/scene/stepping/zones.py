"""What nodes inherit about processing. A zone starts at each node that says something, and covers its
subtree down to the next such node. So inheriting costs one number for each row.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import with_room
from sightcull._kernels.node_layout import NONE, ROOT
from sightcull.scene.stepping.conduct import MODES, Conduct, ProcessGroup
from sightcull.scene.stepping.crew import Crew

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

# The zones, and the crews, of detached nodes and of the root.
LOOSE, TOP = 0, 1
# Whether each mode runs while the scene is not paused, and while it is.
_RUNS = np.array([[mode in (other, "always") for mode in MODES] for other in ("pausable", "when_paused")])


class Zones:
    """A watcher is a zone that pauses off screen. Those below no watcher have LOOSE, which is always seen."""

    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self.version = 0
        self.paused = False
        self.loose, self.root = (Crew(tree, ProcessGroup(threaded=False), number) for number in (LOOSE, TOP))
        self.crews: dict[ProcessGroup, Crew] = {}
        self._crews_made = 2
        self._by_head: dict[int, int] = {}
        self._free: list[int] = []
        self.watching: dict[int, int] = {}  # the head of each watcher
        # By zone:
        self._crew = [self.loose, self.root]
        self.crew_numbers = np.array([LOOSE, TOP], np.int64)
        self._modes = np.array([MODES.index("disabled"), MODES.index("pausable")], np.int8)
        self.watchers = np.zeros(2, np.int32)  # the nearest, itself included
        self.outer_watchers = np.zeros(2, np.int32)
        self._seen, self._runs = np.ones(2, np.bool_), np.array([False, True])
        # By row:
        self.numbers = np.zeros(0, np.int32)
        self.follow_records()

    def follow_records(self) -> None:
        """The store's arrays have been replaced by longer ones."""
        numbers = np.zeros(len(self._tree.authored), np.int32)
        numbers[: len(self.numbers)] = self.numbers
        self.numbers, self._number_at = numbers, numbers.data
        for crew in (self.loose, self.root, *self.crews.values()):
            crew.view_records()

    def above(self, row: int, parent: int) -> int:
        """The zone that a node would inherit."""
        return self._number_at[parent] if parent != NONE else TOP if row == ROOT else LOOSE

    def crew_at(self, row: int) -> Crew:
        return self._crew[self._number_at[row]]

    def crews_at(self, rows: NDArray[Any]) -> NDArray[np.int64]:
        return self.crew_numbers.take(self.numbers.take(rows))

    def is_in_tree(self, row: int) -> bool:
        return self._number_at[row] != LOOSE

    def runs(self, row: int) -> bool:
        return bool(self._runs[self._number_at[row]])

    def running(self, rows: NDArray[Any]) -> NDArray[np.bool_]:
        """Which nodes are in the tree, and neither paused, disabled nor off screen."""
        return self._runs.take(self.numbers.take(rows))

    def start(self, row: int, conduct: Conduct) -> None:
        """Give a subtree, which has the zone around it, one of its own."""
        outer, zone = self._number_at[row], self._unused()
        crew = self._crew[outer] if conduct.process_group is None else self._crew_of(conduct.process_group)
        if conduct.process_group is not None:
            crew.heads.add(row)
        if conduct.pause_off_screen:
            self.watching[zone] = row
        inherits = conduct.process_mode == "inherit"
        self._by_head[row], self._crew[zone], self.crew_numbers[zone] = zone, crew, crew.number
        self._modes[zone] = self._modes[outer] if inherits else MODES.index(conduct.process_mode)
        self.outer_watchers[zone], self._seen[zone] = self.watchers[outer], True
        self.watchers[zone] = zone if conduct.pause_off_screen else self.watchers[outer]
        self._runs[zone] = _RUNS[int(self.paused), self._modes[zone]] and self._seen[self.watchers[zone]]
        self.numbers[self._tree.subtree_rows(row)] = zone

    def end(self, row: int) -> Crew | None:
        """Forget any zone that starts here. Returns the crew that the node named, if it did."""
        zone = self._by_head.pop(row, None)
        if zone is None:
            return None
        crew, self._crew[zone] = self._crew[zone], self.loose
        self._free.append(zone)
        self.watching.pop(zone, None)
        self._modes[zone] = self._modes[LOOSE]
        if row not in crew.heads:
            return None
        crew.heads.remove(row)
        return crew

    def _crew_of(self, group: ProcessGroup) -> Crew:
        if group not in self.crews:
            self.crews[group] = Crew(self._tree, group, self._crews_made)
            self._crews_made += 1
        return self.crews[group]

    def _unused(self) -> int:
        if self._free:
            return self._free.pop()
        self._crew.append(self.loose)
        for name in ("crew_numbers", "_modes", "watchers", "outer_watchers", "_seen", "_runs"):
            setattr(self, name, with_room(getattr(self, name), len(self._crew)))
        return len(self._crew) - 1

    def see(self, seen: NDArray[np.bool_]) -> set[Crew]:
        """Take in which watchers are on screen. Returns the crews in which something starts or stops."""
        self._seen = seen
        return self._work_out()

    def pause(self, paused: bool) -> set[Crew]:
        self.paused = paused
        return self._work_out()

    def _work_out(self) -> set[Crew]:
        runs = _RUNS[int(self.paused)].take(self._modes) & self._seen.take(self.watchers)
        changed, self._runs = np.flatnonzero(runs != self._runs).tolist(), runs
        self.version += bool(changed)
        return {self._crew[zone] for zone in changed}
