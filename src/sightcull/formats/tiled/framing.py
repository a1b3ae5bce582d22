"""A map's layout, and the rectangle that a picture of the whole map shows."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import Any

from sightcull.assets.document2d import Pair
from sightcull.assets.figure import Rect
from sightcull.assets.tiles.grid import TileGrid
from sightcull.assets.tiles.layout import Layout
from sightcull.assets.tiles.palette import union
from sightcull.errors import BadValueError, FormatError
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.source import Place

_CHUNK = 16  # Tiled grows an infinite map by squares of this many cells, whatever size it saves them in


def layout_of(map: schema.Map, place: Place) -> Layout:
    orientation: Any = map.orientation
    if orientation == "oblique":
        place.warn("the skew of an oblique map is not applied, so it is drawn as orthogonal")
        orientation = "orthogonal"
    try:
        return Layout(
            (map.tilewidth, map.tileheight),
            orientation=orientation,
            render_order=map.renderorder,
            stagger_axis=map.staggeraxis,
            stagger_index=map.staggerindex,
            hex_side=map.hexsidelength,
            origin=(map.height * map.tilewidth // 2 if orientation == "isometric" else 0, 0),
        )
    except BadValueError as error:
        raise FormatError(str(error)) from None


def cells_rect(map: schema.Map, layout: Layout, grids: Iterable[TileGrid]) -> Rect:
    """What holds the map's cells, before any layer's offset."""
    if not map.infinite:
        return _rect(layout, 0, 0, map.width, map.height)
    blocks = (grid.used() for grid in grids if grid.count)
    used: list[Rect] = [(x, y, x + width, y + height) for x, y, width, height in blocks]
    if not used:
        return _rect(layout, 0, 0, 1, 1)
    left, top, right, bottom = reduce(union, used)
    column, row = (_CHUNK * math.floor(side / _CHUNK) for side in (left, top))
    end_column, end_row = (_CHUNK * math.ceil(side / _CHUNK) for side in (right, bottom))
    return _rect(layout, column, row, end_column - column, end_row - row)


def widened(rect: Rect, offsets: Iterable[Pair]) -> Rect:
    """By whole pixels, so that it also holds itself at each of the offsets."""
    xs, ys = zip((0, 0), *offsets, strict=True)
    margins = math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))
    left, top, right, bottom = (side + margin for side, margin in zip(rect, margins, strict=True))
    return left, top, right, bottom


def _rect(layout: Layout, column: int, row: int, columns: int, rows: int) -> Rect:
    if not (columns and rows):
        return 0.0, 0.0, 0.0, 0.0
    # Odd isometric cells lie on half pixels, which a picture shows to the right and below.
    left, top, right, bottom = (float(math.ceil(side)) for side in layout.rect(column, row, columns, rows))
    return left, top, right, bottom
