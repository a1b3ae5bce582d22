"""What the properties of nodes share, wherever their values are stored."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar, overload

from sightcull.scene.home import Handle

T = TypeVar("T")


def set_given(node: Handle, owner: type, **values: Any) -> None:
    """Set the properties of `owner` that a constructor was given, past any that a subclass shadows."""
    properties = vars(owner)
    for name, value in values.items():
        if value is not None:
            properties[name].__set__(node, value)


class Stored(ABC, Generic[T]):
    """A property whose storage a subclass knows."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, node: None, owner: type) -> "Stored[T]": ...
    @overload
    def __get__(self, node: Handle, owner: type) -> T: ...
    def __get__(self, node: Handle | None, owner: type) -> Any:
        return self if node is None else self.read(node)

    @abstractmethod
    def read(self, node: Handle) -> T: ...
