"""Calls to whoever is listening, by the rules of messages."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, Self, TypeAlias

from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.scene.home import Handle, is_gone, own_state
from sightcull.scene.stepping.crew import running_crew
from sightcull.scene.tree import Tree


class _Connection:
    __slots__ = ("callback", "deferred", "node", "once", "spent")

    def __init__(self, callback: Callable[..., Any], node: Handle | None, once: bool, deferred: bool) -> None:
        self.callback, self.node, self.once, self.deferred, self.spent = callback, node, once, deferred, False

    def __call__(self, *arguments: Any) -> None:
        # Decided by the receiver, so that two groups that emit side by side cannot both be first.
        if not self.spent:
            self.spent = self.once
            self.callback(*arguments)

    @property
    def is_live(self) -> bool:
        return not self.spent and (self.node is None or not is_gone(self.node))


_Connections: TypeAlias = tuple[_Connection, ...]
_Change: TypeAlias = Callable[[_Connections], _Connections]


class Signal:
    """Calls what is connected to it, in the order of connection.

    In the body of a node class, `hit = sc.Signal()` gives each node a signal of its own.
    """

    __slots__ = ("_connections", "_lock", "_owner")

    def __init__(self) -> None:
        self._connections: _Connections = ()
        self._lock = threading.Lock()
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
        node: Handle | None = None,
        once: bool = False,
        deferred: bool = False,
    ) -> None:
        """Have `emit` call `callback`, unless it does already.

        It is called as by `node.call_thread_safe`, or with `deferred` as by `node.call_deferred`, until that
        node is removed. A node's method needs no `node`, and any other callback runs on the main thread.
        """
        checks.callback(callback, "callback")
        receiver = _node_of(callback) if node is None else checks.instance(node, "node", Handle)
        if receiver is not None:
            receiver._sc_home.check()
        new = _Connection(callback, receiver, checks.flag(once, "once"), checks.flag(deferred, "deferred"))

        def add(old: _Connections) -> _Connections:
            live = [each for each in old if each.is_live]
            known = any(each.node is receiver and each.callback == callback for each in live)
            return tuple(live) if known else (*live, new)

        self._change(add)

    def disconnect(self, callback: Callable[..., Any]) -> None:
        """Calls that are queued already still come. A callback that is not connected is passed over."""
        self._change(lambda old: tuple(each for each in old if each.callback != callback))

    def emit(self, *arguments: Any) -> None:
        for connection in self._as_seen():
            if not connection.is_live:
                continue
            node = connection.node
            if node is None:
                self._call_on_main_thread(connection, arguments)
            elif connection.deferred or not node._sc_home.may_write(node._sc_row):
                node._sc_home.post((node, connection, arguments))
            else:
                connection(*arguments)

    def _call_on_main_thread(self, connection: _Connection, arguments: tuple[Any, ...]) -> None:
        crew, owner = running_crew(), self._owner
        home = crew.tree if crew is not None else None if owner is None else owner._sc_home
        if isinstance(home, Tree) and (connection.deferred or not home.guard.on_main_thread()):
            home.post((home.root, connection, arguments))
        elif not connection.deferred:
            connection(*arguments)
        elif owner is not None:
            owner._sc_home.post((owner, self._call_on_main_thread, (connection, arguments)))
        else:
            raise BadValueError("a deferred call from outside a step needs a scene: connect it with node=")

    def _as_seen(self) -> _Connections:
        """A threaded group's changes reach others at the barrier."""
        connections, crew = self._connections, running_crew()
        if crew is not None and crew.pending:
            for change in crew.pending.get(self, ((), None))[0]:
                connections = change(connections)
        return connections

    def _change(self, change: _Change) -> None:
        crew = running_crew()
        if crew is not None and crew.staging:
            crew.pending.setdefault(self, ([], self._apply))[0].append(change)
        else:
            self._apply([change])

    def _apply(self, changes: list[_Change]) -> None:
        with self._lock:
            for change in changes:
                self._connections = change(self._connections)


def _node_of(callback: Any) -> Handle | None:
    while isinstance(callback, partial):
        callback = callback.func
    owner = getattr(callback, "__self__", None)
    return owner if isinstance(owner, Handle) else None
