"""Arithmetic on eight pixels. Each is four premultiplied bytes: blue lowest, then green, red and alpha.

Channels are worked on as 16-bit numbers, first all the even bytes and then all the odd ones, because
splitting them that way takes no shuffle.
"""

from typing import Any

from llvmlite import ir
from numba import types

from sightcull._kernels.raster_lanes import WIDTH, WORDS
from sightcull._kernels.simd import Vector, operation, shuffle

WHOLE = 256  # the weight of all of a texel
CHANNELS = Vector(types.uint16, 4 * WIDTH)

_PAIRS = ir.VectorType(ir.IntType(16), 2 * WIDTH)
_PRODUCTS = ir.VectorType(ir.IntType(32), 4 * WIDTH)
_all = CHANNELS.llvm


def _split(builder: Any, words: Any) -> Any:
    pairs = builder.bitcast(words, _PAIRS)
    even, odd = builder.and_(pairs, _PAIRS(255)), builder.lshr(pairs, _PAIRS(8))
    return shuffle(builder, even, odd, list(range(4 * WIDTH)))


def _join(builder: Any, channels: Any) -> Any:
    """The high bytes."""
    even, odd = (
        shuffle(builder, channels, channels, list(range(start, start + 2 * WIDTH)))
        for start in (0, 2 * WIDTH)
    )
    pairs = builder.or_(builder.lshr(even, _PAIRS(8)), builder.and_(odd, _PAIRS(0xFF00)))
    return builder.bitcast(pairs, WORDS.llvm)


def _for_each_channel(builder: Any, words: Any) -> Any:
    pairs = builder.bitcast(builder.or_(words, builder.shl(words, WORDS.llvm(16))), _PAIRS)
    return shuffle(builder, pairs, pairs, list(range(2 * WIDTH)) * 2)


def _high_half(builder: Any, left: Any, right: Any) -> Any:
    products = builder.mul(builder.zext(left, _PRODUCTS), builder.zext(right, _PRODUCTS))
    return builder.trunc(builder.lshr(products, _PRODUCTS(16)), _all)


def _scaled(builder: Any, words: Any, factors: Any) -> Any:
    """`words * factors / 255`, rounded exactly (Blinn, "Three Wrongs Make a Right")."""
    products = builder.add(builder.mul(_split(builder, words), factors), _all(128))
    return _join(builder, builder.add(products, builder.lshr(products, _all(8))))


@operation(WORDS, WORDS, WORDS)
def tinted(builder: Any, words: Any, tint: Any) -> Any:
    return _scaled(builder, words, _split(builder, tint))


@operation(WORDS, WORDS, WORDS)
def over(builder: Any, above: Any, below: Any) -> Any:
    uncovered = builder.lshr(builder.not_(above), WORDS.llvm(24))
    return builder.add(above, _scaled(builder, below, _for_each_channel(builder, uncovered)))


@operation(CHANNELS, WORDS, WORDS, WORDS)
def mix(builder: Any, first: Any, second: Any, weights: Any) -> Any:
    """With `weights`, from 0 to WHOLE, of the second. The result keeps 8 more bits for `mix_again`."""
    share = _for_each_channel(builder, weights)
    rest = builder.sub(_all(WHOLE), share)
    return builder.add(builder.mul(_split(builder, first), rest), builder.mul(_split(builder, second), share))


@operation(WORDS, CHANNELS, CHANNELS, WORDS)
def mix_again(builder: Any, first: Any, second: Any, weights: Any) -> Any:
    """Two results of `mix`, with `weights` that are under WHOLE."""
    share = builder.shl(_for_each_channel(builder, weights), _all(8))
    total = builder.add(_high_half(builder, first, builder.not_(share)), _high_half(builder, second, share))
    return _join(builder, builder.add(total, _all(129)))  # a half, and what the two products dropped
