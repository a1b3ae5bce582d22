"""Telling nodes that they have entered the tree, are ready, or are about to leave it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sightcull._interrupts import calls_users
from sightcull._kernels.node_layout import NONE, PROCESSING, ROOT
from sightcull.scene.home import own_state
from sightcull.scene.stepping import wording

if TYPE_CHECKING:
    from sightcull.scene.node import Node
    from sightcull.scene.tree import Tree

F = TypeVar("F", bound=Callable[..., None])

HOOKS = ("enter_tree", "ready", "exit_tree")


def empty(method: F) -> F:
    """Marks a method that is there only to be overridden."""
    vars(method)["_sc_empty"] = True
    return method


def overrides(node: object, name: str) -> bool:
    """It asks the class, so an attribute such as `self.ready = True` is no hook."""
    method = getattr(type(node), name)
    return callable(method) and getattr(method, "_sc_empty", None) is not True


class Hooks:
    """They run on the main thread, which may then write any node. One that raises stops none of the rest."""

    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self.entered: dict[int, Node] = {}  # by row
        self.fresh: list[Node] = []  # in tree order
        self._postponed: dict[int, Node] = {}  # by id
        self.moves = 0

    def note(self, node: "Node") -> None:
        """The node is in the tree, and may be new there."""
        if node._sc_row not in self.entered and any(overrides(node, name) for name in HOOKS):
            self.fresh.append(node)

    def postpone(self) -> None:
        """The fresh nodes were added by a constructor, which has yet to finish."""
        self._postponed.update((id(node), node) for node in self.fresh)
        self.fresh = []

    def announce_all(self) -> None:
        if self._postponed or self.fresh:
            self.postpone()
            errors = list[BaseException]()
            self._announce_postponed(0, errors)
            raise_first(errors)

    def announce(self) -> None:
        if self.fresh and self._postponed and self._waits_for_ancestor(self.fresh[0]):
            self.postpone()
        elif self.fresh:
            nodes, self.fresh, errors = self.fresh, [], list[BaseException]()
            self._announce(nodes, errors)
            raise_first(errors)

    def _waits_for_ancestor(self, node: "Node") -> bool:
        tree = self._tree
        above = (tree.node_at(row) for row in tree.rows_up_from(node._sc_row) if row in tree.behaving)
        return any(id(each) in self._postponed for each in above)

    def _announce_postponed(self, spared: int, errors: list[BaseException]) -> None:
        """All but the first few, whose constructors may still be running."""
        latest = [self._postponed.popitem()[1] for _ in range(len(self._postponed) - spared)]
        nodes = {node._sc_row: node for node in latest if self._is_in_tree(node)}
        with self._tree.lock:
            rows = self._tree.in_tree_order(np.fromiter(nodes, np.int64, len(nodes))).tolist()
        self._announce([nodes[row] for row in (ROOT, *rows) if row in nodes], errors)

    def _announce(self, nodes: list["Node"], errors: list[BaseException]) -> None:
        """Parents enter before their children, and are ready after them."""
        with self._tree.guard.running_hooks():
            for node in nodes:
                if self._is_in_tree(node) and node._sc_row not in self.entered:
                    self.entered[node._sc_row] = node
                    self._call(node, "enter_tree", errors)
            for node in self._children_first([node for node in nodes if self._is_in_tree(node)]):
                if self._is_in_tree(node) and "ready" not in own_state(node):
                    own_state(node)["ready"] = True
                    self._call(node, "ready", errors)

    def leave(self, tops: NDArray[Any]) -> list[BaseException]:
        """Tell the nodes of these subtrees, children first. The caller raises once it has made its change."""
        tree, errors = self._tree, list[BaseException]()
        if not (self.entered and tree.guard.on_main_thread()):  # another thread has only detached nodes
            return errors
        ids = tree.ids_of(tops)
        with tree.guard.running_hooks():
            while not tree.closed and (nodes := self._entered_below(alive := tops[tree.are_alive(ids)])):
                moves, leaving = self.moves, set(alive.tolist())
                for node in reversed(nodes):
                    if node._sc_home is not tree or node._sc_row not in self.entered:
                        continue
                    if self.moves == moves or not leaving.isdisjoint(
                        tree.rows_up_from(node._sc_row)
                    ):  # else it was saved
                        del self.entered[node._sc_row]
                        self._call(node, "exit_tree", errors)
        return errors

    def _entered_below(self, tops: NDArray[Any]) -> list["Node"]:
        tree, parts, start = self._tree, list[NDArray[Any]](), 0
        with tree.lock:
            for place in np.flatnonzero(tree.resolved["children"][tops]).tolist():
                parts += tops[start : place + 1], tree.rows_below(int(tops[place]), deep=True)
                start = place + 1
        rows = np.concatenate([*parts, tops[start:]])
        rows = rows[tree.authored["kind"][rows] & PROCESSING != 0]
        return [self.entered[row] for row in rows.tolist() if row in self.entered]

    def _is_in_tree(self, node: "Node") -> bool:
        return node._sc_home is self._tree and self._tree.zones.is_in_tree(node._sc_row)

    def _children_first(self, nodes: list["Node"]) -> list["Node"]:
        parents, ordered, open_nodes = self._tree.links["parent"], [], list["Node"]()
        nearest = {NONE: NONE} | {node._sc_row: node._sc_row for node in nodes}  # listed, at or above a row
        for node in nodes:
            climbed = [int(parents[node._sc_row])]
            while climbed[-1] not in nearest:
                climbed.append(int(parents[climbed[-1]]))
            above = nearest[climbed[-1]]
            nearest.update(dict.fromkeys(climbed, above))
            while open_nodes and open_nodes[-1]._sc_row != above:
                ordered.append(open_nodes.pop())
            open_nodes.append(node)
        return ordered + open_nodes[::-1]

    @calls_users
    def _call(self, node: "Node", name: str, errors: list[BaseException]) -> None:
        if overrides(node, name):
            waiting = len(self._postponed)
            try:
                hook = getattr(node, name)
                hook() if callable(hook) else getattr(type(node), name)(node)
            except BaseException as error:
                wording.add_note(error, f"in {name}() of {wording.located(self._tree, node)}")
                errors.append(error)
            if len(self._postponed) > waiting:  # the hook's constructors have finished
                self._announce_postponed(waiting, errors)


def raise_first(errors: list[BaseException]) -> None:
    """Ctrl-C goes before all."""
    if errors:
        first, *others = sorted(errors, key=lambda error: not isinstance(error, KeyboardInterrupt))
        for other in others[:3]:
            if other is not first:
                wording.add_note(first, f"also raised: {other!r} {getattr(other, '__notes__', [''])[-1]}")
        if len(others) > 3:
            wording.add_note(first, f"and {len(others) - 3} more")
        raise first
