"""Packing rectangles of baked light into a few textures.

No vertex reads beyond the centres of its rectangle's outer texels, and there are no mipmaps. So filtering
never reaches a neighbour, and the rectangles need no borders.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.texture import Texture
from sightcull.formats.allowance import Allowance
from sightcull.formats.bsp.lumps import runs, starts
from sightcull.formats.bsp.surfaces import BakedLight
from sightcull.geometry.color import to_linear, to_srgb

LARGEST_BLOCK = 1024
_LARGEST_PAGE = 4096

# The games multiply sRGB numbers, and we multiply linear light. The two agree exactly for a texel of this
# value, which is typical of their textures, and closely for the others.
_TYPICAL = 0.25
_GAINS = to_linear(_TYPICAL * np.arange(256) / 128) / to_linear(_TYPICAL)
LIGHT_STRENGTH = float(_GAINS[-1])
_STORED = np.rint(255 * to_srgb(_GAINS / LIGHT_STRENGTH)).astype(np.uint8)


class Atlas(NamedTuple):
    pages: list[Texture]
    page_of: NDArray[np.intp]  # for each vertex, or -1
    uvs: NDArray[np.float64]


def packed(light: BakedLight, allowance: Allowance) -> Atlas:
    if not len(light.sizes):
        return Atlas([], light.block_of, np.zeros((len(light.block_of), 2)))
    widths, heights = light.sizes.T
    side = min(_LARGEST_PAGE, 2 * int(light.sizes.max()) + math.isqrt(len(light.texels)))
    order = np.argsort(-heights, kind="stable")
    shelf_of, left, top = np.empty((3, len(order)), np.intp)
    shelf_of[order], left[order] = _in_rows(widths[order], side)
    shelf_heights = heights[order][left[order] == 0]
    page_of, top = (each[shelf_of] for each in _in_rows(shelf_heights, _LARGEST_PAGE))
    shape = int(page_of.max()) + 1, int((top + heights).max()), int((left + widths).max())
    allowance.spend(11 * math.prod(shape), "the light maps")

    pixels = np.zeros((*shape, 3), np.uint8)
    block, row = runs(heights)
    row_starts = (page_of[block] * shape[1] + top[block] + row) * shape[2] + left[block]
    targets = np.repeat(row_starts - starts(widths[block]), widths[block]) + np.arange(len(light.texels))
    pixels.view("V3").ravel()[targets] = _STORED.take(light.texels).view("V3").ravel()
    pages = [Texture(page, wrap="clamp", mipmaps=False).mapped(uv_set=1) for page in pixels]

    block = light.block_of
    inside = np.clip(np.nan_to_num(light.places), 0, light.sizes[block] - 1)
    uvs = (np.column_stack([left, top])[block] + inside + 0.5) / (shape[2], shape[1])
    return Atlas(pages, np.where(block < 0, -1, page_of[block]), uvs)


def _in_rows(lengths: NDArray[np.intp], room: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each item's row, and its start in that. A row takes all that start early enough for any to fit."""
    firsts = starts(lengths)
    rows = firsts // (room - lengths.max())
    return rows, firsts - firsts[rows.searchsorted(rows)]
