"""From the sightings of a walk to the pieces that are drawn."""

import math
from typing import Any

from sightcull._kernels import affine, radix
from sightcull._kernels.arrays import Int32s, Int64s, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.flat_layout import (
    EXPANSE,
    FLIP_X,
    FLIP_Y,
    FRAMES,
    NUDGE,
    ONCE,
    REPEAT_X,
    REPEAT_Y,
    FlatLooks,
    Flats,
)
from sightcull._kernels.node_layout import NONE, Resolved
from sightcull._kernels.piece_layout import REPEATED, Parts, Pieces
from sightcull._kernels.prefetch import AHEAD, prefetch
from sightcull._kernels.walk_layout import Lookouts, Sightings


@helper
def _frame_of(node: Any, look: Any, parts: Any, clock: float) -> int:
    low, high = int64(look.first), int64(look.first + look.count - 1)
    if low < high:
        time = node.phase + node.fps * clock + NUDGE
        if not node.flags & ONCE:
            time %= parts[high].end
        while low < high:
            middle = (low + high) >> 1
            low, high = (low, middle) if time < parts[middle].end else (middle + 1, high)
    return low


@helper
def _repeats(start: float, stop: float, low: float, high: float) -> Any:
    """The whole repeats of `start..stop` that cover `low..high`: their two ends, and their number."""
    side = stop - start
    a, b = (low - start) / side, (high - start) / side
    if not abs(a) + abs(b) < 1e15:
        return start, stop, 1.0
    first, last = math.floor(min(a, b)), math.ceil(max(a, b))
    return start + first * side, start + last * side, (last - first) * 1.0


@helper
def _place_sprite(piece: Any, node: Any, look: Any, matrix: Any, size: Any) -> None:
    left, top, right, bottom = affine.sprite_rect(node, look)
    if node.flags & FLIP_X:
        left, right = right, left
    if node.flags & FLIP_Y:
        top, bottom = bottom, top
    if look.traits & (REPEAT_X | REPEAT_Y):
        view = affine.span(affine.inverse(matrix), (0.0, 0.0, size[0], size[1]))
        piece.form = REPEATED
        if look.traits & REPEAT_X:
            left, right, count = _repeats(left, right, view[0], view[2])
            piece.uvs[1, 0] *= count
        if look.traits & REPEAT_Y:
            top, bottom, count = _repeats(top, bottom, view[1], view[3])
            piece.uvs[2, 1] *= count
    affine.put_corners(piece.corners, matrix, (left, top, right, bottom))


@kernel
def fill(
    nodes: Flats,
    resolved: Resolved,
    looks: FlatLooks,
    parts: Parts,
    lookouts: Lookouts,
    sightings: Sightings,
    order: radix.Keyed,
    clock: float,
    made: Pieces,
    paint_places: Int32s,
    paints: Int32s,
    ids: Int64s,
    starts: Int64s,
    pieces: Pieces,
) -> int:
    """Write each drawable's id and first piece, and the pieces. `made` are those that expanses have made.

    It lists the paints in use and returns their number. `paint_places` is all NONE, before and after.
    """
    count = used = 0
    for i in range(len(ids)):
        coming = sightings[order[min(i + AHEAD, len(ids) - 1)].first].row
        prefetch(nodes, coming)
        prefetch(resolved, coming)
        sighting = sightings[order[i].first]
        node, matrix = nodes[sighting.row], affine.matrix_at(sighting.matrix)
        look = looks[node.look + 1]
        ids[i], starts[i] = int64(resolved[sighting.row].generation) << 32 | sighting.row, count
        first, last = int64(look.first), int64(look.first + look.count)
        if look.form == FRAMES:
            first = _frame_of(node, look, parts, clock)
            last = first + 1
        elif look.form == EXPANSE:
            first, last = int64(sighting.first), int64(sighting.last)
        for k in range(first, last):
            piece = pieces[count]
            if look.form == EXPANSE:
                pieces[count] = made[k]
                paint = parts[look.first + piece.paint].paint
            else:
                part = parts[k]
                paint, piece.form = part.paint, part.form
                for corner in range(3):
                    piece.uvs[corner, 0], piece.uvs[corner, 1] = part.uvs[corner, 0], part.uvs[corner, 1]
                if look.form == FRAMES:
                    _place_sprite(piece, node, look, matrix, lookouts[0].size)
                else:
                    for corner in range(4):
                        at = affine.apply(matrix, part.corners[corner, 0], part.corners[corner, 1])
                        piece.corners[corner, 0], piece.corners[corner, 1] = at
            if paint_places[paint] == NONE:
                paint_places[paint], paints[used] = used, paint
                used += 1
            piece.color, piece.clip, piece.paint = sighting.color, sighting.clip, paint_places[paint]
            count += 1
    for i in range(used):
        paint_places[paints[i]] = NONE
    return used
