"""How each piece reads its image: which texels, at which mipmap level and with which filter."""

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import HAIR_X, HAIR_Y, PATCH, REPEATED
from sightcull.render.flat import layout
from sightcull.render.flat.outlines import Boxes, Flags, Floats, Ints, paired
from sightcull.render.flat.paints import CLAMP, LINEAR, NEAREST, NO_MIPMAPS, REPEAT, PaintColumns

_SLACK = 1 / 256  # texels by which rounding may have pushed a patch's UVs outward
# The squared rates of shrinking at which each next step of a level is nearer.
_LEVEL_STARTS = 4 ** ((np.arange(16 * layout.STEPS_A_LEVEL - 1) + 0.5) / layout.STEPS_A_LEVEL)


def write_mapping(
    words: NDArray[np.uint32],
    corners: Floats,
    uvs: Floats,
    forms: Ints,
    anchors: Ints,
    paints: PaintColumns,
) -> None:
    """Fill in the words from SLOPES to END, and LOOK but for its slot and spans. `uvs` is overwritten."""
    if (paints.size != paints.full_size).any():
        uvs *= (paints.size / paints.full_size)[:, None]
    along_x, along_y = _slopes(corners, uvs)
    from_x, from_y = anchors + 0.5 - corners[:, 0]
    start = uvs[:, 0] + along_x * from_x + along_y * from_y
    texels, wrap = _readable(uvs, forms, paints)
    level, linear = _filtering(along_x, along_y, texels, paints)
    if linear.any():
        linear = linear & ~(_on_centres(start, along_x, along_y) & (level == 0))
    look = linear * layout.NEEDS_LINEAR | (level > 0) * layout.NEEDS_MIPMAPS | level << layout.LEVEL_SHIFT
    if wrap.any():
        start = np.where(wrap == CLAMP, start, start % (2 * paints.size))
        look |= wrap.any(axis=0) * layout.NEEDS_WRAPS
        look |= wrap[0] << layout.WRAP_U_SHIFT | wrap[1] << layout.WRAP_V_SHIFT
    # The shader rounds down. Half a step makes that the nearest step, for the linear filter.
    start += np.where(linear, 0.5 / layout.STEPS_A_TEXEL, along_x * HAIR_X + along_y * HAIR_Y)
    base = np.fmin(np.fmax(start, 0), paints.size).astype(np.int32)

    floats = words.view(np.float32)
    floats[layout.SLOPES] = np.concatenate([along_x, along_y]) * layout.STEPS_A_TEXEL
    floats[layout.START] = (start - base) * layout.STEPS_A_TEXEL
    words[layout.ANCHOR] = paired(anchors)
    corner = paired(paints.corner)
    places = {
        layout.BASE: base,
        layout.FIRST: texels.first,
        layout.STOP: texels.stop,
        layout.END: paints.size,
    }
    for word, place in places.items():
        words[word] = paired(place) + corner
    words[layout.LOOK] = look


def doubled_areas(corners: Floats) -> Floats:
    """Of the triangles of the first three corners, with a sign."""
    x, y = corners[:, 1:3] - corners[:, :1]
    return np.asarray(x[0] * y[1] - x[1] * y[0])


def _slopes(corners: Floats, uvs: Floats) -> tuple[Floats, Floats]:
    """The change of U and V from a pixel to the next, in X and in Y."""
    x, y = corners[:, 1:3] - corners[:, :1]
    area = x[0] * y[1] - x[1] * y[0]
    second, third = uvs[:, 1] - uvs[:, 0], uvs[:, 2] - uvs[:, 0]
    return (second * y[1] - third * y[0]) / area, (third * x[0] - second * x[1]) / area


def _readable(uvs: Floats, forms: Ints, paints: PaintColumns) -> tuple[Boxes, Ints]:
    """The texels that each piece may read, and how it wraps beyond them."""
    fourth = uvs[:, 1] + uvs[:, 2] - uvs[:, 0]
    low, high = np.fmin(uvs.min(axis=1), fourth), np.fmax(uvs.max(axis=1), fourth)
    if (scaled := paints.size != paints.full_size).any():  # a texel on an edge has the neighbour's pixels too
        inner_low, inner_high = np.ceil(low - _SLACK), np.floor(high + _SLACK)
        narrows = scaled & (inner_low < inner_high) & (forms == PATCH)
        low, high = np.where(narrows, inner_low, low), np.where(narrows, inner_high, high)
    first = np.fmin(np.fmax(low + _SLACK, 0), paints.size - 1).astype(np.int32)
    stop = np.fmin(np.fmax(np.ceil(high - _SLACK), first + 1), paints.size).astype(np.int32)
    patch = forms == PATCH
    if patch.all():
        return Boxes(first, stop), np.zeros((2, 1), np.int32)
    # An image that repeats along one axis only must not show its far edge along the other.
    repeats = ((low < 0) | (high > paints.size)) * REPEAT
    wrap = np.where(patch, CLAMP, np.where(forms == REPEATED, repeats, paints.wrap))
    return Boxes(np.where(patch, first, 0), np.where(patch, stop, paints.size)), wrap


def _on_centres(start: Floats, along_x: Floats, along_y: Floats) -> Flags:
    """Where every pixel meets the centre of a texel, which the cheaper filter then gives just as well."""
    numbers = np.concatenate([start - 0.5, along_x, along_y])
    return np.asarray((numbers == np.rint(numbers)).all(axis=0))


def _filtering(along_x: Floats, along_y: Floats, texels: Boxes, paints: PaintColumns) -> tuple[Ints, Flags]:
    """The mipmap level in steps, and whether the filter is linear."""
    rate = np.maximum(along_x[0] ** 2 + along_x[1] ** 2, along_y[0] ** 2 + along_y[1] ** 2)
    shrunk = rate > _LEVEL_STARTS[0]
    linear = np.where(shrunk, paints.minify, paints.magnify) == LINEAR
    shrunk &= paints.between_mipmaps != NO_MIPMAPS
    if not shrunk.any():
        return np.zeros(len(rate), np.int32), linear
    level = np.searchsorted(_LEVEL_STARTS, rate).astype(np.int32) * shrunk
    level -= (paints.between_mipmaps == NEAREST) * (level & layout.STEPS_A_LEVEL - 1)
    deepest = -(-int(level.max()) // layout.STEPS_A_LEVEL)
    return np.minimum(
        level, _safe_levels(texels, paints.size, linear, deepest) * layout.STEPS_A_LEVEL
    ), linear


def _safe_levels(texels: Boxes, size: Ints, linear: Flags, deepest: int) -> Ints:
    """How many levels have a texel that is made of `texels` alone. `texels_at` in the shader finds them.

    The nearest filter needs such texels to fill the range, or it would double the ones at its edges.
    """
    first, stop = texels
    to_end = stop == size
    whole = to_end & (first == 0)
    safe = np.zeros(len(linear), np.int32)
    for level in range(1, deepest + 1):
        count = size >> level
        low, high = -(-first >> level), np.minimum(stop >> level, count - ~to_end)
        fits = np.where(linear, whole | (low < high), (low << level == first) & (high << level == stop))
        safe += fits[0] & fits[1] & count.any(axis=0)
    return safe
