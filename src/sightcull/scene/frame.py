"""What one camera sees at one moment."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.stage_times import StageTimes
from sightcull._kernels.node_layout import DRAWABLE
from sightcull.errors import BadTypeError, BadValueError, StaleFrameError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec3, VectorLike
from sightcull.geometry.view import View
from sightcull.scene import picking
from sightcull.scene.batching import Batched
from sightcull.scene.culling import Reason
from sightcull.scene.home import label
from sightcull.scene.node import Node
from sightcull.scene.nodes import Nodes
from sightcull.scene.tree import Tree

# Points and lines are one pixel wide, which nobody can click exactly.
_PICK_PIXELS = 3


@dataclass(frozen=True, kw_only=True)
class FrameStats:
    nodes: int  # in the tree, not counting the root
    tested: int  # bounds tests made
    drawn: int
    culled_frustum: int  # shown and on the camera's layers, but outside its view
    culled_occlusion: int = 0
    triangles: int
    lights_skipped: int = 0
    resident_bytes: int = 0
    pending_loads: int = 0
    ms: Mapping[str, float]


class Moment(NamedTuple):
    """What a frame remembers of how it was made."""

    commit: int
    layers: int
    seen_before: NDArray[np.int64]  # the ids in the camera's frame before this one
    nodes: int
    eligible: int
    tested: int
    clock: tuple[float, ...]  # seconds, before and after each stage


class Frame:
    """An immutable snapshot, made by `Scene.cull`. Any `Renderer` can draw it, twice or never."""

    __slots__ = ("_draw_list", "_drawn", "_moment", "_sorted_ids", "_stats", "_tree")

    _draw_list: DrawList
    _drawn: Batched
    _moment: Moment
    _sorted_ids: NDArray[np.int64] | None
    _stats: FrameStats | None
    _tree: Tree

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise BadTypeError("a Frame is made by scene.cull(camera)")

    @staticmethod
    def _of(tree: Tree, drawn: Batched, draw_list: DrawList, moment: Moment) -> "Frame":
        frame = Frame.__new__(Frame)
        frame._tree, frame._drawn, frame._draw_list, frame._moment = tree, drawn, draw_list, moment
        frame._sorted_ids = frame._stats = None
        return frame

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self._draw_list.viewpoint.size

    @property
    def view(self) -> View:
        """The camera's volume and matrix, for use with `cull_boxes` and `Index3D`."""
        return View._of(self._draw_list.viewpoint)

    @property
    def visible(self) -> Nodes:
        """The drawables in this frame, in draw order."""
        return Nodes._of(self._tree, self._drawn.ids)

    @property
    def entered(self) -> Nodes:
        """The visible nodes that the camera's frame before this one lacked."""
        return self._difference(self._drawn.ids, self._moment.seen_before)

    @property
    def exited(self) -> Nodes:
        """The nodes of the camera's frame before this one that this one lacks, apart from removed ones."""
        left = self._difference(self._moment.seen_before, self._drawn.ids)
        return left[~left.is_removed]

    def _difference(self, ids: NDArray[np.int64], without: NDArray[np.int64]) -> Nodes:
        return Nodes._of(self._tree, ids[~_among(ids, np.sort(without))])

    @property
    def stats(self) -> FrameStats:
        if self._stats is None:
            moment, drawn = self._moment, len(self._drawn.ids)
            times = zip(("update", "cull", "batch"), moment.clock, moment.clock[1:], strict=False)
            self._stats = FrameStats(
                nodes=moment.nodes,
                tested=moment.tested,
                drawn=drawn,
                culled_frustum=moment.eligible - drawn,
                triangles=sum(
                    [each.mesh.triangle_count * (each.stop - each.start) for each in self._drawn.batches]
                ),
                ms=StageTimes({stage: (end - start) * 1e3 for stage, start, end in times}),
            )
        return self._stats

    def why(self, node: Node) -> Reason:
        """Why a drawable is or is not in this frame.

        Raises `StaleFrameError` for a node that is not in it and was since added, shown, hidden or put on
        other layers, once the scene has taken that in.
        """
        checks.instance(node, "node", Node)._sc_home.check()
        tree, row = self._tree, node._sc_row
        if node._sc_home is not tree:
            raise BadValueError(f"{label(node)} is not in this frame's scene")
        if not node._sc_kind & DRAWABLE:
            raise BadTypeError(f"{label(node)} draws nothing itself; ask about a Model or Billboard")
        if self._sorted_ids is None:
            self._sorted_ids = np.sort(self._drawn.ids)
        if _among(tree.id_of(row), self._sorted_ids):
            return Reason.DRAWN
        with tree.lock:
            state = tree.resolved[row]
            if state["since"] > self._moment.commit:
                raise StaleFrameError(
                    f"{label(node)} was added, shown, hidden or given layers after this frame"
                )
            if not state["shown"]:
                return Reason.HIDDEN
            return Reason.OUTSIDE if state["layers"] & self._moment.layers else Reason.OTHER_LAYER

    def ray(self, pixel: VectorLike) -> tuple[Vec3, Vec3]:
        """The origin and unit direction of the ray through the centre of a pixel. (0, 0) is the top left."""
        x, y = checks.numbers(pixel, "pixel", 2)
        origin, direction = self._draw_list.viewpoint.ray(math.floor(x) + 0.5, math.floor(y) + 0.5)
        return origin, direction.normalized()

    def pick(self, pixel: VectorLike) -> picking.Hit | None:
        """What this frame shows at a pixel, or None."""
        viewpoint = self._draw_list.viewpoint
        (x, y), (width, height), lens = checks.numbers(pixel, "pixel", 2), viewpoint.size, viewpoint.lens
        if self._tree.closed or not (0 <= x < width and 0 <= y < height):
            return None
        origin, direction = self.ray(pixel)
        depth_step = -direction.dot(viewpoint.back)
        reach = _PICK_PIXELS * 2 * lens.half_extents(viewpoint.size)[1] / height
        radius, spread = (0.0, reach * depth_step) if lens.ortho_height is None else (reach, 0.0)
        ray = picking.Ray(origin, direction, lens.near / depth_step, lens.far / depth_step, radius, spread)
        with self._tree.lock:
            return picking.first_hit(self._tree, self._drawn, ray, viewpoint.right, viewpoint.up)

    def __repr__(self) -> str:
        return f"<Frame {self.size[0]}x{self.size[1]}, {len(self._drawn.ids)} drawn>"


def _among(ids: NDArray[np.int64] | int, ascending: NDArray[np.int64]) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(np.shape(ids), bool)
    return np.asarray(ascending.take(ascending.searchsorted(ids), mode="clip") == ids)
