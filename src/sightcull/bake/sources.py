"""A source model as rigid parts, and the digests of the files that it came from."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import Part
from sightcull.assets.document import Document
from sightcull.assets.flattening import flatten
from sightcull.assets.summary import world_matrices
from sightcull.errors import FormatError
from sightcull.formats.access import Access
from sightcull.formats.level_files import read_to_flatten
from sightcull.formats.limits import Limits
from sightcull.formats.resources import Folder

_FAR = 1000  # times its own size from the origin, where float32 starts to show


class Source(NamedTuple):
    parts: list[Part]
    origin: tuple[float, ...]  # where the parts' own origin is in the file
    files: dict[str, str]  # the digests of its buffers and images, by URI
    warnings: list[str]


class _NotingFolder(Folder):
    def __init__(self, path: Path, limits: Limits) -> None:
        super().__init__(path, Access(limits=limits))
        self.digests: dict[str, str] = {}

    def fetch(self, uri: str) -> bytes:
        content = super().fetch(uri)
        if uri not in self.digests:
            self.digests[uri] = digest(content)
        return content


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_source(content: bytes, folder: Path, limits: Limits) -> Source:
    resources = _NotingFolder(folder, limits)
    document = read_to_flatten(content, resources)
    origin = _origin(document)
    positions = document.positions.copy()
    positions[0] -= origin
    parts = [part for part in flatten(replace(document, positions=positions)) if len(part[0].indices)]
    if not parts:
        raise FormatError("it has nothing to draw")
    return Source(parts, tuple(origin.tolist()), resources.digests, [*document.warnings, *_losses(document)])


def _origin(document: Document) -> NDArray[np.float64]:
    """A georeferenced model is placed by its nodes, which hold more digits than its vertices could."""
    nodes = np.flatnonzero(document.model_of >= 0)
    if not len(nodes):
        return np.zeros(3)
    worlds = world_matrices(document)[nodes]
    reach = max(np.abs(mesh.bounds).max() for mesh, _ in document.models) * np.abs(worlds[:, :3, :3]).max()
    places = worlds[:, :3, 3]
    is_far = np.abs(places[0]).max() > _FAR * (reach + np.ptp(places, axis=0).max())
    return np.array(places[0]) if is_far else np.zeros(3)


def _losses(document: Document) -> list[str]:
    kinds = {
        "skins": document.skins,
        "morph targets": document.morph_weights,
        "animations": document.animations,
        "cameras": document.cameras,
        "lights": document.lights,
    }
    lost = [name for name, found in kinds.items() if found]
    return [f"its levels are rigid meshes, so these are left out: {', '.join(lost)}"] if lost else []
