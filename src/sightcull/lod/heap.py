"""Giving freed memory back to the system, which the GNU C library seldom does by itself."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache

# While loads go on, freed memory is soon used again, so only this much of it is worth the time.
_WHILE_BUSY, _AT_REST = 64 * 2**20, 2**20
_CULLS_LATE = 3  # by then the frames that showed a level have gone, and its copies on the GPU


class Heap:
    def __init__(self) -> None:
        self._turnover = self._countdown = 0

    def note(self, size: int) -> None:
        """A level has gone, or has come and left its scratch memory behind."""
        self._turnover += size

    def tend(self, *, busy: bool) -> None:
        """Once a cull."""
        if self._countdown:
            self._countdown -= 1
            if not self._countdown:
                _trimmer()(0)
        elif self._turnover >= (_WHILE_BUSY if busy else _AT_REST):
            self._turnover, self._countdown = 0, _CULLS_LATE

    def trim(self) -> None:
        if self._turnover >= _AT_REST:
            _trimmer()(0)


@cache
def _trimmer() -> Callable[[int], object]:
    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    return getattr(library, "malloc_trim", int)
