"""A stable sort of part of an array of keyed records, by their lowest digit first."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import lanes
from sightcull._kernels.arrays import array_type
from sightcull._kernels.compiler import helper

KEYED = np.dtype([("key", np.int64), ("first", np.int32), ("last", np.int32)], align=True)
Keyed: TypeAlias = Annotated[NDArray[np.void], array_type(KEYED)]

BUCKETS = 256
# Up to this many, insertion is quicker than clearing and summing the buckets.
_FEW = 24
_SIGN = -(2**63)


@helper
def key_of_float(value: float) -> Any:
    bits = np.float64(value + 0.0).view(np.int64)  # the sum turns minus zero into zero
    return bits ^ (bits >> 63 & ~_SIGN)


@helper
def sort(records: Any, start: int, stop: int, spare: Any, buckets: Any) -> None:
    """`spare` is as long as `records`. Digits in which no keys differ cost nothing."""
    varying, ordered = 0, True
    for i in range(start + 1, stop):
        varying |= records[i].key ^ records[start].key
        ordered &= records[i - 1].key <= records[i].key
    if ordered:
        return
    if stop - start <= _FEW:
        for i in range(start + 1, stop):
            spare[0], place = records[i], i
            while place > start and records[place - 1].key > spare[0].key:
                records[place] = records[place - 1]
                place -= 1
            records[place] = spare[0]
        return
    source, target, passes = records, spare, 0
    while varying:
        shift = min(lanes.first(varying), 56)
        varying &= ~((BUCKETS - 1) << shift)
        for digit in range(BUCKETS):
            buckets[digit] = 0
        for i in range(start, stop):
            buckets[(source[i].key ^ _SIGN) >> shift & BUCKETS - 1] += 1
        place = start
        for digit in range(BUCKETS):
            buckets[digit], place = place, place + buckets[digit]
        for i in range(start, stop):
            digit = (source[i].key ^ _SIGN) >> shift & BUCKETS - 1
            target[buckets[digit]] = source[i]
            buckets[digit] += 1
        source, target, passes = target, source, passes + 1
    if passes & 1:
        for i in range(start, stop):
            records[i] = spare[i]
