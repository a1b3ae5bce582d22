"""Whether what has been drawn hides a box."""

from typing import Any

import numpy as np

from sightcull._kernels import depth_lanes as vec
from sightcull._kernels import lanes
from sightcull._kernels.arrays import Bools, Table64In, int64, unsigned
from sightcull._kernels.box_layout import LARGEST, Box
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.depth_layout import BLOCK_HEIGHT, BLOCK_WIDTH, DepthState
from sightcull._kernels.instance_layout import CELL_METRES

# Eight roundings of float32. As a depth it is also eight steps of GL's, which has 24 bits from near to far.
_ROUNDING = 2.0**-21


@helper
def transformed(matrix: Any, x: Any, y: Any, z: Any) -> Any:
    add = vec.multiply_add
    return (
        add(x, matrix[0, 0], add(y, matrix[0, 1], add(z, matrix[0, 2], matrix[0, 3]))),
        add(x, matrix[1, 0], add(y, matrix[1, 1], add(z, matrix[1, 2], matrix[1, 3]))),
        add(x, matrix[2, 0], add(y, matrix[2, 1], add(z, matrix[2, 2], matrix[2, 3]))),
        add(x, matrix[3, 0], add(y, matrix[3, 1], add(z, matrix[3, 2], matrix[3, 3]))),
    )


@helper
def footprint(camera: Any, x: Any, y: Any, z: Any, w: Any) -> Any:
    """The pixels within one of some points in front of the eye, and the depth of the nearest point."""
    scale = 1.0 / w
    x, y = x * scale, y * scale
    width, height = float(camera.width), float(camera.height)
    left, right = vec.least(x) + (0.5 * width - 1.5), vec.greatest(x) + (0.5 * width + 1.5)
    top, bottom = vec.least(y) + (0.5 * height - 1.5), vec.greatest(y) + (0.5 * height + 1.5)
    return (
        int64(np.ceil(min(left, width))) if left > 0 else 0,
        int64(np.ceil(min(top, height))) if top > 0 else 0,
        int64(max(right, 0.0)) if right < width else camera.width,
        int64(max(bottom, 0.0)) if bottom < height else camera.height,
        vec.greatest(z * scale),
    )


@helper
def is_covered(state: Any, left: int, top: int, right: int, bottom: int, depth: Any) -> bool:
    """Whether all pixels from `left` and `top` to before `right` and `bottom` are nearer than `depth`."""
    cameras, blocks, coarse = state
    first, stop = left // BLOCK_WIDTH, (right + BLOCK_WIDTH - 1) // BLOCK_WIDTH
    for strip in range(top // BLOCK_HEIGHT, (bottom + BLOCK_HEIGHT - 1) // BLOCK_HEIGHT):
        rows, start = vec.counting() + strip * BLOCK_HEIGHT, strip * cameras[0].columns
        stops = vec.where((rows >= top) & (rows < bottom), vec.ints(right), 0)
        column = first
        while column < stop:
            unsure = vec.bits(lanes.load(coarse, start + column) <= depth)
            unsure &= (1 << min(stop - column, lanes.WIDTH)) - 1
            while unsure:
                at = column + lanes.first(unsure)
                unsure &= unsure - 1
                block = blocks[unsigned(start + at)]
                wanted = vec.tile_masks(left - at * BLOCK_WIDTH, stops - at * BLOCK_WIDTH)
                hiding = vec.where(lanes.load(block.near, 0) > depth, lanes.load(block.mask, 0), 0)
                if vec.bits((lanes.load(block.far, 0) <= depth) & ((wanted & hiding) != wanted)):
                    return False
            column += lanes.WIDTH
    return True


@helper
def is_hidden(state: Any, box: Box) -> bool:
    """Whether a box in world space can put no pixel on the picture."""
    camera = state[0][0]
    if not camera.bands:
        return False
    origin = camera.origin
    x = vec.corner_xs(box[0] - origin[0], box[3] - origin[0])
    y = vec.corner_ys(box[1] - origin[1], box[4] - origin[1])
    z = vec.corner_zs(box[2] - origin[2], box[5] - origin[2])
    reach = lanes.absolute(x) + lanes.absolute(y) + lanes.absolute(z)
    drift = (reach + CELL_METRES) * _ROUNDING
    x, y, z, w = transformed(
        camera.matrix,
        vec.multiply_add(drift, vec.corner_xs(-1.0, 1.0), x),
        vec.multiply_add(drift, vec.corner_ys(-1.0, 1.0), y),
        vec.multiply_add(drift, vec.corner_zs(-1.0, 1.0), z),
    )
    if vec.bits((z < w) & (w > 0.0) & (reach < 0.5 * LARGEST)) != 0xFF:
        return False
    left, top, right, bottom, nearest = footprint(camera, x, y, z, w)
    return is_covered(state, left, top, right, bottom, np.float32(max(nearest, 0.0) + _ROUNDING))


@kernel
def find_hidden(state: DepthState, boxes: Table64In, hidden: Bools) -> None:
    for i in range(len(boxes)):
        box = boxes[i]
        hidden[i] = is_hidden(state, (box[0], box[1], box[2], box[3], box[4], box[5]))


@kernel
def find_window(state: DepthState, depth: float) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the blocks in which something may be as far as `depth`."""
    camera, limit = state[0][0], np.float32(max(depth, 0.0) + _ROUNDING)
    window = camera.width, camera.height, int64(0), int64(0)
    for top in range(0, camera.height, BLOCK_HEIGHT):
        for left in range(0, camera.width, BLOCK_WIDTH):
            right, bottom = min(left + BLOCK_WIDTH, camera.width), min(top + BLOCK_HEIGHT, camera.height)
            if not is_covered(state, left, top, right, bottom, limit):
                window = min(window[0], left), min(window[1], top), max(window[2], right), bottom
    return window
