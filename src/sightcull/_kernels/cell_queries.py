"""Planning hardware queries on cells, and taking in their late answers.

After Bittner and others, "Coherent Hierarchical Culling", 2004: ask the highest hidden nodes
and the visible leaves.
"""

from typing import Any

from sightcull._kernels.arrays import Bools, Floats, Int32s, Table64, Table64In
from sightcull._kernels.box_layout import union
from sightcull._kernels.cell_layout import EMPTY, Cells, Verdicts
from sightcull._kernels.cells import is_empty, is_leaf, meets_view, overlap, write_box
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.placing import box_at
from sightcull._kernels.shadow_hull import length

# In culls. Answers come up to three late.
FRESH_FOR = 4
ASK_VISIBLE_EVERY = 8
_ROOM_AFTER_A_VISIT = 64
_NEAR = 4  # the frustum's plane


@helper
def _grown(box: Any, eye: Any, growth: Any) -> Any:
    """By a polynomial in its greatest distance, which covers pixels and the depth buffer's steps."""
    x, y, z = eye[0], eye[1], eye[2]
    far = length((max(box[3] - x, x - box[0]), max(box[4] - y, y - box[1]), max(box[5] - z, z - box[2])))
    by = growth[0] + far * (growth[1] + far * growth[2])
    return box[0] - by, box[1] - by, box[2] - by, box[3] + by, box[4] + by, box[5] + by


@helper
def _is_too_near(box: Any, frustum: Any, window: Any) -> Any:
    """Whether the near plane may cut it in view. `window` is a box round that plane's rectangle."""
    x, y, z = frustum[_NEAR, 0], frustum[_NEAR, 1], frustum[_NEAR, 2]
    least = min(x * box[0], x * box[3]) + min(y * box[1], y * box[4]) + min(z * box[2], z * box[5])
    return not (least + frustum[_NEAR, 3] > 0 or is_empty(overlap(box, box_at(window))))


@kernel
def receive(
    cells: Cells, verdicts: Verdicts, number: int, nodes: Int32s, boxes: Table64, visible: Bools
) -> None:
    """A visible node overrules older answers that would hide it, or a part of it."""
    for i in range(len(nodes)):
        node = nodes[i]
        if number > verdicts[node].answered_at:
            verdicts[node].answered_at, verdicts[node].answer_hidden = number, not visible[i]
            write_box(verdicts[node].answer_box, box_at(boxes[i]))
            for below in range(node + 1, cells[node].end if visible[i] else 0):
                if verdicts[below].answer_hidden and number > verdicts[below].answered_at:
                    verdicts[below].answer_hidden, verdicts[below].asked_at = False, 0
            while visible[i] and node > 0:
                node = cells[node].parent
                if number >= verdicts[node].answered_at:
                    verdicts[node].answer_hidden = False


@kernel
def recall(
    cells: Cells,
    verdicts: Verdicts,
    now: int,
    frustum: Table64In,
    eye: Floats,
    growth: Floats,
    window: Floats,
) -> None:
    """Hide the nodes that have a fresh answer which says so, and all below them."""
    for node in range(len(cells)):
        verdict, above = verdicts[node], verdicts[cells[node].parent]
        if node > 0 and above.hidden:
            verdict.hidden = True
            write_box(verdict.cover, box_at(above.cover))
        else:
            box = box_at(verdict.answer_box)
            is_fresh = verdict.answer_hidden and now - verdict.answered_at <= FRESH_FOR
            verdict.hidden = is_fresh and not _is_too_near(_grown(box, eye, growth), frustum, window)
            write_box(verdict.cover, box)


@helper
def _shows_nothing(verdict: Any) -> Any:
    return verdict.hidden or not verdict.in_view


@kernel
def plan(
    cells: Cells,
    verdicts: Verdicts,
    now: int,
    frustum: Table64In,
    eye: Floats,
    growth: Floats,
    window: Floats,
    nodes: Int32s,
    boxes: Table64,
    grown: Table64,
) -> tuple[int, int]:
    """Write the nodes to ask about, and their boxes. Returns their number, and that of the cells in view."""
    count = in_view = 0
    for node in range(len(cells)):
        write_box(verdicts[node].box, box_at(cells[node].tight) if is_leaf(cells, node) else EMPTY)
    for node in range(len(cells) - 1, -1, -1):
        verdict, above = verdicts[node], verdicts[cells[node].parent]
        if verdict.visited_at and now - verdict.visited_at < _ROOM_AFTER_A_VISIT:
            write_box(verdict.box, union(box_at(verdict.box), box_at(cells[node].room)))
        write_box(above.box, union(box_at(above.box), box_at(verdict.box)))
        verdict.in_view = meets_view(box_at(verdict.box), frustum)
        in_view += verdict.in_view and is_leaf(cells, node)
    for node in range(len(cells)):
        verdict = verdicts[node]
        if not verdict.in_view or (node > 0 and verdicts[cells[node].parent].hidden) or count == len(nodes):
            continue
        # Each waits a little longer or shorter, so that they do not all fall due in one frame.
        wanted = not verdict.asked_at or now - verdict.asked_at >= ASK_VISIBLE_EVERY - 2 + node % 5
        if not is_leaf(cells, node):
            wanted = (
                wanted
                and _shows_nothing(verdicts[node + 1])
                and _shows_nothing(verdicts[cells[node + 1].end])
            )
        # Even if its answer is stale: late answers would otherwise leave gaps for ever.
        wanted = wanted or verdict.answer_hidden
        box = _grown(box_at(verdict.box), eye, growth)
        if wanted and not _is_too_near(box, frustum, window) and box[3] - box[0] < 1e18:
            nodes[count], verdict.asked_at = node, now
            write_box(boxes[count], box_at(verdict.box))
            write_box(grown[count], box)
            count += 1
    return count, in_view
