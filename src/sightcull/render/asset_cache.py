"""GPU copies that live exactly as long as their assets."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Generic, TypeAlias, TypeVar

from sightcull.render.lock import discard

_Key: TypeAlias = tuple[int, Hashable]


class Copy(ABC):
    """One version of an asset on the GPU. It must not refer to the asset, which could then never die."""

    version: object = None  # None while it holds nothing usable
    last_picture = -1

    @abstractmethod
    def destroy(self) -> None: ...


C = TypeVar("C", bound=Copy)


class AssetCache(Generic[C]):
    """An asset has one copy of each kind, or more while one picture shows several of its versions."""

    def __init__(self, new_copy: Callable[[], C]) -> None:
        self._new_copy = new_copy
        self._entries: dict[_Key, tuple[list[C], weakref.ref[object]]] = {}
        self._crowded: set[_Key] = set()
        self._picture = 0

    def claim(self, asset: object, version: object, kind: Hashable = None) -> C:
        """The copy that holds `version`, or else one that the caller may overwrite with it."""
        key = id(asset), kind
        entry = self._entries.get(key)
        if entry is None:
            entry = self._entries[key] = [], weakref.ref(asset, lambda _: self._forget(key))
        copies = entry[0]
        for copy in copies:
            if copy.version == version:
                break
        else:
            spares = [copy for copy in copies if copy.last_picture != self._picture]
            if spares:
                copy = spares[0]
            else:
                if copies:
                    self._crowded.add(key)
                copies.append(copy := self._new_copy())
        copy.last_picture = self._picture
        return copy

    def end_picture(self) -> None:
        """Free the extra copies that this picture did not use."""
        for key in list(self._crowded):
            entry = self._entries.get(key)
            copies = [] if entry is None else entry[0]
            copies.sort(key=lambda copy: -copy.last_picture)
            while len(copies) > 1 and copies[-1].last_picture != self._picture:
                discard(copies.pop())
            if len(copies) <= 1:
                self._crowded.remove(key)
        self._picture += 1

    def _forget(self, key: _Key) -> None:
        """Called on whichever thread drops the asset."""
        entry = self._entries.pop(key, None)
        for copy in () if entry is None else entry[0]:
            discard(copy)

    def destroy(self) -> None:
        for key in self._entries.copy():
            self._forget(key)
