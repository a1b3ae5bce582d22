"""What one level of detail holds once it is loaded, and what that costs in memory."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.assets.clusters import FEWEST_TO_SPLIT
from sightcull.assets.image import Image
from sightcull.assets.material import COLOR_MAPS, Material
from sightcull.assets.mesh import Mesh
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks

Part: TypeAlias = tuple[Mesh, Material | None]

_TEXEL_BYTES, _INDEX_BYTES = 4, 4
_MOST_SHORT_INDICES = 0xFFFF
_QUICK_TO_SPLIT = 4096  # triangles; under a millisecond, and only if the mesh is ever drawn
_NO_MESH = Mesh(np.zeros((0, 3)))


@dataclass(frozen=True, eq=False)
class Content:
    parts: tuple[Part, ...]  # one at least
    cost: int
    bounds: NDArray[np.float64]  # min and max corners

    @property
    def triangles(self) -> int:
        return sum(mesh.triangle_count for mesh, _ in self.parts)

    @property
    def images(self) -> set[Image]:
        return {image for image, _, _ in _image_uses(self.parts)}

    def unpack(self) -> None:
        """Do the slow work that a first frame would do. A damaged image raises `FormatError`."""
        for mesh, _ in self.parts:
            stop_if_cancelled()
            if mesh._is_split and mesh.triangle_count > _QUICK_TO_SPLIT:
                mesh._clustered()
        for image in self.images:
            image.current.unpack()


NOTHING = Content(((_NO_MESH, None),), 0, _NO_MESH.bounds)


def content_of(loaded: Any, shared: Collection[Image] = ()) -> Content:
    """From what a loader returns. The `shared` images are in memory anyway, and cost nothing."""
    items = [loaded] if isinstance(loaded, Mesh) or _is_pair(loaded) else loaded
    if not isinstance(items, list | tuple) or not all(isinstance(i, Mesh) or _is_pair(i) for i in items):
        raise BadTypeError(
            "a level's loader must return a Mesh, a Mesh and a Material, or a list of those, "
            f"not {checks.describe(loaded)}"
        )
    pairs = [(item, None) if isinstance(item, Mesh) else (item[0], item[1]) for item in items]
    parts = tuple(part for part in pairs if len(part[0].indices))
    if any(mesh._morphs is not None for mesh, _ in parts):
        raise BadValueError("a level's mesh cannot have morph targets")
    if not parts:
        return NOTHING
    corners = np.array([mesh.bounds for mesh, _ in parts])
    bounds = checks.read_only(np.array([corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)]))
    uses = {use for use in _image_uses(parts) if use[0] not in shared}
    cost = sum(_mesh_bytes(mesh) for mesh in {mesh for mesh, _ in parts})
    cost += sum(texture_bytes(image.current.size, mipmaps=mipmaps) for image, _, mipmaps in uses)
    cost += sum(image.current.kept_bytes for image in {image for image, _, _ in uses})
    return Content(parts, cost, bounds)


def texture_bytes(size: tuple[int, int], *, mipmaps: bool = True) -> int:
    """On the GPU."""
    width, height = size
    steps = range(max(size).bit_length() if mipmaps else 1)
    return _TEXEL_BYTES * sum(max(width >> step, 1) * max(height >> step, 1) for step in steps)


def geometry_bytes(vertices: int, indices: int, *, vertex_bytes: int = 32) -> int:
    """A mesh's arrays, the GPU's copy of them, and a large mesh's indices in the order of its clusters."""
    on_gpu = 2 if vertices <= _MOST_SHORT_INDICES else _INDEX_BYTES
    clustered = _INDEX_BYTES if indices >= 3 * FEWEST_TO_SPLIT else 0
    return 2 * vertices * vertex_bytes + indices * (_INDEX_BYTES + on_gpu + clustered)


def _mesh_bytes(mesh: Mesh) -> int:
    return geometry_bytes(len(mesh.positions), mesh.indices.size, vertex_bytes=mesh._vertex_bytes)


def _image_uses(parts: tuple[Part, ...]) -> Iterator[tuple[Image, bool, bool]]:
    """A GPU needs a copy of an image for each way that it is read: as colour or data, with mipmaps or not."""
    for _, material in parts:
        for place, texture in enumerate(() if material is None else material._values.textures):
            if texture is not None:
                yield texture._image, place in COLOR_MAPS, texture.mipmaps


def _is_pair(value: Any) -> bool:
    is_two = isinstance(value, list | tuple) and len(value) == 2
    return is_two and isinstance(value[0], Mesh) and isinstance(value[1], Material | None)
