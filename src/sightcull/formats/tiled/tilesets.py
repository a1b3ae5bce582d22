"""One of Tiled's tilesets: a sheet of equal tiles, or a collection of images."""

from collections.abc import Sequence
from types import MappingProxyType

from sightcull.assets.map_shape import MapShape
from sightcull.assets.texture import Texture
from sightcull.assets.tiles.tileset import Tile, Tileset
from sightcull.errors import BadValueError, FormatError
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.properties import read_properties
from sightcull.formats.tiled.shapes import moved, outline, turned, vectors
from sightcull.formats.tiled.source import Place
from sightcull.formats.tiled.templates import filled

_TILE_BYTES = 1000


def read_tileset(raw: schema.Raw, place: Place) -> tuple[int, "TileSource"]:
    """The first global id, and the tileset that a map or a template holds or refers to."""
    with place.at_part("tileset", raw) as inner:
        entry = schema.typed(raw, schema.Tileset)
        if entry.firstgid == 0:
            raise FormatError("firstgid must be at least 1, since 0 is the empty cell")
        if not entry.source:
            return entry.firstgid, TileSource(entry, inner)
    return entry.firstgid, place.read("tileset", entry.source, _external)


def _external(tree: schema.Raw, place: Place) -> "TileSource":
    tileset = schema.typed(tree, schema.Tileset)
    if tileset.source:
        raise FormatError("a tileset's file cannot refer to another")
    return TileSource(tileset, place)


class TileSource:
    """Tiles by their ids in the tileset, from 0. Their frames name such ids too."""

    def __init__(self, tileset: schema.Tileset, place: Place) -> None:
        self.alignment = tileset.objectalignment
        self.fills_cells = tileset.tilerendersize == "grid"
        self.class_names: dict[int, str] = {}
        self.collisions: dict[int, tuple[MapShape, ...]] = {}
        self._blank = Tile(
            None,
            (0, 0, tileset.tilewidth, tileset.tileheight),
            offset=(tileset.tileoffset.x, tileset.tileoffset.y),
            keep_aspect=tileset.fillmode == "preserve-aspect-fit",
        )
        self._sheet = _sheet(tileset, place) if tileset.image else None
        self._listed: dict[int, Tile] = {}
        animated = []
        for raw in _tile_entries(tileset):
            with place.at_part("tile", raw) as inner:
                entry = schema.typed(raw, schema.Tile)
                self._add(entry, inner, is_collection=not tileset.image)
            if entry.animation and entry.id in self._listed:
                animated.append((entry, inner))
        for entry, inner in animated:
            self._animate(entry, inner)
        self.ids: Sequence[int] = range(len(self._sheet)) if self._sheet else sorted(self._listed)

    def get(self, tile_id: int) -> Tile | None:
        if tile_id in self._listed:
            return self._listed[tile_id]
        if self._sheet is None or tile_id + 1 not in self._sheet:
            return None
        tile = self._sheet._tile(tile_id + 1)
        return self._blank._replace(texture=tile.texture, region=tile.region)

    def _add(self, entry: schema.Tile, place: Place, *, is_collection: bool) -> None:
        place.spend(_TILE_BYTES, "its tiles")
        tile = self._blank if is_collection else self.get(entry.id)
        if tile is None:  # Tiled keeps what it knew of tiles that a smaller image has lost
            return
        if entry.image:
            texture = place.texture(entry)
            tile = tile._replace(texture=texture, region=_region(entry, texture, place))
        self._listed[entry.id] = tile._replace(properties=read_properties(entry, place))
        self.class_names[entry.id] = entry.class_name or entry.type
        if entry.objectgroup is not None:
            self.collisions[entry.id] = tuple(_collision(raw, place) for raw in entry.objectgroup.objects)

    def _animate(self, entry: schema.Tile, place: Place) -> None:
        frames = [(each.tileid, each.duration / 1000) for each in entry.animation if self.get(each.tileid)]
        if len(frames) < len(entry.animation):
            place.warn("a frame of its animation is no tile of the tileset, and is left out")
        self._listed[entry.id] = self._listed[entry.id]._replace(frames=tuple(frames))


def _sheet(tileset: schema.Tileset, place: Place) -> Tileset | None:
    """As in Tiled, the image decides the columns and the count, whatever the file says of them."""
    size = tileset.tilewidth, tileset.tileheight
    if min(size) == 0:
        raise FormatError("tilewidth and tileheight must be at least 1")
    texture = place.texture(tileset)
    if tileset.imagewidth not in (0, texture.size[0]):
        place.warn("its image is not as wide as when the file was saved, so cells may show other tiles")
    try:
        return Tileset(texture, tile_size=size, margin=tileset.margin, spacing=tileset.spacing)
    except BadValueError:
        place.warn("no whole tile fits in its image")
        return None


def _tile_entries(tileset: schema.Tileset) -> list[schema.Raw]:
    if isinstance(tileset.tiles, list) and not tileset.tileproperties:
        return tileset.tiles
    listed = tileset.tiles
    tiles = listed if isinstance(listed, dict) else {str(raw.get("id")): raw for raw in listed}
    entries = {key: raw | {"id": key} for key, raw in tiles.items()}
    for key, values in tileset.tileproperties.items():
        types = tileset.tilepropertytypes.get(key, {})
        entries.setdefault(key, {"id": key}).update(properties=values, propertytypes=types)
    return list(entries.values())


def _region(entry: schema.Tile, texture: Texture, place: Place) -> tuple[int, int, int, int]:
    whole_width, whole_height = texture.size
    x, y = min(entry.x, whole_width), min(entry.y, whole_height)
    width, height = entry.width or whole_width - x, entry.height or whole_height - y
    if not (0 < width <= whole_width - x and 0 < height <= whole_height - y):
        place.warn("its rectangle reaches outside its image, and is cut to fit")
    return x, y, min(width, whole_width - x), min(height, whole_height - y)


def _collision(raw: schema.Raw, tile: Place) -> MapShape:
    with tile.at_part("object", raw) as place:
        shape, class_name, properties, _ = filled(raw, place)
        kind, points = outline(shape, place)
    placed = vectors(moved(turned(points, shape.rotation), shape.x, shape.y))
    return MapShape(
        kind=kind,
        points=placed,
        name=shape.name,
        class_name=class_name,
        properties=MappingProxyType(properties),
    )
