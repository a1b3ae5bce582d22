"""Conversions between quaternions, axes and matrices. Matrices multiply column vectors."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.errors import BadValueError
from sightcull.geometry.vectors import Quat, Vec3, direction


def compose(positions: ArrayLike, rotations: ArrayLike, scales: ArrayLike) -> NDArray[np.float64]:
    """The (..., 4, 4) matrices that scale, then rotate by unit quaternions, then translate."""
    x, y, z, w = np.moveaxis(np.asarray(rotations, np.float64), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrices = np.zeros((*np.shape(x), 4, 4))
    matrices[..., :3, :3] = np.moveaxis(np.array(rows), (0, 1), (-2, -1)) * np.asarray(scales)[..., None, :]
    matrices[..., :3, 3] = positions
    matrices[..., 3, 3] = 1
    return matrices


def enclose(matrices: NDArray[Any], boxes: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The centres and half sizes of the axis-aligned boxes round (N, 2, 3) boxes under (N, 3, 4) matrices."""
    centres = np.einsum("nij,nj->ni", matrices[..., :3], boxes.mean(axis=1)) + matrices[..., 3]
    return centres, np.einsum("nij,nj->ni", abs(matrices[..., :3]), boxes[:, 1] - boxes[:, 0]) / 2


def unit_vectors(vectors: NDArray[Any]) -> NDArray[np.float64]:
    """Those along the last axis, at length 1. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors, dtype=np.float64))[..., None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def rotation_of(axes: ArrayLike) -> Quat:
    """The rotation whose 3x3 matrix is `axes`."""
    (a, b, c), (d, e, f), (g, h, i) = np.asarray(axes).tolist()
    # Each candidate is the quaternion times one of its components; the largest is the best conditioned.
    candidates = (
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    return Quat(*candidates[max(range(4), key=lambda k: candidates[k][k])])


def look_axes(eye: Vec3, target: Vec3, up: Any) -> tuple[Vec3, Vec3, Vec3]:
    """Right, up and back for something at `eye` whose -Z axis points at `target`."""
    if eye == target:
        raise BadValueError(f"cannot look from {tuple(eye)} at the same point")
    back = direction(eye - target, "the way to the target")
    right = direction(up, "up").cross(back)
    if right.length < 1e-9:  # looking straight along `up`, as a map view does
        fallback = Vec3(0, 0, -math.copysign(1, back.y)) if abs(back.z) < 0.9 else Vec3(0, 1, 0)
        right = fallback.cross(back)
    right = right.normalized()
    return right, back.cross(right), back
