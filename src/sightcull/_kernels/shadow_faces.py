"""Setting up the volume of a lamp or a cascade, and finding which of a lamp's faces a view can need."""

import math
from typing import Any

from sightcull._kernels.arrays import Table64, Table64In
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.lamp_layout import Lamps
from sightcull._kernels.shadow_hull import (
    SLACK,
    dot,
    normal_of,
    scaled,
    size_of,
    triple,
    write_hull,
    write_plane,
)
from sightcull._kernels.shadow_layout import SIDES, Volumes

# The GPU takes a cone's cosine in float32, and sums a distance from the eye's.
ANGLE_SLACK = 2e-3
RANGE_SLACK = 1e-3
# The angle from a lamp's axis to the nearest corner of the face behind it.
_TO_THE_BACK_FACE = math.pi - math.atan(math.sqrt(2))
_BACK_FACE = 1


@helper
def describe_lamp(volume: Any, lamp: Any, spread: float) -> None:
    half_angle = min(lamp.half_angle + ANGLE_SLACK, math.pi)
    for k in range(3):
        volume.position[k], volume.axis[k] = lamp.position[k], -lamp.axes[2, k]
    volume.range, volume.spread = lamp.range * (1 + RANGE_SLACK), spread
    volume.cos, volume.sin = math.cos(half_angle), math.sin(half_angle)
    volume.margin = SLACK * size_of(triple(lamp.position)) + lamp.range * 2.0**-16


@helper
def _face_axis(lamp: Any, face_axes: Any, row: int) -> Any:
    local, axes = normal_of(face_axes, row), lamp.axes
    return (
        dot(local, (axes[0, 0], axes[1, 0], axes[2, 0])),
        dot(local, (axes[0, 1], axes[1, 1], axes[2, 1])),
        dot(local, (axes[0, 2], axes[1, 2], axes[2, 2])),
    )


@helper
def _add_line(lines: Any, count: int, normal: Any, axes: Any, extra: float) -> int:
    """Rays of a face are `u * right + v * up - back`. A line keeps those with `normal . ray + extra >= 0`."""
    right, up, back = axes
    write_plane(lines, count, (dot(normal, right), dot(normal, up), extra - dot(normal, back)), 0.0)
    return count + 1


@helper
def _leave_room(lines: Any, count: int) -> Any:
    """Whether some (u, v) is kept by all lines. If so, one is on a line, as they enclose a bounded area."""
    for i in range(count):
        a, b, c = normal_of(lines, i)
        square = a * a + b * b
        if square > 1e-20:
            u, v, low, high = -a * c / square, -b * c / square, -math.inf, math.inf
            for k in range(count):
                p, q, r = normal_of(lines, k)
                slope, value = q * a - p * b, p * u + q * v + r + 1e-9
                if slope > 0:
                    low = max(low, -value / slope)
                elif slope < 0:
                    high = min(high, -value / slope)
                elif value < 0:
                    low, high = math.inf, -math.inf
            if low <= high:
                return True
    return False


@helper
def _face_reaches(volume: Any, edges: int, axes: Any, tangent: float, lines: Any) -> Any:
    """Whether a ray of the face can meet the frustum within the lamp's range."""
    longest, count = math.sqrt(1 + 2 * tangent * tangent), 4
    for i, (a, b) in enumerate(((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0))):
        write_plane(lines, i, (a, b, tangent), 0.0)
    grown = volume.spread * longest
    for i in range(edges):
        count = _add_line(lines, count, normal_of(volume.hull, i), axes, grown)
    for i in range(volume.outer_count):
        share = volume.outer[i, 3] / (volume.range * (1 + volume.spread))
        count = _add_line(lines, count, normal_of(volume.outer, i), axes, grown + share)
    return _leave_room(lines, count)


@helper
def _copy_planes(source: Any, count: int, margin: float, bounds: Any, start: int) -> int:
    for i in range(count):
        write_plane(bounds, start + i, normal_of(source, i), source[i, 3] + margin)
    return start + count


@kernel
def set_up_lamp(
    lamps: Lamps,
    place: int,
    face_axes: Table64In,
    tangent: float,
    spread: float,
    frustum: Table64In,
    volumes: Volumes,
    bounds: Table64,
) -> tuple[int, int]:
    """`face_axes` has three rows for each face. An empty `frustum` asks for the lamp's whole volume.

    Writes planes round the volume for an index. Returns their number, and a bit for each face that it needs.
    """
    lamp, volume, faces = lamps[place], volumes[0], 0
    describe_lamp(volume, lamp, spread)
    position, volume.face_count = triple(lamp.position), len(face_axes) // 3
    edges, volume.hull_count = write_hull(frustum, position, 1.0, volume.hull)
    volume.outer_count = 0
    for i in range(len(frustum)):
        side = dot(normal_of(frustum, i), position) + frustum[i, 3] + volume.margin
        write_plane(volume.outer, volume.outer_count, normal_of(frustum, i), side)
        volume.outer_count += side < 0
    for face in range(volume.face_count):
        right, up = _face_axis(lamp, face_axes, 3 * face), _face_axis(lamp, face_axes, 3 * face + 1)
        back, sides = _face_axis(lamp, face_axes, 3 * face + 2), volume.sides[face]
        for i, (x, y, z) in enumerate((right, scaled(right, -1.0), up, scaled(up, -1.0))):
            normal = x - back[0] * tangent, y - back[1] * tangent, z - back[2] * tangent
            normal = scaled(normal, 1 / math.hypot(1.0, tangent))
            write_plane(sides, i, normal, volume.margin - dot(normal, position))
        write_plane(sides, 4, scaled(back, -1.0), volume.margin + dot(back, position))
        lit = face != _BACK_FACE or lamp.half_angle + ANGLE_SLACK + 2 * spread > _TO_THE_BACK_FACE
        if lit and _face_reaches(volume, edges, (right, up, back), tangent, bounds):
            faces |= 1 << face
    widest = 2 * volume.margin + spread * volume.range
    count = _copy_planes(volume.hull, volume.hull_count, widest, bounds, 0)
    for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)):
        write_plane(bounds, count, axis, volume.range + widest - dot(axis, position))
        write_plane(bounds, count + 1, scaled(axis, -1.0), volume.range + widest + dot(axis, position))
        count += 2
    return _copy_planes(
        volume.sides[0], SIDES * (volume.face_count == 1), volume.margin, bounds, count
    ), faces


@kernel
def set_up_cascade(
    box: Table64In, margin: float, frustum: Table64In, volumes: Volumes, bounds: Table64
) -> int:
    """The same for a cascade. `box` has the planes of its projection, of which the near one is left out."""
    volume, towards_sun = volumes[0], normal_of(box, 5)
    for k in range(3):
        volume.position[k], volume.axis[k] = 0.0, -towards_sun[k]
    volume.range, volume.cos, volume.sin, volume.margin, volume.spread = math.inf, -1.0, 0.0, margin, 0.0
    volume.hull_count, volume.face_count = write_hull(frustum, towards_sun, 0.0, volume.hull)[1], 1
    volume.outer_count = 0
    _copy_planes(box, 4, 0.0, volume.sides[0], 0)
    write_plane(volume.sides[0], 4, towards_sun, box[5, 3])
    count = _copy_planes(volume.hull, volume.hull_count, margin * (1 + 1e-6), bounds, 0)
    return _copy_planes(volume.sides[0], SIDES, margin * 1e-6, bounds, count)
