"""The convex hull of a view and a light, and the ball and cone that a light reaches."""

import math
from typing import Any

import numpy as np

from sightcull._kernels.arrays import Bools, Table64, Table64In
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.shadow_layout import SIDES, Volumes

# Planes and radii grow by this share of the numbers that made them, so that rounding can only keep more.
SLACK = 2.0**-44


@helper
def triple(at: Any) -> Any:
    return at[0], at[1], at[2]


@helper
def widened(box: Any) -> Any:
    wide = np.float64
    return wide(box[0]), wide(box[1]), wide(box[2]), wide(box[3]), wide(box[4]), wide(box[5])


@helper
def dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Any, b: Any) -> Any:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def scaled(a: Any, factor: float) -> Any:
    return a[0] * factor, a[1] * factor, a[2] * factor


@helper
def length(a: Any) -> Any:
    return math.sqrt(dot(a, a))


@helper
def size_of(a: Any) -> Any:
    return abs(a[0]) + abs(a[1]) + abs(a[2])


@helper
def normal_of(planes: Any, i: int) -> Any:
    return planes[i, 0], planes[i, 1], planes[i, 2]


@helper
def write_plane(planes: Any, i: int, normal: Any, offset: float) -> None:
    planes[i, 0], planes[i, 1], planes[i, 2] = normal
    planes[i, 3] = offset


@helper
def _side(frustum: Any, i: int, light: Any, weight: float) -> Any:
    """A plane that has been given its slack, and the light's side of it."""
    normal, offset = (0.0, 0.0, 0.0), 1.0  # the plane at infinity closes a view that has no far plane
    if i < len(frustum):
        normal, offset = normal_of(frustum, i), frustum[i, 3]
    slack = SLACK * (abs(offset) + size_of(light) * weight)
    return normal, offset + slack, dot(normal, light) + offset * weight


@helper
def write_hull(frustum: Any, light: Any, weight: float, hull: Any) -> Any:
    """For a lamp's position and a `weight` of 1, or the way to a sun and 0. Returns the number of planes
    through the light, which come first, and of all.

    With d a plane applied to the light, it has each plane that has the light inside, and |dB| A + |dA| B for
    each such A and each other B. That passes through the light and the edge of A and B. Being a sum of the
    volume's own planes, it holds the volume however it is rounded, so no case needs a threshold. Faces that
    share no edge give planes that cut nothing off the hull, so which faces do is not needed either.
    """
    count = 0
    for inner in range(len(frustum) + 1):
        a, a_offset, inside = _side(frustum, inner, light, weight)
        for outer in range(len(frustum)):
            b, b_offset, outside = _side(frustum, outer, light, weight)
            if inside >= 0 and outside < 0:
                share = inside / (inside - outside)
                (x, y, z), (u, v, w) = scaled(a, 1 - share), scaled(b, share)
                normal, offset = (x + u, y + v, z + w), a_offset * (1 - share) + b_offset * share
                # Parallel faces cancel, to a direction that is all rounding. Leaving it out keeps more.
                size = length(normal)
                if size > 1e-9:
                    write_plane(hull, count, scaled(normal, 1 / size), offset / size)
                    count += 1
    edges = count
    for inner in range(len(frustum)):
        a, a_offset, inside = _side(frustum, inner, light, weight)
        if inside >= 0:
            write_plane(hull, count, a, a_offset)
            count += 1
    return edges, count


@helper
def _is_behind(volume: Any, normal: Any, offset: float) -> Any:
    axis = triple(volume.axis)
    along = dot(normal, axis)
    # The cosine of the least angle between the plane's normal and a ray of the light.
    best = 1.0 if along >= volume.cos else along * volume.cos + length(cross(normal, axis)) * volume.sin
    farthest_in = volume.range * (best + SLACK) if best > -SLACK else 0.0
    return dot(normal, triple(volume.position)) + offset + farthest_in + volume.margin < 0


@helper
def misses(volume: Any, frustum: Any) -> Any:
    """Whether a lamp's light is wholly outside one plane of a frustum, or beyond an edge or a corner."""
    x = y = z = w = 0.0
    for i in range(len(frustum)):
        normal, offset = normal_of(frustum, i), frustum[i, 3]
        if _is_behind(volume, normal, offset):
            return True
        out = max(-dot(normal, triple(volume.position)) - offset, 0.0)
        x, y, z, w = x + normal[0] * out, y + normal[1] * out, z + normal[2] * out, w + offset * out
    size = length((x, y, z))
    return size > 0 and _is_behind(volume, scaled((x, y, z), 1 / size), w / size)


@helper
def margin_at(volume: Any, box: Any) -> Any:
    if not volume.spread:
        return volume.margin
    x, y, z = triple(volume.position)
    corner = max(box[3] - x, x - box[0]), max(box[4] - y, y - box[1]), max(box[5] - z, z - box[2])
    return volume.margin + volume.spread * min(length(corner), volume.range)


@helper
def distance_to(volume: Any, box: Any) -> Any:
    x, y, z = triple(volume.position)
    return length(
        (max(box[0] - x, x - box[3], 0.0), max(box[1] - y, y - box[4], 0.0), max(box[2] - z, z - box[5], 0.0))
    )


@helper
def in_reach(volume: Any, box: Any, margin: float) -> Any:
    """It is exact for the ball. For the cone it takes the box's bounding sphere. NaN keeps the box."""
    if distance_to(volume, box) > volume.range + margin:
        return False
    if volume.cos <= -1:
        return True
    x, y, z = triple(volume.position)
    low, high = (box[0] - x, box[1] - y, box[2] - z), (box[3] - x, box[4] - y, box[5] - z)
    centre = low[0] / 2 + high[0] / 2, low[1] / 2 + high[1] / 2, low[2] / 2 + high[2] / 2
    radius = length((high[0] - centre[0], high[1] - centre[1], high[2] - centre[2])) + margin
    along, across = dot(centre, triple(volume.axis)), length(cross(centre, triple(volume.axis)))
    beside, ahead = across * volume.cos - along * volume.sin, along * volume.cos + across * volume.sin
    return not (beside > 0 and (beside if ahead >= 0 else length(centre)) > radius + SLACK * size_of(centre))


@helper
def touches(planes: Any, count: int, box: Any, margin: float) -> Any:
    """Whether none of the first planes has a box wholly outside it."""
    i = 0
    while i < count:
        x, y, z = normal_of(planes, i)
        innermost = max(x * box[0], x * box[3]) + max(y * box[1], y * box[4]) + max(z * box[2], z * box[5])
        if innermost + planes[i, 3] + margin < 0:
            break
        i += 1
    return i == count


@helper
def faces_touched(volume: Any, wanted: int, box: Any, margin: float) -> int:
    faces = 0
    for face in range(volume.face_count):
        if wanted >> face & 1 and touches(volume.sides[face], SIDES, box, margin):
            faces |= 1 << face
    return faces


@kernel
def hull_of(volumes: Volumes, frustum: Table64In, is_sun: bool, hull: Table64) -> int:
    """Write the hull's planes and count them, or return -1 if the light misses the frustum."""
    volume = volumes[0]
    if is_sun:
        return int(write_hull(frustum, scaled(triple(volume.axis), -1.0), 0.0, hull)[1])
    return -1 if misses(volume, frustum) else write_hull(frustum, triple(volume.position), 1.0, hull)[1]


@kernel
def which_in_reach(volumes: Volumes, boxes: Table64In, kept: Bools) -> None:
    for i in range(len(boxes)):
        box = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3], boxes[i, 4], boxes[i, 5]
        kept[i] = in_reach(volumes[0], box, volumes[0].margin)
