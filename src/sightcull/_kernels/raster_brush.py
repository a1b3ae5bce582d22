"""Putting eight colours at a time on rows of premultiplied words."""

from typing import Any, NamedTuple

from sightcull._kernels import raster_lanes as lanes
from sightcull._kernels.compiler import helper
from sightcull._kernels.raster_colors import over, tinted
from sightcull._kernels.raster_coverage import Box
from sightcull._kernels.raster_lanes import WIDTH
from sightcull._kernels.raster_layout import Words

_WHITE = 0xFFFFFFFF


class Brush(NamedTuple):
    """The target, and how one piece goes on it."""

    words: Words
    stride: int
    width: int  # WIDTH or more
    tint: int
    opaque: bool  # so it replaces what is there


@helper
def columns(brush: Brush, x: int, right: int) -> tuple[int, Any]:
    """Where a vector starts that holds column `x` and stays in the row, and which of its lanes are wanted."""
    start = min(x, brush.width - WIDTH)
    return start, lanes.between(x - start, right - start)


@helper
def put_texels(brush: Brush, at: int, wanted: Any, colors: Any) -> None:
    _put(brush, at, wanted, colors if brush.tint == _WHITE else tinted(colors, brush.tint))


@helper
def fill(brush: Brush, box: Box) -> None:
    left, top, right, bottom = box
    colors, rest = lanes.spread(brush.tint), right - (right - left) % WIDTH
    start, wanted = columns(brush, rest, right)
    for y in range(top, bottom):
        row = y * brush.stride
        for at in range(row + left, row + rest, WIDTH):
            _put(brush, at, lanes.spread(-1), colors)
        if rest < right:
            _put(brush, row + start, wanted, colors)


@helper
def _put(brush: Brush, at: int, wanted: Any, colors: Any) -> None:
    # Writing the unwanted lanes back as they were is faster than a masked store, which few machines have.
    old = lanes.load(brush.words, at)
    if not brush.opaque:
        colors = over(colors, old)
    lanes.store(brush.words, at, lanes.if_negative(wanted, colors, old))
