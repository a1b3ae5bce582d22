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
    camera: weakref.ref[Handle]
    identity: int
    ids: NDArray[np.int64]
    size: tuple[int, int]
    step: int


class Sights:
    """Keyed by `id`, because a subclass may redefine `hash`. An entry goes when its camera does."""

    def __init__(self) -> None:
        self._seen: dict[int, _Sight] = {}
        self.steps = 0  # that have begun
        self.cameras = 0  # that have ever culled

    def last(self, camera: Handle) -> tuple[int, NDArray[np.int64]]:
        """Its identity, from 1, and what it saw. Unlike an `id`, that number passes to no later camera."""
        entry = self._seen.get(id(camera))
        return (self.cameras + 1, _NOTHING) if entry is None else (entry.identity, entry.ids)

    def remember(self, camera: Handle, ids: NDArray[np.int64], size: tuple[int, int]) -> None:
        seen, key = self._seen, id(camera)
        if key in seen:
            watcher, identity = seen[key][:2]
        else:
            self.cameras += 1
            watcher, identity = weakref.ref(camera, lambda _: seen.pop(key, None)), self.cameras
        seen[key] = tuple.__new__(_Sight, (watcher, identity, ids, size, self.steps))

    def identities(self, home: Home) -> set[int]:
        return {self.last(camera)[0] for camera, _ in self.active(home)}

    def active(self, home: Home) -> Iterator[tuple[Handle, tuple[int, int]]]:
        """Each camera that has culled lately and is in this home or free, with its picture's size."""
        for watcher, _, _, size, step in list(self._seen.values()):
            camera = watcher() if self.steps - step <= _ACTIVE_STEPS else None
            if camera is not None and (camera._sc_home is home or isinstance(camera._sc_home, Draft)):
                yield camera, size
