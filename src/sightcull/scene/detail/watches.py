"""What each active camera last saw."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.sights import Sights, Viewer

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

NO_ROWS = np.zeros(0, np.int32)
_ANSWERS_LATE = 16  # culls, for occlusion by the GPU
_SHARE_OF_DISTANCE = 0.1


class Watch:
    """A coarse level may hide what the finer does not, and the two models would then take turns for ever.

    So what a change of level uncovers stays `uncovered`, and counts as seen, until the camera has moved on.
    """

    def __init__(self, viewpoint: Viewpoint, layers: int) -> None:
        self.viewpoint, self.layers, self.occluded = viewpoint, layers, NO_ROWS
        self.suspicion = 0  # culls for which a change of level may be the cause
        self._uncovered, self._anchor, self._leash = NO_ROWS, viewpoint.eye, math.inf

    def update(
        self, tree: "Tree", viewer: Viewer, hidden: NDArray[np.int32], drawn: NDArray[np.int32]
    ) -> bool:
        """Returns whether anything has changed."""
        eye = viewer.viewpoint.eye
        if math.dist(eye, self._anchor) > self._leash:
            self._uncovered, self._leash = NO_ROWS, math.inf
        if self.suspicion and len(self.occluded) and hidden.tobytes() != self.occluded.tobytes():
            rows = self.occluded[_are_among(self.occluded, drawn, len(tree.resolved))]
            if len(rows):
                nearest = np.linalg.norm(tree.resolved["world"][rows, :, 3] - eye, axis=1).min()
                self._anchor = self._anchor if len(self._uncovered) else eye
                self._leash = min(self._leash, _SHARE_OF_DISTANCE * float(nearest))
                self._uncovered = np.concatenate([self._uncovered, rows])
        if len(self._uncovered):
            hidden = hidden[~_are_among(hidden, self._uncovered, len(tree.resolved))]
        before, self.suspicion = (
            (self.viewpoint, self.layers, self.occluded.tobytes()),
            max(self.suspicion - 1, 0),
        )
        self.viewpoint, self.layers, self.occluded = viewer.viewpoint, viewer.layers, hidden
        return before != (self.viewpoint, self.layers, hidden.tobytes())

    def hides(self, rows: NDArray[np.int32], limit: int) -> NDArray[np.bool_]:
        return _are_among(rows, self.occluded, limit if len(self.occluded) else 0)


def _are_among(rows: NDArray[np.int32], others: NDArray[np.int32], limit: int) -> NDArray[np.bool_]:
    """All are below `limit`. Only the pages of marks that are touched cost anything."""
    if not limit:
        return np.zeros(len(rows), np.bool_)
    marks = np.zeros(limit, np.bool_)
    marks[others] = True
    return marks[rows]


class Watches:
    def __init__(self, tree: "Tree") -> None:
        self._tree, self._sights = tree, Sights()
        self._watches: dict[int, Watch] = {}  # by the identity of a camera

    def __iter__(self) -> Iterator[Watch]:
        return iter(self._watches.values())

    def __len__(self) -> int:
        return len(self._watches)

    def update(self, viewer: Viewer, hidden: NDArray[np.int32], drawn: NDArray[np.int32]) -> bool:
        """Returns whether anything has changed."""
        self._sights, watch = viewer.sights, self._watches.pop(viewer.camera, None)
        has_changed = self.prune() or watch is None
        watch = self._watches[viewer.camera] = watch or Watch(viewer.viewpoint, viewer.layers)
        return watch.update(self._tree, viewer, hidden, drawn) or has_changed

    def prune(self) -> bool:
        """Forget the cameras that are no longer active, and say if there were any."""
        gone = self._watches and self._watches.keys() - self._sights.identities(self._tree)
        for camera in gone:
            del self._watches[camera]
        return bool(gone)

    def note_new_levels(self) -> None:
        for watch in self:
            watch.suspicion = _ANSWERS_LATE
