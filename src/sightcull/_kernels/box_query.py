"""Finding an index's items that touch a convex volume."""

from typing import Any

from sightcull._kernels import lanes
from sightcull._kernels.arrays import Bools, Int32s, Int64s, Table32, Table64In, int64
from sightcull._kernels.box_layout import MAX_LEVELS, Blocks, Trees, is_still
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.lanes import WIDTH
from sightcull._kernels.planes import contained, touching

STACK_SIZE = MAX_LEVELS * WIDTH


@helper
def _collect(block: Any, filled: int, planes: Any, found: Any, count: int) -> int:
    kept = touching(block.bounds, planes) & ((1 << filled) - 1)
    while kept:
        found[count] = block.entries[lanes.first(kept)]
        count += 1
        kept &= kept - 1
    return count


@helper
def descend(blocks: Any, root: int, planes: Any, hierarchy: bool, stack: Any, found: Any, count: int) -> Any:
    """Add a tree's items to the `count` that are found. Returns the new count and the number of tests."""
    tested = 0
    # The stack holds block numbers, negated for a block that is known to be wholly inside.
    stack[0] = root
    depth = 1 if root else 0
    while depth:
        depth -= 1
        inside = stack[depth] < 0
        block = blocks[abs(stack[depth])]
        filled = int64(block.count)
        if block.level:
            kept = (1 << filled) - 1
            whole = lanes.ALL if inside else 0
            if hierarchy and not inside:
                tested += filled
                kept &= touching(block.bounds, planes)
                whole = contained(block.bounds, planes)
            while kept:
                lane = lanes.first(kept)
                stack[depth] = -block.entries[lane] if whole >> lane & 1 else block.entries[lane]
                depth += 1
                kept &= kept - 1
        elif inside:
            for lane in range(filled):
                found[count + lane] = block.entries[lane]
            count += filled
        else:
            tested += filled
            count = _collect(block, filled, planes, found, count)
    return count, tested


@kernel
def query(
    blocks: Blocks,
    loose: Blocks,
    trees: Trees,
    planes: Table64In,
    hierarchy: bool,
    stack: Int64s,
    found: Int32s,
) -> tuple[int, int]:
    """Write the items, in no particular order. Returns their number and the number of boxes tested.

    Without `hierarchy`, every item's own box is tested and no other.
    """
    tree = trees[0]
    count, tested = 0, tree.loose
    for start in range(0, tree.loose, WIDTH):
        count = _collect(loose[start >> 4], min(WIDTH, tree.loose - start), planes, found, count)
    count, in_tree = descend(blocks, tree.root, planes, hierarchy, stack, found, count)
    return count, tested + in_tree


@kernel
def read_boxes(
    blocks: Blocks, loose: Blocks, places: Int32s, items: Int32s, boxes: Table32, clock: int, still: Bools
) -> None:
    """An absent item's box is a point at the origin. `still` may be empty."""
    for i in range(len(items)):
        place = places[items[i]]
        position = place if place >= 0 else ~place
        block = blocks[position >> 4] if place >= 0 else loose[position >> 4]
        for k in range(6):
            boxes[i, k] = block.bounds[k, position & 15] if place else 0.0
        if len(still):
            still[i] = place > 0 or is_still(block, position & 15, clock)
