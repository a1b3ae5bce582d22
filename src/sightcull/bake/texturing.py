"""A model's images at each level, and how wide their texels are on its surface."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import Part
from sightcull.assets.image import Image, ImageVersion
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture
from sightcull.bake.pictures import Role, encode, image_roles, mime_type
from sightcull.bake.scaling import fitted, islands, scaled
from sightcull.bake.settings import stepped
from sightcull.geometry.areas import surface_area

PIXELS_AT_ONCE = 2**26  # of the images that threads work on side by side

_STEP, _SMALLEST = 2, 32
_LEAST_UV_AREA = 1e-4  # a palette's triangles have none


class Texturing:
    """`finest` are the parts of the finest level, which tell what is used of each image."""

    def __init__(self, finest: Sequence[Part], limits: Sequence[int], threads: int) -> None:
        self._finest, self._limits = finest, limits
        roles = image_roles(finest)
        largest = max((math.prod(image.current.size) for image in roles), default=1)
        with ThreadPoolExecutor(max(min(threads, PIXELS_AT_ONCE // largest), 1)) as pool:
            self._ladders = dict(zip(roles, pool.map(self._ladder, roles, roles.values()), strict=True))

    def _ladder(self, image: Image, role: Role) -> list[Image]:
        source = image.current
        pixels = source.pixels()  # also of one that is only copied, so that a damaged one is found now
        longest = stepped(max(source.size), self._limits, ratio=_STEP, floor=_SMALLEST)
        sizes = [fitted(source.size, side) for side in longest]
        smaller = sorted(set(sizes) - {source.size})
        files = {}
        if smaller:
            uses = [_uv_corners(mesh, texture) for mesh, texture in _uses(self._finest, image)]
            has_islands = all(corners.shape[1] == 3 for corners in uses)
            covered = islands(uses, source.size) if has_islands else None
            for size, small in zip(smaller, scaled(pixels, smaller, role, covered), strict=True):
                files[size] = encode(small, role)
        if source.size in sizes:
            kept = source.encoded
            files[source.size] = kept if kept and mime_type(kept) else encode(pixels, role)
        images = {size: Image(ImageVersion.packed(file)) for size, file in files.items()}
        return [images[size] for size in sizes]

    def dressed(self, parts: Sequence[Part], level: int) -> list[Part]:
        images = {image: ladder[level] for image, ladder in self._ladders.items()}
        return [(mesh, material and _with_images(material, images)) for mesh, material in parts]

    def image_size(self, level: int) -> int:
        return max((max(ladder[level].current.size) for ladder in self._ladders.values()), default=0)

    def texel_size(self, level: int) -> float:
        """Of each part's finest map, as a root mean square over the surface.

        An image that is the same at every level does not count, since no level would make it finer.
        """
        total = squares = 0.0
        for mesh, material in self._finest:
            if mesh.mode != "triangles":
                continue
            counts = [
                max(_uv_area(mesh, texture), _LEAST_UV_AREA) * math.prod(ladder[level].current.size)
                for texture in _textures(material)
                if (ladder := self._ladders[texture._image])[0] is not ladder[-1]
            ]
            if counts:
                area = surface_area(mesh.positions, mesh.indices)
                total, squares = total + area, squares + area * area / max(counts)
        return math.sqrt(squares / total) if total else 0.0


def _textures(material: Material | None) -> list[Texture]:
    return [] if material is None else [each for each in material._values.textures[:5] if each is not None]


def _uses(parts: Sequence[Part], image: Image) -> Iterator[tuple[Mesh, Texture]]:
    for mesh, material in parts:
        layouts = {
            (each.uv_set, each._uv_matrix): each for each in _textures(material) if each._image is image
        }
        yield from ((mesh, texture) for texture in layouts.values())


def _uv_corners(mesh: Mesh, texture: Texture) -> NDArray[Any]:
    uvs = mesh.uvs2 if texture.uv_set else mesh.uvs
    matrix = np.reshape(texture._uv_matrix, (2, 3))
    moved = (np.zeros((len(mesh.positions), 2)) if uvs is None else uvs) @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(moved[mesh.indices])


def _uv_area(mesh: Mesh, texture: Texture) -> float:
    corners = _uv_corners(mesh, texture)
    (u1, v1), (u2, v2) = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
    return float(np.abs(u1 * v2 - u2 * v1).sum() / 2)


def _with_images(material: Material, images: Mapping[Image, Image]) -> Material:
    other = copy.copy(material)
    for name, value in material._values._asdict().items():
        if isinstance(value, Texture) and value._image in images:
            texture = copy.copy(value)
            texture._image = images[value._image]
            setattr(other, name, texture)
    return other
