"""Spatial indexes for people who have their own objects and renderer."""

import threading
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels import compiler
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.box_layout import LARGEST
from sightcull._kernels.node_layout import LAST_GENERATION, ROW_MASK
from sightcull.cull import box_tree
from sightcull.cull.boxes import checked_boxes
from sightcull.cull.occluders import Occluders, check_occluders
from sightcull.cull.shadow_volume import ShadowVolume, checked_volume
from sightcull.errors import BadIndexError, BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.view import View

# Ids are made as those of nodes are, with a slot for the row, and a slot retires with its last generation.
_NO_BOX = (1.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class _Index:
    """Ids for the boxes of a `BoxTree`."""

    __slots__ = ("_free", "_ids", "_lock", "_slots_used", "_tree")

    _AXES: ClassVar[int]

    def __init__(self, boxes: ArrayLike) -> None:
        compiler.load(*box_tree.KERNELS)
        self._tree = box_tree.BoxTree()
        self._ids = aligned_zeros(0, np.int64)  # by slot; a free slot has the complement of its next id
        self._slots_used = 0
        self._free: list[int] = []
        self._lock = threading.Lock()
        self._add(boxes)

    def __len__(self) -> int:
        with self._lock:
            return len(self._tree)

    def _add(self, boxes: ArrayLike) -> NDArray[np.int64]:
        rows = checked_boxes(boxes, None, self._AXES)
        with self._lock:
            keep = max(0, len(self._free) - len(rows))
            reused = ~self._ids[np.array(self._free[keep:], np.int64)]
            limit = self._slots_used + len(rows) - len(reused)
            ids = np.concatenate([reused, np.arange(self._slots_used, limit)])
            slots = (ids & ROW_MASK).astype(np.int32)
            self._ids = with_room(self._ids, limit)
            self._tree.reserve(limit)
            self._tree.put(slots, rows)
            self._ids[slots], self._slots_used = ids, limit
            del self._free[keep:]
            return ids

    def _update(self, ids: ArrayLike, boxes: ArrayLike) -> None:
        name = "boxes" if self._AXES == 3 else "rects"
        if np.isscalar(ids) and checks.numeric_array(boxes, name).ndim == 2:
            boxes = np.asarray(boxes)[None]
        with self._lock:
            slots = self._slots(ids)
            self._tree.put(slots, checked_boxes(boxes, len(slots), self._AXES))

    def remove(self, ids: ArrayLike) -> None:
        """Take these out of the index. An id that is not in it raises `IndexError`."""
        with self._lock:
            slots = np.unique(self._slots(ids))
            self._tree.put(slots, np.tile(_NO_BOX, (len(slots), 1)))
            old = self._ids[slots]
            reusable = old >> 32 < LAST_GENERATION
            self._ids[slots] = ~(old + (reusable.astype(np.int64) << 32))
            self._free += slots[reusable].tolist()

    def _query(
        self, planes: NDArray[np.float64], volume: object = None, occluders: Occluders | None = None
    ) -> NDArray[np.int64]:
        with self._lock:
            self._tree.tend()
            slots = self._tree.query(planes)[0]
            if isinstance(volume, ShadowVolume) and volume._is_rounded:
                slots = slots[volume._keeps(self._tree.boxes_of(slots))]
            ids: NDArray[np.int64] = self._ids.take(slots)
            boxes = None if occluders is None else self._tree.boxes_of(slots)
        if occluders is not None and boxes is not None and isinstance(volume, View):
            ids = ids[~occluders._hide(boxes, volume)]
        ids.sort()
        return ids

    def _slots(self, ids: Any) -> NDArray[np.int32]:
        given = np.atleast_1d(checks.numeric_array(ids, "ids"))
        if given.ndim != 1:
            raise BadValueError(f"ids must have shape (N,), not {given.shape}")
        if given.size and given.dtype.kind not in "iu":
            raise BadTypeError(f"ids must be integers, not {given.dtype}")
        wanted = given.astype(np.int64, copy=False)
        slots = wanted & ROW_MASK
        known = (wanted >= 0) & (slots < self._slots_used)
        if self._slots_used:
            known &= self._ids.take(slots, mode="clip") == wanted
        if not known.all():
            raise BadIndexError(
                f"id {given[known.argmin()]} is not in the index: it was removed or never added"
            )
        return slots.astype(np.int32)


class Index3D(_Index):
    """Boxes that can be added, moved and removed, and a query whose cost follows what is in view.

    `boxes` has shape (N, 2, 3), min and max corners, and gets the ids 0 to N-1. Boxes are stored as float32,
    rounded outward. A call that raises changes nothing, and any thread may make any call.
    """

    __slots__ = ()
    _AXES = 3

    def __init__(self, boxes: ArrayLike = ()) -> None:
        super().__init__(boxes)

    def __repr__(self) -> str:
        return f"<Index3D of {len(self)} boxes>"

    def add(self, boxes: ArrayLike) -> NDArray[np.int64]:
        """Add boxes and return their ids, which are never used again."""
        return self._add(boxes)

    def update(self, ids: ArrayLike, boxes: ArrayLike) -> None:
        """Give each id a new box. If an id is repeated, its last box counts."""
        self._update(ids, boxes)

    def query(self, view: View | ShadowVolume, *, occluders: Occluders | None = None) -> NDArray[np.int64]:
        """The ascending ids of the boxes that `view` may see, by the same test as `cull_boxes`."""
        planes = checked_volume(view).planes
        check_occluders(occluders, view)
        return self._query(planes, view, occluders)


class Index2D(_Index):
    """`Index3D` for rectangles. `rects` has shape (N, 2, 2): min and max corners."""

    __slots__ = ()
    _AXES = 2

    def __init__(self, rects: ArrayLike = ()) -> None:
        super().__init__(rects)

    def __repr__(self) -> str:
        return f"<Index2D of {len(self)} rects>"

    def add(self, rects: ArrayLike) -> NDArray[np.int64]:
        """Add rectangles and return their ids, which are never used again."""
        return self._add(rects)

    def update(self, ids: ArrayLike, rects: ArrayLike) -> None:
        """Give each id a new rectangle. If an id is repeated, its last one counts."""
        self._update(ids, rects)

    def query(self, rect: ArrayLike) -> NDArray[np.int64]:
        """The ascending ids of the rectangles that overlap or touch `rect`, a min and a max corner."""
        # What lies beyond float32's range is stored at its end.
        (left, top), (right, bottom) = checks.corners(rect, "rect", 2).clip(-LARGEST, LARGEST).tolist()
        sides = (1, 0, 0, -left), (0, 1, 0, -top), (-1, 0, 0, right), (0, -1, 0, bottom)
        return self._query(np.array(sides, np.float64))
