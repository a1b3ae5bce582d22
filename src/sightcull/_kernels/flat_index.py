"""The indexes that each 2D parent keeps of its children. All are trees of `box_layout` in one pool of blocks.

`tree.root` is the root of whichever index is being worked on.
"""

import math
from typing import Any

import numpy as np

from sightcull._kernels.affine import grown, lies_in, rect_at
from sightcull._kernels.arrays import int64
from sightcull._kernels.box_build import add_to_level, order_points, raise_levels, set_point
from sightcull._kernels.box_edit import leave_tree, tighten
from sightcull._kernels.box_layout import (
    LARGEST,
    STILL_AFTER,
    Box,
    holds,
    read_box,
    same,
    union,
    write_box,
)
from sightcull._kernels.box_settle import girth, insert
from sightcull._kernels.compiler import helper
from sightcull._kernels.flat_layout import STRAYING, STRAYS
from sightcull._kernels.pairs import absolute, add, multiply, pair, subtract, x_of, y_of

# A mover's entry has room for this many frames of travel, so that most frames leave the index alone.
_FRAMES_AHEAD = 16
# That room adds at most four times its girth, and an entry that is looser than this is made anew.
_LOOSEST = 6


@helper
def _rounding(value: Any) -> Any:
    """More than float32 can be off by."""
    return add(multiply(absolute(value), 2.0**-23), 2.0**-126)


@helper
def box_of(rect: Any) -> Box:
    """Rounded outward. What float32 cannot hold, or is NaN, is endless."""
    zero, endless = np.float32(0), np.float32(math.inf)
    low, high = pair(rect[0], rect[1]), pair(rect[2], rect[3])
    reach = add(absolute(low), absolute(high))
    if not x_of(reach) + y_of(reach) < LARGEST / 2:
        return -endless, -endless, zero, endless, endless, zero
    low, high = subtract(low, _rounding(low)), add(high, _rounding(high))
    return (
        np.float32(x_of(low)),
        np.float32(y_of(low)),
        zero,
        np.float32(x_of(high)),
        np.float32(y_of(high)),
        zero,
    )


@helper
def rect_of(box: Box) -> Any:
    return rect_at((box[0], box[1], box[3], box[4]))


@helper
def _entry(branches: Any, item: int) -> Box:
    at, zero = branches[item >> 1].boxes[item & 1], np.float32(0)
    return at[0], at[1], zero, at[2], at[3], zero


@helper
def take_out(blocks: Any, places: Any, tree: Any, branches: Any, item: int) -> None:
    holder, index = branches[branches[item >> 1].holder - 1], branches[item >> 1].index[item & 1]
    tree.root = holder.roots[index]
    leave_tree(blocks, places, tree, int64(places[item]))
    holder.roots[index], places[item] = tree.root, 0
    holder.held[index] -= 1


@helper
def _grow_in_place(blocks: Any, place: int, box: Box) -> None:
    write_box(blocks[place >> 4], place & 15, box)
    place = int64(blocks[place >> 4].parent)
    while place and not holds(read_box(blocks[place >> 4], place & 15), box):
        block = blocks[place >> 4]
        write_box(block, place & 15, union(read_box(block, place & 15), box))
        place = int64(block.parent)


@helper
def _with_room_to_move(box: Box, old: Box, frames: int) -> Box:
    shift = max(abs(box[0] + box[3] - old[0] - old[3]), abs(box[1] + box[4] - old[1] - old[4])) * 0.5
    room = min(shift * _FRAMES_AHEAD / max(frames, 1), girth(box))
    return box_of(grown(rect_of(box), room)) if room > 0 else box


@helper
def _age(tree: Any, branch: Any) -> int:
    return int64(tree.clock - branch.moved_at) & 0xFFFFFFFF


@helper
def can_stay(tree: Any, branches: Any, item: int, box: Box) -> Any:
    """Whether an item's entry will do for its new box. That of a stray which has stopped will not."""
    branch, old = branches[item >> 1], _entry(branches, item)
    if _age(tree, branch) >= STILL_AFTER:
        return branch.index[item & 1] < STRAYS and same(old, box)
    return same(old, box) or (holds(old, box) and girth(old) < _LOOSEST * girth(box))


@helper
def set_entry(blocks: Any, places: Any, tree: Any, branches: Any, marks: Any, item: int, box: Box) -> bool:
    """Give an item its box, or make it wait for `admit`. False if the holder's bounds can stay as they are.

    Finding a new place costs ten times what a write does. So an item that leaves its block again and again
    joins the strays, which are never rearranged, until it stops.
    """
    branch, track, place = branches[item >> 1], item & 1, int64(places[item])
    holder, stays, strays, matters = branches[branch.holder - 1], False, False, True
    if place:
        old, age = _entry(branches, item), _age(tree, branch)
        moving, strayed = age < STILL_AFTER, branch.index[track] >= STRAYS
        strays = strayed and moving
        marks[item >> 1] |= STRAYING * strays
        if can_stay(tree, branches, item, box):
            return False
        box, branch.moved_at = _with_room_to_move(box, old, age) if moving else box, tree.clock
        above = int64(blocks[place >> 4].parent)
        if strays:
            _grow_in_place(blocks, place, box)
            # The holder's bound need not shrink before this one has stopped.
            stays, matters = True, track == 1 or not lies_in(rect_of(box), rect_at(holder.bound))
        elif not strayed and (not above or holds(read_box(blocks[above >> 4], above & 15), box)):
            write_box(blocks[place >> 4], place & 15, box)
            tighten(blocks, place >> 4)
            stays = True
        else:
            take_out(blocks, places, tree, branches, item)
            strays = moving
            marks[item >> 1] |= STRAYING * strays
    at = branch.boxes[track]
    at[0], at[1], at[2], at[3] = box[0], box[1], box[3], box[4]
    if not stays:
        index = track + STRAYS * strays
        branch.index[track], branch.next_waiting[track] = index, holder.first_waiting[index]
        holder.first_waiting[index] = item
    return matters


@helper
def admit(
    blocks: Any, places: Any, tree: Any, branches: Any, row: int, index: int, points: Any, stack: Any
) -> None:
    """Take in the waiting items: one by one, or if they are the greater part, by building the index anew."""
    holder, count = branches[row], 0
    tree.root, item, held = holder.roots[index], int64(holder.first_waiting[index]), int64(holder.held[index])
    while item:
        set_point(points[count], item, _entry(branches, item))
        item, count = int64(branches[item >> 1].next_waiting[item & 1]), count + 1
    if count <= held:
        for i in range(count):
            item = int64(points[i].item)
            insert(blocks, places, tree, item, _entry(branches, item), int64(0))
    else:
        for i in range(count, count + held):
            number = tree.root
            while blocks[number].level:
                number = blocks[number].entries[0]
            item = int64(blocks[number].entries[0])
            set_point(points[i], item, _entry(branches, item))
            leave_tree(blocks, places, tree, int64(places[item]))
        order_points(points, count + held, stack)
        for i in range(count + held):
            add_to_level(blocks, places, tree, points, i, int64(0), _entry(branches, int64(points[i].item)))
        raise_levels(blocks, places, tree, points, count + held)
    holder.roots[index], holder.held[index], holder.first_waiting[index] = tree.root, count + held, 0
