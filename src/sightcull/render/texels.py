"""From an image's pixels to the texels that the GPU gets."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sightcull.geometry.color import to_linear, to_srgb

_TEXELS_AT_ONCE = 1 << 16  # so that the temporary arrays stay in the CPU's cache


def premultiply(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A copy with linear light multiplied by alpha, in sRGB again. Opaque pixels keep their bytes."""
    texels = pixels.copy().reshape(-1, 4)
    for start in range(0, len(texels), _TEXELS_AT_ONCE):
        part = texels[start : start + _TEXELS_AT_ONCE]
        alpha = part[:, 3].astype(np.uint16)
        if alpha.min() < 255:
            alpha <<= 8
            for channel in part.T[:3]:
                channel[:] = _products().take(alpha | channel)
    return texels.reshape(pixels.shape)


@cache
def _products() -> NDArray[np.uint8]:
    """The premultiplied byte, at 256 times alpha plus the straight byte."""
    steps = np.arange(256) / 255
    products: NDArray[np.uint8] = np.rint(255 * to_srgb(np.outer(steps, to_linear(steps)))).astype(np.uint8)
    return products.ravel()
