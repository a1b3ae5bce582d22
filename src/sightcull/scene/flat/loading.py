"""From a 2D document to nodes."""

from collections.abc import Callable
from functools import cache

from sightcull.assets.document2d import Document2D, Frame, Item, Picture, Writing
from sightcull.assets.sheet import Sheet, SheetFrame
from sightcull.assets.tiles.grid import TileGrid
from sightcull.scene.flat.label import Label
from sightcull.scene.flat.node2d import Node2D, Node2DOptions
from sightcull.scene.flat.properties import change_look
from sightcull.scene.flat.sprite import Sprite
from sightcull.scene.flat.tile_layer import TileLayer

_PLAIN = Item("", -1)


def nodes_of(document: Document2D) -> Node2D:
    """The root of a tree that is in no scene yet, so that it is added whole or not at all."""
    nodes: list[Node2D] = []
    shared_sheet = cache(_sheet)
    for item in document.items:
        node = _node(item, _options(item, nodes[item.parent] if nodes else None), shared_sheet)
        vars(node).update(item.attributes)
        nodes.append(node)
    for holder, key, target in document.links:
        holder[key] = nodes[target]
    return nodes[0]


def _options(item: Item, parent: Node2D | None) -> Node2DOptions:
    options = Node2DOptions(name=item.name, parent=parent, position=item.position)
    # Most of a map's nodes have few of these, and each that is given costs a check.
    for name in ("rotation", "visible", "tint", "parallax", "parallax_origin", "y_sort"):
        if getattr(item, name) != getattr(_PLAIN, name):
            options[name] = getattr(item, name)
    return options


def _node(item: Item, options: Node2DOptions, sheet: Callable[[tuple[Frame, ...]], Sheet]) -> Node2D:
    content = item.content
    if isinstance(content, Picture):
        return _sprite(content, sheet(content.frames), options)
    if isinstance(content, Writing):
        text, font_size, color, align, pivot, max_width = content
        return Label(
            text, font_size=font_size, color=color, align=align, pivot=pivot, max_width=max_width, **options
        )
    if isinstance(content, TileGrid):
        return TileLayer._of(content, **options)
    return Node2D(**options)


def _sprite(picture: Picture, sheet: Sheet, options: Node2DOptions) -> Sprite:
    """The document's values are checked, so they go in together, past the setters."""
    sprite = Sprite(size=picture.size, **options)
    change_look(sprite, content=sheet, pivot=picture.pivot, repeat=picture.repeat)
    if any(picture.flips):
        sprite.flip_x, sprite.flip_y = picture.flips
    if sheet.durations:
        sprite.fps, sprite.loop = 1, picture.loop
    return sprite


def _sheet(frames: tuple[Frame, ...]) -> Sheet:
    texture = frames[0].texture
    if len(frames) == 1 and frames[0].region == (0, 0, *texture.size):
        return Sheet(texture)
    parts = (SheetFrame(None if own is texture else own, tuple(map(float, at))) for own, at, _ in frames)
    return Sheet(texture, tuple(parts), tuple(each.seconds for each in frames) if len(frames) > 1 else None)
