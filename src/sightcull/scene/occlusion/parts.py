"""Drawing only those clusters of a large mesh that may be seen."""

from bisect import bisect_right
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import large
from sightcull.cull.depth import DepthBuffer
from sightcull.geometry.viewpoint import GPU_ROUNDING, Viewpoint
from sightcull.scene.batching import Batched
from sightcull.scene.occlusion.layout import NO_CELLS, NO_VERDICTS
from sightcull.scene.occlusion.occluders import gauge_of

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

# Each takes some Python and its own draw calls, so only those that fill much of the screen are worth it.
_LEAST_SHARE, _MOST = 0.05, 256


class Judges(NamedTuple):
    """What can call a cluster hidden: the cells if there are any, and else the buffer."""

    buffer: DepthBuffer
    cells: NDArray[np.void] = NO_CELLS
    verdicts: NDArray[np.void] = NO_VERDICTS
    visit: int = 0


class Parts(NamedTuple):
    """By place among a frame's instances."""

    ranges: Mapping[int, NDArray[np.int64]] = MappingProxyType({})
    seen: Mapping[int, NDArray[np.float32]] = MappingProxyType({})  # the boxes of the clusters
    left_out: int = 0  # triangles
    occluded: int = 0  # those of them that are in the frustum


WHOLE = Parts()


def parts_of(tree: "Tree", drawn: Batched, viewpoint: Viewpoint, judges: Judges) -> Parts:
    places = np.empty(_MOST, np.int32)
    count = large.find_split(
        tree.resolved, tree.looks.shapes, drawn.rows, gauge_of(viewpoint), _LEAST_SHARE, places
    )
    if not count:
        return WHOLE
    frustum, starts, (buffer, cells, verdicts, visit) = (
        viewpoint.planes(padded=True),
        [each.start for each in drawn.batches],
        judges,
    )
    rows, still = drawn.rows[places[:count]], np.empty(count, np.bool_)
    tree.index.boxes_of(rows, still)
    ranges, seen, left_out, occluded = {}, {}, 0, 0
    for place, row, is_still in zip(places[:count].tolist(), rows.tolist(), still.tolist(), strict=True):
        batch = drawn.batches[bisect_right(starts, place) - 1]
        if batch.blended:
            continue
        _, firsts, boxes = batch.mesh._clustered()
        found, found_boxes = np.empty((len(boxes), 2), np.int64), np.empty((len(boxes), 6), np.float32)
        view = GPU_ROUNDING, frustum, buffer.state, cells, verdicts, 0 if is_still else visit
        runs, clusters, kept, hidden = large.find_ranges(
            tree.resolved, row, firsts, boxes, *view, found, found_boxes
        )
        seen[place], occluded = found_boxes[:clusters], occluded + hidden
        if kept < batch.mesh.triangle_count:
            ranges[place], left_out = found[:runs], left_out + batch.mesh.triangle_count - kept
    return Parts(ranges, seen, left_out, occluded)
