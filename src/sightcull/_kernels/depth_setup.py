"""Setting up eight triangles at once.

Edges are found in homogeneous coordinates (Olano and Greer, 1997), so no triangle needs clipping. Two
triangles that share an edge get the same numbers for it, to the bit.
"""

from typing import Any

import numpy as np

from sightcull._kernels import depth_lanes as vec
from sightcull._kernels import depth_layout as at
from sightcull._kernels.compiler import helper
from sightcull._kernels.depth_test import transformed
from sightcull._kernels.lanes import absolute
from sightcull._kernels.raster_lanes import WIDTH

_SNAP = 1 / 512  # a GPU moves each vertex to the nearest 1/256 of a pixel
# For each pixel of the picture's width and height: the GPU's float32, from clip space on, and ours.
_ROUNDING = 2.0**-22
_FLATTEST = 1e-9  # a level edge is tilted by this much, so that it crosses each row somewhere


@helper
def _vertex(placed: Any, positions: Any, indices: Any, first: int, last: int) -> Any:
    """Clip coordinates, and the metres by which the GPU may miss them."""
    x, y, z = vec.vertices(positions, indices, first, last)
    drift = vec.multiply_add(absolute(x) + absolute(y) + absolute(z), placed.drift_rate, placed.drift)
    x, y, z, w = transformed(placed.matrix, x, y, z)
    return x, y, z, w, drift


@helper
def _line(start: Any, end: Any) -> Any:
    """(a, b, c) with `a * x + b * y + c` zero along an edge."""
    x, y, _, w, _ = start
    u, v, _, t, _ = end
    return y * t - w * v, w * u - x * t, x * v - y * u


@helper
def _write_edge(camera: Any, table: Any, row: int, start: Any, end: Any, line: Any, sign: Any) -> Any:
    """Returns how many pixels the GPU may move it by."""
    half_width, half_height = 0.5 * camera.width, 0.5 * camera.height
    a, b, c = line[0] * sign, line[1] * sign, line[2] * sign
    # An edge that is level with the eye has no direction in the picture, and lies endlessly far beside it.
    beside = c * (1 / (half_width + half_height))
    length = vec.greater(absolute(a) + absolute(b), absolute(beside))
    # A metre counts for most where the edge is nearest: at an end, or where it leaves the picture.
    travel = absolute(end[0] - start[0]) + absolute(end[1] - start[1])
    travel = vec.multiply_add(absolute(end[3] - start[3]), half_width + half_height, travel)
    closest = vec.greater(vec.lesser(start[3], end[3]) * travel, length)
    rate = camera.xy_rate + 0.5 * camera.w_rate * max(half_width, half_height)
    doubt = vec.greater(start[4], end[4]) * rate * travel / closest
    doubt = doubt + (_SNAP + _ROUNDING * (half_width + half_height))

    tilt = vec.where(absolute(b) > absolute(beside), b, beside) * _FLATTEST
    a = vec.where(absolute(a) > length * _FLATTEST, a, tilt)
    scale = 1.0 / a
    slope, margin = b * scale * -1.0, doubt * length * scale
    place = (half_width - 0.5) - c * scale - slope * (half_height - 0.5)
    sure, maybe, is_left = place + margin, place - margin, a > 0.0
    vec.store_narrowed(table, row + at.SLOPE, slope)
    vec.store_narrowed(table, row + at.SURE_LEFT, vec.where(is_left, sure, -np.inf))
    vec.store_narrowed(table, row + at.SURE_RIGHT, vec.where(is_left, np.inf, sure))
    vec.store_narrowed(table, row + at.MAYBE_LEFT, vec.where(is_left, maybe, -np.inf))
    vec.store_narrowed(table, row + at.MAYBE_RIGHT, vec.where(is_left, np.inf, maybe))
    return doubt


@helper
def _least(a: Any, b: Any, c: Any) -> Any:
    return vec.lesser(vec.lesser(a, b), c)


@helper
def _greatest(a: Any, b: Any, c: Any) -> Any:
    return vec.greater(vec.greater(a, b), c)


@helper
def _reach(vertex: Any) -> Any:
    return absolute(vertex[0]) + absolute(vertex[1]) + absolute(vertex[3])


@helper
def set_up(
    camera: Any, placed: Any, positions: Any, indices: Any, numbers: Any, top: int, bottom: int, table: Any
) -> Any:
    """Fill `table` with the first triangles of a range of `numbers`.

    Returns a bit for each that may cover a pixel in the rows from `top` to before `bottom`.
    """
    first, last = 3 * numbers[0], 3 * numbers[1] - 3
    p = _vertex(placed, positions, indices, first, last)
    q = _vertex(placed, positions, indices, first + 1, last + 1)
    r = _vertex(placed, positions, indices, first + 2, last + 2)
    half_width, half_height = 0.5 * camera.width, 0.5 * camera.height
    pq, qr, rp = _line(p, q), _line(q, r), _line(r, p)
    volume = pq[0] * r[0] + pq[1] * r[1] + pq[2] * r[3]
    # Y runs down, so a triangle that faces the eye has a negative volume.
    shows = (volume * placed.facing <= 0.0) & (absolute(volume) > 0.0)
    shows = shows & (_least(p[2] - p[3], q[2] - q[3], r[2] - r[3]) < 0.0)

    closest = _least(p[3], q[3], r[3])
    is_ahead, p_scale, q_scale, r_scale = closest > 0.0, 1.0 / p[3], 1.0 / q[3], 1.0 / r[3]
    # A vertex behind the eye has no place in the picture, but each side of the picture is still a plane.
    xs, ys = (
        (p[0] * p_scale, q[0] * q_scale, r[0] * r_scale),
        (p[1] * p_scale, q[1] * q_scale, r[1] * r_scale),
    )
    above, below = top - half_height, bottom - half_height
    shows = shows & (_greatest(p[1] - p[3] * above, q[1] - q[3] * above, r[1] - r[3] * above) > 0.0)
    shows = shows & (_least(p[1] - p[3] * below, q[1] - q[3] * below, r[1] - r[3] * below) < 0.0)
    side = p[3] * half_width, q[3] * half_width, r[3] * half_width
    shows = shows & (_greatest(p[0] + side[0], q[0] + side[1], r[0] + side[2]) > 0.0)
    shows = shows & (_least(p[0] - side[0], q[0] - side[1], r[0] - side[2]) < 0.0)
    present = (1 << min(numbers[1] - numbers[0], WIDTH)) - 1
    if not vec.bits(shows) & present:
        return 0

    sign = vec.where(volume > 0.0, vec.corner_xs(1.0, 1.0), -1.0)
    doubts = (
        _write_edge(camera, table, 0, p, q, pq, sign),
        _write_edge(camera, table, at.EDGE_ROWS, q, r, qr, sign),
        _write_edge(camera, table, 2 * at.EDGE_ROWS, r, p, rp, sign),
    )
    doubt = _greatest(*doubts)
    shows = shows & (doubts[0] + doubts[1] + doubts[2] < np.inf)  # an edge of no length gives NaN
    left = vec.ceiling(vec.where(is_ahead, _least(*xs) - doubt, -np.inf) + (half_width - 0.5))
    right = vec.ceiling(vec.where(is_ahead, _greatest(*xs) + doubt, np.inf) + (half_width - 0.5))
    start = vec.ceiling(vec.where(is_ahead, _least(*ys) - doubt, -np.inf) + (half_height - 0.5))
    stop = vec.ceiling(vec.where(is_ahead, _greatest(*ys) + doubt, np.inf) + (half_height - 0.5))
    left, right = vec.greater(left, 0.0), vec.lesser(right, camera.width)
    start, stop = vec.greater(start, top), vec.lesser(stop, bottom)
    vec.store_narrowed(table, at.LEFT, left)
    vec.store_narrowed(table, at.RIGHT, right)
    vec.store_narrowed(table, at.TOP, start)
    vec.store_narrowed(table, at.BOTTOM, stop)

    # Each vertex is pushed back by what the GPU may move it. The sum of the three lines is `volume / w`.
    scale, drift = 1.0 / volume, _greatest(p[4], q[4], r[4])
    steepest = absolute(pq[0] + qr[0] + rp[0]) * half_width + absolute(pq[1] + qr[1] + rp[1]) * half_height
    steepest = (steepest + absolute(pq[2] + qr[2] + rp[2])) * absolute(scale)
    steepest = vec.lesser(vec.where(is_ahead, _greatest(p_scale, q_scale, r_scale), np.inf), steepest)
    shrink, shift = drift * steepest * camera.w_rate + 4 * _ROUNDING, drift * camera.z_rate
    # Clipping makes near vertices out of far ones, and leaves them with the rounding of those.
    shift = vec.multiply_add(_greatest(absolute(p[3]), absolute(q[3]), absolute(r[3])), _ROUNDING, shift)
    keep = 1.0 - shrink
    p_z, q_z, r_z = p[2] * keep - shift, q[2] * keep - shift, r[2] * keep - shift
    by_x = (qr[0] * p_z + rp[0] * q_z + pq[0] * r_z) * scale
    by_y = (qr[1] * p_z + rp[1] * q_z + pq[1] * r_z) * scale
    depth = (qr[2] * p_z + rp[2] * q_z + pq[2] * r_z) * scale
    slack = (absolute(by_x) + absolute(by_y)) * doubt * 2.0
    slack = vec.multiply_add(vec.greater(absolute(by_x), absolute(by_y)), at.SLIVER_PUSH, slack)
    tile_x, tile_y = by_x * (at.TILE_WIDTH - 1), by_y * (at.TILE_HEIGHT - 1)
    depth = depth - by_x * (half_width - 0.5) - by_y * (half_height - 0.5)
    vec.store_narrowed(table, at.DEPTH, depth + vec.lesser(tile_x, 0.0) + vec.lesser(tile_y, 0.0))
    vec.store_narrowed(table, at.DEPTH_BY_X, by_x)
    vec.store_narrowed(table, at.DEPTH_BY_Y, by_y)
    vec.store_narrowed(table, at.SLACK, slack)
    depths = p_z * p_scale, q_z * q_scale, r_z * r_scale
    farthest = _least(
        vec.where(p[3] > 0.0, depths[0], np.inf),
        vec.where(q[3] > 0.0, depths[1], np.inf),
        vec.where(r[3] > 0.0, depths[2], np.inf),
    )
    # Under an oblique near plane, depth may fall toward a vertex that is behind the eye.
    behind = _least(
        vec.where(p[3] > 0.0, 0.0, p_z - farthest * p[3]),
        vec.where(q[3] > 0.0, 0.0, q_z - farthest * q[3]),
        vec.where(r[3] > 0.0, 0.0, r_z - farthest * r[3]),
    )
    vec.store_narrowed(table, at.FARTHEST, vec.where(behind >= 0.0, farthest, -np.inf))
    # The near plane is not an edge here: a tile in which it may cut the triangle is left out.
    limit = 1.0 - (shrink + shift * steepest + slack) * 2.0
    is_whole = is_ahead & (_greatest(*depths) < limit)
    vec.store_narrowed(
        table, at.CUT, vec.where(is_whole, np.inf, limit - absolute(tile_x) - absolute(tile_y))
    )
    # A vast triangle may be clipped so roughly that it misses the picture's outer pixels.
    reach = _greatest(_reach(p), _reach(q), _reach(r))
    shows = shows & (reach * steepest * _ROUNDING < 0.5)
    return present & vec.bits(shows & (left < right) & (start < stop) & (shrink < 0.5) & (slack < 1.0))
