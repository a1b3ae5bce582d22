"""What the three games' faces have in common, once they are triangles."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.material import AlphaMode
from sightcull.assets.texture import Texture
from sightcull.formats.allowance import Allowance
from sightcull.formats.bsp.lumps import Lumps, check_runs, runs

# With all the copies that are made on the way to a mesh.
BYTES_PER_VERTEX, BYTES_PER_TRIANGLE = 300, 200


class Finish(NamedTuple):
    """How a surface looks, apart from its baked light."""

    name: str
    texture: Texture | None = None
    color: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    glow: Texture | None = None
    glow_color: tuple[float, ...] = (1.0, 1.0, 1.0)
    alpha_mode: AlphaMode = "opaque"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    lit: bool = True
    hidden: bool = False
    is_decal: bool = False  # it lies in the plane of another surface
    sky: Literal["box", "clouds"] | None = None

    def faded(self, opacity: float) -> "Finish":
        if opacity >= 1:
            return self
        return self._replace(color=(*self.color[:3], self.color[3] * opacity), alpha_mode="blend")


class BakedLight(NamedTuple):
    """Rectangles of light, in the games' own scale: 128 leaves a texture as it is, and 255 doubles it."""

    sizes: NDArray[np.intp]  # the width and height of each
    texels: NDArray[np.uint8]  # (N, 3): all their rows, end to end
    block_of: NDArray[np.intp]  # for each vertex, or -1
    places: NDArray[Any]  # for each vertex, in texels from the centre of its block's first


class Surfaces(NamedTuple):
    """In Quake's space. A triangle's front is the side from which its corners run clockwise."""

    positions: NDArray[np.float32]
    normals: NDArray[np.float32] | None
    uvs: NDArray[Any]
    light: BakedLight
    triangles: NDArray[np.intp]
    model_of: NDArray[np.intp]  # for each triangle
    finish_of: NDArray[np.intp]
    finishes: list[Finish]


def faces_of_models(lumps: Lumps, allowance: Allowance) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Each model's faces in turn, and the model of each."""
    models, faces = lumps["models"], lumps["faces"]
    check_runs(models["first"], models["count"], len(faces), "a model", "faces")
    count = int(models["count"].sum(dtype=np.int64))
    allowance.spend(count * BYTES_PER_VERTEX, f"{count:,} faces")
    model_of, place = runs(models["count"])
    return faces.take(models["first"][model_of] + place), model_of


def afford(allowance: Allowance, vertices: NDArray[Any], triangles: NDArray[Any]) -> None:
    """Faces can share their runs of vertices, so a small file can ask for any number."""
    vertex_count, triangle_count = (int(each.sum(dtype=np.int64)) for each in (vertices, triangles))
    size = vertex_count * BYTES_PER_VERTEX + triangle_count * BYTES_PER_TRIANGLE
    allowance.spend(size, f"{vertex_count:,} vertices and {triangle_count:,} triangles")


def within_range(light: NDArray[Any]) -> NDArray[np.uint8]:
    """Too bright a colour keeps its hue, as in the games."""
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], 255))
    scaled: NDArray[np.uint8] = (light.astype(np.uint32) * 255 // peak[..., None]).astype(np.uint8)
    return scaled
