"""Giving freed memory back to the system, which the GNU C library seldom does by itself.

`malloc_trim` frees the holes in its heaps, but not the end of a loading thread's. Only `free` does that, and
only above a threshold that grows to 64 MiB. So that is kept low while levels come and go.
"""

import ctypes
import os
import sys
from functools import cache
from typing import Any

# While loads go on, freed memory is soon used again, so only this much of it is worth the time.
_WHILE_BUSY, _AT_REST = 64 * 2**20, 2**20
_CULLS_LATE = 3  # by then the frames that showed a level have gone, and its copies on the GPU

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# Setting one threshold stops both from growing, so the usual values are those that they grow to.
_TIGHT, _USUAL, _USUAL_MMAP = 2**20, 64 * 2**20, 32 * 2**20


class Heap:
    def __init__(self) -> None:
        self._turnover = self._countdown = 0
        self._is_tight = False

    def note(self, size: int) -> None:
        """A level is about to come, which leaves scratch memory behind, or to go."""
        self._turnover += size
        if self._turnover >= _AT_REST and not self._is_tight:
            self._is_tight = True
            _set_threshold(_TIGHT)

    def tend(self, *, busy: bool) -> None:
        """Once a cull."""
        if self._countdown:
            self._countdown -= 1
            if not self._countdown:
                self.trim()
                if not (busy or self._turnover >= _AT_REST):
                    self.relax()
        elif self._turnover >= _WHILE_BUSY or (self._is_tight and not busy):
            self._turnover, self._countdown = 0, _CULLS_LATE

    def trim(self) -> None:
        if self._is_tight and (library := _gnu_library()) is not None:
            library.malloc_trim(0)

    def relax(self) -> None:
        """A low threshold would make a program's large temporary arrays slow."""
        if self._is_tight:
            self._is_tight = False
            _set_threshold(_USUAL)


def _set_threshold(size: int) -> None:
    is_tuned = "glibc.malloc" in os.environ.get("GLIBC_TUNABLES", "") or any(
        f"MALLOC_{name}_THRESHOLD_" in os.environ for name in ("TRIM", "MMAP")
    )
    if not is_tuned and (library := _gnu_library()) is not None:
        library.mallopt(_M_MMAP_THRESHOLD, _USUAL_MMAP)
        library.mallopt(_M_TRIM_THRESHOLD, size)


@cache
def _gnu_library() -> Any:
    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    return library if hasattr(library, "malloc_trim") and hasattr(library, "mallopt") else None
