"""Which rows have lately been resolved, so that a backdrop need not look at the others."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import with_room

_MOST_ROWS, _MOST_ENTRIES = 1 << 16, 1024
# For so many rounds after it has spoiled a backdrop, a row is kept out of all.
_FICKLE_ROUNDS = 1024
NO_ROWS = np.zeros(0, np.int32)


class Journal:
    """Every change to a drawable reaches the index, which tells this. It forgets the oldest."""

    def __init__(self) -> None:
        self.serial = 0  # of the last entry
        self._entries: deque[NDArray[np.int32]] = deque()
        self._rows = 0
        self._answers: dict[int, NDArray[np.int32]] = {}  # most lights ask the same
        self._fickle_until = np.zeros(0, np.int64)

    def note(self, rows: NDArray[np.int32]) -> None:
        entries, self._answers = self._entries, {}
        # Counted first: after Ctrl-C, a count without its entry only makes answers too long.
        self.serial += 1
        entries.append(rows.copy())
        self._rows += len(rows)
        while entries and (self._rows > _MOST_ROWS or len(entries) > _MOST_ENTRIES):
            self._rows -= len(entries.popleft())

    def since(self, serial: int) -> NDArray[np.int32] | None:
        """The rows after that entry, ascending and once each. None if some are forgotten."""
        count = self.serial - serial
        if count > len(self._entries):
            return None
        if serial not in self._answers:
            self._answers[serial] = merged(NO_ROWS, *[self._entries[-1 - back] for back in range(count)])
        return self._answers[serial]

    def blame(self, rows: NDArray[np.int32], now: int) -> None:
        self._fickle_until = with_room(self._fickle_until, int(rows.max(initial=0)) + 1)
        self._fickle_until[rows] = now + _FICKLE_ROUNDS

    def are_fickle(self, rows: NDArray[np.int32], now: int) -> NDArray[np.bool_]:
        known = self._fickle_until
        return (rows < len(known)) & (known.take(rows, mode="clip") > now) if len(known) else rows < 0


def merged(*parts: NDArray[np.int32]) -> NDArray[np.int32]:
    """Ascending, and once each. `np.unique` takes several times as long."""
    rows = np.concatenate(parts)
    rows.sort()
    is_first = np.ones(len(rows), np.bool_)
    np.not_equal(rows[1:], rows[:-1], out=is_first[1:])
    return rows[is_first]
