"""Adding, moving and removing an index's items. What does not fit where it is goes to the loose set."""

from typing import Any

from sightcull._kernels.arrays import Int32s, Table64In, int64, unsigned
from sightcull._kernels.box_layout import (
    MASS_CHANGE,
    Blocks,
    Trees,
    drop_entry,
    drop_loose,
    enclosing_box,
    holds,
    is_still,
    read_box,
    rounded_out,
    same,
    set_loose,
    write_box,
)
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.prefetch import prefetch


@helper
def _free_block(blocks: Any, tree: Any, number: int) -> None:
    blocks[number].count = 0
    blocks[number].parent = tree.first_free
    tree.first_free = number
    tree.blocks_free += 1


@helper
def tighten(blocks: Any, number: int) -> None:
    """Fit the boxes above a block to what it now holds."""
    block = blocks[number]
    while block.parent:
        box, above, lane = enclosing_box(block), blocks[block.parent >> 4], block.parent & 15
        if same(box, read_box(above, lane)):
            break
        write_box(above, lane, box)
        block = above


@helper
def leave_tree(blocks: Any, places: Any, tree: Any, place: int, tidy: bool = True) -> None:
    """Empty blocks are freed and nothing is merged: that costs least, and blocks stay about 40% full."""
    tree.in_tree -= 1
    while True:
        drop_entry(blocks, places, place)
        block = blocks[place >> 4]
        if block.count:
            break
        emptied, place = place >> 4, int64(block.parent)
        _free_block(blocks, tree, emptied)
        if not place:
            tree.root = 0
            return
    if tidy:
        tighten(blocks, place >> 4)
    while blocks[tree.root].level and blocks[tree.root].count == 1:
        lone, tree.root = tree.root, blocks[tree.root].entries[0]
        blocks[tree.root].parent = 0
        _free_block(blocks, tree, lone)


@kernel
def put(blocks: Blocks, loose: Blocks, places: Int32s, trees: Trees, items: Int32s, boxes: Table64In) -> None:
    """Give each item its box, or remove it if its min X is above its max X.

    The loose set must have room for all the items.
    """
    tree = trees[0]
    for i in range(len(items)):
        item = int64(items[unsigned(i)])
        place = int64(places[unsigned(item)])
        coming = places[unsigned(items[unsigned(min(i + 4, len(items) - 1))])]
        if coming > 0:
            prefetch(blocks, coming >> 4)
        wanted = boxes[i, 0] <= boxes[i, 3]
        box = rounded_out((boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3], boxes[i, 4], boxes[i, 5]))
        if place:
            position = place if place > 0 else ~place
            number, lane = unsigned(position >> 4), position & 15
            block = blocks[number] if place > 0 else loose[number]
            if wanted and same(box, read_box(block, lane)):
                continue
            tree.disturbed += 1
            stays = wanted
            if wanted and place > 0:
                # One small move is cheapest in place. What moves again is cheaper among the loose items,
                # which lie side by side in memory.
                room = read_box(blocks[block.parent >> 4], block.parent & 15)
                stays = block.parent != 0 and is_still(block, lane, tree.clock) and holds(room, box)
            if stays:
                write_box(block, lane, box)
                block.moved_at[lane] = tree.clock
                continue
            if place > 0:
                is_lost = tree.disturbed > (tree.in_tree + tree.loose) * MASS_CHANGE
                leave_tree(blocks, places, tree, place, not is_lost)
            else:
                drop_loose(loose, places, tree, position)
            places[item] = 0
        elif wanted:
            tree.arrived += 1
        if wanted:
            set_loose(loose, places, tree.loose, item, box, tree.clock)
            tree.loose += 1
