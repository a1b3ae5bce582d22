"""One pass over rows of (min, max) boxes, which checks them and tests them against planes."""

from typing import Any

import numpy as np

from sightcull._kernels import lanes
from sightcull._kernels.arrays import Int64s, Table32, Table32In, Table64, Table64In
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.lanes import WIDTH
from sightcull._kernels.planes import least_distance, touching

# Rows are written out for 64 boxes at a time, because the end of that loop is a branch that no CPU predicts.
GROUP = 64

# Near zero, a float32 distance is off by under 14 roundings of the box's largest coordinate; this is 32.
_DOUBT = 2.0**-19
_UNDERFLOW, _OVERFLOW = 1e-30, 1e37
_LARGEST32, _LARGEST64 = (float(np.finfo(kind).max) for kind in (np.float32, np.float64))


@helper
def _transpose(boxes: Any, row: int, bounds: Any) -> Any:
    """Fill `bounds` with 16 boxes. Returns a bit for each that is in order, and its largest coordinate."""
    min_x, min_y, min_z, max_x = lanes.load_columns(boxes, row * 6, 6)
    _, _, max_y, max_z = lanes.load_columns(boxes, row * 6 + 2, 6)
    ordered = lanes.ALL
    for axis, low, high in ((0, min_x, max_x), (1, min_y, max_y), (2, min_z, max_z)):
        lanes.store(bounds, axis * WIDTH, low)
        lanes.store(bounds, (axis + 3) * WIDTH, high)
        ordered &= lanes.at_most(low, high)
    lowest = lanes.minimum(lanes.minimum(min_x, min_y), min_z)
    highest = lanes.maximum(lanes.maximum(max_x, max_y), max_z)
    return ordered, lanes.maximum(lanes.absolute(lowest), highest)


@helper
def _write_rows(kept: int, first_row: int, found: Any, count: int) -> int:
    while kept:
        found[count] = first_row + lanes.first(kept)
        count += 1
        kept &= kept - 1
    return count


@kernel
def sweep64(boxes: Table64In, planes: Table64In, first_row: int, bounds: Table64, found: Int64s) -> int:
    """Write the rows that touch the volume and count them, or return -1 if a box is not valid.

    The number of boxes must be a multiple of `GROUP`. `bounds` is (6, 16) scratch space.
    """
    count = 0
    for group in range(0, len(boxes), GROUP):
        kept = 0
        for start in range(0, GROUP, WIDTH):
            ordered, reach = _transpose(boxes, group + start, bounds)
            if ordered & lanes.at_most(reach, lanes.spread(_LARGEST64, reach)) != lanes.ALL:
                return -1
            kept |= touching(bounds, planes) << start
        count = _write_rows(kept, first_row + group, found, count)
    return count


@kernel
def sweep32(
    boxes: Table32In, planes: Table64In, first_row: int, bounds: Table32, found: Int64s, planes32: Table32In
) -> int:
    """The same answers as `sweep64`, from float32 sums wherever those leave no doubt."""
    count = 0
    for group in range(0, len(boxes), GROUP):
        kept = 0
        for start in range(0, GROUP, WIDTH):
            ordered, reach = _transpose(boxes, group + start, bounds)
            distance = least_distance(bounds, planes32, True)
            doubt = lanes.multiply_add(reach, lanes.spread(_DOUBT, reach), lanes.spread(_UNDERFLOW, reach))
            sure = lanes.at_most(doubt, lanes.absolute(distance))
            if ordered & sure & lanes.at_most(reach, lanes.spread(_OVERFLOW, reach)) == lanes.ALL:
                kept |= lanes.at_most(doubt, distance) << start
            elif ordered & lanes.at_most(reach, lanes.spread(_LARGEST32, reach)) == lanes.ALL:
                kept |= touching(bounds, planes) << start
            else:
                return -1
        count = _write_rows(kept, first_row + group, found, count)
    return count
