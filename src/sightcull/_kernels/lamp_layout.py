"""The records of point and spot lights, which together are called lamps."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type

# A lamp in one picture. At distance d, and at an angle with cosine c from its -Z, it gives this many lux:
#     intensity * saturate(1 - (d / range)^4) / d^2 * saturate(c * cone_scale + cone_offset)^2
# That is exactly 0 beyond `range` and beyond `half_angle`.
LAMP = np.dtype(
    [
        ("position", np.float64, 3),
        ("axes", np.float64, (3, 3)),  # right, up and back, orthonormal; a point light has the world's
        ("intensity", np.float64, 3),  # linear RGB in candela
        ("range", np.float64),  # finite, and above 0
        ("half_angle", np.float64),  # pi for a point light
        ("cone_scale", np.float64),
        ("cone_offset", np.float64),
    ],
    align=True,
)

Lamps: TypeAlias = Annotated[NDArray[np.void], array_type(LAMP)]
