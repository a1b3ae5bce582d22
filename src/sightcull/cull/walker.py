"""Walking a 2D tree for one view, and the scratch memory of that."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import flat_order, flat_walk, radix
from sightcull._kernels.arrays import aligned_zeros
from sightcull._kernels.flat_layout import AUTHORED_2D
from sightcull._kernels.piece_layout import CLIP
from sightcull._kernels.walk_layout import FINDINGS, LEVEL, LOOKOUT, SIGHTING
from sightcull._store.fields import DEFAULT_RECORD_2D
from sightcull.cull.hierarchy import Hierarchy

KERNELS = (flat_order, flat_walk)


class Found(NamedTuple):
    """The first fields of `walk_layout.FINDINGS`."""

    seen: int
    on_screen: int
    pieces: int
    expanses: int
    clips: int
    tested: int
    eligible: int


class Walker:
    """What a walk finds lies in its arrays until the next."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self.lookouts, self._findings = np.zeros(1, LOOKOUT), np.zeros(1, FINDINGS)
        self._blank = np.frombuffer(bytearray(DEFAULT_RECORD_2D), AUTHORED_2D)
        self._buckets, self._planes = np.empty(radix.BUCKETS, np.int32), np.empty((4, 4))
        self._hits = np.empty(0, np.int32)
        self._make_room(4096)

    def _make_room(self, count: int) -> None:
        kinds = LEVEL, SIGHTING, np.int32, CLIP, radix.KEYED, radix.KEYED
        *arrays, regions = *(aligned_zeros(count, kind) for kind in kinds), np.empty((count, 4))
        self._levels, self.sightings, self.expanses, self.clips, self.order, self._spare = arrays
        self.regions = regions

    def walk(self, looks: NDArray[np.void], lookout: tuple[Any, ...]) -> Found:
        """For a lookout with `hierarchy` the bounds must be refitted. It leaves the draw order in `order`."""
        hierarchy, store = self._hierarchy, self._hierarchy.store
        self.lookouts[0] = lookout
        if len(self._hits) < len(hierarchy.places):
            self._hits = np.empty(len(hierarchy.places), np.int32)
        while not flat_walk.walk(
            store.flats,
            store.resolved,
            store.links,
            looks,
            hierarchy.branches,
            hierarchy.blocks,
            hierarchy.tallies,
            self._blank,
            self.lookouts,
            self._findings,
            self._levels,
            self.sightings,
            self.expanses,
            self.clips,
            self.regions,
            self.order,
            self._spare,
            self._buckets,
            self._hits,
            self._planes,
            hierarchy.stack,
        ):
            self._make_room(len(self._levels) * 4)
        found = tuple.__new__(Found, self._findings.item()[:7])
        flat_order.final_order(self.sightings, found.seen, self.order, self._spare, self._buckets)
        return found
