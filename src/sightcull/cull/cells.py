"""Cutting space into cells: along a file's BSP tree where that gives balanced ones, and else evenly."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.cell_layout import CELL, EMPTY

Box: TypeAlias = Sequence[float]
Plane: TypeAlias = Sequence[float]

_USUAL_CELLS, MOST_CELLS = 512, 4096
# A file's plane is used if neither side keeps more than this share of the volume.
_MOST_UNEVEN = 0.8
_ALL_OF_SPACE = (-1e39,) * 3 + (1e39,) * 3  # boxes are float32, so none reaches further


def default_size(bounds: Box) -> float:
    """The size that gives about 500 cells. A flat scene gets them all in one layer."""
    sides, size = sorted((bounds[k + 3] - bounds[k] for k in range(3)), reverse=True), 0.0
    for count in (1, 2, 3):
        size = max(size, (math.prod(sides[:count]) / _USUAL_CELLS) ** (1 / count))
    return 1.2 * size or 1.0  # sides are seldom whole multiples, so cells come out smaller


def cut_into_cells(
    bounds: Box, size: float, planes: Sequence[Plane] = (), children: Sequence[Sequence[int]] = ()
) -> tuple[NDArray[np.void], float]:
    """The nodes of a tree whose leaves are at most `size` across within `bounds`, and that size, which is
    raised if there would be too many. The outer leaves have no end. `planes` and `children` are a file's.
    """
    size = max(size, default_size(bounds) / 16)
    while (nodes := _nodes(bounds, size, planes, children)) is None:
        size *= 1.26
    return np.array([tuple(node) for node in nodes], CELL), size


def _nodes(
    bounds: Box, size: float, planes: Sequence[Plane], children: Sequence[Sequence[int]]
) -> list[list[Any]] | None:
    nodes: list[list[Any]] = []
    waiting: list[tuple[Plane, Box, Box, int, int]] = [
        ((0, 0, 0, 1), _ALL_OF_SPACE, bounds, 0, 0 if planes else -1)
    ]
    while waiting:
        plane, region, room, parent, given = waiting.pop()
        nodes.append([[plane], region, room, EMPTY, parent, len(nodes) + 1])
        if len(nodes) >= 2 * MOST_CELLS:
            return None
        if max(room[k + 3] - room[k] for k in range(3)) <= size:
            continue
        while given >= 0 and not _cuts_well(planes[given], room, size):
            *normal, offset = planes[given]
            given = children[given][
                sum(normal[k] * (room[k] + room[k + 3]) / 2 for k in range(3)) + offset < 0
            ]
        cut, below = (planes[given], children[given]) if given >= 0 else (_even_cut(room, size), (-1, -1))
        for side, child in ((tuple(-each for each in cut), below[1]), (cut, below[0])):
            waiting.append((side, _clipped(region, side), _clipped(room, side), len(nodes) - 1, child))
    for *_, parent, end in reversed(nodes):
        nodes[parent][-1] = max(nodes[parent][-1], end)
    return nodes


def _even_cut(room: Box, size: float) -> Plane:
    axis = max(range(3), key=lambda k: room[k + 3] - room[k])
    side = room[axis + 3] - room[axis]
    count = math.ceil(side / size)
    return *(float(k == axis) for k in range(3)), -(room[axis] + side * (count // 2) / count)


def _cuts_well(plane: Plane, room: Box, size: float) -> bool:
    if sum(abs(plane[k]) * (room[k + 3] - room[k]) for k in range(3)) < size:
        return False
    halves = _clipped(room, plane), _clipped(room, [-each for each in plane])
    return all(0 < _share(half, room) <= _MOST_UNEVEN for half in halves)


def _share(part: Box, room: Box) -> float:
    sides = [(part[k + 3] - part[k], room[k + 3] - room[k]) for k in range(3)]
    return math.prod(max(side, 0) / whole for side, whole in sides if whole > 0)


def _clipped(box: Box, plane: Plane) -> Box:
    """A box round the part of this one that is inside a plane."""
    most, clipped = [max(plane[k] * box[k], plane[k] * box[k + 3]) for k in range(3)], list(box)
    for k in range(3):
        if plane[k]:
            limit = -(plane[3] + most[k - 1] + most[k - 2]) / plane[k]
            if plane[k] > 0:
                clipped[k] = max(box[k], limit)
            else:
                clipped[k + 3] = min(box[k + 3], limit)
    return clipped
