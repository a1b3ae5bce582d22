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


def shrink(pixels: NDArray[np.uint8], limit: int, srgb: bool, *, by_alpha: bool) -> NDArray[np.uint8]:
    """Each side that is above `limit` divided by a whole number, a row at a time to bound the memory.

    `by_alpha` weights straight colour by its alpha.
    """
    rows, columns = (
        np.linspace(0, side, -(-side // -(-side // limit)) + 1).round().astype(int)
        for side in pixels.shape[:2]
    )
    linear = to_linear(np.arange(256, dtype=np.float32) / 255)
    small = np.empty((len(rows) - 1, len(columns) - 1, 4), np.uint8)
    for row in range(len(small)):
        band = pixels[rows[row] : rows[row + 1]]
        values = band / np.float32(255)
        if srgb:
            values[..., :3] = linear[band[..., :3]]
        if by_alpha:
            values[..., :3] *= values[..., 3:]
        means = np.add.reduceat(values.mean(axis=0), columns[:-1]) / np.diff(columns)[:, None]
        if by_alpha:
            means[:, :3] /= np.maximum(means[:, 3:], 1e-12)
        if srgb:
            means[:, :3] = to_srgb(means[:, :3])
        small[row] = np.rint(means * 255)
    return small
