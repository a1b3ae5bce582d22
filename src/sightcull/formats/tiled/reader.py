"""The bytes of a Tiled map or world to a document."""

from pathlib import Path

from sightcull.assets.document2d import Document2D, Item, Link
from sightcull.errors import FormatError
from sightcull.formats.allowance import Allowance
from sightcull.formats.resources import Resources
from sightcull.formats.tiled.maps import MapReader
from sightcull.formats.tiled.parsing import parse
from sightcull.formats.tiled.source import Place, Source
from sightcull.formats.tiled.worlds import add_world
from sightcull.formats.web import Site
from sightcull.formats.web_addresses import without_password


def read_tiled(content: bytes, path: Path, resources: Resources) -> Document2D:
    try:
        return _read(content, path, resources)
    except RecursionError:  # in JSON or in a property, with a raised limit
        raise FormatError("it is nested more deeply than Python can follow") from None


def _read(content: bytes, path: Path, resources: Resources) -> Document2D:
    folder = without_password(resources.url) if isinstance(resources, Site) else path.parent
    source = Source(folder, resources, Allowance(len(content), resources))
    place = Place(source, "")
    kind, tree, is_xml = parse(content, source.allowance.limits, place.warn)
    root = Item(path.stem, -1)
    items: list[Item] = []
    links: list[Link] = []
    if kind == "world":
        name, rect, background = "world", add_world(tree, root, items, links, place), None
    elif kind == "map":
        name = "tmx" if is_xml else "tmj"
        reader = MapReader(tree, place)
        source.allowance.add_nodes(reader.cost.nodes, "its layers and objects")
        _, rect, background = reader.add(root, items, links)
    else:
        raise FormatError(f"it is a Tiled {kind}; load a map that uses it")
    return Document2D(name, items, links, rect, background, [*source.missing, *source.warnings.lines()])
