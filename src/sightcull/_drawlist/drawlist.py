"""Everything that one picture needs, as plain data that never changes."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._drawlist.arrivals import Arrivals
from sightcull._drawlist.batches import Batch, Facing, Posing
from sightcull._drawlist.flatlist import FlatList
from sightcull._drawlist.insets import Inset
from sightcull._drawlist.lighting import Lighting, Sun
from sightcull._drawlist.questions import Questions
from sightcull._kernels.depth_layout import SLIVER_PUSH
from sightcull._kernels.instance_layout import CELL_LIMIT, CELL_METRES, INSTANCE
from sightcull.geometry.viewpoint import Viewpoint

__all__ = [
    "CELL_METRES",
    "INSTANCE",
    "SLIVER_PUSH",
    "Batch",
    "DrawList",
    "Drawable",
    "Facing",
    "Lighting",
    "Posing",
    "Sun",
    "split_position",
]


class DrawList(NamedTuple):
    """Batches are drawn in order: the opaque ones, then the blended ones from back to front."""

    viewpoint: Viewpoint
    background: tuple[float, ...]  # sRGB and straight alpha
    lighting: Lighting
    instances: NDArray[np.void]  # of INSTANCE
    # A small number for each instance that stays the same from frame to frame. It is only a hint of where
    # a renderer may have the same bytes already: scenes use the same numbers, and one list may repeat them.
    keys: NDArray[np.int32]
    batches: tuple[Batch, ...]
    overlay: FlatList | None = None  # drawn over the finished picture
    poses: NDArray[np.float32] | None = None  # (rows, 4), if a batch has `posing`
    # By place in `instances`, for some in batches that are not blended and whose mesh `_is_split`: only these
    # (N, 2) ranges of its clusters' triangles are drawn, each a start and a stop. They ascend; N may be 0.
    parts: Mapping[int, NDArray[np.int64]] = MappingProxyType({})
    questions: Questions | None = None
    arrivals: Arrivals | None = None
    insets: tuple[Inset, ...] = ()


class Drawable(Protocol):
    """A `Frame`, as the renderer sees it."""

    @property
    def _draw_list(self) -> DrawList | FlatList: ...


def split_position(position: ArrayLike) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """World positions as the cells and offsets that instances use."""
    metres = np.asarray(position, np.float64)
    cell = np.clip(np.rint(metres / CELL_METRES), -CELL_LIMIT, CELL_LIMIT)
    return cell.astype(np.int32), (metres - cell * CELL_METRES).astype(np.float32)
