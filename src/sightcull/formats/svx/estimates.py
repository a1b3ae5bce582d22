"""Each level's cost and error, by what is declared and the one that is loaded."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import Content, geometry_bytes, texture_bytes
from sightcull.formats.svx.derivatives import Derivative

# By quality, as the Smithsonian's own pipeline makes them. They stand in for errors only, never for costs.
_USUAL_FACES = (20_000, 150_000, 150_000, 150_000, 1_000_000)
_USUAL_IMAGE_SIZES = (512, 1024, 2048, 4096, 8192)
_USUAL_UV_AREA = 0.5
_ERROR_PER_EDGE, _MOST_ERROR_IN_TEXELS = 0.25, 2
_LEAST_FLAW = 1 / 8192  # of the model's diagonal
# Real scans often differ only in ways that are not declared, and each level must still be worth its bytes.
_ESTIMATED_STEP = 1.4
_MEASURED_STEP = 1.001
_MOST_FILE_BYTES_PER_FACE = 40  # without compression; the rest of a file is images
_FACES_AT_ONCE = 2**16


class Figures(NamedTuple):
    cost: int
    error: float
    texel_size: float


class Sample(NamedTuple):
    """What a model's loaded level, or else its box, tells of the others."""

    diagonal: float
    area: float
    texel_scale: float  # a texel's size times the image's; 0 if it has no texture
    faces: int = 0
    image_size: int = 0
    texture_bytes: int = 0
    vertex_bytes: int = 12


def sample_of_box(box: NDArray[np.float64], metre: float) -> Sample:
    """A model that declares no size is taken as `metre` across."""
    diagonal = math.dist(*box) or metre
    area = diagonal**2  # that of a ball within a cube
    return Sample(diagonal, area, math.sqrt(area / _USUAL_UV_AREA))


def sample_of_content(content: Content, metre: float) -> Sample:
    boxed, area, mapped_area, uv_area = sample_of_box(content.bounds, metre), 0.0, 0.0, 0.0
    for mesh, material in content.parts:
        if mesh.mode == "triangles":
            area += (own := _area(mesh.positions, mesh.indices))
            texture = next(filter(None, material._values.textures if material else ()), None)
            if texture is not None and (uvs := mesh.uvs2 if texture.uv_set else mesh.uvs) is not None:
                mapped_area += own
                uv_area += _area(uvs, mesh.indices) * abs(texture.scale[0] * texture.scale[1])
    area, sizes = area or boxed.area, [image.current.size for image in content.images]
    texel_scale = math.sqrt(mapped_area / uv_area if uv_area > 1e-9 else area / _USUAL_UV_AREA)
    return Sample(
        boxed.diagonal,
        area,
        texel_scale if sizes else 0.0,
        content.triangles,
        max(map(max, sizes), default=0),
        sum(map(texture_bytes, sizes)),
        content.parts[0][0]._vertex_bytes,
    )


def _area(points: NDArray[np.float32], triangles: NDArray[np.uint32]) -> float:
    """A large mesh is judged by an even share of its triangles."""
    some = triangles[:: len(triangles) // _FACES_AT_ONCE + 1]
    first, second, third = points[some.T].astype(np.float64)
    u, v = second - first, third - first
    uu, vv, uv = (np.einsum("ij,ij->i", a, b) for a, b in ((u, u), (v, v), (u, v)))
    return float(np.sqrt(np.maximum(uu * vv - uv * uv, 0)).sum()) / 2 * len(triangles) / len(some)


def figures_of(derivatives: list[Derivative], sample: Sample, base: int | None) -> list[Figures]:
    """`base` is the level that `sample` was taken from, if any."""
    faces, sizes = _likely_sizes(derivatives, sample, base)
    # A sample that is smaller than it claims says that the others are too.
    sample_size = max(sample.image_size, 0 if base is None else derivatives[base].image_size or 0)
    figures: list[Figures] = []
    for derivative, count, size in reversed(list(zip(derivatives, faces, sizes, strict=True))):
        finer_flaw = math.hypot(figures[-1].error, figures[-1].texel_size) if figures else 0.0
        if measures := derivative.measures:
            cost, error, texel = measures.resident_bytes, measures.error, measures.texel_size
            least = max(_MEASURED_STEP * finer_flaw, 1e-9 * sample.diagonal) if figures else 0.0
        else:
            cost, texel = _cost(derivative, sample, sample_size), sample.texel_scale / size
            error = _ERROR_PER_EDGE * (_edge(sample.area, count) - _edge(sample.area, max(faces)))
            if texel and size < max(sizes):  # few faces under fine texels show that the shape is smooth
                error = min(error, _MOST_ERROR_IN_TEXELS * texel)
            least = _ESTIMATED_STEP * finer_flaw or (0.0 if texel else _LEAST_FLAW * sample.diagonal)
        if math.hypot(error, texel) < least:
            error = math.sqrt(least**2 - texel**2)
        figures.append(Figures(cost, error, texel))
    return figures[::-1]


def _likely_sizes(
    derivatives: list[Derivative], sample: Sample, base: int | None
) -> tuple[list[int], list[int]]:
    """The faces and image size of each level. One that declares none takes the usual step from the last."""
    faces, sizes, quality = [0], [0], 0
    for number, each in enumerate(derivatives):
        real_faces, real_size = (sample.faces, sample.image_size) if number == base else (0, 0)
        steps, quality = each.quality - quality, each.quality
        faces.append(real_faces or each.faces or _stepped(faces[-1], 4**steps, _USUAL_FACES[quality]))
        sizes.append(
            real_size or each.image_size or _stepped(sizes[-1], 2**steps, _USUAL_IMAGE_SIZES[quality])
        )
    return faces[1:], sizes[1:]


def _stepped(last: int, factor: int, usual: int) -> int:
    return max(min(last * factor or usual, usual), last)


def _edge(area: float, faces: int) -> float:
    """That of equilateral triangles."""
    return math.sqrt(4 / math.sqrt(3) * area / faces)


def _cost(derivative: Derivative, sample: Sample, sample_size: int) -> int:
    """Low where unsure: too little wastes one fetch, and too much may keep the level out for good."""
    faces, size = derivative.faces or sample.faces, derivative.image_size
    geometry = geometry_bytes(faces // 2, 3 * faces, vertex_bytes=sample.vertex_bytes)
    if sample_size:
        textures = round(sample.texture_bytes * ((size or sample_size) / sample_size) ** 2)
    else:
        textures = texture_bytes((size, size)) if size and sample.texel_scale else 0
    file_size = derivative.byte_size or 0
    encoded = max(file_size - _MOST_FILE_BYTES_PER_FACE * faces, 0) if derivative.faces else 0
    return max(geometry + textures + encoded, file_size // 2)
