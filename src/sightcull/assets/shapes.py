"""Simple meshes. Equal calls return the same mesh, so models that ask separately still share a draw call."""

from functools import lru_cache
from typing import Any

import numpy as np

from sightcull.assets.mesh import Mesh
from sightcull.geometry import checks
from sightcull.geometry.vectors import VectorLike

# Normal, right and up of each face, seen from outside.
_BOX_FACES = (
    ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
    ((0, 1, 0), (1, 0, 0), (0, 0, -1)),
    ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    ((0, 0, -1), (-1, 0, 0), (0, 1, 0)),
    ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    ((-1, 0, 0), (0, 0, 1), (0, 1, 0)),
)


def box(size: float | VectorLike = 1.0) -> Mesh:
    """A box centred on the origin. `size` is its edge, or its extent along X, Y and Z."""
    return _faces(_BOX_FACES, _extents(size, 3))


def plane(size: float | VectorLike = 1.0) -> Mesh:
    """A rectangle centred on the origin that faces up. `size` is its edge, or its extent along X and Z."""
    width, depth = _extents(size, 2)
    return _faces(_BOX_FACES[1:2], (width, 0.0, depth))


def sphere(radius: float = 0.5, *, segments: int = 32) -> Mesh:
    """A sphere centred on the origin, with `segments` faces round its equator."""
    return _sphere(checks.number(radius, "radius", above=0), checks.integer(segments, "segments", low=3))


def unit_quad() -> Mesh:
    """A square of edge 1 that faces +Z."""
    return _faces(_BOX_FACES[:1], (1.0, 1.0, 0.0))


def _extents(size: Any, count: int) -> tuple[float, ...]:
    values = checks.numbers(size, "size", count) if np.iterable(size) else (size,) * count
    return tuple(checks.number(value, "size", above=0) for value in values)


@lru_cache(maxsize=256)
def _faces(faces: tuple[Any, ...], size: tuple[float, ...]) -> Mesh:
    normal, right, up = np.array(faces, float).transpose(1, 0, 2)[:, :, None]
    uvs = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)
    corners = normal / 2 + right * (uvs[:, :1] - 0.5) + up * (0.5 - uvs[:, 1:])
    return Mesh(
        (corners * size).reshape(-1, 3),
        (4 * np.arange(len(faces))[:, None] + (0, 1, 2, 0, 2, 3)).ravel(),
        normals=np.repeat(normal[:, 0], 4, axis=0),
        uvs=np.tile(uvs, (len(faces), 1)),
    )


@lru_cache(maxsize=64)
def _sphere(radius: float, segments: int) -> Mesh:
    rings = max(2, segments // 2)
    u, v = np.meshgrid(np.linspace(0, 1, segments + 1), np.linspace(0, 1, rings + 1))
    # The seam and the poles repeat vertices, which must be equal to the last bit or cracks open.
    around, spread = 2 * np.pi * (u % 1), np.sin(np.pi * (v % 1))
    normals = np.stack([-np.sin(around) * spread, np.cos(np.pi * v), -np.cos(around) * spread], axis=-1)
    grid = np.arange(u.size).reshape(u.shape)
    upper = np.stack([grid[:-1, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1)[1:]
    lower = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:]], axis=-1)[:-1]
    return Mesh(
        normals.reshape(-1, 3) * radius,
        np.concatenate([upper, lower]).ravel(),
        normals=normals.reshape(-1, 3),
        uvs=np.stack([u, v], axis=-1).reshape(-1, 2),
    )
