"""The texture of setts and paving slabs."""

import numpy as np

from sightcull.assets.texture import Texture

STONES, _TEXELS_A_STONE = 16, 16  # along each side of a texture


def stones(random: np.random.Generator, variety: float) -> Texture:
    """Every second row is shifted by half a stone."""
    y, x = np.indices((STONES * _TEXELS_A_STONE,) * 2)
    row, down = np.divmod(y, _TEXELS_A_STONE)
    column, across = np.divmod(x + row % 2 * _TEXELS_A_STONE // 2, _TEXELS_A_STONE)
    tints = 1 - variety * random.random((STONES, STONES))[row, column % STONES]
    return Texture(np.where((down == 0) | (across == 0), 0.68, tints) - 0.04 * random.random(x.shape))
