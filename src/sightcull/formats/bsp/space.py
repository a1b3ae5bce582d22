"""From Quake's space, where Z is up, to ours."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError

# A player is 56 units tall, so 1.75 m. A power of two rounds nothing: what meets in the file still meets.
METRES = 1 / 32
FARTHEST = 2.0**24  # units; beyond this, float32 cannot tell one from the next


def turned(vectors: NDArray[Any]) -> NDArray[Any]:
    """Adding zero leaves no negative zero, so equal points have equal bits."""
    ours: NDArray[Any] = vectors[..., [0, 2, 1]] * np.array([1, 1, -1], vectors.dtype) + 0
    return ours


def check_positions(positions: NDArray[Any]) -> None:
    wrong = ~(np.abs(positions) <= FARTHEST)
    if wrong.any():
        raise FormatError(f"a vertex has the coordinate {positions[wrong][0]:g}")


def facing(pitch: float, yaw: float, roll: float) -> tuple[float, ...]:
    """The quaternion that turns -Z to where these degrees look. Yaw 0 is along X, and pitch is downward."""
    halves = [math.radians(angle % 360) / 2 for angle in (-pitch, yaw - 90, -roll)]
    (cx, cy, cz), (sx, sy, sz) = map(math.cos, halves), map(math.sin, halves)
    return (
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    )
