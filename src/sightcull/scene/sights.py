"""What each camera saw in its last frame, for `entered` and `exited`."""

import weakref

import numpy as np
from numpy.typing import NDArray

from sightcull.scene.node import Node

_NOTHING = np.zeros(0, np.int64)


class Sights:
    """Keyed by identity, because a subclass may redefine `hash`. An entry goes when its camera does."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[weakref.ref[Node], NDArray[np.int64]]] = {}

    def last(self, camera: Node) -> NDArray[np.int64]:
        entry = self._seen.get(id(camera))
        return _NOTHING if entry is None else entry[1]

    def remember(self, camera: Node, ids: NDArray[np.int64]) -> None:
        seen, key = self._seen, id(camera)
        watcher = seen[key][0] if key in seen else weakref.ref(camera, lambda _: seen.pop(key, None))
        seen[key] = watcher, ids
