"""Which parts of an image changed when, in memory that no number of patches adds to."""

import numpy as np

from sightcull.assets.patchwork import Region

# The side of a block. Its number takes 3% of the memory that its pixels do.
_BLOCK = 8


class Changes:
    """For each block of pixels, the last of the versions `first` to `last` that patched it."""

    __slots__ = ("_blocks", "_first", "_last", "_rows", "_size")

    def __init__(self, size: tuple[int, int], first: int) -> None:
        self._size = size
        self._first = self._last = first
        self._blocks = np.zeros((-(-size[1] // _BLOCK), -(-size[0] // _BLOCK)), np.int64)
        self._rows = np.zeros(len(self._blocks), np.int64)  # the largest number in each row of blocks

    def record(self, region: Region, number: int) -> None:
        x, y, width, height = region
        rows = slice(y // _BLOCK, (y + height - 1) // _BLOCK + 1)
        self._blocks[rows, x // _BLOCK : (x + width - 1) // _BLOCK + 1] = number
        self._rows[rows] = self._last = number

    def between(self, one: int, other: int) -> list[Region] | None:
        """Disjoint regions that hold all that differs between two versions, or None if that is not known.

        Numbers only grow, so a patch that another thread makes meanwhile can only add to the answer.
        """
        older, newer = sorted((one, other))
        if older < self._first or newer > self._last:
            return None
        rows = np.flatnonzero(self._rows > older)
        edges = np.diff(self._blocks[rows] > older, axis=1, prepend=False, append=False)
        places, columns = np.nonzero(edges)
        runs = np.column_stack([rows[places[::2]], columns[::2], columns[1::2]]) * _BLOCK
        tops: dict[tuple[int, int, int], int] = {}
        for top, left, right in runs.tolist():  # a run joins the rectangle that ends right above it
            tops[left, right, top + _BLOCK] = tops.pop((left, right, top), top)
        width, height = self._size
        return [
            Region(left, top, min(right, width) - left, min(bottom, height) - top)
            for (left, right, bottom), top in tops.items()
        ]
