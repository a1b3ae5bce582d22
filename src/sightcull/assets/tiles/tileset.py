"""The pictures that the numbers in a tile layer stand for."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol, Self

from sightcull.assets.map_shape import MapShape
from sightcull.assets.texture import Texture
from sightcull.assets.tiles.cells import ALL_BITS, NUMBER
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import VectorLike

_NO_PROPERTIES: Mapping[str, Any] = MappingProxyType({})


class Tile(NamedTuple):
    """One tile. The bottom left of its `size` lies on the bottom left of its cell."""

    texture: Texture | None  # with none, it fills a cell and draws nothing
    region: tuple[float, float, float, float]  # x, y, width and height in texels
    offset: tuple[float, float] = (0, 0)  # in texels, so it is scaled as the picture is
    size: tuple[float, float] | None = None  # what the picture is scaled to; None is the region's size
    keep_aspect: bool = False  # fit the picture in the middle of `size` instead of stretching it
    # Numbers of tiles, whose pictures are scaled to this tile's size, and seconds. 0 seconds is for ever.
    frames: tuple[tuple[int, float], ...] = ()
    properties: Mapping[str, Any] = _NO_PROPERTIES


class TileNotes(Protocol):
    """What a map's file says of its tiles."""

    def class_name(self, number: int) -> str: ...
    def collision(self, number: int) -> tuple[MapShape, ...]: ...


class Tileset:
    """The tiles of a texture, numbered from 1 in reading order. It never changes.

    `margin` is the texels before the first row and column, and `spacing` those between tiles. `offset` moves
    every tile from its cell. `animations` maps a tile to the `(tile, seconds)` pairs that are shown in its
    place, and `properties` maps a tile to a mapping of your own.

    The tileset of a loaded map has all its tiles, under the numbers that its file gives them.
    """

    __slots__ = ("_notes", "_tile_size", "_tiles")
    _notes: TileNotes | None
    _tiles: Mapping[int, Tile]

    def __init__(
        self,
        texture: Texture,
        *,
        tile_size: tuple[int, int] | int,
        margin: int = 0,
        spacing: int = 0,
        offset: VectorLike = (0, 0),
        animations: Mapping[int, Sequence[tuple[int, float]]] | None = None,
        properties: Mapping[int, Mapping[str, Any]] | None = None,
    ) -> None:
        self._notes = None
        self._tile_size = checks.square_or_size(tile_size, "tile_size")
        offset_x, offset_y = checks.numbers(offset, "offset", 2)
        margin, spacing = checks.integer(margin, "margin", low=0), checks.integer(spacing, "spacing", low=0)
        texture = checks.instance(texture, "texture", Texture)
        self._tiles = sheet = _Sheet(texture, self._tile_size, margin, spacing, (offset_x, offset_y))
        for number, frames in self._by_tile(animations, "animations"):
            sheet.special[number] = sheet[number]._replace(frames=self._checked_frames(frames, number))
        for number, values in self._by_tile(properties, "properties"):
            values = _mapping(values, f"properties[{number}]")
            sheet.special[number] = sheet[number]._replace(properties=dict(values))

    @classmethod
    def _of(
        cls, tiles: Mapping[int, Tile], tile_size: tuple[int, int], notes: TileNotes | None = None
    ) -> Self:
        """Tiles with any numbers from 1 to `NUMBER`, unchecked. Every frame must name one of them.

        The mapping is kept, and asked only for the tiles that are used, so it may make them on demand.
        `tile_size` is the cell size of a layer that names none.
        """
        tileset = cls.__new__(cls)
        tileset._tiles, tileset._tile_size, tileset._notes = tiles, tile_size, notes
        return tileset

    @property
    def tile_size(self) -> tuple[int, int]:
        """A tile's width and height in texels. For the tiles of a loaded map it is the map's cell size."""
        return self._tile_size

    def properties(self, tile: int) -> Mapping[str, Any]:
        """A tile's custom properties, read-only. Flips are ignored, and the empty cell has none."""
        number = _number_of(tile)
        return MappingProxyType(self._tile(number).properties) if number else _NO_PROPERTIES

    def class_name(self, tile: int) -> str:
        """The class that a map's file gives a tile, or empty text."""
        number = self._checked(tile)
        return self._notes.class_name(number) if number and self._notes is not None else ""

    def collision(self, tile: int) -> tuple[MapShape, ...]:
        """The collision shapes that a map's file gives a tile, in texels from the top left of its picture."""
        number = self._checked(tile)
        return self._notes.collision(number) if number and self._notes is not None else ()

    def __len__(self) -> int:
        return len(self._tiles)

    def __iter__(self) -> Iterator[int]:
        return iter(self._tiles)

    def __contains__(self, tile: object) -> bool:
        return isinstance(tile, Integral) and int(tile) in self._tiles

    def __repr__(self) -> str:
        return f"<Tileset of {len(self)} tiles>"

    def _checked(self, tile: int) -> int:
        if number := _number_of(tile):
            self._tile(number)
        return number

    def _tile(self, number: int) -> Tile:
        try:
            return self._tiles[number]
        except KeyError:
            raise BadValueError(f"there is no tile {number} among the tileset's {len(self)}") from None

    def _by_tile(self, values: Any, name: str) -> Iterator[tuple[int, Any]]:
        for number, value in ({} if values is None else _mapping(values, name)).items():
            yield checks.integer(number, f"a tile in {name}", low=1, high=len(self)), value

    def _checked_frames(self, frames: Any, number: int) -> tuple[tuple[int, float], ...]:
        name = f"animations[{number}]"
        try:
            pairs = [(tile, seconds) for tile, seconds in frames]
        except (TypeError, ValueError):
            raise BadTypeError(
                f"{name} must be (tile, seconds) pairs, not {checks.describe(frames)}"
            ) from None
        if not pairs:
            raise BadValueError(f"{name} must have at least one frame")
        return tuple(
            (
                checks.integer(tile, f"a tile in {name}", low=1, high=len(self)),
                checks.number(seconds, f"the seconds in {name}", above=0),
            )
            for tile, seconds in pairs
        )


def _number_of(tile: int) -> int:
    return checks.integer(tile, "tile", low=0, high=ALL_BITS) & NUMBER


def _mapping(value: Any, name: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise BadTypeError(f"{name} must be a mapping, not {checks.describe(value)}")
    return value


class _Sheet(Mapping[int, Tile]):
    """Equal tiles in rows. They are made on demand, since a large texture holds very many."""

    def __init__(
        self, texture: Texture, size: tuple[int, int], margin: int, spacing: int, offset: tuple[float, float]
    ) -> None:
        self._first = Tile(texture, (margin, margin, *size), offset)
        self._spacing = spacing
        self.special: dict[int, Tile] = {}
        self._columns, rows = (
            (whole - margin + spacing) // (part + spacing)
            for whole, part in zip(texture.size, size, strict=True)
        )
        if min(self._columns, rows) < 1:
            raise BadValueError(
                f"no tile of {size[0]}x{size[1]} fits in {texture!r} with a margin of {margin}"
            )
        self._numbers = range(1, min(self._columns * rows, NUMBER) + 1)

    def __getitem__(self, number: int) -> Tile:
        if number not in self._numbers:
            raise KeyError(number)
        if number in self.special:
            return self.special[number]
        row, column = divmod(number - 1, self._columns)
        x, y, width, height = self._first.region
        x, y = x + column * (width + self._spacing), y + row * (height + self._spacing)
        return self._first._replace(region=(x, y, width, height))

    def __iter__(self) -> Iterator[int]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)
