"""A scene and its frames as seen from above: X and Z in 3D, and X and Y in 2D."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import ROW_MASK
from sightcull.app.flat.framing import framing_camera, subject_rect
from sightcull.app.report.marks import Rects
from sightcull.app.solid.edges import edges_of_planes
from sightcull.app.solid.framing import subject_box
from sightcull.scene.culling import Culling
from sightcull.scene.extents import extents
from sightcull.scene.flat.extents import world_rects
from sightcull.scene.frame import Frame
from sightcull.scene.scene import Scene

_ABOVE = [0, 2]


class Seen(NamedTuple):
    """One frame. Its view is the convex hull of `corners`."""

    drawn: Rects
    occluded: Rects
    corners: NDArray[np.float64]
    eye: tuple[float, ...]
    ahead: tuple[float, ...] | None


class SolidPlan:
    def __init__(self, scene: Scene) -> None:
        parts = extents(scene)
        self._tree, self._subject = scene._tree, subject_box(parts)
        self.everything, self.subject = parts.boxes[..., _ABOVE], self._subject[:, _ABOVE]

    def seen(self, frame: Frame) -> Seen:
        """`frame` is the scene's last."""
        assert frame._solid is not None
        viewpoint = frame._viewpoint("view", "rect")
        occluded = frame._occlusion.ids if frame._occlusion else np.zeros(0, np.int64)
        eye, back = (np.array(each)[_ABOVE] for each in (viewpoint.eye, viewpoint.back))
        corners = self._corners(viewpoint.planes(), np.array(viewpoint.eye))
        return Seen(self._rects(frame._solid.nodes), self._rects(occluded), corners, tuple(eye), tuple(-back))

    def _rects(self, ids: NDArray[np.int64]) -> Rects:
        boxes = self._tree.index.boxes_of((ids & ROW_MASK).astype(np.int32))
        return boxes[..., _ABOVE].astype(np.float64)

    def _corners(self, frustum: NDArray[np.float64], eye: NDArray[np.float64]) -> NDArray[np.float64]:
        """Of the frustum's part at the heights of the scene, since only that can hold objects."""
        middle, edges = self._subject.mean(axis=0), self._subject[1] - self._subject[0]
        span = float(np.linalg.norm(edges))
        aside = span + abs(eye - middle).max()
        halves = np.tile([aside, edges[1] / 2 + span / 1000, aside], 2)
        box = np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), halves])
        planes = np.vstack([np.column_stack([frustum[:, :3], frustum @ (*middle, 1)]), box])
        return np.asarray((edges_of_planes(planes, 2 * aside).reshape(-1, 3) + middle)[:, _ABOVE])


class FlatPlan:
    """It shows pieces and not nodes, or a tile layer would be one large rectangle."""

    def __init__(self, scene: Scene, size: tuple[int, int]) -> None:
        self.subject = subject_rect(world_rects(scene._tree), size)
        camera = framing_camera(self.subject, size)
        self.everything = self.seen(scene.cull(camera, size=size, culling=Culling.OFF, passive=True)).drawn

    def seen(self, frame: Frame) -> Seen:
        assert frame._flat is not None
        pieces, (width, height) = frame._flat.without_overlay().pieces, frame.size
        a, b, right, c, d, down = frame._camera_2d("to_world", "ray")
        with np.errstate(all="ignore"):  # what is not finite is left off the map
            placed = (pieces["corners"] - np.array([right, down])) @ np.linalg.inv([[a, c], [b, d]])
        rects = np.stack([placed.min(axis=1), placed.max(axis=1)], axis=1)
        corners = np.array([frame.to_world(each) for each in itertools.product((0, width), (0, height))])
        return Seen(rects, rects[:0], corners, tuple(corners.mean(axis=0)), None)
