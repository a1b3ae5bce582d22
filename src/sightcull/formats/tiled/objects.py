"""The objects of a map as items: tiles, texts and shapes."""

import math
from collections.abc import Hashable
from typing import Any

from sightcull.assets.document2d import Item, Pair, Writing
from sightcull.assets.map_shape import MapShape, ShapeKind
from sightcull.assets.tiles.cells import NUMBER
from sightcull.assets.tiles.layout import Layout
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.grids import MISSING_TILE
from sightcull.formats.tiled.numbering import Numbering, read_numbering
from sightcull.formats.tiled.shapes import Points, box, moved, outline, turned, vectors
from sightcull.formats.tiled.source import Place
from sightcull.formats.tiled.templates import Template, filled
from sightcull.formats.tiled.tile_looks import TileLook, tile_look
from sightcull.geometry.vectors import Vector

_LETTER_BYTES = 400
_LARGEST_GLYPH = 512  # larger text is scaled
_SIDES = {"left": 0.0, "top": 0.0, "justify": 0.0, "center": 0.5, "right": 1.0, "bottom": 1.0}
_BLACK = Vector((0.0, 0.0, 0.0, 1.0))


class Objects:
    def __init__(self, tiles: Numbering, layout: Layout) -> None:
        self._tiles, self._layout = tiles, layout
        self._of_templates: dict[int, Numbering] = {}
        self._looks: dict[Hashable, TileLook | None] = {}
        self._outlines: dict[int, tuple[object, ShapeKind, Points]] = {}  # the list is kept, and so its id

    def item(self, raw: schema.Raw, parent: int, place: Place) -> Item:
        """Its properties are still those of its tile and its template, not copies."""
        placed, class_name, properties, template = filled(raw, place)
        (x, y), (left, top) = self._projected(placed.x, placed.y), self._layout.origin
        item = Item(placed.name, parent, (left + x, top + y), math.radians(placed.rotation), placed.visible)
        if placed.opacity < 1:
            item.tint = Vector((1.0, 1.0, 1.0, max(placed.opacity, 0.0)))
        attributes = item.attributes
        attributes.update(tiled_id=placed.id, class_name=class_name, properties=properties, collision=())
        kind: ShapeKind = "rectangle"
        if placed.gid & NUMBER:
            points = self._show_tile(item, placed, self._tiles_of(template), place)
        elif placed.text is not None:
            points = vectors(_write(item, placed, placed.text, place))
        else:
            kind, points = self._outline(placed, place, is_shared=bool(raw.get("template")))
        attributes["shape"] = MapShape(
            kind=kind, points=points, name=placed.name, class_name=attributes["class_name"], properties={}
        )
        return item

    def _outline(self, placed: schema.Object, place: Place, *, is_shared: bool) -> tuple[ShapeKind, Points]:
        """Objects that take their points from one template share them."""
        corners = placed.polyline if placed.polygon is None else placed.polygon
        if id(corners) in self._outlines:
            return self._outlines[id(corners)][1:]
        kind, flat = outline(placed, place)
        points = vectors(self._projected(*point) for point in flat)
        if corners is not None and is_shared:
            self._outlines[id(corners)] = corners, kind, points
        return kind, points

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

    def _show_tile(self, item: Item, placed: schema.Object, tiles: Numbering, place: Place) -> Points:
        """Gives the item its picture and what it inherits from the tile, and returns the object's box."""
        key = id(tiles), placed.gid, placed.width, placed.height
        if key not in self._looks:
            self._looks[key] = tile_look(placed, tiles, self._layout)
        look, attributes = self._looks[key], item.attributes
        if look is None:
            place.warn(MISSING_TILE)
            return vectors(moved(box(placed.width, placed.height), 0, -placed.height))
        place.spend(look.cost, "its frames and collision shapes")
        item.content = look.picture
        item.rotation += look.rotation
        attributes["properties"] = {**look.properties, **attributes["properties"]}
        attributes["class_name"] = attributes["class_name"] or look.class_name
        attributes["collision"] = look.collision
        return look.box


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
    (item.position,) = moved(turned([(x, y)], placed.rotation), *item.position)
    return moved(box(placed.width, placed.height), -x, -y)
