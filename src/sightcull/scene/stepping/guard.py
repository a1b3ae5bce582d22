"""Who may write what. Nothing here depends on timing, or on which thread a group has got."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import ROW_MASK
from sightcull.errors import ThreadGuardError
from sightcull.scene.home import NOBODY
from sightcull.scene.stepping import wording
from sightcull.scene.stepping.crew import Crew, here, running_crew
from sightcull.scene.stepping.zones import LOOSE

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree


class Guard:
    """A setter compares its thread with the `writer` of the node's crew, and asks here only if they differ.

    Outside any turn the main thread may write every node. It *opens* each crew as it first needs it.
    """

    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self._opened: list[Crew] = []
        self.parallel = False  # whether threaded groups are running
        self.take_over()

    def take_over(self) -> None:
        """Make the caller the main thread."""
        self.close_crews()
        self._thread, self.main = threading.current_thread(), threading.get_ident()

    def close_crews(self) -> None:
        while self._opened:
            self._opened[-1].writer = NOBODY
            self._opened.pop()

    def caller(self) -> Crew | None:
        """The crew of this scene whose turn the caller is in."""
        crew = running_crew()
        return crew if crew is not None and crew.tree is self._tree else None

    def staging_caller(self) -> Crew | None:
        return self.caller() if self.parallel else None

    def on_main_thread(self) -> bool:
        """A threaded group never is, even while that thread runs it."""
        if self.parallel:
            return False
        if threading.get_ident() != self.main:
            if self._thread.is_alive():
                return False
            self.take_over()
        return True

    def may_write(self, row: int) -> bool:
        crew, caller = self._tree.zones.crew_at(row), self.caller()
        if crew.number == LOOSE:
            return True
        return self.on_main_thread() if caller is None else crew is caller or row in caller.handed

    def admit(self, row: int) -> Crew | None:
        """Raises unless the caller may write the node. Returns the crew to stage the write in, if any."""
        crew = self._tree.zones.crew_at(row)
        if crew.writer == threading.get_ident():
            return crew if crew.staging else None
        if not self.may_write(row):
            raise self._refusal(row, bulk=False)
        if crew.number != LOOSE and self.caller() is None:
            self._opened.append(crew)
            crew.writer = self.main
        return None

    def admit_all(self, ids: NDArray[Any]) -> Crew | None:
        """As `admit`. Rows of detached nodes must not be staged."""
        caller = self.caller()
        if caller is None and self.on_main_thread():
            return None
        crews = self._tree.zones.crews_at(rows := ids & ROW_MASK)
        foreign = (crews != LOOSE) & (crews != (LOOSE if caller is None else caller.number))
        for row in rows[foreign].tolist() if foreign.any() else ():
            if caller is None or row not in caller.handed:
                raise self._refusal(row, bulk=True)
        return caller if caller is not None and caller.staging else None

    def admit_tree_change(self, row: int) -> None:
        """Raises unless the caller may move or remove the node, or give it children."""
        if self._tree.zones.is_in_tree(row) and not self.on_main_thread():
            operation = wording.refused_operation()
            instead = "queue_remove()" if operation.name == "remove" else "scene.root.call_deferred(...)"
            raise ThreadGuardError(
                f"{self._parties(operation, row)}, but only the main thread changes the tree. Use {instead}"
            )

    def admit_tree_changes(self, rows: NDArray[Any]) -> None:
        if not self.on_main_thread():
            for row in rows[np.flatnonzero(self._tree.zones.numbers[rows] != LOOSE)[:1]].tolist():
                self.admit_tree_change(row)

    def require_main_thread(self) -> None:
        if not self.on_main_thread():
            raise ThreadGuardError(
                f"cannot {wording.refused_operation()} on the scene from {wording.described(self.caller())}: "
                "only the main thread may. Use scene.root.call_deferred(...)"
            )

    def _parties(self, operation: wording.Operation, row: int) -> str:
        node = wording.located(self._tree, self._tree.node_at(row))
        owner, caller = wording.described(self._tree.zones.crew_at(row)), wording.described(self.caller())
        return f"cannot {operation} on {node}: it is in {owner} and the caller is {caller}"

    def _refusal(self, row: int, *, bulk: bool) -> ThreadGuardError:
        operation = wording.refused_operation()
        if bulk:
            instead = f"node.call_deferred(setattr, nodes, {operation.name!r}, values) for each group's nodes"
        elif operation.is_setter:
            instead = f"node.set_deferred({operation.name!r}, value)"
        else:
            instead = f"node.call_deferred(node.{operation.name}, ...)"
        return ThreadGuardError(f"{self._parties(operation, row)}. Use {instead}")

    @contextmanager
    def outside_turns(self) -> Iterator[None]:
        """Give the main thread the rights that it has between steps."""
        crew = self.caller()
        if crew is None:
            yield
            return
        try:
            here.crew = None
            yield
        finally:
            self.close_crews()
            here.crew, crew.writer = crew, self.main
