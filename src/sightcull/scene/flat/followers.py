"""The one way in which bounds learn of changes elsewhere."""

from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

from sightcull.assets.image import Image


class Arrival(NamedTuple):
    """A source that is pushed when the node with this `id` joins the scene."""

    node: int


class Followers:
    """A look follows sources: images, rows and arrivals. A source that changes is pushed, by any thread."""

    def __init__(self) -> None:
        self._looks: dict[Hashable, set[int]] = {}
        self._sources: dict[int, frozenset[Hashable]] = {}
        self.pushed: set[Hashable] = set()

    def __bool__(self) -> bool:
        return bool(self._looks)

    def of(self, source: Hashable) -> Collection[int]:
        return self._looks.get(source, ())

    def follow(self, look: int, sources: Iterable[Hashable]) -> frozenset[Hashable]:
        """Replace what a look follows. Returns the sources that it did not follow before."""
        if self._sources.get(look) is sources:
            return frozenset()
        old, new = self._sources.pop(look, frozenset()), frozenset(sources)
        if new:
            self._sources[look] = new
        for source in old - new:
            self._looks[source].remove(look)
            if not self._looks[source]:
                del self._looks[source]
        for source in new - old:
            self._looks.setdefault(source, set()).add(look)
            if isinstance(source, Image):
                source.watch(self)
        return new - old

    def push(self, source: Hashable) -> None:
        if source in self._looks:
            self.pushed.add(source)

    def take(self) -> list[int]:
        """The looks whose sources were pushed since the last call."""
        looks: set[int] = set()
        while self.pushed:
            looks.update(self.of(self.pushed.pop()))
        return sorted(looks)

    def put_back(self, looks: Iterable[int]) -> None:
        """Undo a `take`."""
        for look in looks:
            self.pushed.update(self._sources.get(look, ()))
