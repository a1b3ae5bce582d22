"""A stable sort of part of an array of integers or keyed records, by their lowest digit first."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import overload
from numpy.typing import NDArray

from sightcull._kernels import lanes
from sightcull._kernels.arrays import Int64s, array_type, int64, unsigned
from sightcull._kernels.compiler import helper, kernel

KEYED = np.dtype([("key", np.int64), ("first", np.int32), ("last", np.int32)], align=True)
Keyed: TypeAlias = Annotated[NDArray[np.void], array_type(KEYED)]

_WIDEST = 10
BUCKETS = 1 << _WIDEST
# Up to this many, insertion is quicker than clearing and summing the buckets.
_FEW = 24
_SIGN = -(2**63)


@helper
def key_of_float(value: float) -> Any:
    bits = np.float64(value + 0.0).view(np.int64)  # the sum turns minus zero into zero
    return bits ^ (bits >> 63 & ~_SIGN)


def _key(record: Any) -> Any:
    """An integer is its own key."""
    raise NotImplementedError


@overload(_key, jit_options={"forceinline": True, "_nrt": False})
def _key_by_type(record):  # type: ignore[no-untyped-def]  # Numba wants the same signature as the lambdas'
    return (lambda record: record) if isinstance(record, types.Integer) else (lambda record: record.key)


@helper
def _digit(record: Any, shift: int, mask: int) -> int:
    return unsigned(_key(record) ^ _SIGN) >> unsigned(shift) & unsigned(mask)


@helper
def sort(records: Any, start: int, stop: int, spare: Any, buckets: Any, bits: int) -> None:
    """`spare` is as long as `records`. Digits in which no keys differ cost nothing.

    Keys that differ only outside `bits` must be in order already.
    """
    varying, ordered = 0, True
    for i in range(start + 1, stop):
        key, before = _key(records[unsigned(i)]), _key(records[unsigned(i - 1)])
        varying, ordered = varying | key ^ before, ordered & (before <= key)
    if ordered:
        return
    if stop - start <= _FEW:
        for i in range(start + 1, stop):
            spare[0], place = records[i], i
            while place > start and _key(records[place - 1]) > _key(spare[0]):
                records[place] = records[place - 1]
                place -= 1
            records[place] = spare[0]
        return
    source, target, passes, varying = records, spare, 0, varying & bits
    while varying:
        # The bits that differ are shared evenly among the fewest passes that suit this many records.
        shift = lanes.first(varying)
        span, widest = min(64 - lanes.leading(varying) - shift, 63), _WIDEST if stop - start > 512 else 8
        rounds = (span + widest - 1) // widest
        mask = (1 << (span + rounds - 1) // rounds) - 1
        varying &= ~(mask << shift)
        for digit in range(mask + 1):
            buckets[digit] = 0
        for i in range(start, stop):
            buckets[_digit(source[unsigned(i)], shift, mask)] += 1
        place = start
        for digit in range(mask + 1):
            buckets[digit], place = place, place + buckets[digit]
        for i in range(start, stop):
            bucket = _digit(source[unsigned(i)], shift, mask)
            target[unsigned(buckets[bucket])] = source[unsigned(i)]
            buckets[bucket] += 1
        source, target, passes = target, source, passes + 1
    if passes & 1:
        for i in range(start, stop):
            records[unsigned(i)] = spare[unsigned(i)]


@kernel
def _sort_keys(keys: Int64s, spare: Int64s, buckets: Int64s, bits: int) -> None:
    sort(keys, int64(0), len(keys), spare, buckets, bits)


def sort_keys(keys: NDArray[np.int64], bits: int = -1) -> None:
    """NumPy's own sort takes up to seven times as long, depending on the CPU."""
    _sort_keys(keys, np.empty(len(keys), np.int64), np.empty(BUCKETS, np.int64), bits)
