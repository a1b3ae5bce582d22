"""What a 2D file holds, in a form that knows no file format."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from sightcull.assets.figure import Rect
from sightcull.assets.text.content import Align
from sightcull.assets.texture import Texture
from sightcull.assets.tiles.grid import TileGrid
from sightcull.geometry.color import WHITE
from sightcull.geometry.vectors import Vector

Pair: TypeAlias = tuple[float, float]
Corners: TypeAlias = tuple[Pair, Pair]


class Frame(NamedTuple):
    texture: Texture
    region: tuple[float, float, float, float]
    seconds: float  # above 0


class Picture(NamedTuple):
    frames: tuple[Frame, ...]  # one, unless it is animated
    size: Pair
    pivot: Pair = (0, 0)  # where the item's origin is in the picture as drawn, in fractions of the size
    flips: tuple[bool, bool] = (False, False)  # each mirrors the picture where it stands
    repeat: tuple[bool, bool] = (False, False)
    loop: bool = True


class Writing(NamedTuple):
    text: str
    font_size: float
    color: Vector
    align: Align
    pivot: Pair
    max_width: float | None


@dataclass(eq=False, slots=True)
class Item:
    """One node to be."""

    name: str
    parent: int  # a place in the document's items
    position: Pair = (0, 0)
    rotation: float = 0
    visible: bool = True
    tint: Vector = WHITE
    parallax: Pair = (1, 1)
    parallax_origin: Pair = (0, 0)
    y_sort: bool = False
    content: TileGrid | Picture | Writing | None = None
    attributes: dict[str, Any] = field(default_factory=dict)  # for the node to carry as they are


class Link(NamedTuple):
    """A place among some item's attributes that is to hold the node of another."""

    holder: dict[str, Any] | list[Any]
    key: Any
    target: int  # a place in the document's items


@dataclass(frozen=True, eq=False)
class Document2D:
    """A tree of items, every value checked.

    Item 0 is the root and has parent -1. Every other item comes after its parent, and siblings are in order.
    Its grids and attributes pass to the nodes, so it makes one set of them only.
    """

    format: str
    items: list[Item]
    links: list[Link]
    rect: Rect  # what a picture of the whole shows, in the root's space
    background: Vector | None
    warnings: list[str]


class Summary2D(NamedTuple):
    nodes: int
    bounds: Corners  # the document's rectangle
    tile_layers: list[dict[str, Any]]  # the `name` of each, and how many `tiles` it has, in file order
    sprites: int
    labels: int
    textures: int  # distinct images that are drawn


def summarize2d(document: Document2D) -> Summary2D:
    """It needs neither a scene nor kernels."""
    grids = [(item.name, item.content) for item in document.items if isinstance(item.content, TileGrid)]
    pictures = [item.content for item in document.items if isinstance(item.content, Picture)]
    images = {paint.image for _, grid in grids for paint in grid.figure().paints}
    images |= {frame.texture._image for picture in pictures for frame in picture.frames}
    left, top, right, bottom = document.rect
    return Summary2D(
        nodes=len(document.items),
        bounds=((left, top), (right, bottom)),
        tile_layers=[{"name": name, "tiles": grid.count} for name, grid in grids],
        sprites=len(pictures),
        labels=sum(isinstance(item.content, Writing) for item in document.items),
        textures=len(images),
    )
