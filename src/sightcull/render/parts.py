"""Batches in which some instances are drawn in part."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from sightcull.render.native import Draw, DrawState

# Mesa's software drivers cut a draw into segments of this many triangles, and round the facing of a sliver
# another way if any triangle in its segment is clipped. So a part must have the whole mesh's segments.
_SOFTWARE_SEGMENT = 341


class Parts:
    def __init__(self, parts: Mapping[int, NDArray[np.int64]], *, software: bool) -> None:
        self._parts, self._segment = parts, _SOFTWARE_SEGMENT if software else 1
        self._places = sorted(parts)

    def draws(self, state: DrawState, start: int, stop: int, triangles: int) -> Iterator[Draw]:
        """The instances of a batch in their order. Whole ones that follow one another share a draw."""
        places = self._places
        for place in places[bisect_left(places, start) : bisect_left(places, stop)]:
            if place > start:
                yield state, start, place - start
            if ranges := self._ranges(place, triangles):
                yield state._replace(ranges=ranges), place, 1
            start = place + 1
        if stop > start:
            yield state, start, stop - start

    def _ranges(self, place: int, triangles: int) -> list[list[int]]:
        ranges: list[list[int]] = []
        for first, end in self._parts[place].tolist():
            first, end = first - first % self._segment, min(end + -end % self._segment, triangles)
            if ranges and first <= ranges[-1][1]:
                ranges[-1][1] = end
            else:
                ranges.append([first, end])
        return ranges


def call_count(draws: list[Draw]) -> int:
    return sum(len(state.ranges) if state.ranges else 1 for state, _, _ in draws)
