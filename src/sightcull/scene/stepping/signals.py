"""Calls to whoever is listening, by the rules of messages."""

from collections.abc import Callable, Hashable
from functools import partial
from types import BuiltinMethodType, MethodType
from typing import Any, Self, TypeAlias

from sightcull._interrupts import calls_users
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.scene.home import Handle, is_gone, own_state
from sightcull.scene.node import Node
from sightcull.scene.stepping.crew import running_crew, send
from sightcull.scene.tree import Tree


class _Connection:
    __slots__ = ("callback", "deferred", "node", "once", "spent")

    def __init__(self, callback: Callable[..., Any], node: Handle | None, once: bool, deferred: bool) -> None:
        self.callback, self.node, self.once, self.deferred, self.spent = callback, node, once, deferred, False

    @calls_users
    def __call__(self, *arguments: Any) -> None:
        # Decided by the receiver, so that two groups that emit side by side cannot both be first.
        if not self.spent:
            self.spent = self.once
            self.callback(*arguments)

    @property
    def is_live(self) -> bool:
        return not self.spent and (self.node is None or not is_gone(self.node))


_Connections: TypeAlias = dict[Hashable, _Connection]  # by callback
_Change: TypeAlias = Callable[[_Connections], object]


class Signal:
    """Calls what is connected to it, in the order of connection.

    In the body of a node class, `hit = sc.Signal()` gives each node a signal of its own.
    """

    __slots__ = ("_connections", "_owner")

    def __init__(self) -> None:
        self._connections: _Connections = {}
        self._owner: Handle | None = None

    def __get__(self, owner: object, kind: type | None = None) -> Self:
        return self if owner is None else self._of(owner)

    def _of(self, owner: object) -> Self:
        """The signal that this one, in a class body, stands for in an instance."""
        state: dict[Any, Any] = own_state(owner) if isinstance(owner, Handle) else vars(owner)
        key = f"_sc_signal_{id(self)}"
        if key not in state:
            signal = type(self)()
            signal._owner = owner if isinstance(owner, Handle) else None
            state.setdefault(key, signal)
        found: Self = state[key]
        return found

    def connect(
        self,
        callback: Callable[..., Any],
        *,
        node: Node | None = None,
        once: bool = False,
        deferred: bool = False,
    ) -> None:
        """Have `emit` call `callback`, unless it does already.

        It is called as by `node.call_thread_safe`, or with `deferred` as by `node.call_deferred`, until that
        node is removed. A node's method needs no `node`, and any other callback runs on the main thread.
        """
        checks.callback(callback, "callback")
        receiver = _node_of(callback) if node is None else checks.instance(node, "node", Node)
        if receiver is not None:
            receiver._sc_home.check()
        new = _Connection(callback, receiver, checks.flag(once, "once"), checks.flag(deferred, "deferred"))
        self._change(partial(_add, _key(callback), new))

    def disconnect(self, callback: Callable[..., Any]) -> None:
        """Take a listener away, if it is one. Calls that are queued already still come."""
        self._change(lambda connections: connections.pop(_key(callback), None))

    def emit(self, *arguments: Any) -> None:
        """Call each listener with these arguments: at once where that is safe, and otherwise deferred."""
        for key, connection in self._as_seen().items():
            node = connection.node
            if not connection.is_live:
                self._change(partial(_drop_if_dead, key))
            elif node is None:
                self._call_on_main_thread(connection, arguments)
            elif connection.deferred or not node._sc_home.may_write(node._sc_row):
                send((node, connection, arguments))
            else:
                connection(*arguments)

    def _call_on_main_thread(self, connection: _Connection, arguments: tuple[Any, ...]) -> None:
        crew, owner = running_crew(), self._owner
        home = crew.tree if crew is not None else None if owner is None else owner._sc_home
        if isinstance(home, Tree) and (connection.deferred or not home.guard.on_main_thread()):
            send((home.root, connection, arguments))
        elif not connection.deferred:
            connection(*arguments)
        elif owner is not None:
            send((owner, self._call_on_main_thread, (connection, arguments)))
        else:
            raise BadValueError("a deferred call from outside a step needs a scene: connect it with node=")

    def _as_seen(self) -> _Connections:
        """A threaded group's changes reach others at the barrier."""
        connections, crew = self._connections.copy(), running_crew()
        if crew is not None and self in crew.pending:
            _apply(connections, crew.pending[self][0])
        return connections

    def _change(self, change: _Change) -> None:
        crew = running_crew()
        if crew is not None and crew.staging:
            crew.pending.setdefault(self, ([], partial(_apply, self._connections)))[0].append(change)
        else:
            change(self._connections)


def _apply(connections: _Connections, changes: list[_Change]) -> None:
    for change in changes:
        change(connections)


def _add(key: Hashable, new: _Connection, connections: _Connections) -> None:
    _drop_if_dead(key, connections)
    connections.setdefault(key, new)


def _drop_if_dead(key: Hashable, connections: _Connections) -> None:
    if (connection := connections.get(key)) is not None and not connection.is_live:
        connections.pop(key, None)


def _key(callback: Any) -> Hashable:
    """Two bindings of one method to one object are equal. Anything else goes by identity."""
    return callback if isinstance(callback, MethodType | BuiltinMethodType) else id(callback)


def _node_of(callback: Any) -> Handle | None:
    while isinstance(callback, partial):
        callback = callback.func
    owner = getattr(callback, "__self__", None)
    return owner if isinstance(owner, Handle) else None
