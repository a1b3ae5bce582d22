"""64-bit hashes of what a shadow depends on. Equal sums of them stand for equal sets of casters."""

from typing import Any

import numpy as np

from sightcull._kernels.compiler import helper

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
_HALF, _OTHER = np.uint64(32), np.uint64(29)


@helper
def with_word(mark: Any, word: Any) -> Any:
    """Two rounds, as one would let the signs of two numbers cancel."""
    mark = (mark ^ np.uint64(word)) * _ODD
    mark = (mark ^ mark >> _HALF) * _ODD
    return mark ^ mark >> _OTHER


@helper
def with_number(mark: Any, number: Any) -> Any:
    return with_word(mark, np.float64(number).view(np.uint64))


@helper
def with_matrix(mark: Any, matrix: Any) -> Any:
    """The rows are hashed side by side, which the CPU overlaps."""
    x = y = z = mark
    for k in range(4):
        x, y, z = with_number(x, matrix[0][k]), with_number(y, matrix[1][k]), with_number(z, matrix[2][k])
    return with_word(with_word(with_word(mark, x), y), z)
