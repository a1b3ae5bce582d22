"""Runs of records in one array, which are handed out and given back."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sightcull._kernels.arrays import aligned_zeros, with_room


class Runs:
    """Record 0 is never handed out. `array` is replaced when it grows."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.array = aligned_zeros(1, dtype)
        self.used = 1
        self._free: defaultdict[int, list[int]] = defaultdict(list)  # starts, by room

    def take(self, length: int, count: int) -> NDArray[np.int64]:
        """The starts of `count` runs, which may hold anything."""
        if not length:
            return np.zeros(count, np.int64)
        room = _room(length)
        free = self._free[room]
        kept = max(0, len(free) - count)
        end = self.used + (count - (len(free) - kept)) * room
        self.array = with_room(self.array, end)
        starts = np.concatenate([np.sort(np.array(free[kept:], np.int64)), np.arange(self.used, end, room)])
        self.used = end
        del free[kept:]
        return starts

    def fill(self, starts: NDArray[Any], runs: NDArray[Any]) -> None:
        """`runs` has a row for each start, or is one run for all."""
        whole = np.dtype((np.void, runs.itemsize))  # bytes copy much faster than fields
        self.array.view(whole)[starts[:, None] + np.arange(runs.shape[-1])] = runs.view(whole)

    def add_each(self, runs: NDArray[Any]) -> NDArray[np.int64]:
        """Store each row of a table, and return their starts."""
        starts = self.take(runs.shape[1], len(runs))
        self.fill(starts, runs)
        return starts

    def add(self, records: NDArray[Any]) -> int:
        start = int(self.take(len(records), 1)[0])
        self.array[start : start + len(records)] = records
        return start

    def give_back(self, start: int, length: int) -> None:
        if length:
            self._free[_room(length)].append(start)

    def give_back_each(self, starts: NDArray[Any], lengths: NDArray[Any]) -> None:
        for length in set(lengths.tolist()) - {0}:
            self._free[_room(length)] += starts[lengths == length].tolist()


def _room(length: int) -> int:
    """Rounded up by less than a quarter, so that runs of nearly the same length can take turns."""
    step = 1 << max(0, length.bit_length() - 3)
    return -(-length // step) * step
