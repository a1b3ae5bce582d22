"""A glTF file as one level of detail."""

from collections import Counter
from pathlib import Path

from sightcull.assets.content import Part
from sightcull.assets.document import Document
from sightcull.assets.flattening import bytes_of_copy, flatten
from sightcull.formats.access import Access
from sightcull.formats.allowance import Allowance
from sightcull.formats.gltf.reader import read_gltf
from sightcull.formats.resources import Resources, open_file


def read_level(content: bytes, resources: Resources) -> list[Part]:
    """Images stay packed, so that the level's cost is known before most of it is spent."""
    return flatten(read_to_flatten(content, resources))


def read_to_flatten(content: bytes, resources: Resources) -> Document:
    """It is refused if there is no room to make copies of its instances."""
    document = read_gltf(content, "", resources, as_level=True)
    uses = Counter(document.models[model][0] for model in document.model_of.tolist() if model >= 0)
    size = sum((count - 1) * bytes_of_copy(mesh) for mesh, count in uses.items())
    Allowance(len(content), resources).spend(size, f"its {uses.total():,} instances as one model")
    return document


def read_level_file(path: Path) -> list[Part]:
    return read_level(*open_file(path, Access()))
