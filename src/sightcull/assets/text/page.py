"""One texture of an atlas, packed in shelves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.texture import Texture

LONGEST_SIDE = 2048  # every GPU takes this


@dataclass(slots=True)
class _Shelf:
    top: int
    height: int
    used: int = 0


class Page:
    """It doubles before it counts as full, because text on one texture is one draw call.

    Parts address it in texels, so growing moves nothing. Its sides are powers of two, which divide exactly.
    """

    __slots__ = ("_bottom", "_shelves", "texture")

    def __init__(self, least_side: int) -> None:
        side = min(1 << (least_side - 1).bit_length(), LONGEST_SIDE)
        # A mipmap would mix a glyph with whatever landed beside it.
        self.texture = Texture(np.zeros((side, side, 4), np.uint8), wrap="clamp", mipmaps=False)
        self._shelves: list[_Shelf] = []
        self._bottom = 0

    def add(self, pixels: NDArray[np.uint8]) -> tuple[int, int] | None:
        """Store the pixels and tell where, or None if there is no room."""
        height, width = pixels.shape[:2]
        size = self.texture.size
        while (shelf := self._shelf_for(width, height, size)) is None:
            if size[1] == LONGEST_SIDE:
                return None
            size = (size[0] * 2, size[1]) if size[0] == size[1] else (size[0], size[1] * 2)
        if size != self.texture.size:
            old, grown = self.texture.pixels, np.zeros((size[1], size[0], 4), np.uint8)
            grown[: old.shape[0], : old.shape[1]] = old
            self.texture.update(grown)
        place = shelf.used, shelf.top
        shelf.used += width
        self.texture.update(pixels, at=place)
        return place

    def _shelf_for(self, width: int, height: int, size: tuple[int, int]) -> _Shelf | None:
        roomy = (shelf for shelf in self._shelves if shelf.height >= height and shelf.used + width <= size[0])
        best = min(roomy, key=lambda shelf: shelf.height, default=None)
        wasteful = best is None or 2 * best.height > 3 * height
        if wasteful and width <= size[0] and self._bottom + height <= size[1]:
            best = _Shelf(self._bottom, height)
            self._shelves.append(best)
            self._bottom += height
        return best
