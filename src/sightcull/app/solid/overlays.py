"""Lines and images that the viewer draws over a 3D frame, without adding anything to the user's scene."""

import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._drawlist.drawlist import INSTANCE, Batch, DrawList, Facing, split_position
from sightcull._drawlist.flatlist import CLIP, PIECE, FlatList
from sightcull.app.flat import overlays as flat_overlays
from sightcull.app.rig import BOUNDS_COLOR, VIEW_COLOR
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.batching import Batched

# Corners are numbered by three bits, and an edge joins two that differ in one.
_EDGES = [(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]
_UNIT_BOX = Mesh(list(itertools.product((0, 1), repeat=3)), _EDGES, mode="lines")
BOX_SEGMENTS = _UNIT_BOX.positions[_UNIT_BOX.indices].astype(np.float64)
_BOX_LINES = Material(color=BOUNDS_COLOR, unlit=True)
_VIEW_LINES = Material(color=VIEW_COLOR, unlit=True)
_HEIGHT_A_ZOOM = 720


def with_boxes(draw_list: DrawList, boxes: NDArray[np.floating], lines: Material = _BOX_LINES) -> DrawList:
    low, high = boxes.astype(np.float64).clip(-1e30, 1e30).transpose(1, 0, 2)
    return _with_lines(draw_list, _UNIT_BOX, lines, low, high - low)


def zoom_of(size: tuple[int, int]) -> int:
    """On a dense display, letters are doubled."""
    return max(1, size[1] // _HEIGHT_A_ZOOM)


def overlay_of(draw_list: DrawList) -> FlatList:
    empty = FlatList(draw_list.viewpoint.size, (0.0,) * 4, np.zeros(0, PIECE), (), np.zeros(0, CLIP))
    return draw_list.overlay or empty


def with_image(draw_list: DrawList, texture: Texture, top_left: ArrayLike, size: ArrayLike) -> DrawList:
    return draw_list._replace(
        overlay=flat_overlays.with_image(overlay_of(draw_list), texture, top_left, size)
    )


def with_batched(draw_list: DrawList, added: Batched) -> DrawList:
    start, poses = len(draw_list.instances), draw_list.poses
    first = 0 if poses is None else len(poses)
    if added.poses is not None:
        poses = added.poses.runs if poses is None else np.concatenate([poses, added.poses.runs])
    batches = [
        each._replace(
            start=start + each.start,
            stop=start + each.stop,
            posing=each.posing and each.posing._replace(first=first + each.posing.first),
        )
        for each in added.batches
    ]
    return draw_list._replace(
        instances=np.concatenate([draw_list.instances, added.instances]),
        keys=np.concatenate([draw_list.keys, added.rows]),
        batches=(*draw_list.batches, *batches),
        poses=poses,
    )


def with_segments(
    draw_list: DrawList,
    origin: NDArray[np.float64],
    segments: NDArray[np.float64],
    lines: Material,
    hidden_alpha: float = 0.2,
) -> DrawList:
    """`segments` are (N, 2, 3), relative to `origin`. They show faintly through what hides them."""
    eye = np.array(draw_list.viewpoint.eye)
    in_front = _brought_forward(segments + (origin - eye), draw_list.viewpoint)
    for place, ends, alpha in ((origin, segments, 1.0), (eye, in_front, hidden_alpha)):
        if len(ends):
            mesh = Mesh(ends.reshape(-1, 3), mode="lines")
            draw_list = _with_lines(draw_list, mesh, lines, place[None], np.ones((1, 3)), alpha)
    return draw_list


def _brought_forward(segments: NDArray[np.float64], viewpoint: Viewpoint) -> NDArray[np.float64]:
    """Segments that look the same but lie just beyond the near plane. Both are relative to the eye."""
    lens, ahead = viewpoint.lens, -np.array(viewpoint.back)
    flat = lens.ortho_height is not None
    front = lens.near + 1e-3 * (lens.far - lens.near if flat else lens.near)
    segments = segments[(segments @ ahead > front).any(axis=1)]
    depths = (segments @ ahead)[..., None]
    shares = np.divide(front - depths, depths[:, ::-1] - depths, out=0 * depths, where=depths < front)
    segments, depths = segments + shares * (segments[:, ::-1] - segments), depths.clip(front)
    return np.asarray(segments + (front - depths) * (ahead if flat else segments / depths))


class ViewOutline:
    """The edges of a camera's volume, out to `reach` if it has no far plane."""

    def __init__(self, viewpoint: Viewpoint, reach: float) -> None:
        self._eye = np.array([viewpoint.eye])
        near, far = viewpoint.lens.near, viewpoint.lens.far
        corners = []
        for x, y in itertools.product((0, viewpoint.size[0]), (0, viewpoint.size[1])):
            origin, step = viewpoint.ray(x, y)
            corners += [
                origin - viewpoint.eye + step * depth for depth in (near, far if far < 1e30 else reach)
            ]
        self._mesh = Mesh(corners, _EDGES, mode="lines")

    def over(self, draw_list: DrawList) -> DrawList:
        return _with_lines(draw_list, self._mesh, _VIEW_LINES, self._eye, np.ones((1, 3)))


def _with_lines(
    draw_list: DrawList,
    mesh: Mesh,
    material: Material,
    places: NDArray[np.float64],
    scales: NDArray[np.float64],
    alpha: float = 1.0,
) -> DrawList:
    if not len(places):
        return draw_list
    added = np.zeros(len(places), INSTANCE)
    added["cell"], added["matrix"][..., 3] = split_position(places)
    added["matrix"][:, range(3), range(3)] = scales
    added["color"] = round(255 * alpha) << 24 | 0xFFFFFF
    start = len(draw_list.instances)
    keys = draw_list.keys.max(initial=0) + 1 + np.arange(len(added), dtype=np.int32)
    batch = Batch(mesh, material._version(), Facing.FIXED, False, alpha < 1, start, start + len(added))
    return draw_list._replace(
        instances=np.concatenate([draw_list.instances, added]),
        keys=np.concatenate([draw_list.keys, keys]),
        batches=(*draw_list.batches, batch),
    )
