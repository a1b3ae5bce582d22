"""The parts of Tiled's files that are read, in the shape of their JSON. XML is brought to the same shape.

Layers, tilesets, objects and properties stay `Raw` inside their owners and are checked one by one, so that
an error can name them and groups can nest to any depth.
"""

from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from sightcull.errors import FormatError
from sightcull.formats.wording import quoted, shortened
from sightcull.geometry.color import rgba
from sightcull.geometry.vectors import Vector

T = TypeVar("T")

Raw: TypeAlias = dict[str, Any]
RawProperties: TypeAlias = list[Any] | Raw | None  # before Tiled 1.2, JSON had them by name

Id: TypeAlias = Annotated[int, Meta(ge=0, le=2**32 - 1)]
Cell: TypeAlias = Annotated[int, Meta(ge=-(2**24), le=2**24)]
Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**24)]
Side: TypeAlias = Annotated[int, Meta(ge=1, le=2**16)]
# These bounds also keep out NaN and infinity.
Real: TypeAlias = Annotated[float, Meta(ge=-(2**31), le=2**31)]
Short: TypeAlias = Annotated[str, Meta(max_length=200)]
Cells: TypeAlias = list[Id] | str | None

Alignment: TypeAlias = Literal[
    "unspecified",
    "topleft",
    "top",
    "topright",
    "left",
    "center",
    "right",
    "bottomleft",
    "bottom",
    "bottomright",
]


class Part(Struct, frozen=True, kw_only=True):
    pass


class Described(Part, frozen=True, kw_only=True):
    class_name: str = field(default="", name="class")
    properties: RawProperties = None
    propertytypes: dict[str, str] = {}


class Pictured(Described, frozen=True, kw_only=True):
    image: str = ""  # a path or a data: URI
    imagewidth: int = 0
    imageheight: int = 0
    transparentcolor: str = ""


class Property(Part, frozen=True, kw_only=True):
    name: str = ""
    type: str = ""
    value: Any = None


class Point(Part, frozen=True, kw_only=True):
    x: Real = 0
    y: Real = 0


class Text(Part, frozen=True, kw_only=True):
    text: str = ""
    fontfamily: Short = "sans-serif"
    pixelsize: Annotated[float, Meta(ge=1, le=10**6)] = 16
    color: Short = "#000000"
    wrap: bool = False
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strikeout: bool = False
    halign: Literal["left", "center", "right", "justify"] = "left"
    valign: Literal["top", "center", "bottom"] = "top"


class Object(Described, frozen=True, kw_only=True):
    id: Id = 0
    name: str = ""
    type: str = ""  # the class, in all versions but 1.9
    template: str = ""
    x: Real = 0
    y: Real = 0
    width: Real = 0
    height: Real = 0
    rotation: Real = 0
    opacity: Real = 1
    visible: bool = True
    gid: Id = 0
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None
    text: Text | None = None


class Chunk(Part, frozen=True, kw_only=True):
    x: Cell = 0
    y: Cell = 0
    width: Count
    height: Count
    data: Cells = None


class Layer(Pictured, frozen=True, kw_only=True):
    type: str
    id: Id = 0
    name: str = ""
    x: Real = 0
    y: Real = 0
    offsetx: Real | None = None
    offsety: Real | None = None
    parallaxx: Real = 1
    parallaxy: Real = 1
    opacity: Real = 1
    visible: bool = True
    tintcolor: str = ""
    mode: str = "normal"
    # Of a tile layer.
    width: Count | None = None
    height: Count | None = None
    encoding: str | None = None
    compression: str | None = None
    data: Cells = None
    chunks: list[Chunk] | None = None
    # Of an object layer.
    draworder: Literal["topdown", "index"] = "topdown"
    objects: list[Raw] = []
    # Of an image layer.
    repeatx: bool = False
    repeaty: bool = False
    # Of a group.
    layers: list[Raw] = []


class Frame(Part, frozen=True, kw_only=True):
    tileid: Id
    duration: Id


class Collision(Part, frozen=True, kw_only=True):
    objects: list[Raw] = []


class Tile(Pictured, frozen=True, kw_only=True):
    id: Id
    type: str = ""  # as for an object
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: list[Frame] = []
    objectgroup: Collision | None = None


class Tileset(Pictured, frozen=True, kw_only=True):
    firstgid: Id = 1
    source: str = ""
    name: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    margin: Count = 0
    spacing: Count = 0
    tileoffset: Point = Point()
    objectalignment: Alignment = "unspecified"
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    tiles: list[Raw] | dict[str, Raw] = []  # by id before Tiled 1.2, as are the next two
    tileproperties: dict[str, Raw] = {}
    tilepropertytypes: dict[str, Raw] = {}


class Template(Part, frozen=True, kw_only=True):
    object: Raw
    tileset: Raw | None = None


class Map(Described, frozen=True, kw_only=True):
    orientation: str = "orthogonal"
    renderorder: Literal["right-down", "right-up", "left-down", "left-up"] = "right-down"
    width: Count
    height: Count
    tilewidth: Side
    tileheight: Side
    infinite: bool = False
    hexsidelength: Count = 0
    staggeraxis: Literal["x", "y"] = "y"
    staggerindex: Literal["odd", "even"] = "odd"
    parallaxoriginx: Real = 0
    parallaxoriginy: Real = 0
    backgroundcolor: str = ""
    tilesets: list[Raw] = []
    layers: list[Raw] = []


class WorldMap(Part, frozen=True, kw_only=True, rename="camel"):
    file_name: str
    x: Real = 0
    y: Real = 0


class WorldPattern(Part, frozen=True, kw_only=True, rename="camel"):
    regexp: Annotated[str, Meta(max_length=1000)]
    multiplier_x: Real = 1
    multiplier_y: Real = 1
    offset_x: Real = 0
    offset_y: Real = 0


class World(Described, frozen=True, kw_only=True):
    maps: list[WorldMap] = []
    patterns: list[WorldPattern] = []


def typed(raw: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(raw, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        cause = cause.removeprefix("Object ")  # which means something else in a map
        cause = shortened(cause[:1].lower() + cause[1:])
        raise FormatError(f"{shortened(place.strip('.`'))}: {cause}" if place else cause) from None


def color(text: str, name: str) -> Vector | None:
    """Tiled puts alpha first, and sometimes leaves the # out. Empty text is no colour."""
    digits = text.strip().removeprefix("#")
    if not digits:
        return None
    if len(digits) == 3:
        digits = "".join(2 * digit for digit in digits)
    try:
        return rgba("#" + (digits[2:] + digits[:2] if len(digits) == 8 else digits), name)
    except ValueError:
        raise FormatError(f"{name}: {quoted(text)} is neither #RRGGBB nor #AARRGGBB") from None
