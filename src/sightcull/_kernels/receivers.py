"""Whether a light shines on anything that can be seen."""

from typing import Any

from sightcull._kernels.arrays import Bools, Table32, Table64In
from sightcull._kernels.cells import is_empty
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.depth_layout import DepthState
from sightcull._kernels.depth_test import is_hidden
from sightcull._kernels.lamp_layout import Lamps
from sightcull._kernels.shadow_faces import describe_lamp
from sightcull._kernels.shadow_hull import (
    SLACK,
    faces_touched,
    in_reach,
    margin_at,
    normal_of,
    triple,
    widened,
)
from sightcull._kernels.shadow_layout import Volumes


@helper
def _cut(low: float, high: float, normal: float, spare: float) -> Any:
    """A box's range on one axis, less what is outside a plane. Its innermost corner is `spare` inside."""
    if normal > 0:
        return max(low, high - spare / normal), high
    return low, min(high, low - spare / normal) if normal < 0 else high


@helper
def _within_range(volume: Any, box: Any, margin: float) -> Any:
    (x, y, z), reach = triple(volume.position), volume.range + margin
    low = max(box[0], x - reach), max(box[1], y - reach), max(box[2], z - reach)
    return low[0], low[1], low[2], min(box[3], x + reach), min(box[4], y + reach), min(box[5], z + reach)


@helper
def _lit_part(volume: Any, frustum: Any, box: Any, margin: float) -> Any:
    """Whether a box may be lit in view, and a box round that part. A floor touches the frustum and most of a
    lamp's faces, but seldom in one place.
    """
    part = _within_range(volume, box, margin)
    if is_empty(part) or not in_reach(volume, box, margin):
        return False, part
    x0, y0, z0, x1, y1, z1 = part
    for i in range(len(frustum)):
        a, b, c = normal_of(frustum, i)
        x, y, z = max(a * x0, a * x1), max(b * y0, b * y1), max(c * z0, c * z1)
        spare = x + y + z + frustum[i, 3] + margin + SLACK * (abs(x) + abs(y) + abs(z))
        if spare < 0:
            return False, part
        (x0, x1), (y0, y1), (z0, z1) = _cut(x0, x1, a, spare), _cut(y0, y1, b, spare), _cut(z0, z1, c, spare)
    part = x0, y0, z0, x1, y1, z1
    return in_reach(volume, part, margin), part


@kernel
def faces_received(
    volumes: Volumes, faces: int, frustum: Table64In, boxes: Table32, depth: DepthState
) -> int:
    """Those of a volume's `faces` that shine on a visible part of one of the boxes."""
    volume, received = volumes[0], 0
    for i in range(len(boxes)):
        if received == faces:
            break
        box = widened(boxes[i])
        if is_empty(_within_range(volume, box, volume.margin + volume.spread * min(volume.range, 1e30))):
            continue
        margin = margin_at(volume, box)
        if faces_touched(volume, faces & ~received, box, margin):
            is_lit, part = _lit_part(volume, frustum, box, margin)
            touched = faces_touched(volume, faces & ~received, part, margin) if is_lit else 0
            if touched and not is_hidden(depth, part):
                received |= touched
    return received


@kernel
def find_occluded(
    lamps: Lamps, volumes: Volumes, frustum: Table64In, boxes: Table32, depth: DepthState, occluded: Bools
) -> None:
    """A lamp is occluded if it lights no visible part of any of the boxes."""
    volume = volumes[0]
    for place in range(len(lamps)):
        describe_lamp(volume, lamps[place], 0.0)
        everything = (-1e300, -1e300, -1e300, 1e300, 1e300, 1e300)
        i = len(boxes) if is_hidden(depth, _within_range(volume, everything, volume.margin)) else 0
        while i < len(boxes):
            is_lit, part = _lit_part(volume, frustum, widened(boxes[i]), volume.margin)
            if is_lit and not is_hidden(depth, part):
                break
            i += 1
        occluded[place] = i == len(boxes)
