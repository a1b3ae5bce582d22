"""Which texels a pixel reads, by the same rules as the renderer's shader."""

import math
from typing import Any, NamedTuple

import numpy as np

from sightcull._kernels import raster_lanes as lanes
from sightcull._kernels.arrays import int64
from sightcull._kernels.compiler import helper
from sightcull._kernels.piece_layout import HAIR_X, HAIR_Y, PATCH, REPEATED
from sightcull._kernels.raster_colors import WHOLE, mix, mix_again
from sightcull._kernels.raster_coverage import Quad, signed_area
from sightcull._kernels.raster_layout import CLAMP, LINEAR, MIRROR, NEAREST, REPEAT, Words
from sightcull._kernels.raster_texels import level_start

_SLACK = 1 / 256  # how far a patch's UVs may stray into a texel that is not its own
_LEVEL_STEPS = 32  # of a mipmap level, so that rounding does not make a piece at 1:1 count as shrunk
_LAST_LEVEL = 15
_FARTHEST = float(1 << 30)


class Axis(NamedTuple):
    """U or V: its value at the centre of pixel (0, 0), its slopes, and the texels that it may read."""

    origin: float
    per_x: float
    per_y: float
    first: int
    stop: int
    size: int
    wrap: int


class Mapping(NamedTuple):
    u: Axis
    v: Axis
    linear: bool
    level: int
    share: int  # of the next level, out of WHOLE


@helper
def mapping_of(piece: Any, quad: Quad, paint: Any) -> Mapping:
    form = int64(piece["form"])
    u = _axis_of(piece["uvs"], 0, quad, form, paint["width"], paint["wrap_u"])
    v = _axis_of(piece["uvs"], 1, quad, form, paint["height"], paint["wrap_v"])
    squared = max(u.per_x * u.per_x + v.per_x * v.per_x, u.per_y * u.per_y + v.per_y * v.per_y)
    steps = int64(np.rint(min(math.log2(squared) / 2, _LAST_LEVEL) * _LEVEL_STEPS)) if squared > 1.01 else 0
    linear = (paint["minify"] if steps else paint["magnify"]) == LINEAR
    if paint["between_mipmaps"] != LINEAR:
        steps = steps & -_LEVEL_STEPS if paint["between_mipmaps"] == NEAREST else 0
    while steps > 0:
        upper = (steps + _LEVEL_STEPS - 1) // _LEVEL_STEPS
        if _can_read(u, upper, linear) and _can_read(v, upper, linear):
            break
        steps = (upper - 1) * _LEVEL_STEPS
    if not linear:
        u, v = _nudged(u), _nudged(v)
    elif steps == 0 and _meets_centres(u) and _meets_centres(v):
        linear = False  # the same picture from a quarter of the reads
    return Mapping(u, v, linear, steps // _LEVEL_STEPS, steps % _LEVEL_STEPS * (WHOLE // _LEVEL_STEPS))


@helper
def _axis_of(uvs: Any, axis: int, quad: Quad, form: int, size: int, wrap: int) -> Axis:
    (ax, ay), (bx, by), (cx, cy), _ = quad
    a, b, c = np.float64(uvs[0, axis]), np.float64(uvs[1, axis]), np.float64(uvs[2, axis])
    area = signed_area(quad)
    per_x = ((b - a) * (cy - ay) - (c - a) * (by - ay)) / area
    per_y = ((c - a) * (bx - ax) - (b - a) * (cx - ax)) / area
    low, high = min(a, b, c, b + c - a), max(a, b, c, b + c - a)
    first, stop = 0, size
    if form == PATCH:
        first = int64(min(low + _SLACK, size - 1)) if low > 0 else 0
        stop = int64(np.ceil(min(high - _SLACK, size))) if high - _SLACK > first else first + 1
        wrap = CLAMP
    elif form == REPEATED:
        wrap = REPEAT if low < 0 or high > size else CLAMP
    return Axis(a + (0.5 - ax) * per_x + (0.5 - ay) * per_y, per_x, per_y, first, stop, size, wrap)


@helper
def _nudged(axis: Axis) -> Axis:
    origin = axis.origin + HAIR_X * axis.per_x + HAIR_Y * axis.per_y
    return Axis(origin, axis.per_x, axis.per_y, axis.first, axis.stop, axis.size, axis.wrap)


@helper
def _meets_centres(axis: Axis) -> bool:
    return _is_whole(axis.origin - 0.5) and _is_whole(axis.per_x) and _is_whole(axis.per_y)


@helper
def _is_whole(number: float) -> bool:
    return bool(np.floor(number) == number)


@helper
def _texels_within(axis: Axis, level: int) -> tuple[int, int]:
    """The first and the last texel of a level that are made only of what the axis may read."""
    count = max(axis.size >> level, 1)
    stop = count if axis.stop == axis.size else min(axis.stop >> level, count - 1)
    return axis.first + (1 << level) - 1 >> level, stop - 1


@helper
def _can_read(axis: Axis, level: int, linear: bool) -> bool:
    first, last = _texels_within(axis, level)
    if linear:
        return first <= last
    return last - first + 1 << level == axis.stop - axis.first and axis.stop % (1 << level) == 0


class Reach(NamedTuple):
    """An axis in one mipmap level."""

    period: float  # after which it wraps, or 0
    fold: float  # twice the place of a mirror
    scale: float  # these two give WHOLE steps for each texel, counted from the texel before the image
    offset: float
    first: int
    last: int
    before: int  # the texel that stands for those before the first
    after: int


class Level(NamedTuple):
    start: int
    width: int
    u: Reach
    v: Reach


@helper
def level_of(mapping: Mapping, level: int) -> Level:
    u, v = mapping.u, mapping.v
    while level > 0 and max(u.size, v.size) >> level == 0:
        level -= 1
    reaches = _reach_of(u, level, mapping.linear), _reach_of(v, level, mapping.linear)
    return Level(level_start(u.size, v.size, level), max(u.size >> level, 1), reaches[0], reaches[1])


@helper
def _reach_of(axis: Axis, level: int, linear: bool) -> Reach:
    first, last = _texels_within(axis, level)
    before, after = (last, first) if axis.wrap == REPEAT else (first, last)
    period = float(0 if axis.wrap == CLAMP else 2 * axis.size if axis.wrap == MIRROR else axis.size)
    fold = period if axis.wrap == MIRROR else math.inf
    offset = WHOLE / 2 + 0.5 if linear else WHOLE
    return Reach(period, fold, WHOLE / (1 << level), offset, first, last, before, after)


@helper
def taps(along: Any, reach: Reach) -> tuple[Any, Any, Any]:
    """For eight values of U or V: a texel, the next one, and the weight of that in linear filtering."""
    if reach.period:
        turns = lanes.floor(lanes.multiply_add(along, 1 / reach.period, 0.0))
        along = lanes.multiply_add(turns, -reach.period, along)
        along = lanes.minimum(along, lanes.multiply_add(along, -1.0, reach.fold))
    steps = lanes.truncated(lanes.multiply_add(along, reach.scale, reach.offset), _FARTHEST)
    second = lanes.shift_right(steps, 8)
    return _kept(lanes.subtract(second, 1), reach), _kept(second, reach), lanes.both(steps, WHOLE - 1)


@helper
def _kept(texels: Any, reach: Reach) -> Any:
    inside = lanes.if_negative(lanes.subtract(reach.last, texels), reach.after, texels)
    return lanes.if_negative(lanes.subtract(texels, reach.first), reach.before, inside)


@helper
def sample(texels: Words, level: Level, u: Any, v: Any, linear: bool) -> Any:
    """The colours at eight points that may lie anywhere."""
    left, right, across = taps(u, level.u)
    top, bottom, down = taps(v, level.v)
    top = lanes.multiply(top, level.width)
    first = lanes.gather(texels, level.start, lanes.add(top, left))
    if not linear:
        return first
    bottom = lanes.multiply(bottom, level.width)
    second = lanes.gather(texels, level.start, lanes.add(top, right))
    third = lanes.gather(texels, level.start, lanes.add(bottom, left))
    fourth = lanes.gather(texels, level.start, lanes.add(bottom, right))
    return mix_again(mix(first, second, across), mix(third, fourth, across), down)
