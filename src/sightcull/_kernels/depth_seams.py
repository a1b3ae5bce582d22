"""Pixels that lie so near an edge that the GPU may give them to either side.

A triangle leaves them out, because the GPU may show a crack there. But an edge that two triangles share to
the bit, from opposite sides, is watertight. So the first of them notes its doubtful pixels, and the second
covers those that it doubts too. A note that is overwritten only leaves a pixel open.
"""

from typing import Any

import numpy as np

from sightcull._kernels import depth_lanes as vec
from sightcull._kernels import depth_layout as at
from sightcull._kernels import lanes
from sightcull._kernels.arrays import int64, unsigned
from sightcull._kernels.compiler import helper

_ODD = 0x2545F4914F6CDD1D


@helper
def mixed(key: Any, value: Any) -> Any:
    """A hash of a hash and a number."""
    key = (int64(key) ^ np.float64(value + 0.0).view(np.int64)) * _ODD  # the sum turns minus zero into zero
    key = (key ^ int64(unsigned(key) >> unsigned(32))) * _ODD
    return key ^ int64(unsigned(key) >> unsigned(29))


@helper
def bounds(table: Any, lane: int, rows: Any, left: int, right: int) -> Any:
    """Where each edge bounds each of these rows: three vectors for the left, and three for the right."""
    second, third = at.EDGE_ROWS, 2 * at.EDGE_ROWS
    a, b, c = table[at.SLOPE, lane], table[second + at.SLOPE, lane], table[third + at.SLOPE, lane]
    add = vec.multiply_add
    return (
        add(rows, a, table[left, lane]),
        add(rows, b, table[second + left, lane]),
        add(rows, c, table[third + left, lane]),
    ), (
        add(rows, a, table[right, lane]),
        add(rows, b, table[second + right, lane]),
        add(rows, c, table[third + right, lane]),
    )


@helper
def seal(
    desk: Any, lane: int, rows: Any, top: int, width: Any, key: int, positions: Any, corners: Any
) -> Any:
    """Lengthen the first runs in `desk` by what is watertight. Returns the greatest slack of those sides."""
    table, slack = desk.table, desk.table[at.SLACK, lane]
    lefts, rights = bounds(table, lane, rows, at.SURE_LEFT, at.SURE_RIGHT)
    for edge in range(3):
        row, after = edge * at.EDGE_ROWS, edge + 1 if edge < 2 else 0
        is_left = table[row + at.SURE_RIGHT, lane] == np.inf
        bound = table[row + (at.MAYBE_LEFT if is_left else at.MAYBE_RIGHT), lane]
        maybe = vec.multiply_add(rows, table[row + at.SLOPE, lane], bound)
        start, stop = (maybe, lefts[0]) if is_left else (rights[0], maybe)
        # The pixels must be sure as far as the other two edges go.
        starts = vec.pixel_from(vec.greater(vec.greater(lefts[1], lefts[2]), start), width)
        stops = vec.pixel_from(vec.lesser(vec.lesser(rights[1], rights[2]), stop), width)
        lefts, rights = (lefts[1], lefts[2], lefts[0]), (rights[1], rights[2], rights[0])
        doubtful = vec.bits(starts < stops)
        if not doubtful:
            continue
        lanes.store(desk.starts, lanes.WIDTH, starts)
        lanes.store(desk.stops, lanes.WIDTH, stops)
        one, other = key, key
        for axis in range(3):
            one = mixed(one, np.uint32(positions[3 * int64(corners[edge]) + axis]).view(np.float32))
            other = mixed(other, np.uint32(positions[3 * int64(corners[after]) + axis]).view(np.float32))
        while doubtful:
            y = lanes.first(doubtful)
            doubtful &= doubtful - 1
            name = (one + other + top + y) << 1
            slot = unsigned(name >> 1 & at.SEAMS - 1)
            first, last = desk.starts[1, y], desk.stops[1, y]
            if desk.seam_keys[slot] != name + 1 - is_left:
                desk.seam_keys[slot], desk.seam_slacks[slot] = name + is_left, table[at.SLACK, lane]
                desk.seam_runs[slot, 0], desk.seam_runs[slot, 1] = first, last
                continue
            first, last = max(first, desk.seam_runs[slot, 0]), min(last, desk.seam_runs[slot, 1])
            was_first, was_last = desk.starts[0, y], desk.stops[0, y]
            if first < last:
                if was_first >= was_last:
                    desk.starts[0, y], desk.stops[0, y] = first, last
                elif first <= was_last and was_first <= last:
                    desk.starts[0, y], desk.stops[0, y] = min(first, was_first), max(last, was_last)
                slack = max(slack, desk.seam_slacks[slot])
    return slack
