"""Which squares of a shadow map some casters can draw in."""

import math
from typing import Any

from sightcull._kernels.arrays import FloatsIn, Uint16s
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.instance_layout import CELL_METRES
from sightcull._kernels.shadow_hull import dot, size_of, widened
from sightcull._kernels.shadow_layout import PATCHES, Found

# The GPU places a vertex in float32, from its cell and the eye's. This allows for 16 roundings.
_ROUNDING = 2.0**-20


@helper
def _span(low: float, high: float, half: float, margin: float) -> Any:
    """The first patch and the stop, along one axis. They are all where a number is NaN."""
    first, last = (low / half + 1) * (PATCHES / 2) - margin, (high / half + 1) * (PATCHES / 2) + margin
    start = int(min(first, PATCHES)) if first > 0 else 0
    return start, math.floor(max(last, -1.0)) + 1 if last < PATCHES else PATCHES


@helper
def _extent(centre: Any, half: Any, axis: Any, ahead: Any, near: float) -> Any:
    """The least and most of a box along an axis: in metres if `near` is 0, and else per metre of depth."""
    middle, reach = dot(centre, axis), dot(half, (abs(axis[0]), abs(axis[1]), abs(axis[2])))
    if near == 0 or not math.isfinite(reach):
        return middle - reach, middle + reach
    depth, thickness = dot(centre, ahead), dot(half, (abs(ahead[0]), abs(ahead[1]), abs(ahead[2])))
    if depth - thickness < near:  # what is nearer is clipped
        low, high, far = middle - reach, middle + reach, max(depth + thickness, near)
        return low / (near if low < 0 else far), high / (near if high > 0 else far)
    low, high = math.inf, -math.inf
    for k in range(8):
        way = half[0] * (2 * (k & 1) - 1), half[1] * ((k & 2) - 1), half[2] * ((k >> 1 & 2) - 1)
        slope = (middle + dot(way, axis)) / (depth + dot(way, ahead))
        low, high = min(low, slope), max(high, slope)
    return low, high


@kernel
def mark_patches(
    casters: Found, pose: FloatsIn, half_width: float, near: float, size: int, rows: Uint16s
) -> None:
    """Write a bit for each patch, with the rows from the top. `pose` is the map's eye, right, up and back.

    `near` is 0 for an orthographic map. Each box is grown by a texel, and by what a GPU may round.
    """
    right, down = (pose[3], pose[4], pose[5]), (-pose[6], -pose[7], -pose[8])
    ahead, texel = (-pose[9], -pose[10], -pose[11]), PATCHES / size
    for row in range(PATCHES):
        rows[row] = 0
    for i in range(len(casters)):
        x0, y0, z0, x1, y1, z1 = widened(casters[i].box)
        centre = (x0 + x1) / 2 - pose[0], (y0 + y1) / 2 - pose[1], (z0 + z1) / 2 - pose[2]
        farthest = size_of(centre) + (x1 - x0) + (y1 - y0) + (z1 - z0)
        slack = _ROUNDING * (farthest + 2 * CELL_METRES)
        half = (x1 - x0) / 2 + slack, (y1 - y0) / 2 + slack, (z1 - z0) / 2 + slack
        low, high = _extent(centre, half, right, ahead, near / 2)
        start, stop = _span(low, high, half_width, texel)
        low, high = _extent(centre, half, down, ahead, near / 2)
        top, bottom = _span(low, high, half_width, texel)
        for row in range(top, bottom):
            rows[row] |= (1 << max(start, stop)) - (1 << start)
