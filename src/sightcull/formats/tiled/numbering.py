"""The tilesets of one map, joined under its global tile ids."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping

from sightcull.assets.map_shape import MapShape
from sightcull.assets.tiles.cells import NUMBER
from sightcull.assets.tiles.tileset import Tile, Tileset
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.source import Place
from sightcull.formats.tiled.tilesets import TileSource, read_tileset

# A tileset that has grown since the map was saved has tiles whose ids the next one took. Animations may
# show them, so frames go by numbers that no cell can hold: the tileset's place plus one, above these bits.
_ID_BITS = 32


class Numbering(Mapping[int, Tile]):
    """A number belongs to the tileset with the highest first id that is not above it."""

    def __init__(self, sources: Mapping[int, TileSource], cell_size: tuple[int, int]) -> None:
        self._firsts = sorted(first for first in sources if first <= NUMBER)
        self._ends = [*self._firsts[1:], NUMBER + 1]
        self._sources = [sources[first] for first in self._firsts]
        self._cell_size = cell_size
        self.tileset = Tileset._of(self, cell_size, self)

    def find(self, number: int) -> tuple[TileSource, int]:
        """The tileset of a number that is in this mapping, and the tile's id there."""
        at, tile_id = self._locate(number)
        return self._sources[at], tile_id

    def class_name(self, number: int) -> str:
        source, tile_id = self.find(number)
        return source.class_names.get(tile_id, "")

    def collision(self, number: int) -> tuple[MapShape, ...]:
        source, tile_id = self.find(number)
        return source.collisions.get(tile_id, ())

    def __getitem__(self, number: int) -> Tile:
        at, tile_id = self._locate(number)
        tile = self._sources[at].get(tile_id) if 0 <= at < len(self._sources) else None
        if tile is None:
            raise KeyError(number)
        if tile.frames and number <= NUMBER:
            hidden = (at + 1) << _ID_BITS
            tile = tile._replace(frames=tuple((hidden + each, seconds) for each, seconds in tile.frames))
        return tile._replace(size=self._cell_size) if self._sources[at].fills_cells else tile

    def __iter__(self) -> Iterator[int]:
        for first, source, count in zip(self._firsts, self._sources, self._counts(), strict=True):
            yield from (first + tile_id for tile_id in source.ids[:count])

    def __len__(self) -> int:
        return sum(self._counts())

    def _counts(self) -> list[int]:
        return [
            bisect_left(each.ids, self._ends[at] - self._firsts[at]) for at, each in enumerate(self._sources)
        ]

    def _locate(self, number: int) -> tuple[int, int]:
        if number > NUMBER:
            return (number >> _ID_BITS) - 1, number % 2**_ID_BITS
        at = bisect_right(self._firsts, number) - 1
        return at, number - self._firsts[at] if at >= 0 else 0


def read_numbering(entries: list[schema.Raw], cell_size: tuple[int, int], place: Place) -> Numbering:
    """Maps that number the same tilesets alike get the same one."""
    sources = dict(read_tileset(raw, place) for raw in entries)
    key = "numbering", tuple(sources.items()), cell_size
    if key not in place.source.known:
        place.source.known[key] = Numbering(sources, cell_size)
    numbering: Numbering = place.source.known[key]
    return numbering
