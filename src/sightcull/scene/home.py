"""Where a node's data lives. A node object is only a home and a row in it.

The engine reaches nodes through `_sc_` names and these functions, never through public attributes, `==`,
`hash` or `bool`, so nothing that a subclass defines can break it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._store.fields import Field
from sightcull._store.store import Records
from sightcull.errors import BadTypeError, RemovedNodeError
from sightcull.geometry import checks
from sightcull.scene.looks import AnyLook

if TYPE_CHECKING:
    from sightcull.scene.node import Node

# Decides by a node's class and name, which are known without making its object.
Wanted: TypeAlias = Callable[[type, str], bool]
# The ids of nodes in the same home, or the nodes themselves.
Members: TypeAlias = "NDArray[np.int64] | list[Node]"


class Handle:
    """The part of a node that the engine's own code needs."""

    __slots__ = ("__dict__", "__weakref__", "_sc_home", "_sc_name", "_sc_row")

    _sc_home: "Home"
    _sc_name: str
    _sc_row: int


# How the engine sets its own attributes, past any `__setattr__` of a subclass.
assign = object.__setattr__


class Home(Records, ABC):
    """A `Draft` for a node that no scene has seen, or a scene's `Tree`."""

    __slots__ = ()

    clock = 0.0  # the seconds that animations have run for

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


def checked_class(value: Any, caller: str) -> Any:
    try:
        issubclass(Handle, value)
    except TypeError:
        raise BadTypeError(f"{caller} needs a node class, not {checks.describe(value)}") from None
    return value


def bury(node: Handle, cause: str = "was removed") -> None:
    assign(node, "_sc_home", Gone(f"{label(node)} {cause}"))


def label(node: Handle) -> str:
    """How messages name a node."""
    return f"{type(node).__name__} {node._sc_name!r}" if node._sc_name else f"this {type(node).__name__}"


def read(node: Handle, field: Field) -> tuple[Any, ...]:
    return field.read(node._sc_home.records, node._sc_row)


def write(node: Handle, field: Field, *values: Any) -> None:
    home = node._sc_home
    field.write(home.records, node._sc_row, *values)
    home.touched.add(node._sc_row)


def write_unmarked(node: Handle, field: Field, *values: Any) -> None:
    """For one of `fields.UNCACHED_IN_2D`."""
    field.write(node._sc_home.records, node._sc_row, *values)


def read_short(node: Handle, field: Field) -> Iterator[float]:
    """float32 values as the shortest decimals, so that 0.1 reads back as 0.1."""
    return (float(f"{value:.7g}") for value in read(node, field))
