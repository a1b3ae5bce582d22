"""The objects of a map as items: tiles, texts and shapes."""

import math
from collections.abc import Iterable
from typing import Any

from sightcull.assets.document2d import Frame, Item, Pair, Picture, Shape, Writing
from sightcull.assets.tiles.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, NUMBER, TURN_60, TURN_120
from sightcull.assets.tiles.layout import Layout
from sightcull.assets.tiles.tileset import Tile
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.grids import MISSING_TILE
from sightcull.formats.tiled.numbering import Numbering, read_numbering
from sightcull.formats.tiled.source import Place
from sightcull.formats.tiled.templates import Template, box, filled, outline, turned
from sightcull.geometry.vectors import Vector

_FRAME_BYTES = _POINT_BYTES = _LETTER_BYTES = 400
_LARGEST_GLYPH = 512  # larger text is scaled
_SIDES = {"left": 0.0, "top": 0.0, "justify": 0.0, "center": 0.5, "right": 1.0, "bottom": 1.0}
_BLACK = Vector((0.0, 0.0, 0.0, 1.0))


class Objects:
    def __init__(self, tiles: Numbering, layout: Layout) -> None:
        self._tiles, self._layout = tiles, layout
        self._of_templates: dict[int, Numbering] = {}

    def item(self, raw: schema.Raw, parent: int, place: Place) -> Item:
        """Its properties are still those of its tile and its template, not copies."""
        placed, class_name, properties, template = filled(raw, place)
        (x, y), (left, top) = self._projected(placed.x, placed.y), self._layout.origin
        item = Item(placed.name, parent, (left + x, top + y), math.radians(placed.rotation), placed.visible)
        item.tint = Vector((1.0, 1.0, 1.0, min(max(placed.opacity, 0.0), 1.0)))
        item.attributes = {"tiled_id": placed.id, "class_name": class_name, "properties": properties}
        kind, points = outline(placed, place)
        if placed.gid & NUMBER:
            kind, points = "rectangle", self._show_tile(item, placed, self._tiles_of(template), place)
        elif placed.text is not None:
            kind, points = "rectangle", _write(item, placed, placed.text, place)
        else:
            points = [self._projected(*point) for point in points]
        item.attributes["shape"] = Shape(
            kind, _vectors(points), placed.name, item.attributes["class_name"], {}
        )
        item.attributes.setdefault("collision", ())
        return item

    def _projected(self, x: float, y: float) -> Pair:
        """An isometric map measures objects along its own two axes, in units of a cell's height."""
        if self._layout.orientation != "isometric":
            return x, y
        width, height = self._layout.cell_size
        return (x - y) * width / (2 * height), (x + y) / 2

    def _tiles_of(self, template: Template | None) -> Numbering:
        if template is None or template.tileset is None:
            return self._tiles
        if id(template) not in self._of_templates:
            with template.place as place:
                self._of_templates[id(template)] = read_numbering([template.tileset], (1, 1), place)
        return self._of_templates[id(template)]

    def _show_tile(self, item: Item, placed: schema.Object, tiles: Numbering, place: Place) -> list[Pair]:
        """Gives the item its picture and what it inherits from the tile, and returns the object's box."""
        number = placed.gid & NUMBER
        tile = tiles.get(number)
        if tile is None:
            place.warn(MISSING_TILE)
            return _moved(box(placed.width, placed.height), 0, -placed.height)
        item.attributes["properties"] = {**tile.properties, **item.attributes["properties"]}
        item.attributes["class_name"] = item.attributes["class_name"] or tiles.class_name(number)

        texels_x, texels_y = tile.region[2] or 1, tile.region[3] or 1
        width, height = placed.width or texels_x, placed.height or texels_y
        across, down = self._alignment(tiles.find(number)[0].alignment)
        scale_x, scale_y = width / texels_x, height / texels_y
        if tile.keep_aspect:
            scale_x = scale_y = min(scale_x, scale_y)
        degrees, flip_x, flip_y = self._pose(placed.gid)
        # A tile that lies on its side keeps its bottom left corner.
        shift = (height - width) / 2 if degrees == 90 else 0
        middle_x = (0.5 - across) * width + tile.offset[0] * scale_x + shift
        middle_y = (0.5 - down) * height + tile.offset[1] * scale_y + shift
        ((middle_x, middle_y),) = turned([(middle_x, middle_y)], -degrees)
        item.rotation += math.radians(degrees)

        size = abs(texels_x * scale_x), abs(texels_y * scale_y)
        flip_x, flip_y = flip_x ^ (scale_x < 0), flip_y ^ (scale_y < 0)
        frames, loop = _frames(tile, tiles, place)
        if frames and min(size) > 2**-20:
            pivot = 0.5 - middle_x / size[0], 0.5 - middle_y / size[1]
            item.content = Picture(frames, size, pivot, (flip_x, flip_y), loop=loop)

        step_x, step_y = abs(scale_x) * (-1 if flip_x else 1), abs(scale_y) * (-1 if flip_y else 1)
        start_x, start_y = middle_x - step_x * texels_x / 2, middle_y - step_y * texels_y / 2
        shapes = tiles.collision(number)
        place.spend(_POINT_BYTES * sum(1 + len(shape.points) for shape in shapes), "its collision shapes")
        item.attributes["collision"] = tuple(
            shape._replace(
                points=_vectors((start_x + step_x * x, start_y + step_y * y) for x, y in shape.points)
            )
            for shape in shapes
        )
        return turned(_moved(box(width, height), -across * width, -down * height), -degrees)

    def _alignment(self, name: str) -> Pair:
        if name == "unspecified":
            name = "bottom" if self._layout.orientation == "isometric" else "bottomleft"
        across = 0 if name.endswith("left") else 1 if name.endswith("right") else 0.5
        return across, 0 if name.startswith("top") else 1 if name.startswith("bottom") else 0.5

    def _pose(self, cell: int) -> tuple[int, bool, bool]:
        """A turn in degrees, and the flips that come before it."""
        flip_x, flip_y = bool(cell & FLIP_X), bool(cell & FLIP_Y)
        if self._layout.orientation == "hexagonal":
            return 60 * bool(cell & TURN_60) + 120 * bool(cell & TURN_120), flip_x, flip_y
        return (90, flip_y, not flip_x) if cell & FLIP_DIAGONAL else (0, flip_x, flip_y)


def _frames(tile: Tile, tiles: Numbering, place: Place) -> tuple[tuple[Frame, ...], bool]:
    """The frames that have a picture, and whether they loop. As in Tiled, one of no duration stays."""
    place.spend(_FRAME_BYTES * len(tile.frames), "its frames")
    frames = []
    for shown, seconds in [(tiles[number], seconds) for number, seconds in tile.frames] or [(tile, 1.0)]:
        if shown.texture is not None and min(shown.region[2:]) > 0:
            frames.append(Frame(shown.texture, shown.region, seconds or 1.0))
        if not seconds:
            return tuple(frames), False
    return tuple(frames), True


def _write(item: Item, placed: schema.Object, text: schema.Text, place: Place) -> list[Pair]:
    """Gives the item its text, moves it to the point that the text is aligned to, and returns its box."""
    if text.fontfamily.lower().replace(" ", "-") != "sans-serif":
        place.warn("its font family is not looked up, so the text has the default font")
    if text.bold or text.italic or text.underline or text.strikeout:
        place.warn("bold, italic, underlined and struck out text is drawn plain")
    drawn: set[Any] = place.source.known.setdefault(("glyphs", text.pixelsize), set())
    # A first letter of any size starts a page of glyphs.
    glyphs = len(set(text.text) - drawn) + (0 if drawn else 16)
    glyph_bytes = 4 * math.ceil(min(max(text.pixelsize, 64), _LARGEST_GLYPH)) ** 2
    place.spend(_LETTER_BYTES * len(text.text) + glyphs * glyph_bytes, "its text")
    drawn.update(text.text)

    pivot = _SIDES[text.halign], _SIDES[text.valign]
    color = schema.color(text.color, "color") or _BLACK
    limit = placed.width if text.wrap and placed.width > 0 else None
    item.content = Writing(text.text, text.pixelsize, color, text.halign, pivot, limit)
    x, y = pivot[0] * placed.width, pivot[1] * placed.height
    (item.position,) = _moved(turned([(x, y)], placed.rotation), *item.position)
    return _moved(box(placed.width, placed.height), -x, -y)


def _moved(points: list[Pair], right: float, down: float) -> list[Pair]:
    return [(x + right, y + down) for x, y in points]


def _vectors(points: Iterable[Pair]) -> tuple[Vector, ...]:
    return tuple(Vector((x + 0.0, y + 0.0)) for x, y in points)
