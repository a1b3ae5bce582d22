"""A tile layer's cells, checked and put in a grid."""

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.tiles.cells import NUMBER
from sightcull.assets.tiles.grid import TileGrid
from sightcull.assets.tiles.layout import Layout
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.cells import decode_cells
from sightcull.formats.tiled.costs import cell_bytes
from sightcull.formats.tiled.numbering import Numbering
from sightcull.formats.tiled.source import Place

Block = tuple[int, int, NDArray[np.uint32]]  # the first column and row, and the cells

MISSING_TILE = "it uses tiles that none of the tilesets has, which are left out"
_FRAME_BYTES = 1000  # for each frame of each different cell in a layer
# One write to a grid costs as much as thousands of cells, so the chunks in such a square go in together.
_GATHERED_SIDE = 256


def read_grid(
    layer: schema.Layer, map: schema.Map, tiles: Numbering, layout: Layout, place: Place
) -> TileGrid:
    grid = TileGrid(tiles.tileset, layout)
    # Early versions let a layer start at another cell.
    with place.at("x and y"):
        left, top = (schema.typed(int(start), schema.Cell) for start in (layer.x, layer.y))
    near: dict[tuple[int, int], list[Block]] = {}
    for chunk in _chunks(layer, map, place):
        with place.at(f"the chunk at ({chunk.x}, {chunk.y})" if layer.chunks else ""):
            cells = _cells(chunk, layer, place)
        if cells.any():
            square = chunk.x // _GATHERED_SIDE, chunk.y // _GATHERED_SIDE
            near.setdefault(square, []).append((left + chunk.x, top + chunk.y, cells))
    known = {0}
    # In the order in which a grid keeps its cells, or each write would move all the earlier ones.
    for square in sorted(near, key=lambda square: layout.to_line(*square)[::-1]):
        for column, row, cells in _gathered(near[square], grid):
            grid.write(column, row, _without_missing(cells, tiles, known, place))
    return grid


def _chunks(layer: schema.Layer, map: schema.Map, place: Place) -> list[schema.Chunk]:
    if layer.chunks:
        return layer.chunks
    width = map.width if layer.width is None else layer.width
    height = map.height if layer.height is None else layer.height
    if layer.data.strip() if isinstance(layer.data, str) else layer.data:
        return [schema.Chunk(width=width, height=height, data=layer.data)]
    if width * height and not map.infinite:
        place.warn("it has no data, so it is empty")
    return []


def _cells(chunk: schema.Chunk, layer: schema.Layer, place: Place) -> NDArray[np.uint32]:
    width, height = chunk.width, chunk.height
    # Unpacking and sorting each make a copy.
    place.spend(cell_bytes(width, height), f"{width}x{height} cells", scratch=16 * width * height)
    return decode_cells(chunk.data or [], width, height, layer.encoding, layer.compression)


def _gathered(blocks: list[Block], grid: TileGrid) -> list[Block]:
    left, top = min(block[0] for block in blocks), min(block[1] for block in blocks)
    width = max(column + cells.shape[1] for column, _, cells in blocks) - left
    height = max(row + cells.shape[0] for _, row, cells in blocks) - top
    if len(blocks) == 1 or width * height > 8 * sum(cells.size for _, _, cells in blocks):
        return blocks
    whole = grid.read(left, top, width, height)
    for column, row, cells in blocks:
        whole[row - top : row - top + len(cells), column - left : column - left + cells.shape[1]] = cells
    return [(left, top, whole)]


def _without_missing(
    cells: NDArray[np.uint32], tiles: Numbering, known: set[int], place: Place
) -> NDArray[np.uint32]:
    different = np.unique(cells)
    place.spend(0, "its different tiles", scratch=_FRAME_BYTES * len(different))
    missing = []
    for cell in different.tolist():
        if cell & NUMBER and cell not in known:
            tile = tiles.get(cell & NUMBER)
            place.spend(_FRAME_BYTES * (1 + (len(tile.frames) if tile else 0)), "its different tiles")
            if tile is None:
                missing.append(cell)
            else:
                known.add(cell)
    if not missing:
        return cells
    place.warn(MISSING_TILE)
    return np.where(np.isin(cells, missing), np.uint32(0), cells)
