"""The viewer's `Probe` for a 3D frame."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._kernels.node_layout import FLAT, ROW_MASK
from sightcull.app.flat.probe import FlatProbe
from sightcull.app.rig import CHOSEN_COLOR, name_of
from sightcull.app.solid import overlays
from sightcull.assets.material import Material
from sightcull.geometry.vectors import Vec2
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.batching import Batched, batch
from sightcull.scene.culling import Culling, Reason
from sightcull.scene.frame import Frame
from sightcull.scene.node import Node
from sightcull.scene.picking import Hit

OUTSIDE, OCCLUDED = (70, 105, 235, 85), (255, 140, 10, 85)

_GHOST = {sides: Material(unlit=True, double_sided=sides)._version() for sides in (False, True)}
_CHOSEN_LINES = Material(color=CHOSEN_COLOR, unlit=True)
_CLEARANCE = 0.02  # or a crate's lines would sink into its faces
# In the order of a viewpoint's planes.
_SIDES = "left of the view", "right of the view", "below the view", "above the view"
_ENDS = "short of the near plane", "beyond the far plane"


class SolidProbe:
    """`here` is where the frame is looked at from. `finds_culled` lets a click meet what the frame lacks."""

    def __init__(self, frame: Frame, here: Viewpoint, *, finds_culled: bool) -> None:
        self._frame, self._tree, self._here, self._finds_culled = frame, frame._tree, here, finds_culled
        self._overlay = None if frame._flat is None else FlatProbe(frame, np.eye(3), None)

    @cached_property
    def _rows(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Of those that can be seen from here, the drawn and the others."""
        assert self._frame._solid is not None
        rows = self._tree.index.query(self._here.planes())[0]
        is_drawn = np.isin(rows, self._frame._solid.rows)
        return rows[is_drawn], rows[~is_drawn]

    def _ghosts(self, rows: NDArray[np.int32]) -> Batched:
        ghosts, occlusion = batch(self._tree, rows, self._frame._moment.layers, None), self._frame._occlusion
        is_occluded = np.isin(ghosts.rows, () if occlusion is None else occlusion.ids & ROW_MASK)
        colors = np.array([OUTSIDE, OCCLUDED], np.uint8).view("<u4")[:, 0]
        ghosts.instances["color"] = colors[is_occluded.astype(np.intp)]
        faint = (
            each._replace(material=_GHOST[each.material.values.double_sided], blended=True)
            for each in ghosts.batches
        )
        return ghosts._replace(batches=tuple(faint))

    def with_culled(self, shown: DrawList) -> DrawList:
        return overlays.with_batched(shown, self._ghosts(self._rows[1]))

    def pick(self, pixel: Vec2, skipped: Sequence[Node]) -> Node | None:
        if self._overlay is not None and (node := self._overlay.pick(pixel, skipped)) is not None:
            return node
        drawn, culled = (rows[~np.isin(rows, [node._sc_row for node in skipped])] for rows in self._rows)
        parts = [batch(self._tree, drawn, self._frame._moment.layers, self._here)]
        parts += [self._ghosts(culled)] if self._finds_culled else []
        hits = [hit for each in parts if (hit := self._hit(each, self._here, pixel)) is not None]
        return min(hits, key=lambda hit: hit.distance).node if hits else None

    def _hit(self, among: Batched, viewpoint: Viewpoint, pixel: Vec2) -> Hit | None:
        draw_list = self._frame._draw_list
        assert isinstance(draw_list, DrawList)
        seen = Frame._of(
            self._tree, among, None, draw_list._replace(viewpoint=viewpoint), self._frame._moment
        )
        return seen.pick(pixel)

    def marked(self, shown: DrawList, node: Node) -> DrawList:
        if self._overlay is not None and node._sc_kind & FLAT:
            return shown._replace(overlay=self._overlay.marked(overlays.overlay_of(shown), node))
        if self._frame.why(node) is Reason.HIDDEN:  # the index has no box for it
            return shown
        low, high = self._box(node)
        edges = high - low + _CLEARANCE * (high - low).max()
        segments = (overlays.BOX_SEGMENTS - 0.5) * edges
        return overlays.with_segments(shown, (low + high) / 2, segments, _CHOSEN_LINES, hidden_alpha=0.6)

    def _box(self, node: Node) -> NDArray[np.float64]:
        (box,) = self._tree.index.boxes_of(np.array([node._sc_row], np.int32))
        return np.asarray(box.astype(np.float64).clip(-1e30, 1e30))

    def cause(self, node: Node, reason: Reason, culling: Culling) -> str:
        if self._overlay is not None and node._sc_kind & FLAT:
            return self._overlay.cause(node, reason, culling)
        viewpoint = self._frame._viewpoint("view", "rect")
        if reason is Reason.OUTSIDE:
            return _side_of(self._box(node), viewpoint)
        if reason is Reason.OCCLUDED:
            cover = self._cover_of(node, viewpoint)
            return "in the view, but behind " + ("other things" if cover is None else name_of(cover))
        if culling.occlusion == "off":
            return "its box is in the view, and occlusion culling is off"
        return "its box is in the view, and is not known to be covered"

    def _cover_of(self, node: Node, viewpoint: Viewpoint) -> Node | None:
        """What the frame shows where the middle of the node's box would be."""
        assert self._frame._solid is not None
        middle = viewpoint.world_to_camera() @ (*self._box(node).mean(axis=0), 1)
        x, y, _, depth = viewpoint.lens.projection(viewpoint.size) @ middle
        if depth <= 0:
            return None
        pixel = (np.array([x, -y]) / depth + 1) / 2 * viewpoint.size
        hit = self._hit(self._frame._solid, viewpoint, Vec2(*pixel.clip(0, np.subtract(viewpoint.size, 1))))
        return None if hit is None else hit.node


def _side_of(box: NDArray[np.float64], viewpoint: Viewpoint) -> str:
    """The plane that the box is farthest beyond."""
    planes = viewpoint.planes()
    if np.maximum(*((box - viewpoint.eye) * -np.array(viewpoint.back))).sum() < min(viewpoint.lens.near, 0):
        return "behind the camera"
    heights = np.maximum(planes[:, :3] * box[0], planes[:, :3] * box[1]).sum(axis=1) + planes[:, 3]
    return (*_SIDES, *_ENDS)[int(heights.argmin())]
