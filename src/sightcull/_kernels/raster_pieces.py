"""Drawing pieces into 32-bit pixels, eight at a time."""

from sightcull._kernels import raster_lanes as lanes
from sightcull._kernels.arrays import Int32s, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.raster_brush import Brush, columns, fill, put_texels
from sightcull._kernels.raster_colors import mix, mix_again
from sightcull._kernels.raster_coverage import (
    Box,
    Quad,
    box_of,
    clipped_span,
    fills_its_box,
    find_windows,
    snapped,
    span_of,
    window_of,
)
from sightcull._kernels.raster_lanes import WIDTH
from sightcull._kernels.raster_layout import ClipsIn, PaintsIn, PiecesIn, Windows, Words
from sightcull._kernels.raster_sampling import Mapping, level_of, mapping_of, sample
from sightcull._kernels.raster_texels import premultiplied_color
from sightcull._kernels.raster_upright import draw_upright

NO_BACKGROUND = -1


@kernel
def draw_pieces(
    words: Words,
    stride: int,
    width: int,
    left: int,
    top: int,
    right: int,
    bottom: int,
    background: int,
    pieces: PiecesIn,
    paints: PaintsIn,
    clips: ClipsIn,
    windows: Windows,
    scratch: Int32s,
) -> None:
    """`background` is a colour as a piece has it. `windows` is scratch space too, one for each clip."""
    area = left, top, right, bottom
    if background != NO_BACKGROUND:
        fill(Brush(words, stride, width, premultiplied_color(background), True), area)
    find_windows(clips, windows, area)
    for number in range(len(pieces)):
        piece = pieces[number]
        quad, clip, paint = snapped(piece["corners"]), int64(piece["clip"]), paints[piece["paint"]]
        window, is_exact = window_of(windows, clip, area)
        box, tint = box_of(quad, window), premultiplied_color(int64(piece["color"]))
        if box[0] >= box[2] or box[1] >= box[3] or tint == 0:
            continue
        brush = Brush(words, stride, width, tint, tint >> 24 == 255 and not paint["translucent"])
        is_box = is_exact and fills_its_box(quad)
        if paint["length"] == 0:
            if is_box:
                fill(brush, box)
            else:
                _fill_rows(brush, quad, box, clips, windows, clip)
            continue
        texels = lanes.words_at(paint["address"], paint["length"])
        mapping = mapping_of(piece, quad, paint)
        if is_box and mapping.u.per_y == 0 and mapping.v.per_x == 0 and mapping.share == 0:
            draw_upright(brush, texels, mapping, box, scratch)
        else:
            _draw_rows(brush, texels, mapping, quad, box, clips, windows, clip)


@helper
def _fill_rows(brush: Brush, quad: Quad, box: Box, clips: ClipsIn, windows: Windows, clip: int) -> None:
    for y in range(box[1], box[3]):
        left, right = span_of(quad, y, box[0], box[2])
        left, right = clipped_span(clips, windows, clip, y, left, right)
        if left < right:
            fill(brush, (left, y, right, y + 1))


@helper
def _draw_rows(
    brush: Brush,
    texels: Words,
    mapping: Mapping,
    quad: Quad,
    box: Box,
    clips: ClipsIn,
    windows: Windows,
    clip: int,
) -> None:
    """Any textured piece."""
    u, v, linear = mapping.u, mapping.v, mapping.linear
    level, smaller = level_of(mapping, mapping.level), level_of(mapping, mapping.level + (mapping.share > 0))
    for y in range(box[1], box[3]):
        left, right = span_of(quad, y, box[0], box[2])
        left, right = clipped_span(clips, windows, clip, y, left, right)
        for x in range(left, right, WIDTH):
            start, wanted = columns(brush, x, right)
            xs = lanes.counting(start)
            us = lanes.multiply_add(xs, u.per_x, u.origin + y * u.per_y)
            vs = lanes.multiply_add(xs, v.per_x, v.origin + y * v.per_y)
            colors = sample(texels, level, us, vs, linear)
            if mapping.share:
                both = mix(colors, sample(texels, smaller, us, vs, linear), mapping.share)
                colors = mix_again(both, both, 0)
            put_texels(brush, y * brush.stride + start, wanted, colors)
