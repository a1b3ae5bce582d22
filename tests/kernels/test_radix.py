import math

import numba
import numpy as np
import pytest

from sightcull._kernels import radix


@numba.njit
def sort(records, start, stop, spare, buckets):
    radix.sort(records, start, stop, spare, buckets)


@numba.njit
def key_of_float(value):
    return radix.key_of_float(value)


@pytest.mark.parametrize("count", [0, 1, 2, 24, 25, 700])
def test_a_part_of_an_array_is_sorted_stably_whichever_bits_differ(count):
    random = np.random.default_rng(count)
    masks = [
        0,
        -1,
        3,
        -(2**63),
        2**62 | 1,
        *(0x1FF << shift for shift in range(55)),
        *random.integers(2**63, size=9),
    ]
    for mask in masks:
        records = np.zeros(count + 10, radix.KEYED)
        records["key"] = random.integers(-(2**63), 2**63, len(records)) & mask ^ random.integers(
            -(2**63), 2**63
        )
        records["first"], records["last"] = range(len(records)), random.integers(99, size=len(records))
        expected = records.copy()
        expected[3:-7] = records[3:-7][records["key"][3:-7].argsort(kind="stable")]
        sort(records, 3, 3 + count, np.zeros_like(records), np.full(radix.BUCKETS, -1, np.int32))
        assert np.array_equal(records, expected), hex(mask)


def test_the_keys_of_floats_are_in_their_order_and_both_zeros_tie():
    positive = [5e-324, 1e-300, 0.5, 1.0, math.nextafter(1, 2), 1e300, math.inf]
    keys = [key_of_float(value) for value in sorted([0.0, *positive, *(-each for each in positive)])]
    assert keys == sorted(set(keys))
    assert key_of_float(-0.0) == key_of_float(0.0)
