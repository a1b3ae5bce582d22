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
    ids: NDArray[np.int64]
    size: tuple[int, int]
    step: int


class Sights:
    """Keyed by identity, because a subclass may redefine `hash`. An entry goes when its camera does."""

    def __init__(self) -> None:
        self._seen: dict[int, _Sight] = {}
        self.steps = 0  # that have begun
        self.any_yet = False

    def last(self, camera: Handle) -> NDArray[np.int64]:
        entry = self._seen.get(id(camera))
        return _NOTHING if entry is None else entry.ids

    def remember(self, camera: Handle, ids: NDArray[np.int64], size: tuple[int, int]) -> None:
        seen, key = self._seen, id(camera)
        watcher = seen[key].camera if key in seen else weakref.ref(camera, lambda _: seen.pop(key, None))
        seen[key], self.any_yet = tuple.__new__(_Sight, (watcher, ids, size, self.steps)), True

    def identities(self, home: Home) -> set[int]:
        return {id(camera) for camera, _ in self.active(home)}

    def active(self, home: Home) -> Iterator[tuple[Handle, tuple[int, int]]]:
        """Each camera that has culled lately and is in this home or free, with its picture's size."""
        for watcher, _, size, step in list(self._seen.values()):
            camera = watcher() if self.steps - step <= _ACTIVE_STEPS else None
            if camera is not None and (camera._sc_home is home or isinstance(camera._sc_home, Draft)):
                yield camera, size
