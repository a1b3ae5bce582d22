"""Pixels that never change, of which a patched copy costs about the patch and not the image."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Copying a tile of this side takes about as long as the Python around it.
_TILE = 64


class Region(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Patchwork(NamedTuple):
    """An array and the tiles that cover parts of it. Copies share both, and neither is ever written to."""

    base: NDArray[np.uint8]
    tiles: dict[int, dict[int, NDArray[np.uint8]]]  # by row and then column, so that a patch copies few keys

    def read(self, region: Region) -> NDArray[np.uint8]:
        """A new array of the pixels in `region`."""
        x, y, width, height = region
        pixels = self.base[y : y + height, x : x + width].copy()
        for row, tile_rows, rows in _spans(y, height):
            if tiles := self.tiles.get(row):
                for column, tile_columns, columns in _spans(x, width):
                    if column in tiles:
                        pixels[rows, columns] = tiles[column][tile_rows, tile_columns]
        return pixels

    def patched(self, pixels: NDArray[np.uint8], x: int, y: int) -> "Patchwork":
        all_tiles = self.tiles.copy()
        for row, tile_rows, rows in _spans(y, pixels.shape[0]):
            tiles = all_tiles[row] = all_tiles.get(row, {}).copy()
            for column, tile_columns, columns in _spans(x, pixels.shape[1]):
                old = tiles.get(column)
                if old is None:
                    old = self.base[row * _TILE : (row + 1) * _TILE, column * _TILE : (column + 1) * _TILE]
                tile = tiles[column] = old.copy()
                tile[tile_rows, tile_columns] = pixels[rows, columns]
        return Patchwork(self.base, all_tiles)


def _spans(start: int, length: int) -> Iterator[tuple[int, slice, slice]]:
    """Each tile that a range meets, and their overlap as a part of the tile and as a part of the range."""
    for tile in range(start // _TILE, (start + length - 1) // _TILE + 1):
        edge = tile * _TILE
        low, high = max(start, edge), min(start + length, edge + _TILE)
        yield tile, slice(low - edge, high - edge), slice(low - start, high - start)
