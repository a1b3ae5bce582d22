"""The shadow casters that can shade what is in view."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pygfx as gfx
from numpy.typing import NDArray

from sightcull.adapters._peer.mirror import Mirror, Rows
from sightcull.adapters._peer.sight import Sight, planes_of
from sightcull.adapters._pygfx.follower import CASTS
from sightcull.cull.shadow_volume import ShadowVolume, shadow_volume
from sightcull.geometry.viewpoint import GPU_ROUNDING

# pygfx's filter reads 3 texels each way. This is twice the diagonal of that, in device coordinates.
_FILTER = 9 * 2 / 1024
_WHOLE, _EDGES = (-1 - _FILTER, 1 + _FILTER), ((-1 - _FILTER, -1 + _FILTER), (1 - _FILTER, 1 + _FILTER))


def casters_of(light: Any, mirror: Mirror, sight: Sight, *, hierarchy: bool) -> Iterator[Rows]:
    """Rows, of which some may come twice. The light's matrices must be up to date."""
    maps = light.uniform_buffer.data["light_view_proj_matrix"].reshape(-1, 4, 4).astype(np.float64)
    position = light.world.position

    def within(planes: NDArray[np.float64]) -> Rows:
        found = mirror.query(planes, hierarchy=hierarchy)
        return found.compress(mirror.traits[found] & CASTS != 0)

    if not (np.isfinite(maps).all() and np.linalg.slogdet(maps).sign.all()):
        yield within(np.zeros((0, 4)))
        return
    for matrix in maps.transpose(0, 2, 1):
        lit = planes_of(matrix, position, _WHOLE, _WHOLE)
        if len(found := within(lit)):
            volume = _volume(light, matrix, sight, mirror.index.boxes_of(found))
            found = within(np.concatenate([lit, volume.planes]))
            yield found[volume._keeps(mirror.index.boxes_of(found))] if volume._is_rounded else found
            # pygfx's cube faces are mirrored, so the filter at a seam reads from a quite different direction.
            for edge in _EDGES if len(maps) > 1 else ():
                yield within(planes_of(matrix, position, edge, _WHOLE))
                yield within(planes_of(matrix, position, _WHOLE, edge))


def _volume(
    light: Any, matrix: NDArray[np.float64], sight: Sight, boxes: NDArray[np.float32]
) -> ShadowVolume:
    """It has room for the filter, the bias and the map's rounding, at the farthest of the boxes."""
    x, y, z, w = matrix
    position, sideways = light.world.position, _FILTER / min(np.linalg.norm(x[:3]), np.linalg.norm(y[:3]))
    depth_error = GPU_ROUNDING + max(-light.shadow.bias, 0)
    reach = float(np.linalg.norm(np.abs(boxes - position).max(axis=(0, 1))))
    away = float(np.abs(position).sum())
    if not w[:3].any():
        margin = sideways + depth_error / np.linalg.norm(z[:3]) + GPU_ROUNDING * (reach + away)
        return shadow_volume(sight.view, direction=z[:3], margin=margin)
    limit = (
        light.distance if isinstance(light, gfx.PointLight | gfx.SpotLight) and light.distance > 0 else np.inf
    )
    reach, near = min(reach, limit), max(abs(z @ (*position, 1)) - GPU_ROUNDING * away, 1e-9)
    margin = reach * (sideways + (depth_error * reach + GPU_ROUNDING * away) / near)
    return shadow_volume(sight.view, position=position, range=limit, margin=min(margin, 1e30))
