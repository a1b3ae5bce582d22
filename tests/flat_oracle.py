"""2D lists built by hand, and a plain rasteriser that says what they show.

The rules, beside those of `FlatList` and `PIECE`:

- Corners are rounded to 1/256 pixel. A centre on a slanted edge belongs to the piece on its right.
- The nearest texel is the one under a point a hair right of and below the centre, so a tie goes the way of
  coverage, also in a mirrored piece.
- Linear filtering weights colour by alpha.
- A REPEATED piece does not wrap along an axis on which its UVs stay within the image.
- A texel of mipmap level L is the mean of an aligned block of 2**L texels a side, and the last of a row or
  column takes the remainder too. Only those that lie wholly within a patch are read. The nearest filter
  reads a level only if they fill the patch.
"""

from types import SimpleNamespace

import numpy as np

from sightcull._drawlist.flatlist import (
    CLIP,
    NO_CLIP,
    PATCH,
    PIECE,
    REPEATED,
    TRIANGLE,
    FlatList,
    PaintVersion,
)
from sightcull.assets.figure import paint_of
from sightcull.assets.texture import Texture

CLEAR = (0, 0, 0, 0)
WHITE = (255, 255, 255, 255)
HAIR = (1 / 512, 1 / 1024)
UNIT = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], float)


def paint(source=None, *, filter="nearest", wrap="clamp", mipmaps=False):
    """Of a `Texture` as it is now, of pixels with these options, or plain white."""
    if source is not None and not isinstance(source, Texture):
        source = Texture(source, filter=filter, wrap=wrap, mipmaps=mipmaps)
    image, sampling = paint_of(source)
    return PaintVersion(image, image and image.current, sampling)


def corners_of(rects, angle=0.0):
    """Rows of x, y, width, height, each turned clockwise about its centre. A negative side mirrors."""
    rects = np.asarray(rects, float).reshape(-1, 1, 4)
    x, y = np.moveaxis(rects[..., 2:] * (UNIT - 0.5), -1, 0)
    cos, sin = (np.reshape(function(angle), (-1, 1)) for function in (np.cos, np.sin))
    return rects[..., :2] + rects[..., 2:] / 2 + np.stack([cos * x - sin * y, sin * x + cos * y], axis=-1)


def quads(rects, regions=(0, 0, 1, 1), *, angle=0.0, form=PATCH, **fields):
    """Pieces that show `regions` of their paint in `rects`. An argument is for all, or a row for each."""
    return _pieces(corners_of(rects, angle), corners_of(regions)[:, :3], form, **fields)


def triangles(corners, uvs=((0, 0),) * 3, **fields):
    return _pieces(np.reshape(corners, (-1, 3, 2))[:, [0, 1, 2, 2]], uvs, TRIANGLE, **fields)


def _pieces(corners, uvs, form, *, color=WHITE, paint=0, clip=NO_CLIP):
    pieces = np.zeros(len(corners), PIECE)
    pieces["corners"], pieces["uvs"], pieces["form"] = corners, uvs, form
    pieces["color"] = np.array(color, np.uint8).reshape(-1, 4).view("<u4")[:, 0]
    pieces["paint"], pieces["clip"] = paint, clip
    return pieces


def clips_of(rects, parents=NO_CLIP, *, angle=0.0):
    corners = corners_of(rects, angle)
    clips = np.zeros(len(corners), CLIP)
    clips["corners"], clips["parent"] = corners, parents
    return clips


def flat_list(*pieces, size=(32, 32), paints=None, clips=None, background=CLEAR):
    """Colours are bytes. With no `paints` there is one, plain white."""
    return FlatList(
        size,
        tuple(np.divide(background, 255).tolist()),
        np.concatenate([np.zeros(0, PIECE), *pieces]),
        (paint(),) if paints is None else tuple(paints),
        np.zeros(0, CLIP) if clips is None else clips,
    )


def as_frame(draw_list):
    """What a renderer takes."""
    return SimpleNamespace(_draw_list=draw_list)


def rasterise(flat, under=None):
    """(height, width, 4) bytes with straight alpha. The picture `under` takes the place of the background."""
    width, height = flat.size
    under = np.rint(np.multiply(flat.background, 255)) if under is None else under
    picture = premultiplied(np.broadcast_to(under, (height, width, 4)))
    centres = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1) + 0.5
    allowed = {NO_CLIP: True}
    for number, clip in enumerate(flat.clips):
        allowed[number] = covered(clip["corners"], centres) & allowed[clip["parent"]]
    for piece in flat.pieces:
        inside = covered(piece["corners"], centres) & allowed[piece["clip"]]
        if inside.any():
            color = premultiplied(np.array([piece["color"]], "<u4").view(np.uint8))
            color = color * _texels(piece, flat.paints[piece["paint"]], centres[inside])
            picture[inside] = color + picture[inside] * (1 - color[..., 3:])
    return straight(picture)


def premultiplied(pixels):
    """From bytes to fractions."""
    values = np.divide(pixels, 255)
    values[..., :3] *= values[..., 3:]
    return values


def straight(values):
    alpha = values[..., 3:]
    pixels = np.rint(255 * np.concatenate([values[..., :3] / np.maximum(alpha, 1e-12), alpha], axis=-1))
    return (pixels * (pixels[..., 3:] > 0)).astype(np.uint8)


def assert_alike(pixels, expected, tolerance=2):
    """Colour is weighted by alpha first, as that of a nearly clear pixel means little."""
    np.testing.assert_allclose(
        255 * premultiplied(pixels), 255 * premultiplied(expected), atol=tolerance + 1e-9, rtol=0
    )


def covered(corners, centres):
    """Which of `centres` are in a piece or clip."""
    if not np.isfinite(corners).all():
        return np.zeros(centres.shape[:-1], bool)
    a, b, c, d = _snapped(corners)
    return (_in_triangle(a, b, c, centres) | _in_triangle(b, c, d, centres)) & (_cross(b - a, c - a) != 0)


def _snapped(corners):
    return np.rint(corners.astype(float) * 256) / 256


def _cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _in_triangle(a, b, c, centres):
    area = _cross(b - a, c - a)
    inside = np.full(centres.shape[:-1], area != 0)
    for start, end in ((a, b), (b, c), (c, a)) if area > 0 else ((a, c), (c, b), (b, a)):
        edge = end - start
        side = _cross(edge, centres - start)
        left_or_top = edge[1] < 0 or (edge[1] == 0 and edge[0] > 0)
        inside &= (side >= 0) if left_or_top else (side > 0)
    return inside


def _texels(piece, paint, centres):
    if paint.version is None:
        return 1.0
    corners, uvs = _snapped(piece["corners"]), piece["uvs"].astype(float)
    slopes = np.linalg.solve(corners[1:3] - corners[0], uvs[1:] - uvs[0])  # a row for X and one for Y
    level = np.rint(32 * np.log2(max(*np.hypot(*slopes.T), 1))) / 32
    linear = (paint.sampling.minify if level > 0 else paint.sampling.magnify) == "linear"
    points = uvs[0] + (centres + (0 if linear else HAIR) - corners[0]) @ slopes
    axes = [_axis(piece, paint, axis) for axis in range(2)]
    if paint.sampling.between_mipmaps != "linear":
        level = np.floor(level) if paint.sampling.between_mipmaps else 0
    while level > 0 and not all(_can_read(axis, int(np.ceil(level)), linear) for axis in axes):
        level = np.ceil(level) - 1
    pixels, share = paint.version.pixels(), level % 1
    color = _read(pixels, int(level), axes, points, linear)
    return color * (1 - share) + share * _read(pixels, int(np.ceil(level)), axes, points, linear)


def _axis(piece, paint, axis):
    """The texels that a piece may read along U or V, and what lies beyond them."""
    size, (a, b, c) = paint.version.size[axis], piece["uvs"][:, axis].astype(float)
    low, high = min(a, b, c, b + c - a), max(a, b, c, b + c - a)
    if piece["form"] == PATCH:
        first = int(np.clip(np.floor(low + 1 / 256), 0, size - 1))
        stop = int(np.clip(np.ceil(high - 1 / 256), first + 1, size))
        return SimpleNamespace(size=size, first=first, stop=stop, wrap="clamp")
    wrap = (paint.sampling.wrap_u, paint.sampling.wrap_v)[axis]
    if piece["form"] == REPEATED:
        wrap = "repeat" if low < 0 or high > size else "clamp"
    return SimpleNamespace(size=size, first=0, stop=size, wrap=wrap)


def _blocks(axis, level):
    """The texels of a level that lie wholly within what may be read."""
    edges = [*(block << level for block in range(max(axis.size >> level, 1))), axis.size]
    return [k for k in range(len(edges) - 1) if edges[k] >= axis.first and edges[k + 1] <= axis.stop]


def _can_read(axis, level, linear):
    if linear:
        return level < 16 and bool(_blocks(axis, level))
    return len(_blocks(axis, level)) * 2**level == axis.stop - axis.first and axis.stop % 2**level == 0


def _halved(pixels):
    values = premultiplied(pixels)
    for _ in range(2):
        starts = 2 * np.arange(max(len(values) // 2, 1))
        values = np.stack([part.mean(axis=0) for part in np.split(values, starts[1:])], axis=1)
    return straight(values + 1e-9)


def _read(pixels, level, axes, points, linear):
    level = min(level, max(pixels.shape[:2]).bit_length() - 1)
    for _ in range(level):
        pixels = _halved(pixels)
    across, down = (_taps(axis, level, along, linear) for axis, along in zip(axes, points.T, strict=True))
    return sum(premultiplied(pixels[y, x]) * (wx * wy)[:, None] for x, wx in across for y, wy in down)


def _taps(axis, level, along, linear):
    """Two texels for each point, with their weights."""
    if axis.wrap == "repeat":
        along = along % axis.size
    elif axis.wrap == "mirror":
        along = axis.size - abs(along % (2 * axis.size) - axis.size)
    along = along / 2**level - 0.5 if linear else np.floor(along / 2**level)
    blocks, taps = _blocks(axis, level), []
    for texel, weight in ((np.floor(along), 1 - along % 1), (np.floor(along) + 1, along % 1)):
        if axis.wrap == "repeat":
            texel = np.where(texel < 0, blocks[-1], np.where(texel > blocks[-1], 0, texel))
        taps.append((np.clip(texel, blocks[0], blocks[-1]).astype(int), weight))
    return taps
