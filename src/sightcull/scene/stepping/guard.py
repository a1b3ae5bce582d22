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
        self.in_hook = False
        self._thread, self.main = threading.current_thread(), threading.get_ident()
        self._host: Crew | None = None  # the threaded group of another scene that has this one to itself
        self.take_over()

    def take_over(self) -> None:
        """Make the caller the main thread."""
        crew, thread = running_crew(), threading.current_thread()
        host = crew if crew is not None and crew.staging else None
        if thread is not self._thread or host is not self._host:
            self.close_crews()
            self._thread, self.main, self._host = thread, threading.get_ident(), host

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
        if (crew := running_crew()) is not None and crew.staging:
            return crew is self._host
        if threading.get_ident() == self.main:
            return True
        if self._host is not None:
            return self._host.tree.guard.on_main_thread()
        if not self._thread.is_alive():
            self.take_over()
        return threading.get_ident() == self.main

    def may_write(self, row: int) -> bool:
        crew, caller = self._tree.zones.crew_at(row), self.caller()
        if crew.number == LOOSE:
            return True
        if caller is None or self.in_hook:
            return self.on_main_thread()
        return crew is caller or row in caller.handed

    def admit(self, row: int) -> Crew | None:
        """Raises unless the caller may write the node. Returns the crew to stage the write in, if any."""
        crew = self._tree.zones.crew_at(row)
        if crew.writer == threading.get_ident():
            return crew if crew.staging else None
        if not self.may_write(row):
            raise self._refusal(row, bulk=False)
        if crew.number != LOOSE and self.caller() is None and self._host is None:
            here.guards.add(self)
            self._opened.append(crew)
            crew.writer = self.main
        return None

    def admit_all(self, ids: NDArray[Any]) -> Crew | None:
        """As `admit`. Rows of detached nodes must not be staged."""
        caller = self.caller()
        if (caller is None or self.in_hook) and self.on_main_thread():
            return None
        crews = self._tree.zones.crews_at(rows := ids & ROW_MASK)
        foreign = (crews != LOOSE) & (crews != (LOOSE if caller is None else caller.number))
        for row in rows[foreign].tolist():
            if caller is None or row not in caller.handed:
                raise self._refusal(row, bulk=True)
        return caller if caller is not None and caller.staging else None

    def admit_tree_change(self, row: int) -> None:
        """Raises unless the caller may move or remove the node, or give it children."""
        if self._tree.zones.is_in_tree(row) and not self.on_main_thread():
            operation = wording.refused_operation()
            instead = {
                "remove": "node.queue_remove()",
                "parent": "scene.root.call_deferred(parent.add, node)",
            }
            usual = f"scene.root.call_deferred(node.{operation.name}, ...)"
            if operation.name[0].isupper():  # a constructor
                usual = instead["parent"]
            raise ThreadGuardError(
                f"{self._parties(operation, row, ', as only the main thread changes the tree')}. "
                f"Use {instead.get(operation.name, usual)}"
            )

    def admit_tree_changes(self, rows: NDArray[Any]) -> None:
        if not self.on_main_thread():
            for row in rows[np.flatnonzero(self._tree.zones.numbers[rows] != LOOSE)[:1]].tolist():
                self.admit_tree_change(row)

    def require_main_thread(self) -> None:
        if not self.on_main_thread():
            operation, caller = wording.refused_operation(), wording.described(running_crew())
            raise ThreadGuardError(
                f"cannot {operation} on the scene from {caller}: only the main thread may. "
                "Use scene.root.call_deferred(...)"
            )

    def _parties(self, operation: wording.Operation, row: int, rule: str = "") -> str:
        node = wording.located(self._tree, self._tree.node_at(row))
        owner, caller = map(wording.described, (self._tree.zones.crew_at(row), running_crew()))
        return f"cannot {operation} on {node}{rule}: it is in {owner} and the caller is {caller}"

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
    def running_hooks(self) -> Iterator[None]:
        """Give the main thread the rights that it has between steps."""
        before, self.in_hook = self.in_hook, True
        try:
            yield
        finally:
            self.in_hook = before


def close_all_crews() -> None:
    """Before threaded groups run: the one that gets this thread must have no more rights than the others."""
    for guard in list(here.guards):
        guard.close_crews()
    here.guards.clear()
