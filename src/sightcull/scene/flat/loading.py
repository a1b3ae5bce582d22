"""From a 2D document to nodes."""

from sightcull.assets.document2d import Document2D, Item, Picture, Writing
from sightcull.assets.tiles.grid import TileGrid
from sightcull.scene.flat.label import Label
from sightcull.scene.flat.node2d import Node2D, Node2DOptions
from sightcull.scene.flat.sprite import Sprite
from sightcull.scene.flat.tile_layer import TileLayer

_PLAIN = Item("", -1)


def nodes_of(document: Document2D) -> Node2D:
    """The root of a tree that is in no scene yet, so that it is added whole or not at all."""
    nodes: list[Node2D] = []
    for item in document.items:
        node = _node(item, _options(item, nodes[item.parent] if nodes else None))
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


def _node(item: Item, options: Node2DOptions) -> Node2D:
    content = item.content
    if isinstance(content, Picture):
        return _sprite(content, options)
    if isinstance(content, Writing):
        text, font_size, color, align, pivot, max_width = content
        return Label(
            text, font_size=font_size, color=color, align=align, pivot=pivot, max_width=max_width, **options
        )
    if isinstance(content, TileGrid):
        return TileLayer._of(content, **options)
    return Node2D(**options)


def _sprite(picture: Picture, options: Node2DOptions) -> Sprite:
    texture = picture.frames[0].texture
    sprite = Sprite(texture, size=picture.size, pivot=picture.pivot, **options)
    if len(picture.frames) > 1:
        sprite.regions = [
            (own, region) if own is not texture else region for own, region, _ in picture.frames
        ]
        sprite.durations = [frame.seconds for frame in picture.frames]
        sprite.fps, sprite.loop = 1, picture.loop
    elif picture.frames[0].region != (0, 0, *texture.size):
        sprite.region = picture.frames[0].region
    sprite.flip_x, sprite.flip_y = picture.flips
    if any(picture.repeat):
        sprite.repeat = picture.repeat
    return sprite
