"""Which pixels a piece or clip covers.

Corners are rounded to 1/256 pixel, as a GPU rounds them. An edge is always followed downwards, so two pieces
that share it get the same crossing, and neither a seam nor an overlap.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from sightcull._kernels.arrays import int64
from sightcull._kernels.compiler import helper
from sightcull._kernels.piece_layout import NO_CLIP
from sightcull._kernels.raster_layout import ClipsIn, Windows

Point: TypeAlias = tuple[float, float]
Quad: TypeAlias = tuple[Point, Point, Point, Point]
Box: TypeAlias = tuple[int, int, int, int]  # left, top, right, bottom; the last two are outside

_STEPS = 256.0


@helper
def snapped(corners: Any) -> Quad:
    return _point(corners, 0), _point(corners, 1), _point(corners, 2), _point(corners, 3)


@helper
def _point(corners: Any, number: int) -> Point:
    x, y = corners[number, 0] * _STEPS, corners[number, 1] * _STEPS
    return np.rint(x) / _STEPS, np.rint(y) / _STEPS


@helper
def signed_area(quad: Quad) -> float:
    (ax, ay), (bx, by), (cx, cy), _ = quad
    return (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)


@helper
def _first_pixel(edge: float, low: int, high: int) -> int:
    """The first whose centre is on or after the edge, kept between `low` and `high`."""
    return int64(np.ceil(min(max(edge - 0.5, low), high)))


@helper
def box_of(quad: Quad, within: Box) -> Box:
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = quad
    left, top, right, bottom = within
    if not math.isfinite(ax + ay + bx + by + cx + cy + dx + dy) or signed_area(quad) == 0:
        return left, top, left, top
    return (
        _first_pixel(min(ax, bx, cx, dx), left, right),
        _first_pixel(min(ay, by, cy, dy), top, bottom),
        _first_pixel(max(ax, bx, cx, dx), left, right),
        _first_pixel(max(ay, by, cy, dy), top, bottom),
    )


@helper
def fills_its_box(quad: Quad) -> bool:
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = quad
    return (ay == by and cy == dy and ax == cx and bx == dx) or (
        ax == bx and cx == dx and ay == cy and by == dy
    )


@helper
def span_of(quad: Quad, row: int, left: int, right: int) -> tuple[int, int]:
    """The covered part of a row's pixels from `left` to before `right`."""
    a, b, c, d = quad
    y, low, high = row + 0.5, math.inf, -math.inf
    for one, other in ((a, b), (b, d), (d, c), (c, a)):
        (x0, y0), (x1, y1) = (one, other) if one[1] < other[1] else (other, one)
        if y0 <= y < y1:
            # From the nearer end, or a corner that is very far away would round the crossing off.
            from_x, from_y = (x0, y0) if y - y0 < y1 - y else (x1, y1)
            x = from_x + (y - from_y) * (x1 - x0) / (y1 - y0)
            low, high = min(low, x), max(high, x)
    return _first_pixel(low, left, right), _first_pixel(high, left, right)


@helper
def clipped_span(
    clips: ClipsIn, windows: Windows, clip: int, row: int, left: int, right: int
) -> tuple[int, int]:
    """The part of a span in its window's box that a clip and its ancestors let through."""
    while left < right and clip != NO_CLIP and not windows[clip]["is_exact"]:
        left, right = span_of(snapped(clips[clip]["corners"]), row, left, right)
        clip = int64(clips[clip]["parent"])
    return left, right


@helper
def window_of(windows: Windows, clip: int, area: Box) -> tuple[Box, bool]:
    if clip == NO_CLIP:
        return area, True
    box = windows[clip]["box"]
    return (box[0], box[1], box[2], box[3]), windows[clip]["is_exact"]


@helper
def find_windows(clips: ClipsIn, windows: Windows, area: Box) -> None:
    for clip in range(len(clips)):
        quad, box = snapped(clips[clip]["corners"]), windows[clip]["box"]
        within, is_exact = window_of(windows, int64(clips[clip]["parent"]), area)
        box[0], box[1], box[2], box[3] = box_of(quad, within)
        windows[clip]["is_exact"] = is_exact and fills_its_box(quad)
