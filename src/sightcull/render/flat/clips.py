"""Clips, each merged with all its ancestors, so that a pixel makes one test at any depth.

Upright clips leave a box of pixels. Slanted ones are convex, so together they leave one span in each row.
"""

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import NO_CLIP
from sightcull.render.flat.outlines import (
    Boxes,
    Floats,
    Rows,
    paired,
    pixel_boxes,
    snapped,
    spans,
    upright,
)


class Clips:
    """Its arrays end with the whole picture, which is where NO_CLIP points."""

    def __init__(self, clips: NDArray[np.void], size: tuple[int, int]) -> None:
        self._width = size[0]
        self.boxes = Boxes(np.zeros((2, 1), np.int32), np.array(size, np.int32)[:, None])
        self.slanted = np.zeros(1, bool)
        self.offsets = np.zeros(1, np.intp)  # where slanted: what is added to Y to give the place of a span
        self._spans = Boxes(self.boxes.first[:1], self.boxes.stop[:1])  # they end with a whole row
        self.span_words: list[NDArray[np.uint32]] = []
        self.any = bool(len(clips))
        if len(clips):
            self._merge(snapped(clips["corners"]), np.append(clips["parent"], NO_CLIP), size)

    def _merge(self, corners: Floats, parents: NDArray[np.integer], size: tuple[int, int]) -> None:
        self.boxes = _narrowed(
            pixel_boxes(corners.min(axis=1), corners.max(axis=1), size), self.boxes, parents
        )
        own = np.flatnonzero(~upright(corners))
        nearest = parents.copy()  # the slanted clip at or above each
        nearest[own] = own
        for _ in range(len(parents).bit_length() if len(own) else 0):
            nearest = nearest[nearest]
        self.slanted = (nearest != NO_CLIP) & bool(len(own))
        self.offsets = np.zeros(len(parents), np.intp)
        if len(own):
            rows = Rows.of(self.boxes.at(own))
            self.offsets[own] = rows.offsets
            self.offsets = self.offsets[nearest]
            above = np.append(self._places(parents[own], rows), NO_CLIP)
            self._spans = _narrowed(spans(corners[..., own], rows, self._width), self._spans, above)
            self._keep(self._spans)

    def _places(self, clips: NDArray[np.integer], rows: Rows) -> NDArray[np.intp]:
        """Where the spans of these rows are, if each box lies within one of `clips`."""
        clip = clips[rows.box]
        return np.where(self.slanted[clip], self.offsets[clip] + rows.y, NO_CLIP)

    def _keep(self, row_spans: Boxes) -> None:
        self.span_words.append(paired(np.concatenate(row_spans)))

    def add(
        self, corners: Floats, boxes: Boxes, clips: NDArray[np.integer]
    ) -> tuple[NDArray[np.intp], Floats]:
        """Make spans of outlines, each cut to a box that has pixels and lies within one of `clips`.

        Gives their offsets, and the corners of parallelograms that cover them with little to spare.
        """
        rows = Rows.of(boxes)
        cut = spans(corners, rows, self._width).within(self._spans.at(self._places(clips, rows)))
        offsets = rows.offsets + sum(map(len, self.span_words))
        self._keep(cut)
        return offsets, _covers(cut, rows, boxes.first[1] + rows.offsets)


def _narrowed(boxes: Boxes, whole: Boxes, parents: NDArray[np.integer]) -> Boxes:
    """`boxes` and then `whole`, each cut to all its ancestors. Each step doubles the generations taken in."""
    boxes = Boxes(np.hstack([boxes.first, whole.first]), np.hstack([boxes.stop, whole.stop]))
    for _ in range(len(parents).bit_length()):
        if parents.max() == NO_CLIP:
            break
        boxes, parents = boxes.within(boxes.at(parents)), parents[parents]
    return boxes


def _covers(row_spans: Boxes, rows: Rows, starts: NDArray[np.intp]) -> Floats:
    """Each leans from the middle of its first span to that of its last, so a long thin line costs little."""
    (first,), (stop,) = row_spans
    filled, places = first < stop, np.arange(len(first))
    bottom = np.maximum.reduceat(np.where(filled, places, 0), starts)
    top = np.minimum(np.minimum.reduceat(np.where(filled, places, len(places)), starts), bottom)
    middle = (first + stop) / 2
    lean = (middle[bottom] - middle[top]) / np.maximum(bottom - top, 1)
    shift = lean[rows.box] * (rows.y + 0.5)
    left = np.minimum.reduceat(np.where(filled, first - shift, np.inf), starts) - 1
    right = np.maximum.reduceat(np.where(filled, stop - shift, -np.inf), starts) + 1
    y = rows.y[np.stack([top, top, bottom, bottom])] + np.array([[0], [0], [1], [1]])
    return np.where(left < right, np.stack([np.stack([left, right] * 2) + lean * y, y]), 0)
