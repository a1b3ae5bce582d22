"""3x3 matrices as rotations and scales, many at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

IDENTITY = (0.0, 0.0, 0.0, 1.0)
# Matrices written with six digits have axes this far from square, and are not meant as shears.
_SHEAR_COSINE = 1e-5
_ZERO_LENGTH = 1e-100  # below this, squares lose their precision


class Decomposition(NamedTuple):
    """Each matrix is rotation x scale, and if it is sheared, x one more rotation."""

    rotations: Floats
    scales: Floats
    sheared: NDArray[np.bool_]
    inner_rotations: Floats  # one for each sheared matrix


def decompose(matrices: Floats) -> Decomposition:
    scales = np.linalg.norm(matrices, axis=1)
    flat = scales < _ZERO_LENGTH
    scales[flat] = 0
    axes = matrices / np.where(flat, np.inf, scales)[:, None, :]
    cosines = (axes * np.roll(axes, 1, axis=2)).sum(axis=1)
    sheared = np.abs(cosines).max(axis=1) > _SHEAR_COSINE

    # A zero scale leaves its axis open, and the nearest orthogonal matrix supplies one.
    incomplete = flat.any(axis=1) & ~sheared
    left, _, right = np.linalg.svd(axes[incomplete])
    axes[incomplete] = left @ right

    left, scales[sheared], right = np.linalg.svd(matrices[sheared])
    handedness = np.sign(np.linalg.det(right))[:, None, None]
    axes[sheared], right = left * handedness, right * handedness

    # A mirror goes into an open axis, or else the one most reversed, which leaves the smallest rotation.
    mirrored = np.flatnonzero(np.linalg.det(axes) < 0)
    axis = np.where(flat, -np.inf, axes.diagonal(axis1=1, axis2=2))[mirrored].argmin(axis=1)
    axes[mirrored, :, axis] *= -1
    scales[mirrored, axis] *= -1
    return Decomposition(_quaternions(axes), scales + 0.0, sheared, _quaternions(right))


def _quaternions(rotations: Floats) -> Floats:
    # The symmetric matrix 4 q q^T. Any of its rows is a multiple of q, and the longest is the most exact.
    products = np.empty((len(rotations), 4, 4))
    transposed = rotations.transpose(0, 2, 1)
    trace = rotations.trace(axis1=1, axis2=2)
    products[:, :3, :3] = rotations + transposed + (1 - trace)[:, None, None] * np.eye(3)
    products[:, 3, :3] = products[:, :3, 3] = (rotations - transposed)[:, (2, 0, 1), (1, 2, 0)]
    products[:, 3, 3] = 1 + trace
    longest = products.diagonal(axis1=1, axis2=2).argmax(axis=1)
    return unit_quaternions(products[np.arange(len(products)), longest])[0]


def unit_quaternions(quaternions: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """The quaternions at length 1, and which were zero and have become the identity."""
    lengths = np.linalg.norm(quaternions, axis=1, keepdims=True)
    zero = lengths < _ZERO_LENGTH
    return np.where(zero, IDENTITY, quaternions / np.where(zero, 1, lengths)), zero[:, 0]
