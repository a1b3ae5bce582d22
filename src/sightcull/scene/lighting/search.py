"""Finding the casters of a lamp or a cascade, and taking a snapshot of them."""

from collections.abc import Hashable
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.shadows import FACE_AXES, Casters, footprint
from sightcull._kernels import casters, radix, receivers, rig_skinning, shadow_faces
from sightcull._kernels.node_layout import NONE
from sightcull._kernels.shadow_layout import FACES, FOUND, MOST_BOUNDS, VOLUME
from sightcull.assets.light import Light
from sightcull.cull.depth import DepthBuffer
from sightcull.geometry.viewpoint import Lens, Viewpoint
from sightcull.scene import batching
from sightcull.scene.lighting.kinds import Kinds
from sightcull.scene.lighting.projections import face_count, lamp_lens

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_NO_VIEW, _NO_ROWS = np.zeros((0, 4)), np.zeros(0, np.int32)
# Places among a lamp record's numbers: the end of its position and axes, and its range.
_PLACEMENT, _RANGE = 12, 15
_DEPTH_SLACK = 1e-3  # far more than a shader's depth is off by
_FACE_ROWS = {count: FACE_AXES[:count].reshape(-1, 3) for count in (1, FACES)}


class LampAim:
    """The faces of one of a frame's lamps. Maps are of no use once `pose` has changed."""

    def __init__(
        self, light: Light, lamps: NDArray[np.void], place: int, frustum: NDArray[np.float64]
    ) -> None:
        self.light, self.frustum, self.count = light, frustum, face_count(light)
        self._lamps, self._place = lamps, place
        numbers = lamps[place : place + 1].view(np.float64).tolist()
        self._eye = tuple(numbers[:3])
        self.lens, self._tangent, self._spread = lamp_lens(light, numbers[_RANGE])
        self.pose: Hashable = self.lens, light.shadow_size, self.count, *numbers[:_PLACEMENT]
        self._axes: list[Any] = []

    def set_up(self, frustum: NDArray[np.float64], volume: Any, bounds: Any) -> tuple[int, int]:
        shape = _FACE_ROWS[self.count], self._tangent, self._spread
        return shadow_faces.set_up_lamp(self._lamps, self._place, *shape, frustum, volume, bounds)

    def viewpoint(self, face: int) -> Viewpoint:
        self._axes = self._axes or (FACE_AXES[: self.count] @ self._lamps["axes"][self._place]).tolist()
        size = self.light.shadow_size
        return Viewpoint(self.lens, (size, size), self._eye, *map(tuple, self._axes[face]))


class CascadeAim:
    """The same for a cascade, which is like a lamp with one face."""

    count = 1

    def __init__(self, light: Light, viewpoint: Viewpoint, frustum: NDArray[np.float64]) -> None:
        self.light, self.frustum, self._viewpoint = light, frustum, viewpoint
        self.pose: Hashable = viewpoint

    def set_up(self, frustum: NDArray[np.float64], volume: Any, bounds: Any) -> tuple[int, int]:
        width = 2 * self._viewpoint.lens.half_extents(self._viewpoint.size)[0]
        margin = footprint(self.light.shadow_bias) * width / self.light.shadow_size
        box = self._viewpoint.planes(padded=True)
        return shadow_faces.set_up_cascade(box, margin, frustum, volume, bounds), 1

    def viewpoint(self, face: int) -> Viewpoint:
        return self._viewpoint


Aim = LampAim | CascadeAim


class Receivers(NamedTuple):
    """What occlusion culling knows of what can be seen."""

    boxes: NDArray[np.float32] | None  # round all of it; None if that may be anything in the frustum
    buffer: DepthBuffer


class Haul(NamedTuple):
    faces: int  # a bit for each that is needed
    found: NDArray[np.void]
    ids: NDArray[np.int64]
    sums: list[int]  # of the marks in each face
    volume: NDArray[np.void]
    bounds: NDArray[np.float64]  # planes round the volume
    met: NDArray[np.int32]  # if it is ordered: the rows in the volume, even those whose look casts nothing

    def ids_within(self, view: "Haul") -> NDArray[np.int64]:
        """Of those that can shade what another haul of the same light was cut to."""
        kept = np.empty(len(self.found), np.bool_)
        casters.find_within(view.volume, view.faces, self.found, kept)
        return self.ids[kept]


class Search:
    """Serves one cull, of a committed tree."""

    def __init__(
        self, tree: "Tree", kinds: Kinds, cull: int, layers: int, hierarchy: bool, seen: Receivers
    ) -> None:
        self._tree, self._kinds, self._cull = tree, kinds, cull
        self._layers, self._hierarchy, self._seen = layers, hierarchy, seen
        self._sums = np.empty(FACES, np.uint64)

    def find_occluded(
        self, lamps: NDArray[np.void], frustum: NDArray[np.float64], occluded: NDArray[np.bool_]
    ) -> None:
        boxes, buffer = self._seen
        if boxes is not None:
            receivers.find_occluded(lamps, np.empty(1, VOLUME), frustum, boxes, buffer.state, occluded)

    def seen_part(self, camera: Viewpoint, served: Lens) -> NDArray[np.float64] | None:
        """Planes round what may be seen between two depths. None if occluders hide all of it."""
        part, window = Viewpoint(served, *camera[1:]), None
        if served.near > camera.lens.near:
            nearest = served.near - _DEPTH_SLACK * (abs(served.near) + abs(camera.lens.near))
            window = self._seen.buffer.window(camera.lens.depth_at(max(nearest, camera.lens.near)))
        if window is None:
            return part.planes(padded=True)
        (left, top, right, bottom), (width, height) = window, camera.size
        grown = max(left - 2, 0), max(top - 2, 0), min(right + 2, width), min(bottom + 2, height)
        return part.planes_through(grown) if left < right else None

    def casters_of(
        self, aim: Aim, *, tight: bool, ordered: bool = False, among: NDArray[np.int32] | None = None
    ) -> Haul:
        """Those that can shade the view, or else all in the light's own volume. `ordered` is by row.

        With `among`, which ascend, it looks at no other row.
        """
        tree, castings, frustum = self._tree, self._kinds.castings, aim.frustum if tight else _NO_VIEW
        volume, bounds = np.empty(1, VOLUME), np.empty((MOST_BOUNDS, 4))
        count, faces = aim.set_up(frustum, volume, bounds)
        bounds, (seen, buffer) = bounds[:count], self._seen
        if tight and seen is not None:
            faces = receivers.faces_received(volume, faces, frustum, seen, buffer.state)
        if not faces:
            rows = _NO_ROWS
        elif among is not None:
            rows = among[tree.resolved["batch"][among] != NONE]
        else:
            rows = tree.index.query(bounds, hierarchy=self._hierarchy)[0]
            if ordered:
                rows.sort()
        found, codes = np.empty(len(rows), FOUND), np.empty(len(rows), np.int32)
        boxes = tree.index.boxes_of(rows).reshape(-1, 6)
        if tight and seen is None and among is None:
            faces = receivers.faces_received(volume, faces, frustum, boxes, buffer.state)
        nodes, layers = (tree.authored, tree.resolved, rows, boxes), (self._layers, aim.light.caster_layers)
        count, code_count = casters.select(*nodes, volume, faces, *layers, castings, self._cull, codes, found)
        found, ids = found[:count], np.empty(count, np.int64)
        met = found["row"].copy() if ordered else _NO_ROWS
        self._kinds.check(codes[:code_count].tolist())
        if tree.rigs is not None:
            rig_skinning.mark_poses(*tree.rigs.skins(), castings, found)
        count = casters.finish(tree.resolved, castings, found, ids, self._sums)
        return Haul(faces, found[:count], ids[:count], self._sums.tolist(), volume, bounds, met)

    def are_posed(self, haul: Haul) -> NDArray[np.bool_]:
        posed: NDArray[np.bool_] = self._kinds.castings["posed"][haul.found["code"]]
        return posed

    def have_custom_bounds(self, rows: NDArray[np.int32]) -> bool:
        """Whether any of them has."""
        tree = self._tree
        return len(tree.all_custom_bounds) > 0 and bool(tree.authored["has_custom_bounds"][rows].any())

    def kinds_of(self, codes: NDArray[np.intp]) -> NDArray[np.uint64]:
        """A row of the kinds that these codes have now, and one of their salts."""
        castings = self._kinds.castings
        unchecked = codes[castings["checked"][codes] != self._cull]
        castings["checked"][unchecked] = self._cull
        self._kinds.check(unchecked.tolist())
        return np.array([castings["kind"][codes].astype(np.uint64), castings["salt"][codes]])

    def snapshot(self, haul: Haul, face: int) -> tuple[Casters, NDArray[np.void], list[int]]:
        """One face's casters to draw, their records, and the salts of their kinds."""
        tree, kinds = self._tree, self._kinds
        taken, keys = np.empty(len(haul.found), FOUND), np.empty(len(haul.found), np.int64)
        count = casters.take_face(haul.found, kinds.castings, face, taken, keys)
        keys = keys[:count]
        radix.sort_keys(keys)
        runs = batching.runs_of(keys)
        batches = batching.batches_of(runs, kinds.styles)
        for run, following in pairwise(runs) if kinds.further_styles else ():
            for style in kinds.further_styles.get(run >> 32, ()):
                batches += batching.batches_of([run, following], {run >> 32: style})
        drawn = batching.snapshot(tree, keys, batches)
        poses = drawn.poses and drawn.poses.runs
        salts = [kinds.salts[run >> 32] for run in runs[:-1]]
        taken.resize(count, refcheck=False)
        return Casters(drawn.instances, drawn.rows, drawn.batches, poses), taken, salts
