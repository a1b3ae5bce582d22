"""The ways in which the properties of 2D nodes are stored."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sightcull._store import fields
from sightcull.assets.figure import Rect
from sightcull.assets.sheet import Sheet
from sightcull.geometry import checks
from sightcull.scene.flat.looks import BLANK, FlatLook
from sightcull.scene.home import Handle, admit, read, write
from sightcull.scene.stored import Stored

T = TypeVar("T")


def look_of(node: Handle) -> FlatLook:
    look = node._sc_home.look_of(node._sc_row)
    return look if isinstance(look, FlatLook) else BLANK


def sheet_of(sprite: Handle) -> Sheet:
    content = look_of(sprite).content
    return content if isinstance(content, Sheet) else Sheet()


def change_look(node: Handle, **change: Any) -> None:
    node._sc_home.set_look(node._sc_row, look_of(node)._replace(**change))


class Flag(Stored[bool]):
    """A bit of the record's flags. `switches` says that it can change why a node is not drawn."""

    def __init__(self, bit: int, doc: str, *, inverted: bool = False, switches: bool = False) -> None:
        self._bit, self.__doc__, self._inverted, self._switches = bit, doc, inverted, switches

    def read(self, node: Handle) -> bool:
        return bool(read(node, fields.FLAGS)[0] & self._bit) != self._inverted

    def __set__(self, node: Handle, value: bool) -> None:
        admit(node)
        if checks.flag(value, self.name) != self.read(node):
            write(node, fields.FLAGS, read(node, fields.FLAGS)[0] ^ self._bit)
            if self._switches:
                node._sc_home.note_switch(node._sc_row)


class InLook(Stored[T]):
    """A field of the node's look. `check` takes a value and its name, and `show` what `check` returned."""

    def __init__(
        self, check: Callable[[Any, str], Any], show: Callable[[Any], T], doc: str, *, switches: bool = False
    ) -> None:
        self._check, self._show, self.__doc__, self._switches = check, show, doc, switches

    def read(self, node: Handle) -> T:
        return self._show(getattr(look_of(node), self.name))

    def __set__(self, node: Handle, value: Any) -> None:
        admit(node)
        old, new = getattr(look_of(node), self.name), self._check(value, self.name)
        if new != old:
            change_look(node, **{self.name: new})
            if self._switches and not (old and new):
                node._sc_home.note_switch(node._sc_row)


def checked_rect(value: Any, name: str) -> Rect | None:
    return None if value is None else tuple(checks.corners(value, name, 2).ravel().tolist())


def shown_rect(rect: Rect | None) -> NDArray[np.float64] | None:
    return None if rect is None else checks.read_only(np.reshape(rect, (2, 2)))


def checked_pair(value: Any, name: str) -> tuple[float, ...]:
    return checks.one_or_each(value, name, 2)
