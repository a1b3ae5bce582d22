"""What each camera saw in its last frame, for `entered` and `exited`, and which cameras are active."""

import weakref
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.culling import Culling
from sightcull.scene.draft import Draft
from sightcull.scene.home import Handle, Home
from sightcull.scene.screens.feed import Feed

_NOTHING = np.zeros(0, np.int64)
_ACTIVE_STEPS = 30


class Setup(NamedTuple):
    """A scene's own settings."""

    ambient: tuple[float, ...] | None
    exposure: float
    shadow_budget: int
    cell_size: float | None


class Viewer(NamedTuple):
    """Who one cull is for."""

    camera: int  # its identity
    sights: "Sights"
    viewpoint: Viewpoint
    layers: int
    culling: Culling
    passive: bool


class _Sight(NamedTuple):
    camera: weakref.ref[Handle | Feed]
    identity: int
    ids: NDArray[np.int64]
    size: tuple[int, int]
    step: int


class Sights:
    """Keyed by `id`, because a subclass may redefine `hash`. An entry goes when its camera does."""

    def __init__(self) -> None:
        self._seen: dict[int, _Sight] = {}
        self.steps = 0  # that have begun
        self.cameras = 0  # that have ever culled, not counting feeds
        self._identities = 0

    def last(self, camera: Handle | Feed) -> tuple[int, NDArray[np.int64]]:
        """Its identity, from 1, and what it saw. Unlike an `id`, that number passes to no later camera."""
        entry = self._seen.get(id(camera))
        return (self._identities + 1, _NOTHING) if entry is None else (entry.identity, entry.ids)

    def remember(self, camera: Handle | Feed, ids: NDArray[np.int64], size: tuple[int, int]) -> None:
        seen, key = self._seen, id(camera)
        if key in seen:
            watcher, identity = seen[key][:2]
        else:
            self.cameras += not isinstance(camera, Feed)
            self._identities += 1
            watcher, identity = weakref.ref(camera, lambda _: seen.pop(key, None)), self._identities
        seen[key] = tuple.__new__(_Sight, (watcher, identity, ids, size, self.steps))

    def forget(self, feed: Feed) -> None:
        self._seen.pop(id(feed), None)

    def identities(self, home: Home) -> set[int]:
        """Those of the active cameras and feeds."""
        return {identity for _, identity, _ in self._active(home)}

    def active(self, home: Home) -> Iterator[tuple[Handle, tuple[int, int]]]:
        """Each camera that has culled lately and is in this home or free, with its picture's size."""
        return ((camera, size) for camera, _, size in self._active(home) if not isinstance(camera, Feed))

    def _active(self, home: Home) -> Iterator[tuple[Handle | Feed, int, tuple[int, int]]]:
        for watcher, identity, _, size, step in list(self._seen.values()):
            camera = watcher() if self.steps - step <= _ACTIVE_STEPS else None
            if camera is not None and (camera._sc_home is home or isinstance(camera._sc_home, Draft)):
                yield camera, identity, size
