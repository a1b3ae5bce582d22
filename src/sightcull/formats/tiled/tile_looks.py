"""What all objects with the same tile, flips and size have in common."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sightcull.assets.document2d import Frame, Pair, Picture
from sightcull.assets.map_shape import MapShape
from sightcull.assets.tiles.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, NUMBER, TURN_60, TURN_120
from sightcull.assets.tiles.layout import Layout
from sightcull.assets.tiles.tileset import Tile
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.numbering import Numbering
from sightcull.formats.tiled.shapes import POINT_BYTES, Points, box, moved, turned, vectors

_FRAME_BYTES = 400


class TileLook(NamedTuple):
    picture: Picture | None
    rotation: float  # which the tile's flags add to the object's
    box: Points
    collision: tuple[MapShape, ...]
    class_name: str
    properties: Mapping[str, Any]
    cost: int  # bytes of the allowance


def tile_look(placed: schema.Object, tiles: Numbering, layout: Layout) -> TileLook | None:
    """None if no tileset has the object's tile."""
    number = placed.gid & NUMBER
    tile = tiles.get(number)
    if tile is None:
        return None
    texels_x, texels_y = tile.region[2] or 1, tile.region[3] or 1
    width, height = placed.width or texels_x, placed.height or texels_y
    across, down = _alignment(tiles.find(number)[0].alignment, layout)
    scale_x, scale_y = width / texels_x, height / texels_y
    if tile.keep_aspect:
        scale_x = scale_y = min(scale_x, scale_y)
    degrees, flip_x, flip_y = _pose(placed.gid, layout)
    # A tile that lies on its side keeps its bottom left corner.
    shift = (height - width) / 2 if degrees == 90 else 0
    middle_x = (0.5 - across) * width + tile.offset[0] * scale_x + shift
    middle_y = (0.5 - down) * height + tile.offset[1] * scale_y + shift
    ((middle_x, middle_y),) = turned([(middle_x, middle_y)], -degrees)

    size = abs(texels_x * scale_x), abs(texels_y * scale_y)
    flip_x, flip_y = flip_x ^ (scale_x < 0), flip_y ^ (scale_y < 0)
    frames, loop = _frames(tile, tiles)
    picture = None
    if frames and min(size) > 2**-20:
        pivot = 0.5 - middle_x / size[0], 0.5 - middle_y / size[1]
        picture = Picture(frames, size, pivot, (flip_x, flip_y), loop=loop)

    step_x, step_y = abs(scale_x) * (-1 if flip_x else 1), abs(scale_y) * (-1 if flip_y else 1)
    start_x, start_y = middle_x - step_x * texels_x / 2, middle_y - step_y * texels_y / 2
    collision = tuple(
        replace(shape, points=vectors((start_x + step_x * x, start_y + step_y * y) for x, y in shape.points))
        for shape in tiles.collision(number)
    )
    return TileLook(
        picture=picture,
        rotation=math.radians(degrees),
        box=vectors(turned(moved(box(width, height), -across * width, -down * height), -degrees)),
        collision=collision,
        class_name=tiles.class_name(number),
        properties=tile.properties,
        cost=_FRAME_BYTES * len(tile.frames) + POINT_BYTES * sum(2 + len(each.points) for each in collision),
    )


def _alignment(name: str, layout: Layout) -> Pair:
    if name == "unspecified":
        name = "bottom" if layout.orientation == "isometric" else "bottomleft"
    across = 0 if name.endswith("left") else 1 if name.endswith("right") else 0.5
    return across, 0 if name.startswith("top") else 1 if name.startswith("bottom") else 0.5


def _pose(cell: int, layout: Layout) -> tuple[int, bool, bool]:
    """A turn in degrees, and the flips that come before it."""
    flip_x, flip_y = bool(cell & FLIP_X), bool(cell & FLIP_Y)
    if layout.orientation == "hexagonal":
        return 60 * bool(cell & TURN_60) + 120 * bool(cell & TURN_120), flip_x, flip_y
    return (90, flip_y, not flip_x) if cell & FLIP_DIAGONAL else (0, flip_x, flip_y)


def _frames(tile: Tile, tiles: Numbering) -> tuple[tuple[Frame, ...], bool]:
    """The frames that have a picture, and whether they loop. As in Tiled, one of no duration stays."""
    frames = []
    for shown, seconds in [(tiles[number], seconds) for number, seconds in tile.frames] or [(tile, 1.0)]:
        if shown.texture is not None and min(shown.region[2:]) > 0:
            frames.append(Frame(shown.texture, shown.region, seconds or 1.0))
        if not seconds:
            return tuple(frames), False
    return tuple(frames), True
