"""From the rows near a light to its casters, and whether a set that was kept still has the same ones."""

from typing import Any

import numpy as np

from sightcull._kernels.arrays import Int32s, Int64s, Table32, Table64In, Words, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.marks import with_matrix, with_number, with_word
from sightcull._kernels.node_layout import LOOK_SHIFT, NO_SHADOW, NONE, TRANSLUCENT, Authored, Resolved
from sightcull._kernels.prefetch import AHEAD, prefetch
from sightcull._kernels.shadow_hull import SLACK, in_reach, margin_at, normal_of, touches, triple
from sightcull._kernels.shadow_layout import FACES, SIDES, Castings, Found, Volumes

_NO_MARK = np.uint64(0)


@helper
def _widened(at: Any) -> Any:
    wide = np.float64
    return wide(at[0]), wide(at[1]), wide(at[2]), wide(at[3]), wide(at[4]), wide(at[5])


@helper
def _holds(volume: Any, box: Any, margin: float) -> Any:
    return in_reach(volume, box, margin) and touches(volume.hull, volume.hull_count, box, margin)


@helper
def _faces_touched(volume: Any, wanted: int, box: Any, margin: float) -> int:
    faces = 0
    for face in range(volume.face_count):
        if wanted >> face & 1 and touches(volume.sides[face], SIDES, box, margin):
            faces |= 1 << face
    return faces


@helper
def _cut(low: float, high: float, normal: float, spare: float) -> Any:
    """A box's range on one axis, less what is outside a plane. Its innermost corner is `spare` inside."""
    return (max(low, high - spare / normal) if normal > 0 else low), (
        min(high, low - spare / normal) if normal < 0 else high
    )


@helper
def _faces_received(volume: Any, wanted: int, frustum: Any, box: Any, margin: float) -> int:
    """A floor touches the frustum and most faces, but seldom in one place. So its box is cut down first."""
    if not _faces_touched(volume, wanted, box, margin):
        return 0
    (x, y, z), reach = triple(volume.position), volume.range + margin
    x0, y0, z0 = max(box[0], x - reach), max(box[1], y - reach), max(box[2], z - reach)
    x1, y1, z1 = min(box[3], x + reach), min(box[4], y + reach), min(box[5], z + reach)
    for i in range(len(frustum)):
        a, b, c = normal_of(frustum, i)
        x, y, z = max(a * x0, a * x1), max(b * y0, b * y1), max(c * z0, c * z1)
        spare = x + y + z + frustum[i, 3] + margin + SLACK * (abs(x) + abs(y) + abs(z))
        if spare < 0:
            return 0
        (x0, x1), (y0, y1), (z0, z1) = _cut(x0, x1, a, spare), _cut(y0, y1, b, spare), _cut(z0, z1, c, spare)
    seen = x0, y0, z0, x1, y1, z1
    return _faces_touched(volume, wanted, seen, margin) if in_reach(volume, seen, margin) else 0


@kernel
def select(
    authored: Authored,
    resolved: Resolved,
    rows: Int32s,
    boxes: Table32,
    volumes: Volumes,
    frustum: Table64In,
    faces: int,
    camera_layers: int,
    caster_layers: int,
    castings: Castings,
    cull: int,
    codes: Int32s,
    found: Found,
) -> tuple[int, int, int]:
    """Write the casters among `rows`, and those of their codes that this cull has yet to check.

    Returns both counts, and those of `faces` that shine on some object in the frustum.
    """
    volume, count, code_count, received = volumes[0], 0, 0, 0
    for i in range(len(rows)):
        coming = rows[min(i + AHEAD, len(rows) - 1)]
        prefetch(resolved, coming)
        prefetch(authored, coming)
        box, node, own = _widened(boxes[i]), resolved[rows[i]], authored[rows[i]]
        margin = margin_at(volume, box)
        if not (node.layers & camera_layers and _holds(volume, box, margin)):
            continue
        if received != faces and len(frustum):
            received |= _faces_received(volume, faces & ~received, frustum, box, margin)
        if own.flags & NO_SHADOW or not node.layers & caster_layers:
            continue
        caster, code = found[count], node.batch >> LOOK_SHIFT << 1 | node.batch & TRANSLUCENT
        caster.row, caster.code, caster.faces = rows[i], code, _faces_touched(volume, faces, box, 0.0)
        for k in range(6):
            caster.box[k] = boxes[i, k]
        mark = with_number(with_number(with_word(_NO_MARK, node.color >> 24), own.size[0]), own.size[1])
        caster.mark = with_matrix(mark, node.world)
        count += 1
        if castings[code].checked != cull:
            castings[code].checked, codes[code_count] = cull, code
            code_count += 1
    return count, code_count, received


@kernel
def finish(resolved: Resolved, castings: Castings, faces: int, found: Found, ids: Int64s, sums: Words) -> int:
    """Keep those that do cast into one of `faces`, and count them. Write their ids, and each face's sum."""
    count = 0
    for face in range(FACES):
        sums[face] = 0
    for i in range(len(found)):
        casting = castings[found[i].code]
        if casting.kind != NONE and found[i].faces & faces:
            found[count] = found[i]
            caster = found[count]
            caster.mark = with_word(caster.mark, casting.salt)
            ids[count] = int64(resolved[caster.row].generation) << 32 | caster.row
            count += 1
            for face in range(FACES):
                sums[face] += caster.mark * np.uint64(caster.faces >> face & 1)
    return count


@kernel
def sum_within(volumes: Volumes, casters: Found, face: int) -> int:
    """The sum of the marks of a face's casters whose boxes are in a volume."""
    total: Any = _NO_MARK
    for i in range(len(casters)):
        if casters[i].faces >> face & 1:
            box = _widened(casters[i].box)
            if _holds(volumes[0], box, margin_at(volumes[0], box)):
                total += casters[i].mark
    return total  # type: ignore[no-any-return]


@kernel
def take_face(found: Found, castings: Castings, face: int, taken: Found, keys: Int64s) -> int:
    """Copy one face's casters, write `kind << 32 | row` for each, and count them."""
    count = 0
    for i in range(len(found)):
        if found[i].faces >> face & 1:
            taken[count], keys[count] = found[i], int64(castings[found[i].code].kind) << 32 | found[i].row
            count += 1
    return count
