"""One callback for many nodes."""

from collections.abc import Callable, Iterable
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from sightcull._interrupts import calls_users
from sightcull._kernels.node_layout import PROCESSING, ROW_MASK
from sightcull.geometry import checks
from sightcull.scene.home import assign, read_state, write_state
from sightcull.scene.node import Node, NodeOptions
from sightcull.scene.nodes import Nodes
from sightcull.scene.stepping.conduct import PHYSICS, PROCESS
from sightcull.scene.tree import Tree

Callback = Callable[[Nodes, float], Any]


class BatchProcessor(Node):
    """Calls `callback(nodes, dt)` where its own `process` would run, or with `physics` its `physics_process`.

    The callback gets those of `nodes` that are in the tree and not paused, and is not called if none is. It
    runs in this node's group, so the nodes that it writes must be in that group too.
    """

    __slots__ = ()

    _sc_kind = Node._sc_kind | PROCESSING
    _sc_ticks_in = PROCESS
    _sc_nodes = Nodes()
    # What the choice was made from, the chosen nodes and their places.
    _sc_chosen: tuple[Any, Nodes, NDArray[np.intp]] | None = None

    def __init__(
        self,
        nodes: Iterable[Node],
        callback: Callback,
        *,
        physics: bool = False,
        **options: Unpack[NodeOptions],
    ) -> None:
        assign(self, "_sc_nodes", _as_nodes(nodes))
        assign(self, "_sc_callback", checks.callback(callback, "callback"))
        if checks.flag(physics, "physics"):
            assign(self, "_sc_ticks_in", PHYSICS)
        super().__init__(**options)

    @property
    def nodes(self) -> Nodes:
        """All the nodes that it serves, those that are paused or removed too."""
        nodes: Nodes = read_state(self, "_sc_nodes")
        return nodes

    @nodes.setter
    def nodes(self, value: Iterable[Node]) -> None:
        write_state(self, "_sc_nodes", _as_nodes(value))

    @property
    def callback(self) -> Callback:
        """The function that gets the nodes and `dt`."""
        callback: Callback = read_state(self, "_sc_callback")
        return callback

    @callback.setter
    def callback(self, value: Callback) -> None:
        write_state(self, "_sc_callback", checks.callback(value, "callback"))

    @property
    def places(self) -> NDArray[np.intp]:
        """Where in `nodes` the ones that the callback gets are. Index your own arrays with it."""
        return _chosen(self)[1]

    @calls_users
    def _sc_tick(self, dt: float) -> None:
        nodes = _chosen(self)[0]
        if len(nodes):
            read_state(self, "_sc_callback")(nodes, dt)


def _as_nodes(value: Any) -> Nodes:
    return value if isinstance(value, Nodes) else Nodes(value)


def _chosen(processor: BatchProcessor) -> tuple[Nodes, NDArray[np.intp]]:
    nodes, tree, known = read_state(processor, "_sc_nodes"), processor._sc_home, processor._sc_chosen
    if not isinstance(tree, Tree):
        return nodes[:0], np.zeros(0, np.intp)
    moment = id(tree), tree.removals, tree.zones.version
    if known is None or known[0][0] is not nodes or known[0][1] != moment:
        if nodes._tree is tree:
            running = tree.are_alive(nodes._members) & tree.zones.running(nodes._members & ROW_MASK)
        else:
            running = np.array(
                [node._sc_home is tree and tree.zones.runs(node._sc_row) for node in nodes], bool
            )
        places = checks.read_only(np.flatnonzero(running))
        known = (nodes, moment), nodes if running.all() else nodes[places], places
        # Nodes that were outside the scene can come in unnoticed.
        assign(processor, "_sc_chosen", known if nodes._tree is tree else None)
    return known[1:]
