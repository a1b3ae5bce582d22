"""Tiled's rules for placing tiles, stated one cell at a time, and tiles of every awkward sort."""

import math

import numpy as np

from sightcull.assets.texture import Texture
from sightcull.assets.tiles.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, NUMBER, TURN_120
from sightcull.assets.tiles.grid import TileGrid
from sightcull.assets.tiles.layout import Layout
from sightcull.assets.tiles.tileset import Tile, Tileset

LAYOUTS = {
    **{
        order: Layout((12, 8), render_order=order)
        for order in ("right-down", "right-up", "left-down", "left-up")
    },
    "isometric": Layout((12, 8), orientation="isometric", render_order="left-up", origin=(30, 0)),
    "isometric, odd size": Layout((13, 7), orientation="isometric"),
    **{
        f"{orientation} {axis} {index}": Layout(
            size, orientation=orientation, stagger_axis=axis, stagger_index=index, hex_side=4
        )
        for orientation in ("staggered", "hexagonal")
        for axis in "xy"
        for index, size in (("odd", (12, 8)), ("even", (13, 9)))
    },
}

SHEET, TREE = Texture(np.zeros((32, 64), np.uint8)), Texture(np.zeros((90, 40), np.uint8))
TILES = {
    1: Tile(SHEET, (0, 0, 12, 8)),
    2: Tile(SHEET, (12, 8, 12, 8), offset=(-30, 21)),
    3: Tile(SHEET, (0, 0, 12, 8), frames=((1, 0.25), (70, 0.5), (9, 0.125), (2, 1))),
    4: Tile(SHEET, (0, 0, 12, 8), frames=((1, 0.5), (2, 0), (70, 1))),
    9: Tile(None, (0, 0, 12, 8)),
    70: Tile(TREE, (0, 0, 40, 90)),
    5000: Tile(TREE, (3, 4, 7, 30), offset=(1, 2), size=(12, 8)),
    NUMBER: Tile(TREE, (3, 4, 7, 30), offset=(1, 2), size=(12, 8), keep_aspect=True),
}
MIXED = Tileset._of(TILES, (12, 8))


def random_cells(rng, shape, *, filled=0.7, numbers=tuple(TILES)):
    cells = rng.choice(numbers, shape) | rng.integers(0, 16, shape) << 28
    return (cells * (rng.random(shape) < filled)).astype(np.uint32)


def as_dictionary(cells, column=0, row=0):
    return {(column + x, row + y): int(cell) for (y, x), cell in np.ndenumerate(cells)}


def grid_of(cells, layout, tileset=MIXED):
    grid = TileGrid(tileset, layout)
    for (column, row), cell in cells.items():
        grid.set(column, row, cell)
    return grid


def outline(layout, column, row):
    """A cell's corners, clockwise. Some may coincide."""
    width, height = layout.cell_size
    if layout.orientation == "orthogonal":
        left, top, tip_x, tip_y = column * width, row * height, 0, 0
    elif layout.orientation == "isometric":
        left, top = (column - row - 1) * width / 2, (column + row) * height / 2
        tip_x, tip_y = width / 2, height / 2
    else:
        side = layout.hex_side * (layout.orientation == "hexagonal")
        side_x, side_y = (side, 0) if layout.stagger_axis == "x" else (0, side)
        tip_x, tip_y = (width - side_x) // 2, (height - side_y) // 2
        width, height = 2 * tip_x + side_x, 2 * tip_y + side_y
        moved = 1 if layout.stagger_index == "odd" else 0
        if layout.stagger_axis == "x":
            left, top = column * (tip_x + side_x), row * height + (column % 2 == moved) * tip_y
        else:
            left, top = column * width + (row % 2 == moved) * tip_x, row * (tip_y + side_y)
    xs = (tip_x, width - tip_x, width, width, width - tip_x, tip_x, 0, 0)
    ys = (0, 0, tip_y, height - tip_y, height, height, height - tip_y, tip_y)
    return np.column_stack([xs, ys]) + np.add((left, top), layout.origin)


def _anchor(layout, cell):
    corners = outline(layout, *cell)
    return corners[:, 0].min(), corners[:, 1].max()


def _frame(tile, clock):
    if not tile.frames:
        return tile
    durations = [seconds or math.inf for _, seconds in tile.frames]
    time = clock % sum(durations)
    for (number, _), seconds in zip(tile.frames, durations, strict=True):
        if time < seconds:
            return TILES[number]
        time -= seconds
    raise AssertionError


def drawn(cells, layout, clock):
    """In draw order: each tile's texture, and where the corners of its region go in the layer's space."""
    order = layout.render_order if layout.orientation == "orthogonal" else "right-down"
    signs = (-1 if order.endswith("up") else 1, -1 if order.startswith("left") else 1)
    anchors = {where: _anchor(layout, where) for where, cell in cells.items() if cell & NUMBER}
    result = []
    for where in sorted(anchors, key=lambda where: tuple(np.multiply(anchors[where][::-1], signs))):
        cell = cells[where]
        tile = TILES[cell & NUMBER]
        frame = _frame(tile, clock)
        if frame.texture is None:
            continue
        size, texels = np.array(tile.size or tile.region[2:], float), np.array(frame.region[2:])
        scale = (size / texels).min() if frame.keep_aspect else size / texels
        centre = anchors[where] + size / 2 * (1, -1) + np.multiply(frame.offset, scale)
        mirror_x, mirror_y, degrees = cell & FLIP_X, cell & FLIP_Y, 0
        if layout.orientation == "hexagonal":
            degrees = 60 * bool(cell & FLIP_DIAGONAL) + 120 * bool(cell & TURN_120)
        elif cell & FLIP_DIAGONAL:
            mirror_x, mirror_y, degrees = mirror_y, not mirror_x, 90
            centre += (size[1] - size[0]) / 2
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        places = {}
        for corner in np.ndindex(2, 2):
            x, y = np.subtract(corner, 0.5) * texels * scale * (-1 if mirror_x else 1, -1 if mirror_y else 1)
            uv = tuple((frame.region[:2] + corner * texels).tolist())
            places[uv] = np.add(centre, (cos * x - sin * y, sin * x + cos * y))
        result.append((frame.texture, places))
    return result
