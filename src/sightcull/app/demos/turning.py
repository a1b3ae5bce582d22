"""Shapes and rotations about the upright axis."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.mesh import Mesh


def about_y(angles: NDArray[np.float64]) -> NDArray[np.float64]:
    """A quaternion for each angle."""
    return np.stack([0 * angles, np.sin(angles / 2), 0 * angles, np.cos(angles / 2)], axis=1)


def turned(rings: list[Any], sides: int) -> Mesh:
    """A solid of revolution with flat faces, from rings of (radius, height, colour) that run upward.

    Each band has the colour of its upper ring.
    """
    angles = np.arange(sides) * math.tau / sides
    circles = [
        np.stack([r * np.sin(angles), np.full(sides, y), r * np.cos(angles)], axis=1) for r, y, _ in rings
    ]
    faces, colors = [], []
    for band, (lower, upper) in enumerate(pairwise(circles)):
        next_lower, next_upper = np.roll(lower, -1, axis=0), np.roll(upper, -1, axis=0)
        for radius, corners in (
            (rings[band][0], (lower, next_lower, upper)),
            (rings[band + 1][0], (next_lower, next_upper, upper)),
        ):
            if radius:
                faces.append(np.stack(corners, axis=1).reshape(-1, 3))
                colors += [rings[band + 1][2]] * (3 * sides)
    return Mesh(np.concatenate(faces), colors=colors)
