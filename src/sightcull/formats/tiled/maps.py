"""A map's tree of layers as items."""

from dataclasses import replace
from typing import Any, NamedTuple

from sightcull.assets.document2d import Frame, Item, Link, Pair, Picture
from sightcull.assets.figure import Rect
from sightcull.assets.tiles.grid import TileGrid
from sightcull.errors import MissingFileError
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.costs import ITEM_BYTES, least_cost
from sightcull.formats.tiled.framing import cells_rect, layout_of, widened
from sightcull.formats.tiled.grids import read_grid
from sightcull.formats.tiled.numbering import read_numbering
from sightcull.formats.tiled.objects import Objects
from sightcull.formats.tiled.properties import Holder, copied, read_properties
from sightcull.formats.tiled.source import Place
from sightcull.formats.wording import one_line, quoted
from sightcull.geometry.color import WHITE
from sightcull.geometry.vectors import Vector


class Framing(NamedTuple):
    cells: Rect
    whole: Rect  # with room for the layers' offsets
    background: Vector | None


def root_attributes(rect: Rect, background: Vector | None) -> dict[str, Any]:
    return {"map_rect": (Vector(rect[:2]), Vector(rect[2:])), "background": background}


class MapReader:
    """It reads the parts of a map that every use of it shares. `add` makes the items of one use."""

    def __init__(self, tree: schema.Raw, place: Place) -> None:
        self._map = map = schema.typed(tree, schema.Map)
        self._layout = layout_of(map, place)
        self._tiles = read_numbering(map.tilesets, self._layout.cell_size, place)
        self._objects = Objects(self._tiles, self._layout)
        self._place = place
        self.cost = least_cost(map)
        place.spend(0, "its layers", scratch=self.cost.size)

    def add(self, root: Item, items: list[Item], links: list[Link]) -> Framing:
        """Append `root` and all below it."""
        with self._place as place:
            made = _Items(items)
            background = schema.color(self._map.backgroundcolor, "backgroundcolor")
            root.attributes = _described(self._map, 0, place)
            top = made.add(root, place)
            offsets = self._add_layers(top, made, place)
            links += made.links()
        grids = [item.content for item in items[top:] if isinstance(item.content, TileGrid)]
        cells = cells_rect(self._map, self._layout, grids)
        whole = widened(cells, offsets)
        sizes = {"map_size": (self._map.width, self._map.height), "tile_size": self._layout.cell_size}
        root.attributes |= root_attributes(whole, background) | sizes | {"tileset": self._tiles.tileset}
        return Framing(cells, whole, background)

    def _add_layers(self, top: int, made: "_Items", above: Place) -> list[Pair]:
        """Returns the offsets, in the map's space, of the layers that are not groups."""
        offsets = []
        waiting = [(raw, top, (0.0, 0.0)) for raw in reversed(self._map.layers)]
        while waiting:
            raw, parent, (left, up) = waiting.pop()
            with above.at_part("layer", raw) as place:
                layer = schema.typed(raw, schema.Layer)
                item = self._layer_item(layer, parent, place)
                item.parallax_origin = self._map.parallaxoriginx - left, self._map.parallaxoriginy - up
                at = made.add(item, place)
                offset = left + item.position[0], up + item.position[1]
                if layer.type == "group":
                    waiting += [(child, at, offset) for child in reversed(layer.layers)]
                    continue
                offsets.append(offset)
                for placed in layer.objects:
                    with place.at_part("object", placed) as inner:
                        made.add(self._objects.item(placed, at, inner), inner)
        return offsets

    def _layer_item(self, layer: schema.Layer, parent: int, place: Place) -> Item:
        *color, alpha = schema.color(layer.tintcolor, "tintcolor") or WHITE
        item = Item(layer.name, parent, (layer.offsetx or 0.0, layer.offsety or 0.0), visible=layer.visible)
        item.tint = Vector((*color, alpha * min(max(layer.opacity, 0.0), 1.0)))
        item.parallax = layer.parallaxx, layer.parallaxy
        item.attributes = _described(layer, layer.id, place)
        if layer.mode != "normal":
            place.warn(f"the blend mode {quoted(layer.mode)} is not supported, so it is drawn as normal")
        if layer.type == "tilelayer":
            item.content = read_grid(layer, self._map, self._tiles, self._layout, place)
        elif layer.type == "objectgroup":
            item.y_sort = layer.draworder == "topdown"
        elif layer.type == "imagelayer":
            item.content = _picture(layer, place)
            if layer.offsetx is None and layer.offsety is None:  # as before Tiled 0.15
                item.position = layer.x, layer.y
        elif layer.type != "group":
            place.warn(f"the type {quoted(layer.type)} is unknown, so the layer is empty")
        return item


class _Items:
    """The items of one map, among whose objects its references are looked up."""

    def __init__(self, items: list[Item]) -> None:
        self._items = items
        self._objects: dict[int, int] = {}  # from an id to a place in the items
        self._references: list[tuple[Holder, Any, Place]] = []

    def add(self, item: Item, place: Place) -> int:
        place.spend(ITEM_BYTES, "its node")
        attributes = item.attributes
        attributes["properties"] = copied(attributes["properties"], place, self._references)
        if "shape" in attributes:
            attributes["shape"] = replace(attributes["shape"], properties=attributes["properties"])
            self._objects.setdefault(attributes["tiled_id"], len(self._items))
        self._items.append(item)
        return len(self._items) - 1

    def links(self) -> list[Link]:
        links = []
        for holder, key, place in self._references:
            target, holder[key] = self._objects.get(holder[key]), None
            if target is None:
                place.warn("a property refers to an object that the map does not have, so it is None")
            else:
                links.append(Link(holder, key, target))
        return links


def _described(owner: schema.Described, number: int, place: Place) -> dict[str, Any]:
    return {"tiled_id": number, "class_name": owner.class_name, "properties": read_properties(owner, place)}


def _picture(layer: schema.Layer, place: Place) -> Picture | None:
    if not layer.image:
        return None
    try:
        texture = place.texture(layer)
    except MissingFileError as error:
        # Such a layer is often a sketch to trace over, which is not shipped with the map.
        place.source.missing[one_line(f"{place.whole_name}: {error}, so the layer is empty")] = None
        return None
    frame = Frame(texture, (0, 0, *texture.size), 1.0)
    return Picture((frame,), texture.size, repeat=(layer.repeatx, layer.repeaty))
