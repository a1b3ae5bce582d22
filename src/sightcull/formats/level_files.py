"""A glTF file as one level of detail."""

from pathlib import Path

from sightcull.assets.content import Part
from sightcull.assets.flattening import flatten
from sightcull.formats.access import Access
from sightcull.formats.gltf.reader import read_gltf
from sightcull.formats.resources import Resources, open_file


def read_level(content: bytes, resources: Resources) -> list[Part]:
    """Images stay packed, so that the level's cost is known before most of it is spent."""
    return flatten(read_gltf(content, "", resources, as_level=True))


def read_level_file(path: Path) -> list[Part]:
    return read_level(*open_file(path, Access()))
