"""Resolving a great many childless nodes on several threads, with the same outcome as on one."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import resolve

Put: TypeAlias = Callable[[NDArray[np.int32], NDArray[np.float64]], None]
# Calls a job on up to so many threads, and waits for all.
Run: TypeAlias = Callable[[Callable[[], None], int], None]

# A piece outlasts the waking of a thread, and two rounds' boxes still fit in the CPU's cache.
_PIECE, _PIECES = 8192, 8
ROUND = _PIECE * _PIECES


def resolve_leaves(run: Run, state: tuple[Any, ...], rows: NDArray[np.int32], put: Put) -> None:
    """`state` is what `resolve` takes before its scratch. A round's boxes are put during the next."""
    *nodes, counts, masks, tallies = state
    own_counts, own_tallies = np.repeat(counts[None], _PIECES, 0), np.zeros((_PIECES, len(masks)), np.int64)
    own_counts["in_tree"] = 0
    waiting, boxes = np.empty((_PIECES, resolve.WAITING), np.int32), np.empty((2, ROUND, 6))
    tasks: deque[Callable[[], None]] = deque()
    try:
        for turn, start in enumerate(range(0, len(rows), ROUND)):
            part, written = rows[start : start + ROUND], boxes[turn % 2]
            for k, first in enumerate(range(0, len(part), _PIECE)):
                piece = part[first : first + _PIECE], written[first:]
                arguments: tuple[Any, ...] = *nodes, own_counts[k], masks, own_tallies[k], waiting[k], *piece
                tasks.append(partial(resolve.resolve, *arguments))
            run(partial(_drain, tasks), len(tasks))
            tasks.append(partial(put, part, written))
        _drain(tasks)
    finally:
        counts["in_tree"] += own_counts["in_tree"].sum()
        tallies += own_tallies.sum(axis=0)


def _drain(tasks: deque[Callable[[], None]]) -> None:
    while tasks:
        task = None
        with suppress(IndexError):  # another thread was first
            task = tasks.popleft()
        if task is not None:
            task()
