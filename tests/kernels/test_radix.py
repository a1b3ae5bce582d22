import numpy as np
import pytest

from sightcull._kernels import compiler, radix


@pytest.mark.parametrize("count", [0, 1, 24, 25, 513, 5000])
@pytest.mark.parametrize("bits", [3, 17, 40, 63])
def test_keys_come_out_as_numpy_sorts_them(count, bits):
    compiler.load(radix)
    keys = np.random.default_rng(count + bits).integers(-(2**bits), 2**bits, count)
    expected = np.sort(keys)
    radix.sort_keys(keys)
    assert np.array_equal(keys, expected)


@pytest.mark.parametrize("count", [20, 2000])
def test_bits_that_ascend_already_can_be_left_out(count):
    compiler.load(radix)
    keys = np.random.default_rng(0).integers(-50, 50, count) << 32 | np.arange(count)
    expected = np.sort(keys)
    radix.sort_keys(keys, -1 << 32)
    assert np.array_equal(keys, expected)
