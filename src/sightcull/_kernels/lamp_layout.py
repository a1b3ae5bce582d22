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

# What the user set. `shadow_size` is 0 for a lamp with no shadows, and `shadow_bytes` is what its maps take.
LAMP_SETTING = np.dtype(
    [
        *((name, np.int64) for name in ("row", "shadow_size", "shadow_bytes")),
        *((name, np.float64) for name in ("intensity", "range", "half_angle", "inner_angle")),
        ("is_spot", np.bool_),
    ],
    align=True,
)

# What became of a light in one frame. A dark one has no intensity or no direction.
HIDDEN, OTHER_LAYER, DARK, OUTSIDE, OCCLUDED, SHINES = range(6)

Lamps: TypeAlias = Annotated[NDArray[np.void], array_type(LAMP)]
LampSettings: TypeAlias = Annotated[NDArray[np.void], array_type(LAMP_SETTING)]
