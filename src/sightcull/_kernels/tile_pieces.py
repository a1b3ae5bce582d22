"""From the chunks of a tile grid to the pieces in view, line by line.

Each axis of the picture confines the anchors of visible tiles to a slab, `low <= a * x + b * y <= high`. On
one line the two slabs leave a span of places. No matrix is inverted, so a singular one is no special case.
"""

import math
from typing import Any

import numpy as np

from sightcull._kernels.arrays import Int32s, Int64s, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.piece_layout import NO_CLIP, PATCH, Parts, Pieces
from sightcull._kernels.tile_corners import place_corners
from sightcull._kernels.tile_layout import BLANK, KEY_BIAS, SHIFT, SIDE, Kinds, Pool, Scans

Span = tuple[float, float]
Slab = tuple[float, float, float, float]  # a, b, low, high

_FAR = 2.0**34  # beyond every place and line, and near enough for a key
_WHITE = 0xFFFFFFFF
# The region is widened for a rasteriser's grid, for float32 corners, and for float64 sums that cancel.
_SUBPIXEL = 1 / 64
_ROUNDING_32 = 2.0**-20
_ROUNDING_64 = 2.0**-46
_UNDERFLOW = 1e-280

_unsigned: Any = np.uint64  # as an index, it spares Numba the test for a negative one


@helper
def _scaled(factor: float, low: float, high: float) -> Span:
    return (factor * low, factor * high) if factor >= 0 else (factor * high, factor * low)


@helper
def _narrowed(span: Span, factor: float, low: float, high: float) -> Span:
    """The part of a span where `low <= factor * t <= high`. NaN rules out nothing."""
    if factor == 0:
        return (math.inf, -math.inf) if low > 0 or high < 0 else span
    if math.isinf(factor):
        return span
    start, end = (low / factor, high / factor) if factor > 0 else (high / factor, low / factor)
    return start if start > span[0] else span[0], end if end < span[1] else span[1]


@helper
def _window(scan: Any, axis: int) -> Span:
    """The region on one axis, widened by all that rounding can move an edge."""
    a, b, offset = scan.matrix[3 * axis], scan.matrix[3 * axis + 1], scan.matrix[3 * axis + 2]
    low, high, reach, rect = scan.region[axis], scan.region[axis + 2], scan.reach, scan.rect
    tile = abs(a) * (abs(reach[0]) + abs(reach[2])) + abs(b) * (abs(reach[1]) + abs(reach[3]))
    whole = abs(a) * (abs(rect[0]) + abs(rect[2])) + abs(b) * (abs(rect[1]) + abs(rect[3])) + abs(offset)
    slack = _SUBPIXEL + _ROUNDING_32 * (abs(low) + abs(high) + tile) + _ROUNDING_64 * whole
    return low - slack, high + slack


@helper
def _slab(scan: Any, axis: int, window: Span) -> Slab:
    a, b, offset = scan.matrix[3 * axis], scan.matrix[3 * axis + 1], scan.matrix[3 * axis + 2]
    by_x, by_y = _scaled(a, scan.reach[0], scan.reach[2]), _scaled(b, scan.reach[1], scan.reach[3])
    return a, b, window[0] - offset - by_x[1] - by_y[1], window[1] - offset - by_x[0] - by_y[0]


@helper
def _steps(span: Span, start: float, pitch: float) -> tuple[int, int]:
    """The first and last whole steps from `start` that are in a span."""
    first, last = np.ceil((span[0] - start) / pitch), np.floor((span[1] - start) / pitch)
    return int64(min(max(first, -_FAR), _FAR)), int64(min(max(last, -_FAR), _FAR))


@helper
def _lines(scan: Any, one: Slab, other: Slab) -> tuple[int, int]:
    """The lines on which the slabs and the grid's width meet: Fourier-Motzkin elimination of X."""
    span = (-math.inf, math.inf)
    for a, b, low, high in (one, other):
        by_x = _scaled(a, scan.rect[0] - scan.reach[2], scan.rect[2] - scan.reach[0])
        span = _narrowed(span, b, low - by_x[1], high - by_x[0])
    plus, minus = _scaled(one[0], other[2], other[3]), _scaled(other[0], one[2], one[3])
    determinant = one[0] * other[1] - other[0] * one[1]
    span = _narrowed(span, determinant, plus[0] - minus[1] - _UNDERFLOW, plus[1] - minus[0] + _UNDERFLOW)
    return _steps(span, scan.bottom, scan.pitch_y)


@helper
def _places(scan: Any, one: Slab, other: Slab, left: float, y: float) -> tuple[int, int]:
    span = (-math.inf, math.inf)
    for a, b, low, high in (one, other):
        span = _narrowed(span, a, low - b * y, high - b * y)
    return _steps(span, left, scan.pitch_x)


@helper
def _find(keys: Any, low: int, high: int, band: int, column: int) -> int:
    """The first of the keys from `low` to `high` that is not before a chunk's."""
    key = (band << 32) + column + KEY_BIAS
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _filled(cells: Any, begin: int, stop: int) -> int:
    count = 0
    for at in range(begin, stop):
        count += cells[_unsigned(at)] != 0
    return count


@helper
def _shown(kind: Any, parts: Any, clock: float) -> int:
    """The part that a kind shows at a time."""
    low, high = int64(kind.first), int64(kind.last)
    if low < high:
        time = clock % parts[high].end
        while low < high:
            middle = (low + high) >> 1
            if parts[middle].end <= time:
                low = middle + 1
            else:
                high = middle
    return low


@helper
def _paint(piece: Any, part: Any) -> None:
    # All is read before anything is written, since a read may have to wait for the writes before it.
    uvs, paint = part.uvs, part.paint
    us, vs = (uvs[0, 0], uvs[1, 0], uvs[2, 0]), (uvs[0, 1], uvs[1, 1], uvs[2, 1])
    for k in range(3):
        piece.uvs[k, 0], piece.uvs[k, 1] = us[k], vs[k]
    piece.color, piece.paint, piece.clip, piece.form = _WHITE, paint, NO_CLIP, PATCH


@kernel
def place_tiles(
    scans: Scans, keys: Int64s, slots: Int32s, pool: Pool, kinds: Kinds, parts: Parts, pieces: Pieces
) -> int:
    """Write the pieces in view and count them. Given no room, tell how much is needed instead."""
    scan, count = scans[0], 0
    m = scan.matrix
    matrix, clock = (m[0], m[1], m[2], m[3], m[4], m[5]), scan.clock
    window_x, window_y = _window(scan, 0), _window(scan, 1)
    one, other = _slab(scan, 0, window_x), _slab(scan, 1, window_y)
    window = (window_x[0], window_y[0], window_x[1], window_y[1])
    first_line, last_line = _lines(scan, one, other)
    leftward, upward, pitch = scan.leftward != 0, scan.upward != 0, scan.pitch_x
    known_kind, known_part = 0, 0  # equal neighbours are common, and finding a frame is slow

    # The chunks from `low` to `high` are left to do. Each round takes a band off one end.
    low = _find(keys, 0, len(keys), first_line >> SHIFT, -KEY_BIAS)
    high = _find(keys, low, len(keys), (last_line >> SHIFT) + 1, -KEY_BIAS)
    while low < high:
        band = keys[high - 1 if upward else low] >> 32
        start, end = _find(keys, low, high, band, -KEY_BIAS), _find(keys, low, high, band + 1, -KEY_BIAS)
        low, high = (low, start) if upward else (end, high)
        top, bottom = max(first_line, band * SIDE), min(last_line, band * SIDE + SIDE - 1)
        for down in range(bottom - top + 1):
            line = bottom - down if upward else top + down
            left = scan.left + ((line + scan.parity) & 1) * scan.shift
            y = scan.bottom + line * scan.pitch_y
            first, last = _places(scan, one, other, left, y)
            near = _find(keys, start, end, band, first >> SHIFT)
            far = _find(keys, near, end, band, (last >> SHIFT) + 1)
            for step in range(far - near):
                chunk = far - 1 - step if leftward else near + step
                base = ((keys[chunk] & 0xFFFFFFFF) - KEY_BIAS) * SIDE
                cells = pool[slots[chunk], line & (SIDE - 1)]
                begin, stop = max(first - base, 0), min(last - base + 1, SIDE)
                if len(pieces) == 0:
                    count += _filled(cells, begin, stop)
                    continue
                for along in range(stop - begin):
                    at = stop - 1 - along if leftward else begin + along
                    kind = int64(cells[at & (SIDE - 1)])
                    if kind == 0 or count == len(pieces):
                        continue
                    if kind != known_kind:
                        known_kind, known_part = kind, _shown(kinds[_unsigned(kind)], parts, clock)
                    piece, part = pieces[_unsigned(count)], parts[_unsigned(known_part)]
                    x = left + (base + at) * pitch
                    touches = place_corners(piece.corners, part.corners, x, y, matrix, window)
                    if touches and part.paint != BLANK:
                        _paint(piece, part)
                        count += 1
    return count
