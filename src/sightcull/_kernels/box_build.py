"""Building a whole tree at once: split the items at medians, as a k-d tree does, and pack the runs."""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import Int32s, Int64s, array_type, int64
from sightcull._kernels.box_layout import (
    STILL_AFTER,
    Blocks,
    Trees,
    append_entry,
    enclosing_box,
    new_block,
    read_box,
)
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.lanes import WIDTH

POINT = np.dtype([("centre", np.float32, 3), ("item", np.int32)], align=True)
Points: TypeAlias = Annotated[NDArray[np.void], array_type(POINT)]

# One end waits for each split on the way down to a leaf, and every two splits at least halve a range.
STACK_SIZE = 64
# Enough points to find the long side of a range, and few enough to miss most outliers.
_SAMPLES = 16


@helper
def _box_of(blocks: Any, loose: Any, place: int) -> Any:
    position = place if place > 0 else ~place
    return read_box(blocks[position >> 4] if place > 0 else loose[position >> 4], position & 15)


@helper
def _swap(a: Any, b: Any) -> None:
    a.item, b.item = b.item, a.item
    for axis in range(3):
        a.centre[axis], b.centre[axis] = b.centre[axis], a.centre[axis]


@helper
def _widest_axis(points: Any, start: int, stop: int) -> int:
    widest, widest_spread = 0, -1.0
    step = max(1, (stop - start) // _SAMPLES)
    for axis in range(3):
        low, high = math.inf, -math.inf
        for i in range(start, stop, step):
            low, high = min(low, points[i].centre[axis]), max(high, points[i].centre[axis])
        if high - low > widest_spread:
            widest, widest_spread = axis, high - low
    return widest


@helper
def _select(points: Any, start: int, stop: int, middle: int, axis: int) -> None:
    """Quickselect. Items break ties, so equal centres cost nothing extra, and the scan has no branch."""
    random = start
    while start < middle < stop:
        random = (random * 1103515245 + 12345) & 0x7FFFFFFF
        _swap(points[start + (random * (stop - start) >> 31)], points[stop - 1])
        pivot, pivot_item = points[stop - 1].centre[axis], points[stop - 1].item
        edge = start
        for i in range(start, stop - 1):
            value = points[i].centre[axis]
            before = (value < pivot) | ((value == pivot) & (points[i].item < pivot_item))
            _swap(points[edge], points[i])
            edge += before
        _swap(points[edge], points[stop - 1])
        if edge < middle:
            start = edge + 1
        else:
            stop = edge


@helper
def set_point(point: Any, item: int, box: Any) -> None:
    point.item = item
    for axis in range(3):
        centre = box[axis] * 0.5 + box[axis + 3] * 0.5
        point.centre[axis] = 0 if math.isnan(centre) else centre  # that of an endless box


@helper
def order_points(points: Any, count: int, stack: Any) -> None:
    """Afterwards each aligned run of 16, 256 and so on is close together."""
    start, depth = 0, 0
    stack[0] = count
    while depth >= 0:
        stop = stack[depth]
        if stop - start <= WIDTH:
            start, depth = stop, depth - 1
            continue
        run = WIDTH
        while run * WIDTH < stop - start:
            run *= WIDTH
        middle = start + (stop - start + run - 1) // run // 2 * run
        _select(points, start, stop, middle, _widest_axis(points, start, stop))
        depth += 1
        stack[depth] = middle


@helper
def add_to_level(blocks: Any, places: Any, tree: Any, points: Any, i: int, level: int, box: Any) -> None:
    """Put `points[i]` in the level's last block, or a new one. The blocks take the first points' places."""
    entry = int64(points[i].item)
    if i % WIDTH == 0:
        points[i // WIDTH].item = tree.root = new_block(blocks, tree, level)
    append_entry(blocks, places, tree.root, entry, box, tree.clock - STILL_AFTER)


@helper
def raise_levels(blocks: Any, places: Any, tree: Any, points: Any, count: int) -> None:
    """Finish a tree whose `count` items went through `add_to_level`."""
    level = 0
    while count > WIDTH:
        count, level = (count + WIDTH - 1) // WIDTH, level + 1
        for i in range(count):
            add_to_level(blocks, places, tree, points, i, level, enclosing_box(blocks[points[i].item]))


@kernel
def arrange(blocks: Blocks, loose: Blocks, places: Int32s, points: Points, stack: Int64s) -> None:
    """List every item in `points`, in the order that `pack` needs."""
    count = 0
    for item in range(len(places)):
        if places[item]:
            set_point(points[count], item, _box_of(blocks, loose, int64(places[item])))
            count += 1
    order_points(points, count, stack)


@kernel
def pack(old: Blocks, loose: Blocks, places: Int32s, points: Points, blocks: Blocks, trees: Trees) -> None:
    """Fill an empty tree with the arranged items, of which there must be some."""
    tree = trees[0]
    for i in range(len(points)):
        box = _box_of(old, loose, int64(places[points[i].item]))
        add_to_level(blocks, places, tree, points, i, int64(0), box)
    raise_levels(blocks, places, tree, points, len(points))
    tree.in_tree = len(points)
