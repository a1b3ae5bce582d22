"""What the JSON and the headers of images tell of a level before it is read.

Nothing here fails. What is damaged or not at hand counts as nothing, and is reported if the level is loaded.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from sightcull.assets.content import geometry_bytes, texture_bytes
from sightcull.assets.image import declared_size
from sightcull.errors import FormatError
from sightcull.formats.gltf import topology
from sightcull.formats.gltf.accessors import COMPONENTS
from sightcull.formats.gltf.buffers import Buffers
from sightcull.formats.gltf.lod.subtrees import Piece
from sightcull.formats.gltf.materials import texture_uses
from sightcull.formats.gltf.schema import LARGEST_FLOAT32, Gltf, Primitive
from sightcull.formats.gltf.textures import has_mipmaps, image_of
from sightcull.formats.resources import decode_data_uri, is_data_uri
from sightcull.geometry.decomposition import Floats
from sightcull.geometry.transforms import enclose

T = TypeVar("T")

_VERTEX_BYTES = {"POSITION": 12, "NORMAL": 12, "TANGENT": 16, "TEXCOORD_0": 8, "TEXCOORD_1": 8, "COLOR_0": 16}
_COLOR_MAPS = ("pbrMetallicRoughness.baseColorTexture", "emissiveTexture")
_CORNERS_AT_A_VERTEX = 6  # in a smooth surface
_HEADER_BYTES = 2**12  # most images tell their size within this, which saves a copy of the rest


class Geometry(NamedTuple):
    cost: int
    triangles: int
    elements: int  # with lines and points


class ImageUse(NamedTuple):
    """A GPU has a copy for each of these."""

    image: int
    is_color: bool
    mipmaps: bool


class Header(NamedTuple):
    size: tuple[int, int] | None
    file_bytes: int


def _at(items: tuple[T, ...], index: int | None) -> T | None:
    return items[index] if index is not None and index < len(items) else None


def _count(gltf: Gltf, accessor: int | None) -> int:
    return found.count if (found := _at(gltf.accessors, accessor)) else 0


def _primitives(gltf: Gltf, mesh: int) -> tuple[Primitive, ...]:
    return found.primitives if (found := _at(gltf.meshes, mesh)) else ()


def _copies(gltf: Gltf, pieces: Iterable[Piece]) -> Iterator[tuple[Primitive, int]]:
    """Each primitive, and how often it is drawn."""
    counts = Counter[int]()
    for piece in pieces:
        attributes = piece.instancing.attributes.values() if piece.instancing else ()
        counts[piece.mesh] += min((_count(gltf, index) for index in attributes), default=1)
    return ((primitive, count) for mesh, count in counts.items() for primitive in _primitives(gltf, mesh))


def _sizes(gltf: Gltf, primitive: Primitive) -> tuple[int, int, int]:
    """Its vertices, its triangles, lines or points, and the corners of each of those."""
    vertices, mode = _count(gltf, primitive.attributes.get("POSITION")), primitive.mode
    indices = _count(gltf, primitive.indices) if vertices and primitive.indices is not None else vertices
    if indices < vertices:  # it uses a part of an array, and only that is kept
        vertices = indices // _CORNERS_AT_A_VERTEX
    corners = 1 if mode == topology.POINTS else 2 if mode < topology.TRIANGLES else 3
    is_list = mode in (topology.POINTS, topology.LINES, topology.TRIANGLES) or primitive.extensions.draco
    return vertices, indices // corners if is_list else max(indices - corners + 1, 0), corners


def geometry_of(gltf: Gltf, pieces: Iterable[Piece]) -> Geometry:
    cost = triangles = elements = 0
    for primitive, copies in _copies(gltf, pieces):
        vertices, count, corners = _sizes(gltf, primitive)
        width = sum(_VERTEX_BYTES.get(name, 0) for name in primitive.attributes)
        cost += geometry_bytes(copies * vertices, copies * count * corners, vertex_bytes=width)
        triangles += copies * count * (corners == 3)
        elements += copies * count
    return Geometry(cost, triangles, elements)


def copied_vertices(gltf: Gltf, pieces: Iterable[Piece]) -> int:
    """Those that flattening adds to the file's own."""
    return sum(max(copies - 1, 0) * _sizes(gltf, primitive)[0] for primitive, copies in _copies(gltf, pieces))


def primitive_count(gltf: Gltf, pieces: Iterable[Piece]) -> int:
    return sum(len(_primitives(gltf, mesh)) for mesh in {piece.mesh for piece in pieces})


def materials_of(gltf: Gltf, pieces: Iterable[Piece]) -> set[int | None]:
    return {primitive.material for primitive, _ in _copies(gltf, pieces)}


def image_uses(gltf: Gltf, material: int | None) -> Iterator[ImageUse]:
    given = _at(gltf.materials, material)
    for key, use in texture_uses(given).items() if given else ():
        texture = use and _at(gltf.textures, use.index)
        if texture and (image := image_of(texture)) is not None and image < len(gltf.images):
            yield ImageUse(image, key in _COLOR_MAPS, has_mipmaps(_at(gltf.samplers, texture.sampler)))


def declared_bounds(gltf: Gltf, pieces: Collection[Piece]) -> Floats | None:
    """A box round the accessors' `min` and `max`, or None if those do not tell."""
    boxes = {mesh: _declared_box(gltf, mesh) for mesh in {piece.mesh for piece in pieces}}
    if not pieces or any(piece.instancing for piece in pieces):
        return None
    matrices = np.array([piece.matrix[:3] for piece in pieces])
    centres, halves = enclose(matrices, np.array([boxes[piece.mesh] for piece in pieces]))
    bounds = np.array([(centres - halves).min(axis=0), (centres + halves).max(axis=0)])
    return bounds if (np.abs(bounds) <= LARGEST_FLOAT32).all() and (bounds[1] > bounds[0]).any() else None


def _declared_box(gltf: Gltf, mesh: int) -> Floats:
    """It is NaN if any of it is unknown."""
    unknown, corners = np.full((2, 3), np.nan), []
    for primitive in _primitives(gltf, mesh):
        accessor = _at(gltf.accessors, primitive.attributes.get("POSITION"))
        if accessor is None:
            return unknown
        try:
            box = np.array([accessor.min, accessor.max], np.float64).reshape(2, 3)
        except (TypeError, ValueError, OverflowError):
            return unknown
        component = np.dtype(COMPONENTS[accessor.component_type])
        corners.append(
            box / (np.iinfo(component).max if accessor.normalized and component.kind != "f" else 1)
        )
    return np.array([np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))]) if corners else unknown


def images_cost(uses: Iterable[ImageUse], headers: "Headers") -> int:
    sized = [(use, size) for use in uses if (size := headers[use.image].size)]
    files = sum(headers[image].file_bytes for image in {use.image for use, _ in sized})
    return files + sum(texture_bytes(size, mipmaps=use.mipmaps) for use, size in sized)


class Headers(dict[int, Header]):
    """By image, read when first asked for. No file is fetched for them."""

    def __init__(self, gltf: Gltf, buffers: Buffers) -> None:
        self._gltf = gltf
        self._buffers = buffers

    def __missing__(self, index: int) -> Header:
        self[index] = Header(None, 0)
        with suppress(FormatError):
            if encoded := self._encoded(index):
                try:
                    size = declared_size(bytes(encoded[:_HEADER_BYTES]))
                except FormatError:
                    size = declared_size(bytes(encoded))
                self[index] = Header(size, len(encoded))
        return self[index]

    def _encoded(self, index: int) -> bytes | memoryview | None:
        image = self._gltf.images[index]
        if image.buffer_view is None:
            return decode_data_uri(image.uri) if image.uri and is_data_uri(image.uri) else None
        view = _at(self._gltf.buffer_views, image.buffer_view)
        if view is None or not self._buffers.is_at_hand(view):
            return None
        return self._buffers.view(image.buffer_view, "")
