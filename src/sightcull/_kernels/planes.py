"""Sixteen boxes against the planes of a convex volume.

`bounds` holds six rows of sixteen: min X, Y, Z, then max X, Y, Z. Sums have the precision of `planes`.
Even rounded, they never shrink as a box grows, so a tree and a sweep give the same answer.
"""

import math
from typing import Any

from sightcull._kernels import lanes
from sightcull._kernels.compiler import helper
from sightcull._kernels.lanes import WIDTH


@helper
def least_distance(bounds: Any, planes: Any, innermost: bool) -> Any:
    """How far each box's innermost or outermost corner is inside the plane that it is least inside."""
    least = lanes.spread(math.inf, planes)
    for plane in range(len(planes)):
        distance = lanes.spread(planes[plane, 3], planes)
        for axis in range(3):
            normal = planes[plane, axis]
            corner = lanes.load(bounds, (axis + 3 * ((normal > 0) == innermost)) * WIDTH)
            distance = lanes.multiply_add(corner, lanes.spread(normal, planes), distance)
        least = lanes.minimum(distance, least)
    return least


@helper
def touching(bounds: Any, planes: Any) -> Any:
    """A bit for each box that no one plane has wholly outside it."""
    return lanes.at_most(lanes.spread(0.0, planes), least_distance(bounds, planes, True))


@helper
def contained(bounds: Any, planes: Any) -> Any:
    """A bit for each box that is wholly inside every plane."""
    return lanes.at_most(lanes.spread(0.0, planes), least_distance(bounds, planes, False))
