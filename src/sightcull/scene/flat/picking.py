"""Finding the topmost 2D node that shows at a point of a picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import HAIR_X, HAIR_Y, NO_CLIP, PATCH, REPEATED, TRIANGLE, FlatList
from sightcull._kernels.node_layout import ROW_MASK
from sightcull.assets.patchwork import Region
from sightcull.assets.texture import texel_at
from sightcull.geometry.vectors import Vec2, Vec3
from sightcull.scene.flat.flatland import Sight
from sightcull.scene.picking import Hit
from sightcull.scene.tree import Tree


def hit_in(tree: Tree, sight: Sight, point: Vec2, in_world: Vec2) -> Hit | None:
    """`point` is in the picture. Nodes that have since been removed are passed over."""
    with tree.lock:
        probe = point + Vec2(HAIR_X, HAIR_Y) if sight.view.of_camera else point
        place = _topmost(sight, probe, tree.are_alive(sight.haul.ids))
        if place is None:
            return None
        node = tree.node_at(int(sight.haul.ids[place]) & ROW_MASK)
    position = in_world if place < len(sight.haul.ids) - sight.haul.on_screen else point
    return Hit(node=node, position=position, normal=Vec3(0, 0, 1), distance=0.0)


def _topmost(sight: Sight, point: Vec2, alive: NDArray[np.bool_]) -> int | None:
    draw_list, pieces = sight.draw_list, sight.draw_list.pieces
    across, down = _shares(pieces["corners"], point)
    reach = np.where(pieces["form"] == TRIANGLE, across + down, np.maximum(across, down))
    covered = (across >= 0) & (down >= 0) & (reach <= 1)
    for number in np.flatnonzero(covered & (pieces["color"] >> 24 > 0))[::-1].tolist():
        place = int(sight.haul.starts.searchsorted(number, "right")) - 1
        piece = pieces[number]
        if alive[place] and _unclipped(draw_list, piece, point):
            first, second, third = piece["uvs"].astype(np.float64)
            uv = first + (second - first) * across[number] + (third - first) * down[number]
            if _alpha(draw_list, piece, uv):
                return place
    return None


def _shares(corners: NDArray[np.float32], point: Vec2) -> tuple[Any, Any]:
    """How far `point` is along each parallelogram's two sides. It is NaN for one that has no area."""
    with np.errstate(all="ignore"):
        origin = corners[..., 0, :].astype(np.float64)
        (ax, ay), (bx, by), (x, y) = (
            np.subtract(each, origin).T for each in (corners[..., 1, :], corners[..., 2, :], point)
        )
        area = np.where(ax * by == ay * bx, np.nan, ax * by - ay * bx)
        return (x * by - y * bx) / area, (y * ax - x * ay) / area


def _unclipped(draw_list: FlatList, piece: Any, point: Vec2) -> bool:
    number = piece["clip"]
    while number != NO_CLIP:
        # From both ends, because a share of a clip that is all but endless on one side rounds to 1.
        corners = draw_list.clips[number]["corners"]
        if not np.min(_shares(np.array([corners, corners[::-1]]), point)) >= 0:
            return False
        number = draw_list.clips[number]["parent"]
    return True


def _alpha(draw_list: FlatList, piece: Any, uv: NDArray[np.float64]) -> int:
    _, version, sampling = draw_list.paints[piece["paint"]]
    if version is None or not version.translucent:
        return 255
    modes = {PATCH: ("clamp", "clamp"), REPEATED: ("repeat", "repeat")}.get(piece["form"], sampling[3:])
    x, y = (texel_at(at / side, side, mode) for at, side, mode in zip(uv, version.size, modes, strict=True))
    return int(next(version.read([Region(x, y, 1, 1)]))[0, 0, 3])
