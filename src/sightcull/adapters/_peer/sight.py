"""What another library's camera takes in, with room for the rounding of a GPU that draws in world space."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sightcull.geometry.view import View
from sightcull.geometry.viewpoint import GPU_ROUNDING


class Sight(NamedTuple):
    view: View
    eye: NDArray[np.float64]

    @classmethod
    def of(cls, matrix: NDArray[np.float64], eye: NDArray[np.float64], size: tuple[int, int]) -> Self | None:
        """`matrix` takes the world to clip space with depth from 0 to 1. None if it encloses no volume."""
        if not (np.isfinite(matrix).all() and np.linalg.slogdet(matrix).sign and min(size) > 0):
            return None
        x, y, z, w = matrix
        planes = planes_of(
            matrix, eye, (-1 - 1 / size[0], 1 + 1 / size[0]), (-1 - 1 / size[1], 1 + 1 / size[1])
        )
        return cls(View._make(planes, np.array([x, y, w - z, w]), size, 0.0), eye)


def planes_of(
    matrix: NDArray[np.float64],
    eye: NDArray[np.float64],
    across: tuple[float, float],
    up: tuple[float, float],
) -> NDArray[np.float64]:
    """The planes round a part of a picture, which is given in normalised device coordinates."""
    x, y, z, w = matrix
    sides = x - across[0] * w, across[1] * w - x, y - up[0] * w, up[1] * w - y
    planes = np.array([*sides, z, w - z]) + GPU_ROUNDING * w
    # Depth near 1 has few digits, so what lies well beyond a distant far plane may still be drawn.
    sizes = np.abs(matrix[[0, 0, 1, 1, 2, 2], :3]).sum(axis=1) + np.abs(w[:3]).sum()
    planes[:, 3] += GPU_ROUNDING * sizes * np.abs(eye).sum()
    lengths = np.linalg.norm(planes[:, :3], axis=1)
    bounded: NDArray[np.float64] = planes[lengths > 0] / lengths[lengths > 0, None]
    return bounded
