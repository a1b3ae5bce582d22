"""Finding the surface that a ray meets first, among instances as they are drawn."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import CELL_METRES, Batch, Facing
from sightcull._kernels import rays
from sightcull._kernels.node_layout import ROW_MASK
from sightcull.assets.patchwork import Region
from sightcull.assets.texture import texel_at
from sightcull.geometry.transforms import enclose, look_axes
from sightcull.geometry.vectors import Vec3
from sightcull.geometry.viewpoint import level_right
from sightcull.scene.animation.poses import positions_of
from sightcull.scene.batching import Batched
from sightcull.scene.tree import Tree

KERNELS = (rays,)

# A blended surface this faint leaves no mark on the picture, so the ray passes.
_FAINTEST_ALPHA = 1 / 255


@dataclass(frozen=True, kw_only=True)
class Hit:
    """Made by `Frame.pick` and `Scene.pick`: where a ray met a node."""

    node: Any
    """The drawable that was met."""
    position: Any
    """A `Vec3` in the world. For a 2D node it is a `Vec2`, in the picture if the node is fixed to it."""
    normal: Vec3
    """That of the flat triangle, on the ray's side, in world space. For a 2D node it is +Z."""
    distance: float
    """Metres along the ray. For a 2D node it is 0."""


@dataclass(frozen=True)
class Ray:
    origin: Vec3
    direction: Vec3  # of length 1
    near: float
    far: float
    # Points and lines have no area, so they count as hit within `radius + spread * distance`.
    radius: float
    spread: float

    @cached_property
    def axes(self) -> NDArray[np.float64]:
        """Rows: the ray's right, its up and its direction."""
        right, up, _ = look_axes(Vec3(), self.direction, (0, 1, 0))
        return np.array([right, up, self.direction])

    def planes(self) -> NDArray[np.float64]:
        """A thin beam that holds the ray, for the index."""
        right, up, forward = self.axes
        normals = np.array([right, -right, up, -up, forward, -forward])
        reach = [self.radius] * 4 + [-self.near, self.far]
        planes = np.column_stack([normals, reach - normals @ self.origin + 1e-14 * self.origin.length])
        return planes[: 5 if self.far == math.inf else 6]


def first_hit(tree: Tree, drawn: Batched, ray: Ray, right: Any, up: Any) -> Hit | None:
    """Billboards take their axes from `right` and `up`. Nodes that have been removed are passed over."""
    if not drawn.batches:
        return None
    axes = ray.axes
    batch_of = np.repeat(np.arange(len(drawn.batches)), [each.stop - each.start for each in drawn.batches])
    with np.errstate(all="ignore"):  # an overflowed matrix makes NaN, and that fails every test
        matrices = axes @ _matrices(drawn, ray.origin, right, up)
        bounds = np.array([each.mesh.bounds for each in drawn.batches])[batch_of]
        if drawn.poses is not None:
            posed = np.array([each.posing is not None for each in drawn.batches])[batch_of]
            bounds[posed] = drawn.poses.boxes[posed].reshape(-1, 2, 3)
        centres, halves = enclose(matrices, bounds)
        halves *= 1.000002  # so that rounding cannot lose a hit on a box's very face
        entries, exits = centres[:, 2] - halves[:, 2], centres[:, 2] + halves[:, 2]
        reach = (ray.radius + ray.spread * exits)[:, None]
        near = (abs(centres[:, :2]) <= halves[:, :2] + reach).all(axis=1) & (exits >= ray.near)
    candidates = np.flatnonzero(near)
    candidates = candidates[tree.are_alive(drawn.ids[candidates])]

    # Of equal distances the one drawn last wins, so `nearest` is the least (distance, -place).
    nearest: tuple[float, int, tuple[float, ...]] | None = None
    for place in candidates[entries[candidates].argsort()].tolist():
        if entries[place] > (ray.far if nearest is None else nearest[0]):
            break
        batch = drawn.batches[batch_of[place]]
        alpha = int(drawn.instances["color"][place] >> 24) / 255
        meet = _meet_triangles if batch.mesh.mode == "triangles" else _meet_lines
        if (
            met := meet(batch, positions_of(batch, place, drawn.poses), matrices[place], ray, alpha)
        ) is not None:
            found = met[0], -place, tuple(met[1] @ axes)
            nearest = found if nearest is None else min(nearest, found)
    if nearest is None:
        return None
    distance, node = nearest[0], tree.node_at(int(drawn.ids[-nearest[1]]) & ROW_MASK)
    position = ray.origin + ray.direction * distance
    return Hit(node=node, position=position, normal=Vec3(*nearest[2]).normalized(), distance=distance)


def _matrices(drawn: Batched, origin: Vec3, right: Any, up: Any) -> NDArray[np.float64]:
    """Each instance's 3x4 matrix, relative to `origin`, with billboards turned as the renderer turns them."""
    matrices: NDArray[np.float64] = drawn.instances["matrix"].astype(np.float64)
    matrices[..., 3] += drawn.instances["cell"] * CELL_METRES - origin
    level = Vec3(*level_right(right, np.cross(right, up)))
    for batch in drawn.batches:
        if batch.facing != Facing.FIXED:
            x, y = (Vec3(*right), up) if batch.facing == Facing.CAMERA else (level, (0, 1, 0))
            turned = matrices[batch.start : batch.stop, :, :2]
            axes = np.array([-x if batch.mirrored else x, y]).T
            turned[:] = axes * np.linalg.norm(turned, axis=1, keepdims=True)
    return matrices


def _meet_triangles(
    batch: Batch, positions: NDArray[np.float32], matrix: NDArray[Any], ray: Ray, alpha: float
) -> tuple[float, Any] | None:
    mesh, hits = batch.mesh, np.empty((16, rays.HIT_COLUMNS))
    while (count := rays.hit_triangles(positions, mesh.indices, matrix, hits)) > len(hits):
        hits = np.empty((count, rays.HIT_COLUMNS))
    for hit in hits[hits[:count, rays.DISTANCE].argsort()]:
        distance, corners = float(hit[rays.DISTANCE]), mesh.indices[int(hit[rays.TRIANGLE])]
        weights = hit[rays.WEIGHTS :]
        faces_ray = batch.material.values.double_sided or (weights.sum() > 0) != batch.mirrored
        if faces_ray and ray.near <= distance <= ray.far and _is_solid(batch, corners, abs(weights), alpha):
            a, b, c = positions[corners] @ matrix[:, :3].T
            normal = np.cross(b - a, c - a)
            return distance, normal * -np.sign(normal[2]) if normal[2] else np.array([0, 0, -1.0])
    return None


def _meet_lines(
    batch: Batch, positions: NDArray[np.float32], matrix: NDArray[Any], ray: Ray, alpha: float
) -> tuple[float, Any] | None:
    """A point is a line whose ends are the same."""
    ends = batch.mesh.indices[:, [0, -1]]
    vertices = positions @ matrix[:, :3].T + matrix[:, 3]
    start, along = vertices[ends[:, 0]], vertices[ends[:, 1]] - vertices[ends[:, 0]]
    across = (along[:, :2] ** 2).sum(axis=1)
    share = np.where(across > 0, -(start[:, :2] * along[:, :2]).sum(axis=1), along[:, 2] < 0)
    share = np.clip(share / np.where(across > 0, across, 1), 0, 1)
    x, y, distance = (start + along * share[:, None]).T
    close = (np.hypot(x, y) <= ray.radius + ray.spread * distance) & (distance >= ray.near)
    close = np.flatnonzero(close & (distance <= ray.far))
    for line in close[distance[close].argsort()]:
        if _is_solid(batch, ends[line], np.array([1 - share[line], share[line]]), alpha):
            return float(distance[line]), np.array([0, 0, -1.0])
    return None


def _is_solid(batch: Batch, corners: NDArray[Any], weights: NDArray[Any], alpha: float) -> bool:
    """False in a masked hole, and where a blended surface is clear."""
    mesh, values, image = batch.mesh, batch.material.values, batch.material.images[0]
    if values.alpha_mode != "mask" and not batch.blended:
        return True
    alpha *= values.color[3]
    if mesh.colors is not None:
        alpha *= weights @ mesh.colors[corners, 3]
    if values.texture is not None and image is not None and image.translucent:
        uvs = mesh.uvs2 if values.texture._uv_set and mesh.uvs2 is not None else mesh.uvs
        uv = (0, 0) if uvs is None else weights @ uvs[corners]
        u, v = np.reshape(values.texture._uv_matrix, (2, 3)) @ (*uv, 1)
        sampling = values.texture._sampling
        x, y = texel_at(u, image.size[0], sampling.wrap_u), texel_at(v, image.size[1], sampling.wrap_v)
        alpha *= next(image.read([Region(x, y, 1, 1)]))[0, 0, 3] / 255
    return bool(alpha >= (values.alpha_cutoff if values.alpha_mode == "mask" else _FAINTEST_ALPHA))
