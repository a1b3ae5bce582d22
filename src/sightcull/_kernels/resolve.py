"""Working out world matrices, inherited visibility and world bounds."""

import math
from typing import Any

from sightcull._kernels.arrays import Int32s, Int64s, Table64, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.instance_layout import CELL_LIMIT, CELL_METRES
from sightcull._kernels.node_layout import (
    DRAWABLE,
    FLAT,
    LOOK_SHIFT,
    MIRRORED,
    NONE,
    ROOT,
    TRANSLUCENT,
    Authored,
    Counts,
    Links,
    Resolved,
    Shapes,
)
from sightcull._kernels.prefetch import AHEAD, prefetch

# A matrix is a tuple of three rows of four, which the compiler keeps in registers.


@helper
def local_matrix(node: Any) -> Any:
    if node.kind & FLAT:
        return (1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)
    x, y, z, w = node.rotation[0], node.rotation[1], node.rotation[2], node.rotation[3]
    a, b, c = node.scale[0], node.scale[1], node.scale[2]
    return (
        ((1 - 2 * (y * y + z * z)) * a, 2 * (x * y - z * w) * b, 2 * (x * z + y * w) * c, node.position[0]),
        (2 * (x * y + z * w) * a, (1 - 2 * (x * x + z * z)) * b, 2 * (y * z - x * w) * c, node.position[1]),
        (2 * (x * z - y * w) * a, 2 * (y * z + x * w) * b, (1 - 2 * (x * x + y * y)) * c, node.position[2]),
    )


@helper
def _row_times(above: Any, row: int, matrix: Any) -> Any:
    a, b, c = above[row, 0], above[row, 1], above[row, 2]
    x, y, z = matrix
    return (
        a * x[0] + b * y[0] + c * z[0],
        a * x[1] + b * y[1] + c * z[1],
        a * x[2] + b * y[2] + c * z[2],
        a * x[3] + b * y[3] + c * z[3] + above[row, 3],
    )


@helper
def times(above: Any, matrix: Any) -> Any:
    return _row_times(above, 0, matrix), _row_times(above, 1, matrix), _row_times(above, 2, matrix)


@helper
def write_matrix(out: Any, matrix: Any) -> None:
    out[0, 0], out[0, 1], out[0, 2], out[0, 3] = matrix[0]
    out[1, 0], out[1, 1], out[1, 2], out[1, 3] = matrix[1]
    out[2, 0], out[2, 1], out[2, 2], out[2, 3] = matrix[2]


@helper
def is_mirrored(matrix: Any) -> Any:
    x, y, z = matrix
    cross = y[1] * z[2] - y[2] * z[1], y[2] * z[0] - y[0] * z[2], y[0] * z[1] - y[1] * z[0]
    return x[0] * cross[0] + x[1] * cross[1] + x[2] * cross[2] < 0


@helper
def _packed_color(color: Any) -> Any:
    packed = 0
    for channel in range(4):
        packed |= int64(color[channel] * 255 + 0.5) << (8 * channel)
    return packed


@helper
def span(row: Any, box: Any, margin: float, rounding: float) -> Any:
    """The range of a box along one world axis, widened by what the GPU's float32 sums can add."""
    centre, half = row[3], 0.0
    magnitude = max(CELL_METRES, abs(centre) - CELL_LIMIT * CELL_METRES)  # the offset from its cell
    for weight, low, high in ((row[0], box[0], box[3]), (row[1], box[1], box[4]), (row[2], box[2], box[5])):
        middle, extent = weight * (low + high) * 0.5, abs(weight) * ((high - low) * 0.5 + margin)
        centre, half, magnitude = centre + middle, half + extent, magnitude + abs(middle) + extent
    half += rounding * magnitude
    # A matrix that has overflowed says nothing, and unknown means visible.
    return (centre - half, centre + half) if abs(centre) + half < math.inf else (-math.inf, math.inf)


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


@kernel
def resolve(
    authored: Authored,
    resolved: Resolved,
    links: Links,
    counts: Counts,
    shapes: Shapes,
    custom_bounds: Table64,
    masks: Int64s,
    tallies: Int64s,
    rounding: float,
    rows: Int32s,
    boxes: Table64,
) -> None:
    """Resolve `rows`, parents first, and write their boxes. Min X is above max X if nothing is drawn.

    `tallies` are kept up to date: the number of shown drawables that share a layer with each of `masks`.
    """
    for i in range(len(rows)):
        row, coming = rows[i], rows[min(i + AHEAD, len(rows) - 1)]
        prefetch(authored, coming)
        prefetch(resolved, coming)
        node, result, parent = authored[row], resolved[row], links[row].parent
        matrix = local_matrix(node)
        in_tree, shown = row == ROOT or parent == ROOT, node.visible
        if parent > ROOT:
            above = resolved[parent]
            matrix, in_tree, shown = times(above.world, matrix), above.in_tree, shown and above.shown
        shown = shown and in_tree
        drawn = shown and node.kind & (DRAWABLE | FLAT) == DRAWABLE

        old_layers, new_layers = result.layers * (result.batch != NONE), node.layers * drawn
        if old_layers != new_layers:
            for k in range(len(masks)):
                tallies[k] += int64(masks[k] & new_layers != 0) - int64(masks[k] & old_layers != 0)
        if shown != result.shown or node.layers != result.layers:
            result.since = counts[0].commits
        if in_tree != result.in_tree:
            counts[0].in_tree += 1 if in_tree else -1
        write_matrix(result.world, matrix)
        result.in_tree, result.shown, result.layers = in_tree, shown, node.layers
        if not drawn:
            result.batch = NONE
            boxes[i, 0], boxes[i, 3] = 1.0, 0.0
            continue

        result.color = _packed_color(node.color)
        result.batch = (
            node.look << LOOK_SHIFT
            | MIRRORED * is_mirrored(matrix)
            | TRANSLUCENT * (result.color >> 24 < 255)
        )
        write_world_box(boxes, i, node, int64(row), matrix, shapes, custom_bounds, rounding)


@kernel
def compose_chain(authored: Authored, links: Links, row: int, chain: Int32s, world: Table64) -> bool:
    """One node's world matrix, to the bit as a commit will make it. False if `chain` is too short."""
    depth = 0
    while row != NONE and (row != ROOT or depth == 0):
        if depth == len(chain):
            return False
        chain[depth] = row
        depth, row = depth + 1, links[row].parent
    for k in range(depth - 1, -1, -1):
        matrix = local_matrix(authored[chain[k]])
        write_matrix(world, matrix if k == depth - 1 else times(world, matrix))
    return True
