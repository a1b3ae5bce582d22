"""Levels of detail that will soon be drawn, so that a renderer can upload them a little at a time."""

from typing import NamedTuple

from sightcull.assets.material import MaterialVersion
from sightcull.assets.mesh import Mesh


class Arrival:
    """A renderer sets `is_uploaded`, from any thread. The scene draws the old level until then."""

    __slots__ = ("is_uploaded", "parts")

    def __init__(self, parts: list[tuple[Mesh, MaterialVersion | None]]) -> None:
        self.parts, self.is_uploaded = parts, False


class Arrivals(NamedTuple):
    """A renderer puts `number` in the mailbox. A scene that hears nothing waits for no upload."""

    number: int
    coming: tuple[Arrival, ...]
    loading_bytes: int  # of these, and of the levels that are still being read
    mailbox: list[int]  # of length 1
