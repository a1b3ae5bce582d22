"""What one camera sees at one moment."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import TRIANGLE, FlatList
from sightcull._drawlist.stage_times import StageTimes
from sightcull._kernels.node_layout import DRAWABLE, FLAT, LIGHT
from sightcull.errors import BadTypeError, BadValueError, StaleFrameError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec2, Vec3, VectorLike, vec2
from sightcull.geometry.view import View
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.lod.streamer import Usage
from sightcull.scene import picking
from sightcull.scene.batching import Batched
from sightcull.scene.culling import Reason
from sightcull.scene.flat.flatland import Sight
from sightcull.scene.flat.picking import hit_in
from sightcull.scene.flat.reasons import why_not
from sightcull.scene.frame_stats import FrameStats
from sightcull.scene.home import label
from sightcull.scene.lighting.outcome import Cut, Outcome
from sightcull.scene.node import Node
from sightcull.scene.nodes import Nodes
from sightcull.scene.occlusion.stage import Occluded
from sightcull.scene.tree import Tree

# Points and lines are one pixel wide, which nobody can click exactly.
_PICK_PIXELS = 3
_STAGES_2D = "update", "cull", "batch"
_STAGES_3D = "update", "cull", "occlusion", "batch", "lights", "detail"


class Moment(NamedTuple):
    """What a frame remembers of how it was made."""

    commit: int
    layers: int
    seen_before: NDArray[np.int64]  # the ids in the camera's frame before this one
    nodes: int
    eligible: int
    tested: int
    seconds: tuple[float, ...]  # of each stage
    triangles_left_out: int  # of the meshes that are drawn in part
    usage: Usage | int  # or only the budget, if the scene has no levels of detail
    camera_textures: int


class Frame:
    """An immutable snapshot, made by `Scene.cull`. Any `Renderer` can draw it, twice or never."""

    __slots__ = (
        "_draw_list",
        "_flat",
        "_ids",
        "_light",
        "_moment",
        "_occlusion",
        "_solid",
        "_sorted_ids",
        "_stats",
        "_tree",
    )

    _draw_list: DrawList | FlatList
    _flat: Sight | None  # what a Camera2D saw, or what is fixed to a Camera3D's screen
    _ids: NDArray[np.int64]
    _light: Outcome | None  # of a Camera3D
    _moment: Moment
    _occlusion: Occluded | None  # if that stage ran
    _solid: Batched | None  # what a Camera3D saw
    _sorted_ids: NDArray[np.int64] | None
    _stats: FrameStats | None
    _tree: Tree

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise BadTypeError("a Frame is made by scene.cull(camera)")

    @staticmethod
    def _of(
        tree: Tree,
        solid: Batched | None,
        flat: Sight | None,
        draw_list: DrawList | FlatList,
        moment: Moment,
        light: Outcome | None = None,
        occlusion: Occluded | None = None,
    ) -> "Frame":
        frame = Frame.__new__(Frame)
        frame._tree, frame._solid, frame._flat, frame._occlusion = tree, solid, flat, occlusion
        frame._light, frame._draw_list, frame._moment = light, draw_list, moment
        if solid is None:
            assert flat is not None
            frame._ids = flat.haul.ids
        else:
            frame._ids = solid.nodes if flat is None else np.concatenate([solid.nodes, flat.haul.ids])
        frame._sorted_ids = frame._stats = None
        return frame

    def _count_in(self, within: Sequence["Frame"], seconds: float) -> None:
        """The frames of its camera textures took `seconds`. What fits no other stage counts as "cull"."""
        times, usage = self._times(), self._moment.usage
        for frame in within:
            for stage, time in frame._times().items():
                if stage in times:
                    times[stage], seconds = times[stage] + time, seconds - time
            if frame._tree is self._tree:  # it may have started loads
                usage = frame._moment.usage
        times["cull"] += seconds
        moment = self._moment._replace(usage=usage, camera_textures=len(within))
        self._moment = moment._replace(seconds=tuple(times.values()))

    def _times(self) -> dict[str, float]:
        return dict(zip(_STAGES_2D if self._solid is None else _STAGES_3D, self._moment.seconds, strict=True))

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        draw_list = self._draw_list
        return draw_list.size if isinstance(draw_list, FlatList) else draw_list.viewpoint.size

    @property
    def view(self) -> View:
        """A 3D camera's volume and matrix, for use with `cull_boxes` and `Index3D`."""
        return View._of(self._viewpoint("view", "rect"))

    @property
    def rect(self) -> NDArray[np.float64]:
        """The min and max corners of the world that a 2D camera's view lies in, for use with `Index2D`."""
        self._camera_2d("rect", "view")
        corners = np.array([self.to_world((x, y)) for x in (0, self.size[0]) for y in (0, self.size[1])])
        return checks.read_only(np.array([corners.min(axis=0), corners.max(axis=0)]))

    def _viewpoint(self, asked: str, instead: str) -> Viewpoint:
        if isinstance(self._draw_list, FlatList):
            raise BadTypeError(f"the frame of a Camera2D has no {asked}; use its {instead}")
        return self._draw_list.viewpoint

    def _camera_2d(self, asked: str, instead: str) -> tuple[float, ...]:
        if self._flat is None or self._flat.view.camera is None:
            raise BadTypeError(f"the frame of a Camera3D has no {asked}; use its {instead}")
        return self._flat.view.camera

    def to_world(self, point: VectorLike) -> Vec2:
        """Where in the 2D world a point of the picture is. (0, 0) is the picture's top left corner."""
        cos, sin, right, _, _, down = self._camera_2d("to_world", "ray")
        x, y, zoom = *(vec2(point, "point") - (right, down)), math.hypot(cos, sin)
        return Vec2((cos / zoom * x - sin / zoom * y) / zoom, (sin / zoom * x + cos / zoom * y) / zoom)

    def to_picture(self, point: VectorLike) -> Vec2:
        """Where in the picture a point of the 2D world is."""
        (a, b, right, c, d, down), (x, y) = self._camera_2d("to_picture", "view"), vec2(point, "point")
        return Vec2(a * x + b * y + right, c * x + d * y + down)

    @property
    def visible(self) -> Nodes:
        """The drawables in this frame, in draw order."""
        return self._nodes(self._ids)

    @property
    def entered(self) -> Nodes:
        """The nodes that have come into view since the camera's last frame, even if they are occluded."""
        return self._difference(self._in_view(), self._moment.seen_before)

    @property
    def exited(self) -> Nodes:
        """The nodes that have left the view since the camera's last frame, apart from removed ones."""
        left = self._difference(self._moment.seen_before, self._in_view())
        return left[~left.is_removed]

    def _in_view(self) -> NDArray[np.int64]:
        """Occlusion rests and wakes by itself, which must not make anything enter or exit."""
        return self._ids if self._occlusion is None else np.concatenate([self._ids, self._occlusion.ids])

    def _difference(self, ids: NDArray[np.int64], without: NDArray[np.int64]) -> Nodes:
        return self._nodes(ids[~_among(ids, np.sort(without))])

    def _nodes(self, ids: NDArray[np.int64]) -> Nodes:
        return Nodes._of(self._tree, ids, FLAT if self._solid is None else 0)

    @property
    def stats(self) -> FrameStats:
        """The counters and times of the cull."""
        if self._stats is None:
            moment, drawn = self._moment, len(self._ids)
            triangles = 0 if self._solid is None else self._solid.triangles - moment.triangles_left_out
            counts = {} if self._light is None else self._light.counts()
            counts |= {} if self._occlusion is None else self._occlusion.counts()
            usage = moment.usage
            counts |= usage._asdict() if isinstance(usage, Usage) else {"memory_budget": usage}
            if self._flat is not None:
                forms = self._flat.draw_list.pieces["form"]
                triangles += len(forms) + int(np.count_nonzero(forms != TRIANGLE))
            self._stats = FrameStats(
                nodes=moment.nodes,
                tested=moment.tested,
                drawn=drawn,
                culled_frustum=moment.eligible - drawn - counts.get("culled_occlusion", 0),
                triangles=triangles,
                camera_textures=moment.camera_textures,
                **counts,
                ms=StageTimes({stage: seconds * 1e3 for stage, seconds in self._times().items()}),
            )
        return self._stats

    def why(self, node: Node) -> Reason:
        """Why a drawable is or is not in this frame, or a light does or does not light it.

        Raises `StaleFrameError` for a node that is not in it and was since added, shown, hidden or put on
        other layers, once the scene has taken that in.
        A 2D node that a clip may have hidden must not have moved either.
        """
        tree, row = self._tree, self._row_of(node, "node")
        if not node._sc_kind & (DRAWABLE | LIGHT):
            raise BadTypeError(
                f"{label(node)} draws nothing itself; ask about a light or a drawable, such as a Model"
            )
        if node._sc_kind & LIGHT and self._light is not None:
            if (reason := self._light.reason(tree.id_of(row))) is None:
                raise StaleFrameError(f"{label(node)} was added after this frame")
            return reason
        if self._sorted_ids is None:
            self._sorted_ids = np.sort(self._ids)
        if _among(tree.id_of(row), self._sorted_ids):
            return Reason.DRAWN
        with tree.lock:
            if node._sc_kind & FLAT:
                return why_not(tree, node, self._flat, self._moment.commit)
            state = tree.resolved[row]
            if state["since"] > self._moment.commit:
                raise StaleFrameError(
                    f"{label(node)} was added, shown, hidden or given layers after this frame"
                )
            if not state["shown"]:
                return Reason.HIDDEN
            if self._solid is None:
                return Reason.OTHER_LAYER
            if self._occlusion is not None and tree.id_of(row) in self._occlusion.ids:
                return Reason.OCCLUDED
            return Reason.OUTSIDE if state["layers"] & self._moment.layers else Reason.OTHER_LAYER

    def _row_of(self, node: Node, name: str) -> int:
        checks.instance(node, name, Node)._sc_home.check()
        if node._sc_home is not self._tree:
            raise BadValueError(f"{label(node)} is not in this frame's scene")
        return node._sc_row

    def casters(self, light: Node) -> Nodes | None:
        """The objects that may block this light in the view, or None if it has no shadow in this frame."""
        cuts = self._cuts(light)
        if cuts is None:
            return None
        return self._nodes(np.unique(np.concatenate([np.zeros(0, np.int64), *(cut.ids for cut in cuts)])))

    def _caster_planes(self, light: Node) -> list[NDArray[np.float64]]:
        return [cut.planes for cut in self._cuts(light) or ()]

    def _cuts(self, light: Node) -> list[Cut] | None:
        row = self._row_of(light, "light")
        if not light._sc_kind & LIGHT:
            raise BadTypeError(f"{label(light)} is not a light")
        return self._light.cuts.get(row) if self._light and self.why(light) == Reason.DRAWN else None

    def ray(self, pixel: VectorLike) -> tuple[Vec3, Vec3]:
        """The origin and unit direction of the ray through the centre of a pixel. (0, 0) is the top left."""
        x, y = checks.numbers(pixel, "pixel", 2)
        origin, direction = self._viewpoint("ray", "to_world").ray(math.floor(x) + 0.5, math.floor(y) + 0.5)
        return origin, direction.normalized()

    def pick(self, pixel: VectorLike) -> picking.Hit | None:
        """What this frame shows at a pixel, or None."""
        (x, y), (width, height) = checks.numbers(pixel, "pixel", 2), self.size
        if self._tree.closed or not (0 <= x < width and 0 <= y < height):
            return None
        if self._flat is not None:
            centre = Vec2(math.floor(x) + 0.5, math.floor(y) + 0.5)
            in_world = self.to_world(centre) if self._solid is None else centre
            if (hit := hit_in(self._tree, self._flat, centre, in_world)) is not None:
                return hit
        if self._solid is None:
            return None
        viewpoint = self._viewpoint("ray", "to_world")
        lens = viewpoint.lens
        origin, direction = self.ray(pixel)
        depth_step = -direction.dot(viewpoint.back)
        reach = _PICK_PIXELS * 2 * lens.half_extents(viewpoint.size)[1] / height
        radius, spread = (0.0, reach * depth_step) if lens.ortho_height is None else (reach, 0.0)
        ray = picking.Ray(origin, direction, lens.near / depth_step, lens.far / depth_step, radius, spread)
        with self._tree.lock:
            return picking.first_hit(self._tree, self._solid, ray, viewpoint.right, viewpoint.up)

    def __repr__(self) -> str:
        return f"<Frame {self.size[0]}x{self.size[1]}, {len(self._ids)} drawn>"


def _among(ids: NDArray[np.int64] | int, ascending: NDArray[np.int64]) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(np.shape(ids), bool)
    return np.asarray(ascending.take(ascending.searchsorted(ids), mode="clip") == ids)
