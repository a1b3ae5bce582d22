"""Where a node's data lives. A node object is only a home, a row in it, and the desk that it is written at.

The engine reaches nodes through `_sc_` names and these functions, never through public attributes, `==`,
`hash` or `bool`, so nothing that a subclass defines can break it.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from threading import get_ident
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._store.fields import KIND, RECORD_BYTES, Field
from sightcull.errors import BadTypeError, RemovedNodeError
from sightcull.geometry import checks
from sightcull.scene.looks import AnyLook

if TYPE_CHECKING:
    from sightcull.scene.node import Node
    from sightcull.scene.stepping.mail import Message

# Decides by a node's class and name, which are known without making its object.
Wanted: TypeAlias = Callable[[type, str], bool]
# The ids of nodes in the same home, or the nodes themselves.
Members: TypeAlias = "NDArray[np.int64] | list[Node]"


class Handle:
    """The part of a node that the engine's own code needs."""

    __slots__ = ("__dict__", "__weakref__", "_sc_desk", "_sc_home", "_sc_name", "_sc_own", "_sc_row")

    _sc_desk: "Desk"
    _sc_home: "Home"
    _sc_name: str
    _sc_row: int


# How the engine sets its own attributes, past any `__setattr__` of a subclass.
assign = object.__setattr__


# What a desk's `writer` is when it is no one thread.
ANYONE, NOBODY = 0, -1
_KIND_AT = KIND.offset
_own_lock = threading.RLock()


class Desk(ABC):
    """What a node's record is read and written through: its `Draft`, or its process group's `Crew`.

    `writer` is the thread that may write with no more checks. While it is `staging`, `target` has working
    copies of `records`, and other state waits in `pending`. Otherwise `target` is `records`.
    """

    __slots__ = ("records", "staging", "target", "touched", "writer")

    records: Any
    target: Any
    touched: set[int]
    writer: int
    staging: bool
    pending: dict[Hashable, tuple[Any, Callable[[Any], None]]]
    lock: Any
    stage_row: ClassVar[Any]  # see `setter.stager`; it is loaded before any group can run

    @abstractmethod
    def admit(self, row: int) -> None:
        """Raises unless a thread that is not the `writer` may write the node all the same."""

    @abstractmethod
    def write_as_guest(self, node: Handle, field: Field, values: tuple[Any, ...], *, marks: bool) -> None: ...


class Home(ABC):
    """A `Draft` for a node that no scene has seen, or a scene's `Tree`."""

    __slots__ = ()

    records: Any
    clock = 0.0  # the seconds that animations have run for

    def records_for(self, row: int) -> Any:
        """The records that have this row as the caller sees it."""
        return self.records

    def may_write(self, row: int) -> bool:
        return True

    @abstractmethod
    def post(self, message: "Message") -> None: ...

    def check(self) -> None:
        """Only a removed node's home objects."""

    def note_switch(self, row: int) -> None:
        """Something that can decide why a 2D node or its descendants are not drawn has changed."""

    def refresh_look(self, row: int) -> None:
        """The figure of a 2D node's content has changed."""

    @abstractmethod
    def parent_of(self, row: int) -> "Node | None": ...

    @abstractmethod
    def children_of(self, row: int) -> Members: ...

    @abstractmethod
    def search(self, row: int, wanted: Wanted) -> Members:
        """The wanted descendants, in tree order."""

    @abstractmethod
    def detach(self, row: int) -> None: ...

    @abstractmethod
    def remove(self, row: int) -> None: ...

    @abstractmethod
    def look_of(self, row: int) -> AnyLook | None: ...

    @abstractmethod
    def set_look(self, row: int, look: AnyLook) -> None: ...

    @abstractmethod
    def bounds_of(self, row: int) -> NDArray[np.float64] | None: ...

    @abstractmethod
    def set_bounds(self, row: int, bounds: NDArray[np.float64] | None) -> None: ...

    @abstractmethod
    def world_of(self, row: int) -> tuple[float, ...]:
        """The first three rows of the world matrix, with every edit so far."""


class Gone:
    """The home of a removed node. Any use of it raises, so live nodes pay for no check."""

    __slots__ = ("_message",)

    def __init__(self, message: str) -> None:
        self._message = message

    def __getattr__(self, name: str) -> NoReturn:
        raise RemovedNodeError(self._message)


def is_gone(node: Handle) -> bool:
    return isinstance(node._sc_home, Gone)


def checked_class(value: Any, caller: str) -> Any:
    try:
        issubclass(Handle, value)
    except TypeError:
        raise BadTypeError(f"{caller} needs a node class, not {checks.describe(value)}") from None
    return value


def bury(node: Handle, cause: str = "was removed") -> None:
    gone = Gone(f"{label(node)} {cause}")
    assign(node, "_sc_home", gone)
    assign(node, "_sc_desk", gone)


def label(node: Handle) -> str:
    """How messages name a node."""
    return f"{type(node).__name__} {node._sc_name!r}" if node._sc_name else f"this {type(node).__name__}"


def read(node: Handle, field: Field) -> tuple[Any, ...]:
    desk, start = node._sc_desk, node._sc_row * RECORD_BYTES
    if desk.staging and desk.writer == get_ident() and desk.target[start + _KIND_AT]:
        return field.unpack(desk.target, start + field.offset)
    return field.unpack(desk.records, start + field.offset)


def write(node: Handle, field: Field, *values: Any) -> None:
    """The values must be checked already."""
    desk, row = node._sc_desk, node._sc_row
    if desk.writer != get_ident():
        desk.write_as_guest(node, field, values, marks=True)
    elif desk.staging:
        field.pack(desk.stage_row(desk, row), row * RECORD_BYTES + field.offset, *values)
    else:
        field.pack(desk.records, row * RECORD_BYTES + field.offset, *values)
        desk.touched.add(row)


def write_unmarked(node: Handle, field: Field, *values: Any) -> None:
    """For one of `fields.UNCACHED_IN_2D`."""
    desk = node._sc_desk
    if desk.writer != get_ident():
        desk.write_as_guest(node, field, values, marks=False)
    elif desk.staging:
        write(node, field, *values)
    else:
        field.pack(desk.records, node._sc_row * RECORD_BYTES + field.offset, *values)


def admit(node: Handle) -> bool:
    """Raises unless the caller may write the node. Returns whether its writes are staged."""
    desk = node._sc_desk
    if desk.writer == get_ident():
        return desk.staging
    desk.admit(node._sc_row)
    return False


def staged_state(node: Handle, name: str) -> Any:
    """What the caller has written that has yet to land, or None."""
    desk = node._sc_desk
    entry = desk.pending.get((node._sc_row, name)) if desk.staging and desk.writer == get_ident() else None
    return None if entry is None else entry[0]


def read_state(node: Handle, name: str) -> Any:
    """An `_sc_` attribute as the caller sees it."""
    staged = staged_state(node, name) if node._sc_desk.staging else None
    return getattr(node, name) if staged is None else staged


def write_state(node: Handle, name: str, value: Any, then: Callable[[Any], None] | None = None) -> None:
    """Set an `_sc_` attribute to an immutable value. `then(node)` follows, under the lock, when it lands."""
    if admit(node):
        node._sc_desk.pending.pop((node._sc_row, name), None)  # so that writes land in their last order
        node._sc_desk.pending[node._sc_row, name] = value, partial(write_state, node, name, then=then)
    elif then is None:
        assign(node, name, value)
    else:
        with node._sc_desk.lock:
            assign(node, name, value)
            then(node)


def own_state(node: Handle) -> dict[str, Any]:
    """What a node seldom has, and its copies never get."""
    with _own_lock:
        try:
            state: dict[str, Any] = object.__getattribute__(node, "_sc_own")
        except AttributeError:
            assign(node, "_sc_own", state := {})
    return state


def read_short(node: Handle, field: Field) -> Iterator[float]:
    """float32 values as the shortest decimals, so that 0.1 reads back as 0.1."""
    return (float(f"{value:.7g}") for value in read(node, field))
