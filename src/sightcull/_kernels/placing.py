"""The arithmetic of world matrices and world bounds."""

import math
from typing import Any

from sightcull._kernels.compiler import helper
from sightcull._kernels.eights import if_less
from sightcull._kernels.instance_layout import CELL_LIMIT, CELL_METRES
from sightcull._kernels.node_layout import FLAT

# A matrix is a tuple of three rows of four, which the compiler keeps in registers.
# The helpers that take no record work on floats and on `eights` alike.


@helper
def composed(position: Any, rotation: Any, scale: Any) -> Any:
    (x, y, z, w), (a, b, c), u, v, t = rotation, scale, position[0], position[1], position[2]
    return (
        ((1.0 - 2.0 * (y * y + z * z)) * a, 2.0 * (x * y - z * w) * b, 2.0 * (x * z + y * w) * c, u),
        (2.0 * (x * y + z * w) * a, (1.0 - 2.0 * (x * x + z * z)) * b, 2.0 * (y * z - x * w) * c, v),
        (2.0 * (x * z - y * w) * a, 2.0 * (y * z + x * w) * b, (1.0 - 2.0 * (x * x + y * y)) * c, t),
    )


@helper
def local_matrix(node: Any) -> Any:
    if node.kind & FLAT:
        return (1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)
    turn, scale = node.rotation, node.scale
    return composed(node.position, (turn[0], turn[1], turn[2], turn[3]), (scale[0], scale[1], scale[2]))


@helper
def row_times(row: Any, matrix: Any) -> Any:
    a, b, c, d = row
    x, y, z = matrix
    return (
        a * x[0] + b * y[0] + c * z[0],
        a * x[1] + b * y[1] + c * z[1],
        a * x[2] + b * y[2] + c * z[2],
        a * x[3] + b * y[3] + c * z[3] + d,
    )


@helper
def _row_at(matrix: Any, row: int) -> Any:
    return matrix[row, 0], matrix[row, 1], matrix[row, 2], matrix[row, 3]


@helper
def times(above: Any, matrix: Any) -> Any:
    x, y, z = _row_at(above, 0), _row_at(above, 1), _row_at(above, 2)
    return row_times(x, matrix), row_times(y, matrix), row_times(z, matrix)


@helper
def write_matrix(out: Any, matrix: Any) -> None:
    out[0, 0], out[0, 1], out[0, 2], out[0, 3] = matrix[0]
    out[1, 0], out[1, 1], out[1, 2], out[1, 3] = matrix[1]
    out[2, 0], out[2, 1], out[2, 2], out[2, 3] = matrix[2]


@helper
def determinant(matrix: Any) -> Any:
    x, y, z = matrix
    cross = y[1] * z[2] - y[2] * z[1], y[2] * z[0] - y[0] * z[2], y[0] * z[1] - y[1] * z[0]
    return x[0] * cross[0] + x[1] * cross[1] + x[2] * cross[2]


@helper
def is_mirrored(matrix: Any) -> Any:
    return determinant(matrix) < 0


@helper
def span(row: Any, box: Any, margin: Any, rounding: float) -> Any:
    """The range of a box along one world axis, widened by what the GPU's float32 sums can add."""
    centre, beyond = row[3], abs(row[3]) - CELL_LIMIT * CELL_METRES
    magnitude = if_less(CELL_METRES, beyond, beyond, CELL_METRES)  # the offset from its cell
    half = centre - centre
    for weight, low, high in ((row[0], box[0], box[3]), (row[1], box[1], box[4]), (row[2], box[2], box[5])):
        middle, extent = weight * (low + high) * 0.5, abs(weight) * ((high - low) * 0.5 + margin)
        centre, half, magnitude = centre + middle, half + extent, magnitude + abs(middle) + extent
    half = half + rounding * magnitude
    # A matrix that has overflowed says nothing, and unknown means visible.
    size = abs(centre) + half
    return if_less(size, math.inf, centre - half, -math.inf), if_less(size, math.inf, centre + half, math.inf)


@helper
def _billboard_reach(matrix: Any, box: Any, margin: float) -> Any:
    """How far a corner of the box is from the centre, whichever way the billboard turns."""
    x, y, z = matrix
    squares = 0.0
    for axis in range(3):
        half = max(abs(box[axis]), abs(box[axis + 3])) + margin * (axis < 2)
        squares += (x[axis] * x[axis] + y[axis] * y[axis] + z[axis] * z[axis]) * half * half
    return math.sqrt(squares)


@helper
def box_at(at: Any) -> Any:
    return at[0], at[1], at[2], at[3], at[4], at[5]


@helper
def write_world_box(
    boxes: Any, i: int, node: Any, row: int, matrix: Any, shapes: Any, custom_bounds: Any, rounding: float
) -> None:
    x, y, z = matrix
    box, margin = box_at(shapes[node.look].bounds), node.bounds_margin
    if node.has_custom_bounds:
        box = box_at(custom_bounds[row])
    if shapes[node.look].billboard:
        if not node.has_custom_bounds:
            box = 0.0, 0.0, 0.0, node.size[0] * 0.5, node.size[1] * 0.5, 0.0
        box, margin = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0), _billboard_reach(matrix, box, margin)
        x, y, z = (1.0, 0.0, 0.0, x[3]), (0.0, 1.0, 0.0, y[3]), (0.0, 0.0, 1.0, z[3])
    boxes[i, 0], boxes[i, 3] = span(x, box, margin, rounding)
    boxes[i, 1], boxes[i, 4] = span(y, box, margin, rounding)
    boxes[i, 2], boxes[i, 5] = span(z, box, margin, rounding)
