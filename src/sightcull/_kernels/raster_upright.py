"""The usual piece: a box in which U follows X alone and V follows Y alone.

It is drawn in strips of eight columns, so the texel columns and their weights are worked out once a strip.
Unless the texture is shrunk or wraps there, one load and a shuffle then fetch eight texels.
"""

from typing import Any, NamedTuple

from sightcull._kernels import raster_lanes as lanes
from sightcull._kernels.arrays import Int32s
from sightcull._kernels.compiler import helper
from sightcull._kernels.raster_brush import Brush, columns, put_texels
from sightcull._kernels.raster_colors import mix, mix_again
from sightcull._kernels.raster_coverage import Box
from sightcull._kernels.raster_lanes import WIDTH
from sightcull._kernels.raster_layout import Words
from sightcull._kernels.raster_sampling import Mapping, level_of, taps

_BAND = 32  # rows of a strip, so that the next strip finds them still in the first cache

# The scratch space has three numbers for each row of a band: where its two texel rows start, and a weight.
_UPPER, _LOWER, _WEIGHT, SCRATCH = range(0, 4 * _BAND, _BAND)


class Run(NamedTuple):
    """Eight texel columns, as distances from a place in the first row."""

    start: int
    places: Any


class Strip(NamedTuple):
    at: int
    height: int
    wanted: Any
    left: Run
    right: Run
    across: Any


@helper
def draw_upright(brush: Brush, texels: Words, mapping: Mapping, box: Box, rows: Int32s) -> None:
    u, v, linear, level = mapping.u, mapping.v, mapping.linear, level_of(mapping, mapping.level)
    for top in range(box[1], box[3], _BAND):
        height = min(box[3] - top, _BAND)
        for y in range(0, height, WIDTH):
            upper, lower, down = taps(lanes.multiply_add(lanes.counting(top + y), v.per_y, v.origin), level.v)
            lanes.store(rows, _UPPER + y, lanes.multiply(upper, level.width))
            lanes.store(rows, _LOWER + y, lanes.multiply(lower, level.width))
            lanes.store(rows, _WEIGHT + y, down)
        for x in range(box[0], box[2], WIDTH):
            start, wanted = columns(brush, x, box[2])
            left, right, across = taps(lanes.multiply_add(lanes.counting(start), u.per_x, u.origin), level.u)
            at, first, second = top * brush.stride + start, _run(level.start, left), _run(level.start, right)
            if lanes.are_lanes(first.places) and (not linear or lanes.are_lanes(second.places)):
                _draw_strip(
                    brush, texels, rows, Strip(at, height, wanted, first, second, across), linear, True
                )
            else:
                first, second = Run(level.start, left), Run(level.start, right)
                _draw_strip(
                    brush, texels, rows, Strip(at, height, wanted, first, second, across), linear, False
                )


@helper
def _run(start: int, places: Any) -> Run:
    lowest = min(lanes.lane(places, 0), lanes.lane(places, WIDTH - 1))
    return Run(start + lowest, lanes.subtract(places, lowest))


@helper
def _draw_strip(brush: Brush, texels: Words, rows: Int32s, strip: Strip, linear: bool, near: bool) -> None:
    if not linear:
        for y in range(strip.height):
            colors = _read(texels, rows[_UPPER + y], strip.left, near)
            put_texels(brush, strip.at + y * brush.stride, strip.wanted, colors)
        return
    lower = rows[_UPPER]
    below = _read_between(texels, lower, strip, near)
    for y in range(strip.height):
        # Near 1:1, the lower texels of one row are the upper ones of the next.
        upper = rows[_UPPER + y]
        above = below if upper == lower else _read_between(texels, upper, strip, near)
        lower = rows[_LOWER + y]
        below = _read_between(texels, lower, strip, near)
        colors = mix_again(above, below, rows[_WEIGHT + y])
        put_texels(brush, strip.at + y * brush.stride, strip.wanted, colors)


@helper
def _read_between(texels: Words, row: int, strip: Strip, near: bool) -> Any:
    return mix(_read(texels, row, strip.left, near), _read(texels, row, strip.right, near), strip.across)


@helper
def _read(texels: Words, row: int, run: Run, near: bool) -> Any:
    if near:
        return lanes.permute(lanes.load(texels, run.start + row), run.places)
    return lanes.gather(texels, run.start + row, run.places)
