"""A plane of integers, of which only the squares that are not all zero take memory."""

import copy
from bisect import bisect_left
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.tile_layout import KEY_BIAS, SHIFT, SIDE

_WITHIN = SIDE - 1


def _key(column: Any, band: Any) -> Any:
    return (band << 32) + column + KEY_BIAS


class Chunks:
    """The first `len(self)` of `keys` ascend, and `slots` has the place of each in `pool`.

    The other slots are free, and their squares hold zeros.
    """

    __slots__ = ("_count", "filled", "keys", "pool", "slots")

    def __init__(self) -> None:
        self.keys: NDArray[np.int64] = np.zeros(0, np.int64)
        self.slots: NDArray[np.int32] = np.zeros(0, np.int32)
        self.pool: NDArray[np.int32] = np.zeros((0, SIDE, SIDE), np.int32)
        self.filled = 0  # the values that are not zero
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def copy(self) -> Self:
        other = copy.copy(self)
        other._repack(self._count)
        return other

    def get(self, x: int, y: int) -> int:
        at, found = self._find(_key(x >> SHIFT, y >> SHIFT))
        return self.pool.item(self.slots.item(at), y & _WITHIN, x & _WITHIN) if found else 0

    def set(self, x: int, y: int, value: int) -> int:
        """Write a value, and give the one that it replaces."""
        key = _key(x >> SHIFT, y >> SHIFT)
        at, found = self._find(key)
        if not found:
            if not value:
                return 0
            self._insert(at, key)
        where = self.slots.item(at), y & _WITHIN, x & _WITHIN
        old: int = self.pool.item(where)
        self.pool[where] = value
        self.filled += (value != 0) - (old != 0)
        if old and not value and not np.count_nonzero(self.pool[where[0]]):
            self._delete(at)
        return old

    def read(self, column: int, band: int, columns: int, bands: int) -> NDArray[np.int32]:
        """A copy of a block of whole squares, as rows of values."""
        block = np.zeros((bands * SIDE, columns * SIDE), np.int32)
        if self._count:
            keys = _key(np.arange(column, column + columns), np.arange(band, band + bands)[:, None])
            at = np.searchsorted(self.keys[: self._count - 1], keys)
            found = self.keys[at] == keys
            _squares(block)[found] = self.pool[self.slots[at[found]]]
        return block

    def write(self, column: int, band: int, block: NDArray[np.int32]) -> None:
        """Replace a block of whole squares."""
        for down, squares in enumerate(_squares(block)):
            for across, square in enumerate(squares):
                key = _key(column + across, band + down)
                at, found = self._find(key)
                filled = int(np.count_nonzero(square))
                if filled and not found:
                    self._insert(at, key)
                if filled or found:
                    stored = self.pool[self.slots.item(at)]
                    self.filled += filled - int(np.count_nonzero(stored))
                    stored[:] = square
                    if not filled:
                        self._delete(at)

    def corners(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The first X and Y of each square, in the order of the keys."""
        keys = self.keys[: self._count]
        return ((keys & 0xFFFFFFFF) - KEY_BIAS) * SIDE, (keys >> 32) * SIDE

    def _find(self, key: int) -> tuple[int, bool]:
        keys = self.keys.data
        at = bisect_left(keys, key, 0, self._count)
        return at, at < self._count and keys[at] == key

    def _insert(self, at: int, key: int) -> None:
        count = self._count
        if count == len(self.keys):
            self._repack(count + count // 2 + 1)
        keys, slots = self.keys.data, self.slots.data
        free = slots[count]
        keys[at + 1 : count + 1], slots[at + 1 : count + 1] = keys[at:count], slots[at:count]
        keys[at], slots[at] = key, free
        self._count += 1

    def _delete(self, at: int) -> None:
        self._count = count = self._count - 1
        keys, slots = self.keys.data, self.slots.data
        freed = slots[at]
        keys[at:count], slots[at:count] = keys[at + 1 : count + 1], slots[at + 1 : count + 1]
        slots[count] = freed
        if count < len(keys) // 4:
            self._repack(2 * count)

    def _repack(self, capacity: int) -> None:
        count = self._count
        keys, pool = np.zeros(capacity, np.int64), np.zeros((capacity, SIDE, SIDE), np.int32)
        keys[:count] = self.keys[:count]
        self.pool.take(self.slots[:count], axis=0, out=pool[:count], mode="clip")  # "raise" would copy twice
        self.keys, self.slots, self.pool = keys, np.arange(capacity, dtype=np.int32), pool


def _squares(block: NDArray[np.int32]) -> NDArray[np.int32]:
    """A view of a block as rows of squares."""
    return block.reshape(len(block) // SIDE, SIDE, -1, SIDE).swapaxes(1, 2)
