"""Moving loose items that have come to rest into the tree, a few at a time.

Insertion is that of an R-tree (Guttman 1984), with a split at the median.
"""

import math
from typing import Any

import numpy as np

from sightcull._kernels.arrays import Int32s, int64
from sightcull._kernels.box_layout import (
    MAX_LEVELS,
    Blocks,
    Box,
    Trees,
    append_entry,
    drop_entry,
    drop_loose,
    enclosing_box,
    is_still,
    new_block,
    read_box,
    union,
    write_box,
)
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.lanes import WIDTH


@helper
def girth(box: Box) -> Any:
    """The sum of the edges. Unlike volume or area, it tells flat boxes and rows of points apart."""
    return (np.float64(box[3]) - box[0]) + (np.float64(box[4]) - box[1]) + (np.float64(box[5]) - box[2])


@helper
def _cost(room: Box, box: Box) -> Any:
    # Growth decides and size breaks ties. Giving size more weight makes blocks overlap.
    return girth(union(room, box)) - girth(room) * (1 - 2.0**-12)


@helper
def _twice_centre(block: Any, axis: int, lane: int) -> Any:
    return np.float64(block.bounds[axis, lane]) + block.bounds[axis + 3, lane]


@helper
def _split(blocks: Any, places: Any, tree: Any, number: int) -> Any:
    """Move the upper half of a full block, along the axis where it is most spread, to a new block."""
    block = blocks[number]
    widest, widest_spread = 0, -1.0
    for axis in range(3):
        low, high = math.inf, -math.inf
        for lane in range(WIDTH):
            centre = _twice_centre(block, axis, lane)
            low, high = min(low, centre), max(high, centre)
        if high - low > widest_spread:
            widest, widest_spread = axis, high - low
    sibling = new_block(blocks, tree, int64(block.level))
    while block.count > WIDTH // 2:
        top, top_centre = 0, -math.inf
        for lane in range(block.count):
            centre = _twice_centre(block, widest, lane)
            if centre > top_centre:
                top, top_centre = lane, centre
        entry, moved_at = int64(block.entries[top]), int64(block.moved_at[top])
        append_entry(blocks, places, sibling, entry, read_box(block, top), moved_at)
        drop_entry(blocks, places, number * WIDTH + top)
    return sibling


@helper
def insert(blocks: Any, places: Any, tree: Any, entry: int, box: Box, moved_at: int) -> None:
    if not tree.root:
        tree.root = new_block(blocks, tree, int64(0))
    tree.in_tree += 1
    number = tree.root
    while blocks[number].level:
        block = blocks[number]
        best, best_cost = 0, math.inf
        for lane in range(block.count):
            cost = _cost(read_box(block, lane), box)
            if cost < best_cost:
                best, best_cost = lane, cost
        write_box(block, best, union(read_box(block, best), box))
        number = block.entries[best]
    while blocks[number].count == WIDTH:
        block = blocks[number]
        sibling = _split(blocks, places, tree, number)
        own_box, sibling_box = enclosing_box(block), enclosing_box(blocks[sibling])
        if _cost(own_box, box) <= _cost(sibling_box, box):
            target, own_box = number, union(own_box, box)
        else:
            target, sibling_box = sibling, union(sibling_box, box)
        append_entry(blocks, places, target, entry, box, moved_at)
        if not block.parent:
            tree.root = new_block(blocks, tree, block.level + 1)
            append_entry(blocks, places, tree.root, number, own_box, moved_at)
        write_box(blocks[block.parent >> 4], block.parent & 15, own_box)
        number, entry, box = block.parent >> 4, sibling, sibling_box
    append_entry(blocks, places, number, entry, box, moved_at)


@kernel
def settle(blocks: Blocks, loose: Blocks, places: Int32s, trees: Trees, budget: int) -> None:
    """Look at the next `budget` loose items and insert the still ones, for as long as blocks are spare."""
    tree = trees[0]
    for _ in range(min(budget, tree.loose)):
        if tree.cursor >= tree.loose:
            tree.cursor = 0
        block, lane = loose[tree.cursor >> 4], tree.cursor & 15
        if not is_still(block, lane, tree.clock):
            tree.cursor += 1
        elif len(blocks) - tree.blocks_used + tree.blocks_free > MAX_LEVELS + 1:
            item, moved_at = int64(block.entries[lane]), int64(block.moved_at[lane])
            insert(blocks, places, tree, item, read_box(block, lane), moved_at)
            drop_loose(loose, places, tree, tree.cursor)
