"""A world: maps side by side."""

from collections.abc import Iterator
from functools import reduce
from pathlib import PurePosixPath

from sightcull.assets.document2d import Item, Link
from sightcull.assets.figure import Rect
from sightcull.assets.tiles.palette import union
from sightcull.errors import FormatError
from sightcull.formats.resources import quoted_path
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.maps import MapReader, root_attributes
from sightcull.formats.tiled.patterns import Pattern
from sightcull.formats.tiled.properties import read_properties
from sightcull.formats.tiled.source import Place
from sightcull.formats.wording import quoted

_REPEAT_COST = 16  # bytes of the allowance for each byte of the file
# A folder's names may take this many steps each for nothing. All further steps count against the allowance.
_FREE_STEPS, _STEP_COST = 2000, 256


def add_world(tree: schema.Raw, root: Item, items: list[Item], links: list[Link], place: Place) -> Rect:
    """Append `root` and all below it, and return the rectangle that holds the cells of all its maps."""
    world = schema.typed(tree, schema.World)
    items.append(root)
    rects: list[Rect] = []
    seen: set[MapReader] = set()
    entries = [*world.maps, *_matched(world.patterns, place)]
    readers = [place.read("map", entry.file_name, MapReader) for entry in entries]
    place.source.allowance.add_nodes(1 + sum(reader.cost.nodes for reader in readers), "its maps")
    place.spend(0, "its maps", scratch=sum(reader.cost.size for reader in readers))
    for entry, reader in zip(entries, readers, strict=True):
        name = PurePosixPath(place.path_to(entry.file_name)).stem
        if reader in seen:  # its layers are read again, which takes time even if they hold little
            size = len(place.fetch(entry.file_name))
            place.spend(_REPEAT_COST * size, f"repeating {quoted_path(entry.file_name)}")
        seen.add(reader)
        left, top, right, bottom = reader.add(Item(name, 0, (entry.x, entry.y)), items, links).cells
        rects.append((left + entry.x, top + entry.y, right + entry.x, bottom + entry.y))
    if not rects:
        place.at("maps").warn("the world has none")
    rect = reduce(union, rects) if rects else (0.0, 0.0, 0.0, 0.0)
    described = {"tiled_id": 0, "class_name": world.class_name, "properties": read_properties(world, place)}
    root.attributes = described | root_attributes(rect, None)
    return rect


def _matched(patterns: list[schema.WorldPattern], above: Place) -> Iterator[schema.WorldMap]:
    listed = above.source.resources.neighbours() if patterns else []
    names = [name for name in listed if not name.startswith(".")]  # such as the "._" twins that macOS makes
    steps = -_FREE_STEPS * len(names)
    for entry in patterns:
        with above.at(f"pattern {quoted(entry.regexp)}") as place:
            pattern, found = Pattern(entry.regexp), []
            for name in names:
                if match := pattern.search(name):
                    found.append((name, match))
                steps += pattern.steps
                place.spend(0, "matching it against the names in the folder", scratch=_STEP_COST * steps)
            if not found:
                place.warn("it matches no file beside the world")
            for name, match in found:
                column, row = (_integer(text, name) for text in match.groups())
                x, y = column * entry.multiplier_x + entry.offset_x, row * entry.multiplier_y + entry.offset_y
                yield schema.WorldMap(file_name=name, x=x, y=y)


def _integer(text: str | None, name: str) -> int:
    """An empty capture is 0, as when `0*` before it has taken all the digits."""
    try:
        if abs(number := int(text or 0)) < 2**31:
            return number
    except ValueError:
        pass
    raise FormatError(f"it captures {quoted(text or '')} of {quoted(name)}, which is no 32-bit integer")
