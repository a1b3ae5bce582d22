"""The pixels that outlines cover, by the rasteriser's own rule.

Arrays have the piece or clip last: corners are (X or Y, corner, piece).
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]

_STEPS_A_PIXEL = 256  # rasterisers round corners to this


class Boxes(NamedTuple):
    """Ranges of pixels or texels, with a row for X and one for Y."""

    first: Ints
    stop: Ints

    def at(self, places: NDArray[np.integer]) -> "Boxes":
        return Boxes(self.first.take(places, axis=1), self.stop.take(places, axis=1))

    def within(self, other: "Boxes") -> "Boxes":
        return Boxes(np.maximum(self.first, other.first), np.minimum(self.stop, other.stop))

    def filled(self) -> Flags:
        across, down = self.first < self.stop
        return np.asarray(across & down)


class Rows(NamedTuple):
    """The rows of pixels of some boxes, one box after another."""

    box: NDArray[np.intp]
    y: NDArray[np.intp]
    offsets: NDArray[np.intp]  # for each box: what is added to Y to give the place of a row

    @classmethod
    def of(cls, boxes: Boxes) -> "Rows":
        heights = np.where(boxes.filled(), boxes.stop[1] - boxes.first[1], 0)
        offsets = np.cumsum(heights) - heights - boxes.first[1]
        box = np.repeat(np.arange(len(heights)), heights)
        return cls(box, np.arange(len(box)) - offsets[box], offsets)


def snapped(corners: NDArray[np.float32]) -> Floats:
    """From the corners of records."""
    result = corners.T.astype(np.float64, order="C")
    result *= _STEPS_A_PIXEL
    np.rint(result, out=result)
    result *= 1 / _STEPS_A_PIXEL
    return result


def pixel_boxes(low: Floats, high: Floats, size: tuple[int, int]) -> Boxes:
    """The pixels of the picture whose centres are within these bounds. None, if a bound is not finite."""
    first, stop = (_next_pixel(bound, np.array(size)[:, None]) for bound in (low, high))
    stop *= np.isfinite(high - low)
    return Boxes(first, stop)


def _next_pixel(position: Floats, limit: NDArray[np.integer] | int) -> Ints:
    """The first whose centre is at or after `position`."""
    return np.asarray(np.fmin(np.fmax(np.ceil(position - 0.5), 0), limit), np.int32)


def upright(corners: Floats) -> Flags:
    """Which outlines are their own bounding boxes."""
    same_along = (corners[:, 0] == corners[:, 1]) & (corners[:, 2] == corners[:, 3])
    same_across = (corners[:, 0] == corners[:, 2]) & (corners[:, 1] == corners[:, 3])
    return np.asarray((same_along[1] & same_across[0]) | (same_along[0] & same_across[1]))


def spans(corners: Floats, rows: Rows, width: int) -> Boxes:
    """For each row, the columns that its outline covers. These boxes have X alone."""
    centre = rows.y + 0.5
    left, right = np.full(len(centre), np.inf), np.full(len(centre), -np.inf)
    for one, other in ((0, 1), (1, 3), (3, 2), (2, 0)):
        # From the top down, so that outlines that share an edge round it alike.
        ends = corners[:, [one, other]]
        ends = np.where(ends[1, 0] < ends[1, 1], ends, ends[:, ::-1])
        (top_x, top), (run, drop) = (
            each.take(rows.box, axis=1) for each in (ends[:, 0], ends[:, 1] - ends[:, 0])
        )
        below_top = centre - top
        x = top_x + below_top * run / np.where((below_top >= 0) & (below_top < drop), drop, np.nan)
        np.fmin(left, x, out=left)
        np.fmax(right, x, out=right)
    return Boxes(_next_pixel(left, width)[None], _next_pixel(right, width)[None])


def paired(values: Ints) -> NDArray[np.uint32]:
    """Two rows of numbers below 65,536 as one row of words, as the shaders' `unpair` reads them."""
    return np.asarray(values[0] | values[1] << 16).view(np.uint32)
