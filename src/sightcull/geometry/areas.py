"""The areas of triangles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def doubled_areas(corners: NDArray[Any]) -> NDArray[np.float64]:
    sides = np.subtract(corners[:, 1:], corners[:, :1], dtype=np.float64)
    return np.asarray(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1))


def surface_area(positions: NDArray[Any], triangles: NDArray[Any]) -> float:
    return float(doubled_areas(positions[triangles]).sum() / 2)
