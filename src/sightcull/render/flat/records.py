"""From pieces to the records that the GPU draws."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.render.flat import layout
from sightcull.render.flat.clips import Clips
from sightcull.render.flat.mapping import doubled_areas, write_mapping
from sightcull.render.flat.outlines import Boxes, Floats, Ints, paired, pixel_boxes, snapped, upright
from sightcull.render.flat.paints import Paints

# The temporary arrays stay in the CPU's cache, where rows of a power of two would evict one another.
_PIECES_AT_ONCE = 4000
# Mesa 22's rasteriser overflows on a triangle that reaches twice as far left of and above the picture.
_LOWEST = -1024


class Viewport(NamedTuple):
    """The largest square that the device allows, around the picture.

    A driver cuts triangles at its edge in float32, which moves their sides, so few must reach it.
    """

    x: int
    y: int
    side: int

    @classmethod
    def around(cls, size: tuple[int, int], side: int) -> "Viewport":
        return cls((size[0] - side) // 2, (size[1] - side) // 2, side)


class Records(NamedTuple):
    """The pieces that may cover a pixel."""

    words: NDArray[np.uint32]
    looks: Ints  # the word LOOK, which lacks the slot
    paints: Ints
    sheets: Ints
    pixels: Ints  # about how many each covers


def records_of(
    pieces: NDArray[np.void], paints: Paints, clips: Clips, size: tuple[int, int], viewport: Viewport
) -> Records:
    words = np.empty((len(pieces), layout.WORDS), np.uint32)
    facts = np.empty((4, len(pieces)), np.int32)
    count = 0
    for start in range(0, len(pieces), _PIECES_AT_ONCE):
        part = pieces[start : start + _PIECES_AT_ONCE]
        corners = snapped(part["corners"])
        boxes = pixel_boxes(corners.min(axis=1), corners.max(axis=1), size)
        cut = boxes.within(clips.boxes.at(part["clip"])) if clips.any else boxes
        shows = cut.filled() & (doubled_areas(corners) != 0)
        if not shows.all():
            kept = np.flatnonzero(shows)
            part, corners = part.take(kept), corners.take(kept, axis=2)
            boxes, cut = boxes.at(kept), cut.at(kept)
        if len(part):
            columns = np.empty((layout.WORDS, len(part)), np.uint32)
            paint = paints.columns(part["paint"])
            uvs = part["uvs"].T.astype(np.float64, order="C")
            write_mapping(columns, corners, uvs, part["form"], (boxes.first + boxes.stop) >> 1, paint)
            _write_outlines(columns, corners, cut, part["clip"], clips, viewport)
            columns[layout.COLOR] = part["color"]
            rows = slice(count, count + len(part))
            words[rows] = columns.T
            width, height = cut.stop - cut.first
            facts[0, rows], facts[1, rows] = columns[layout.LOOK], part["paint"]
            facts[2, rows], facts[3, rows] = paint.sheet, width * height
            count = rows.stop
    return Records(words[:count], *facts[:, :count])


def _write_outlines(
    words: NDArray[np.uint32], corners: Floats, boxes: Boxes, clip: Ints, clips: Clips, viewport: Viewport
) -> None:
    slanted, offsets = clips.slanted.take(clip), clips.offsets.take(clip)
    half = viewport.side / 2
    middle = np.array([viewport.x + half, viewport.y + half])[:, None, None]
    lowest, highest = np.maximum(middle - half, _LOWEST), middle + half
    if corners.min() < lowest.max() or corners.max() > highest.min():
        # An upright piece is cut to size. Any other is drawn through spans, which are exact at any size.
        cut = corners.clip(lowest, highest)
        others = np.flatnonzero((cut != corners).any(axis=(0, 1)) & ~upright(corners))
        if len(others):
            offsets[others], covers = clips.add(corners[..., others], boxes.at(others), clip[others])
            cut[..., others], slanted[others] = covers, True
        corners = cut
    placed = (corners - middle) * np.array([1 / half, -1 / half])[:, None, None]
    words.view(np.float32)[layout.CORNERS] = placed.reshape(8, -1)
    words[layout.CLIP_FIRST], words[layout.CLIP_STOP] = paired(boxes.first), paired(boxes.stop)
    words[layout.SPANS] = offsets
    words[layout.LOOK] |= slanted * np.uint32(layout.NEEDS_SPANS)
