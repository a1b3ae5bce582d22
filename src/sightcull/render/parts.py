"""Batches in which some instances are drawn in part."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from sightcull.render.native import Draw, DrawState


class Parts:
    def __init__(self, parts: Mapping[int, NDArray[np.int64]]) -> None:
        self._parts = parts
        self._places = sorted(parts)

    def draws(self, state: DrawState, start: int, stop: int) -> Iterator[Draw]:
        """The instances of a batch in their order. Whole ones that follow one another share a draw."""
        places = self._places
        for place in places[bisect_left(places, start) : bisect_left(places, stop)]:
            if place > start:
                yield state, start, place - start
            if ranges := self._parts[place].tolist():
                yield state._replace(ranges=ranges), place, 1
            start = place + 1
        if stop > start:
            yield state, start, stop - start


def call_count(draws: list[Draw]) -> int:
    return sum(len(state.ranges) if state.ranges else 1 for state, _, _ in draws)
