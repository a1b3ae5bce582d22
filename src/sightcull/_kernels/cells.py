"""Finding the cells that a box touches, and judging boxes by their cells and by a depth buffer."""

from typing import Any

from sightcull._kernels.arrays import Bools, Int32s, Table32, Table64In, int64
from sightcull._kernels.box_layout import holds, union
from sightcull._kernels.cell_layout import Cells, Verdicts
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.depth_layout import DepthState
from sightcull._kernels.depth_test import is_hidden
from sightcull._kernels.node_layout import Resolved
from sightcull._kernels.placing import box_at
from sightcull._kernels.shadow_hull import touches, widened

_VISIBLE_FOR = 4  # culls


@helper
def write_box(at: Any, box: Any) -> None:
    at[0], at[1], at[2], at[3], at[4], at[5] = box


@helper
def overlap(a: Any, b: Any) -> Any:
    low = max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2])
    return low[0], low[1], low[2], min(a[3], b[3]), min(a[4], b[4]), min(a[5], b[5])


@helper
def is_empty(box: Any) -> Any:
    return (box[0] > box[3]) | (box[1] > box[4]) | (box[2] > box[5])


@helper
def is_leaf(cells: Any, node: int) -> Any:
    return cells[node].end == node + 1


@helper
def meets_view(box: Any, frustum: Any) -> Any:
    return not is_empty(box) and touches(frustum, len(frustum), box, 0.0)


@helper
def settle(cells: Any, box: Any) -> int:
    """Grow the tight bounds of all nodes that a still box touches. Returns the lowest that has all of it."""
    node, home, is_one_path = 0, 0, True
    while node < len(cells):
        cell = cells[node]
        if not touches(cell.plane, 1, box, 0.0):
            node = int64(cell.end)
            continue
        part = overlap(box, box_at(cell.region))
        if not is_empty(part):
            write_box(cell.tight, union(box_at(cell.tight), part))
        x, y, z = cell.plane[0, 0], cell.plane[0, 1], cell.plane[0, 2]
        least = min(x * box[0], x * box[3]) + min(y * box[1], y * box[4]) + min(z * box[2], z * box[5])
        is_one_path = is_one_path and least + cell.plane[0, 3] >= 0
        home, node = node if is_one_path else home, node + 1
    return home


@helper
def is_in_hidden_cells(cells: Any, verdicts: Any, frustum: Any, box: Any, visit: int) -> Any:
    """Each part of it must be in a box that is known to be hidden, or out of view. So the gaps between tight
    bounds hide nothing. A `visit` above 0 is noted in its cells, whose whole rooms are then asked about.
    """
    node, hidden = 0, True
    while node < len(cells) and (hidden or visit > 0):
        cell, verdict = cells[node], verdicts[node]
        part, following = overlap(box, box_at(cell.region)), int64(cell.end)
        if touches(cell.plane, 1, box, 0.0) and not is_empty(part):
            covered = verdict.hidden and holds(box_at(verdict.cover), part)
            if is_leaf(cells, node):
                verdict.visited_at = max(verdict.visited_at, visit)
                hidden = hidden and (covered or not meets_view(part, frustum))
            elif visit > 0 or not covered:
                following = node + 1
        node = following
    return hidden


@helper
def longest_side(box: Any) -> Any:
    return max(box[3] - box[0], box[4] - box[1], box[5] - box[2])


@kernel
def survey(
    cells: Cells, verdicts: Verdicts, frustum: Table64In, depth: DepthState, now: int
) -> tuple[int, int]:
    """Ask a depth buffer about the tight bounds. Returns the numbers of queries and of cells in view.

    A hidden node answers for all below it. One that had a visible cell in the last frame is not asked, and
    that cell only now and then. Its objects are tested anyway, so that keeps nothing more.
    """
    queries = in_view = 0
    for node in range(len(cells)):
        verdict, above, box = verdicts[node], verdicts[cells[node].parent], box_at(cells[node].tight)
        write_box(verdict.box, box)
        write_box(verdict.cover, box)
        verdict.in_view = (node == 0 or above.in_view) and meets_view(box, frustum)
        verdict.hidden = node > 0 and above.hidden
        is_due = not verdict.was_visible or (is_leaf(cells, node) and (node + now) % _VISIBLE_FOR == 0)
        if verdict.in_view and not verdict.hidden and is_due:
            verdict.hidden, queries = is_hidden(depth, box), queries + 1
        verdict.was_visible = verdict.in_view and not verdict.hidden and is_leaf(cells, node)
        in_view += verdict.in_view and is_leaf(cells, node)
    for node in range(len(cells) - 1, 0, -1):
        verdicts[cells[node].parent].was_visible |= verdicts[node].was_visible
    return queries, in_view


@kernel
def sift(
    resolved: Resolved,
    layers: int,
    rows: Int32s,
    boxes: Table32,
    still: Bools,
    homes: Int32s,
    cells: Cells,
    verdicts: Verdicts,
    largest: float,
    frustum: Table64In,
    depth: DepthState,
    visit: int,
    hidden_rows: Int32s,
) -> tuple[int, int, int]:
    """Keep the rows and boxes that may be seen, and write the other rows. Returns both counts, and that of
    the boxes outside the scene's bounds.

    With a `visit` above 0 the cells alone decide. There may be no cells. `layers` is 0 if all rows are on
    them. `homes` are only hints. Cells take no note of a box with a side above `largest`.
    """
    kept = hidden_count = strays = 0
    for i in range(len(rows)):
        row, box, hidden = rows[i], widened(boxes[i]), False
        if layers and not resolved[row].layers & layers:
            continue
        if len(cells):
            strays += is_empty(overlap(box, box_at(cells[0].room)))
            is_small, searches = longest_side(box) <= largest, visit > 0
            if still[i] and is_small:
                if not (homes[row] and holds(box_at(cells[homes[row] - 1].tight), box)):
                    homes[row] = settle(cells, box) + 1
                verdict = verdicts[homes[row] - 1]
                hidden = verdict.hidden and holds(box_at(verdict.cover), box)
                searches = searches and not (hidden or is_leaf(cells, homes[row] - 1))
            if searches:
                hidden = is_in_hidden_cells(
                    cells, verdicts, frustum, box, visit * (is_small and not still[i])
                )
        if hidden or (visit == 0 and is_hidden(depth, box)):
            hidden_rows[hidden_count] = row
            hidden_count += 1
        else:
            rows[kept], kept = row, kept + 1
            write_box(boxes[kept - 1], box)
    return kept, hidden_count, strays
