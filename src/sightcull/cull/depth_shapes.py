"""The meshes that occluders are made of, listed so that one kernel call can draw any of them."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import compiler, depth_choose
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.depth_layout import MEAN_AREA, SHAPE, SUMMARY_LENGTH
from sightcull.assets.clusters import Clusters


class Shapes:
    """It copies no vertices or indices, but keeps those arrays alive. They must not change."""

    def __init__(self) -> None:
        self.records = aligned_zeros(0, SHAPE)
        self._arrays: dict[int, tuple[NDArray[Any], ...]] = {}
        self._free: list[int] = []  # a heap, so that numbers stay low

    def __len__(self) -> int:
        return len(self._arrays)

    def add(self, positions: NDArray[np.float32], clusters: Clusters) -> int:
        """Returns the number that an occluder's `shape` takes. Those of removed shapes are used again."""
        compiler.load(depth_choose)
        summaries = np.zeros((len(clusters.starts), SUMMARY_LENGTH), np.float32)
        arrays = (
            np.require(positions, np.float32, ["C", "A"]),
            np.require(clusters.indices, np.uint32, ["C", "A"]),
            clusters.starts.astype(np.uint32),
            summaries,
        )
        self.records = with_room(self.records, len(self._arrays) + 1)
        number = heapq.heappop(self._free) if self._free else len(self._arrays)
        self._arrays[number] = arrays
        self.records[number] = tuple(part for array in arrays for part in (array.ctypes.data, array.size))
        summaries[:-1, :MEAN_AREA] = clusters.boxes
        depth_choose.summarise(self.records, number, summaries)
        summaries[-1, :3], summaries[-1, 3:] = summaries[:-1, :3].min(axis=0), summaries[:-1, 3:].max(axis=0)
        return number

    def remove(self, number: int) -> None:
        """An occluder that still names it draws nothing."""
        if number not in self._arrays:
            raise KeyError(f"there is no shape {number}")
        self.records[number] = 0
        del self._arrays[number]
        heapq.heappush(self._free, number)
        # Only the last number's going can free the end of the table.
        if number + 1 == len(self._arrays) + len(self._free):
            used = max(self._arrays, default=-1) + 1
            self._free = sorted(free for free in self._free if free < used)
            if len(self.records) > 4 * used + 64:
                self.records = self.records[:used].copy()
