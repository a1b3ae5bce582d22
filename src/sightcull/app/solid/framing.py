"""A camera that shows what is worth seeing of a 3D scene."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from sightcull.geometry.transforms import look_axes
from sightcull.geometry.vectors import Vec3
from sightcull.scene.camera import Camera3D
from sightcull.scene.extents import Extents

_FOV_Y = 0.7
_FILL = 0.9  # of the picture's width or height
_FROM = Vec3(0.55, 0.45, 1.0)  # the front, a little from the right and above
# `near` as a share of the distance to the subject. Less would flicker in OpenGL's depth buffer.
NEAR_SHARE = 0.01
# A ground plane or sky dome is left out of the framing if it has under this share of the triangles and
# would shrink the rest by more than this factor.
_BACKDROP_TRIANGLES, _BACKDROP_SHRINKING = 0.05, 4


def subject_box(parts: Extents) -> NDArray[np.float64]:
    """The min and max corners of what is worth looking at. They are never the same point."""
    if not len(parts.boxes):
        return np.array([[-0.5] * 3, [0.5] * 3])
    sizes = np.linalg.norm(parts.boxes[:, 1] - parts.boxes[:, 0], axis=1)
    order = sizes.argsort(kind="stable")
    lows, highs = np.minimum.accumulate(parts.boxes[order, 0]), np.maximum.accumulate(parts.boxes[order, 1])
    spans, triangles = np.linalg.norm(highs - lows, axis=1), parts.triangles[order].cumsum()
    without_backdrop = np.flatnonzero(
        (spans[:-1] * _BACKDROP_SHRINKING < sizes[order[1:]])
        & (triangles[:-1] > triangles[-1] * (1 - _BACKDROP_TRIANGLES))
    )
    last = without_backdrop[0] if len(without_backdrop) else -1
    box = np.array([lows[last], highs[last]])
    reach = abs(box).max()
    return box if spans[last] > 1e-9 * reach else box + np.array([[-0.5], [0.5]]) * max(1, 1e-9 * reach)


def framing_camera(box: NDArray[np.float64], size: tuple[int, int]) -> Camera3D:
    """A camera, in no scene, that just holds `box` in a picture of `size`."""
    centre, edges = Vec3(*box.mean(axis=0)), box[1] - box[0]
    if edges[0] < 0.1 * min(edges[1:]):  # a flat thing that faces sideways
        axes = np.array(look_axes(Vec3(_FROM.z, _FROM.y, _FROM.x), Vec3(), (0, 1, 0)))
    else:
        axes = np.array(look_axes(_FROM, Vec3(), (0, 1, 0)))
    corners = (np.array(list(itertools.product(*box.T))) - centre) @ axes.T
    slope_y = math.tan(_FOV_Y / 2) * _FILL
    needed = abs(corners[:, :2]) / (slope_y * size[0] / size[1], slope_y) + corners[:, 2:]
    distance = float(max(needed.max(), corners[:, 2].max() * (1 + 4 * NEAR_SHARE)))
    eye = centre + axes[2] * distance
    camera = Camera3D(position=eye, fov_y=_FOV_Y, near=distance * NEAR_SHARE, far=math.inf)
    camera.look_at(centre)
    return camera
