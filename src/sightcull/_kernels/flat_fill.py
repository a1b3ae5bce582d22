"""Writing down a drawable that the 2D walk has seen, and its pieces.

`haul` is where they go: the findings, sightings, expanses and pieces, the paints in use, and each paint's
place among those, which is NONE for the others.
"""

import math
from typing import Any

import numpy as np

from sightcull._kernels import affine
from sightcull._kernels.arrays import Int32s, int64, unsigned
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
)
from sightcull._kernels.node_layout import NONE
from sightcull._kernels.pairs import alpha_only, color_at, packed, tinted
from sightcull._kernels.piece_layout import REPEATED, Parts, Pieces
from sightcull._kernels.walk_layout import ON_SCREEN, Z_SHIFT, Expanses, Findings, Sightings

_Z_LIMIT = 2**31 - 1


@helper
def order_key(stratum: int, z: int) -> int:
    return stratum | (max(-_Z_LIMIT, min(z, _Z_LIMIT)) + _Z_LIMIT) << Z_SHIFT


@helper
def frame_of(node: Any, look: Any, parts: Any, clock: float) -> int:
    low, high = int64(look.first), int64(look.first + look.count - 1)
    if low < high:
        time = node.phase + node.fps * clock + NUDGE
        if not node.flags & ONCE:
            time -= np.floor(time / parts[high].end) * parts[high].end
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
def flipped(rect: Any, flags: int) -> Any:
    left, top, right, bottom = rect
    if flags & FLIP_X:
        left, right = right, left
    if flags & FLIP_Y:
        top, bottom = bottom, top
    return left, top, right, bottom


@helper
def _repeated(piece: Any, look: Any, rect: Any, matrix: Any, size: Any) -> Any:
    """Stretch a sprite's piece and rectangle over the picture."""
    left, top, right, bottom = rect
    view = affine.span(affine.inverse(matrix), (0.0, 0.0, size[0], size[1]))
    piece.form = REPEATED
    if look.traits & REPEAT_X:
        left, right, count = _repeats(left, right, view[0], view[2])
        piece.uvs[1, 0] *= count
    if look.traits & REPEAT_Y:
        top, bottom, count = _repeats(top, bottom, view[1], view[3])
        piece.uvs[2, 1] *= count
    return left, top, right, bottom


@helper
def _paint_place(haul: Any, paint: int) -> int:
    found, paints, places = haul[0][0], haul[4], haul[5]
    if places[unsigned(paint)] == NONE:
        places[paint], paints[found.paints] = found.paints, paint
        found.paints += 1
    return int64(places[unsigned(paint)])


@helper
def start_piece(haul: Any, number: int, part: Any, color: int, clip: int) -> Any:
    """Returns it, for the caller to place its corners."""
    piece, uvs = haul[3][unsigned(number)], part.uvs
    # All are read before any is written, so that they move as vectors.
    read = uvs[0, 0], uvs[0, 1], uvs[1, 0], uvs[1, 1], uvs[2, 0], uvs[2, 1]
    uvs = piece.uvs
    uvs[0, 0], uvs[0, 1], uvs[1, 0], uvs[1, 1], uvs[2, 0], uvs[2, 1] = read
    piece.color, piece.clip, piece.form = color, clip, part.form
    piece.paint = _paint_place(haul, int64(part.paint))
    return piece


@helper
def list_sighting(haul: Any, row: int, key: int, count: int) -> None:
    """Take the next `count` pieces for a drawable."""
    found, sightings = haul[0][0], haul[1]
    number, first, last = found.seen + 1, found.pieces, sightings[unsigned(found.tail)]
    sighting = sightings[unsigned(number)]
    sighting.row, sighting.key, sighting.first, sighting.last = row, key, first, first + count
    if key != last.key:
        found.shuffled |= key < last.key
    found.on_screen += key >= ON_SCREEN
    last.next = found.tail = found.seen = number
    found.pieces = first + count


@helper
def has_room(haul: Any, look: Any) -> Any:
    found, sightings, _, pieces, _, _ = haul
    needed = found[0].pieces + (1 if look.form == FRAMES else look.count)
    return needed <= len(pieces) and max(found[0].seen, found[0].members) < len(sightings) - 2


@helper
def add_sighting(
    haul: Any, parts: Any, lookout: Any, node: Any, look: Any, matrix: Any, tint: Any, seen: Any
) -> None:
    """`seen` is the node's row, its order key and its clip. The caller has asked `has_room`."""
    found, (row, key, clip), own = haul[0][0], seen, color_at(node.color)
    color, count = packed(tinted(tint, own)), 0
    if look.form == FRAMES:
        piece = start_piece(
            haul, found.pieces, parts[frame_of(node, look, parts, lookout.clock)], color, clip
        )
        rect, count = flipped(affine.sprite_rect(node, look), node.flags), 1
        if look.traits & (REPEAT_X | REPEAT_Y):
            rect = _repeated(piece, look, rect, matrix, lookout.size)
        affine.put_corners(piece.corners, affine.sides(matrix, rect))
    elif look.form == EXPANSE:
        expanse = haul[2][found.expanses]
        affine.put_matrix(expanse.matrix, matrix)
        expanse.sighting, expanse.look, expanse.color, expanse.clip = found.seen + 1, node.look, color, clip
        found.expanses += 1
    else:
        faded, count = packed(tinted(tint, alpha_only(own))), int64(look.count)
        for k in range(count):
            part = parts[look.first + k]
            corners = start_piece(
                haul, found.pieces + k, part, faded if part.keeps_color else color, clip
            ).corners
            for i in range(4):
                corners[i, 0], corners[i, 1] = affine.apply(matrix, part.corners[i, 0], part.corners[i, 1])
    list_sighting(haul, row, key, count)


@kernel
def add_expanse(
    looks: FlatLooks,
    parts: Parts,
    findings: Findings,
    sightings: Sightings,
    expanses: Expanses,
    pieces: Pieces,
    paints: Int32s,
    paint_places: Int32s,
    number: int,
    made: Pieces,
) -> None:
    """Give an expanse's sighting the pieces that it has `made`, for which there must be room."""
    found, expanse = findings[0], expanses[number]
    haul = findings, sightings, expanses, pieces, paints, paint_places
    sighting, first_part = sightings[expanse.sighting], looks[expanse.look + 1].first
    sighting.first, sighting.last = found.pieces, found.pieces + len(made)
    for k in range(len(made)):
        pieces[sighting.first + k] = made[k]
        piece = pieces[sighting.first + k]
        piece.color, piece.clip = expanse.color, expanse.clip
        piece.paint = _paint_place(haul, int64(parts[first_part + piece.paint].paint))
    found.pieces += len(made)
