"""What is large on the screen: the models that are worth rasterising, and those worth drawing in part."""

import math
from typing import Any

from sightcull._kernels.arrays import Floats, Int32s, Int64sIn, IntTable, Table32, Table64In
from sightcull._kernels.box_layout import rounded_out
from sightcull._kernels.cell_layout import Cells, Verdicts
from sightcull._kernels.cells import is_in_hidden_cells, meets_view, settle, write_box
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.depth_layout import DepthState
from sightcull._kernels.depth_test import is_hidden
from sightcull._kernels.node_layout import LOOK_SHIFT, NEVER_OCCLUDES, OCCLUDES, Authored, Resolved, Shapes
from sightcull._kernels.placing import box_at, span
from sightcull._kernels.shadow_hull import widened

# Drawing this many hidden triangles costs about as much as the draw call that would leave them out.
_SHORTEST_GAP = 48


@helper
def _share_of_screen(box: Any, gauge: Any) -> Any:
    """Roughly, for its largest face. `gauge` is the eye, and the screen's area as a + b * distance^2."""
    x, y, z = box[3] - box[0], box[4] - box[1], box[5] - box[2]
    u, v = max(box[0] - gauge[0], gauge[0] - box[3], 0.0), max(box[1] - gauge[1], gauge[1] - box[4], 0.0)
    w = max(box[2] - gauge[2], gauge[2] - box[5], 0.0)
    return max(x * y, y * z, z * x) / (gauge[3] + gauge[4] * (u * u + v * v + w * w))


@helper
def _placed(world: Any, box: Any, rounding: float) -> Any:
    x, y, z = (
        span(world[0], box, 0.0, rounding),
        span(world[1], box, 0.0, rounding),
        span(world[2], box, 0.0, rounding),
    )
    return x[0], y[0], z[0], x[1], y[1], z[1]


@kernel
def find_occluders(
    authored: Authored,
    resolved: Resolved,
    rows: Int32s,
    boxes: Table32,
    layers: int,
    gauge: Floats,
    least: float,
    some_are_forced: bool,
    found: Int32s,
    shares: Floats,
) -> int:
    """Write the rows that may occlude and their shares of the screen, infinite where that is forced."""
    count = 0
    for i in range(len(rows)):
        row, share = rows[i], min(_share_of_screen(widened(boxes[i]), gauge), 1e30)
        if share >= least or some_are_forced:
            flags = authored[row].flags
            found[count], shares[count] = row, math.inf if flags & OCCLUDES else share
            # Its own faces could hide bounds that are a little too small.
            may = flags & OCCLUDES != 0 or not (flags & NEVER_OCCLUDES or authored[row].has_custom_bounds)
            count += shares[count] >= least and may and resolved[row].layers & layers != 0
    return count


@kernel
def find_split(
    resolved: Resolved, shapes: Shapes, rows: Int32s, gauge: Floats, least: float, places: Int32s
) -> int:
    """Write the places in `rows` of large models whose meshes are split, as many as fit."""
    count = 0
    for i in range(len(rows)):
        node = resolved[rows[i]]
        shape = shapes[node.batch >> LOOK_SHIFT]
        if shape.split and count < len(places):
            places[count] = i
            count += _share_of_screen(_placed(node.world, box_at(shape.bounds), 0.0), gauge) >= least
    return count


@kernel
def find_ranges(
    resolved: Resolved,
    row: int,
    starts: Int64sIn,
    boxes: Table64In,
    rounding: float,
    frustum: Table64In,
    depth: DepthState,
    cells: Cells,
    verdicts: Verdicts,
    visit: int,
    ranges: IntTable,
    seen: Table32,
) -> tuple[int, int, int, int]:
    """Write the ranges of a model's triangles to draw, and the boxes of the clusters that may be seen.

    Returns both counts, and those of the triangles in the ranges and in the hidden clusters.
    If there are cells they decide, and take the clusters for still unless `visit` is above 0.
    """
    count = seen_count = kept = hidden = 0
    for cluster in range(len(boxes)):
        narrow = rounded_out(_placed(resolved[row].world, box_at(boxes[cluster]), rounding))
        box = widened(narrow)
        if not meets_view(box, frustum):
            continue
        if len(cells) and not visit:
            settle(cells, box)
        if is_in_hidden_cells(cells, verdicts, frustum, box, visit) if len(cells) else is_hidden(depth, box):
            hidden += starts[cluster + 1] - starts[cluster]
            continue
        write_box(seen[seen_count], narrow)
        seen_count += 1
        if not count or starts[cluster] - ranges[count - 1, 1] >= _SHORTEST_GAP:
            ranges[count, 0] = starts[cluster]
            count += 1
        ranges[count - 1, 1] = starts[cluster + 1]
    for i in range(count):
        kept += ranges[i, 1] - ranges[i, 0]
    return count, seen_count, kept, hidden
