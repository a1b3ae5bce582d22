"""From the rows near a light to its casters, and whether a set that was kept still has the same ones."""

from typing import Any

import numpy as np

from sightcull._kernels.arrays import Bools, Int32s, Int64s, Table32, Words, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.marks import with_matrix, with_number, with_word
from sightcull._kernels.node_layout import LOOK_SHIFT, NO_SHADOW, NONE, TRANSLUCENT, Authored, Resolved
from sightcull._kernels.prefetch import AHEAD, prefetch
from sightcull._kernels.shadow_hull import (
    distance_to,
    faces_touched,
    in_reach,
    margin_at,
    normal_of,
    touches,
    triple,
    widened,
)
from sightcull._kernels.shadow_layout import FACES, Castings, Found, Volumes

_NO_MARK = np.uint64(0)


@helper
def _shades_within_range(volume: Any, box: Any, margin: float) -> Any:
    """False if its shadow has ended before it gets to the far side of a plane that the lamp is outside."""
    nearest, i = distance_to(volume, box) - margin, 0
    x, y, z = triple(volume.position)
    while i < volume.outer_count and nearest > 0:
        a, b, c = normal_of(volume.outer, i)
        towards = max(a * (box[0] - x), a * (box[3] - x)) + max(b * (box[1] - y), b * (box[4] - y))
        towards += max(c * (box[2] - z), c * (box[5] - z)) + margin
        if volume.outer[i, 3] + towards * volume.range / nearest < 0:
            return False
        i += 1
    return True


@helper
def _holds(volume: Any, box: Any, margin: float) -> Any:
    if not (in_reach(volume, box, margin) and touches(volume.hull, volume.hull_count, box, margin)):
        return False
    return _shades_within_range(volume, box, margin)


@kernel
def select(
    authored: Authored,
    resolved: Resolved,
    rows: Int32s,
    boxes: Table32,
    volumes: Volumes,
    faces: int,
    camera_layers: int,
    caster_layers: int,
    castings: Castings,
    cull: int,
    codes: Int32s,
    found: Found,
) -> tuple[int, int]:
    """Write the casters among `rows`, and those of their codes that this cull has not checked. Count both."""
    volume, count, code_count = volumes[0], 0, 0
    for i in range(len(rows)):
        coming = rows[min(i + AHEAD, len(rows) - 1)]
        prefetch(resolved, coming)
        prefetch(authored, coming)
        box, node, own = widened(boxes[i]), resolved[rows[i]], authored[rows[i]]
        margin = margin_at(volume, box)
        touched = faces_touched(volume, faces, box, 0.0) if _holds(volume, box, margin) else 0
        if (
            not (touched and node.layers & camera_layers and node.layers & caster_layers)
            or own.flags & NO_SHADOW
        ):
            continue
        caster, code = found[count], node.batch >> LOOK_SHIFT << 1 | node.batch & TRANSLUCENT
        caster.row, caster.code, caster.faces = rows[i], code, touched
        for k in range(6):
            caster.box[k] = boxes[i, k]
        mark = with_number(with_number(with_word(_NO_MARK, node.color >> 24), own.size[0]), own.size[1])
        caster.mark = with_matrix(mark, node.world)
        count += 1
        if castings[code].checked != cull:
            castings[code].checked, codes[code_count] = cull, code
            code_count += 1
    return count, code_count


@kernel
def finish(resolved: Resolved, castings: Castings, found: Found, ids: Int64s, sums: Words) -> int:
    """Keep those that do cast, and count them. Write their ids, and each face's sum."""
    count = 0
    for face in range(FACES):
        sums[face] = 0
    for i in range(len(found)):
        casting = castings[found[i].code]
        if casting.kind != NONE:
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
            box = widened(casters[i].box)
            if _holds(volumes[0], box, margin_at(volumes[0], box)):
                total += casters[i].mark
    return total  # type: ignore[no-any-return]


@kernel
def find_within(volumes: Volumes, faces: int, casters: Found, kept: Bools) -> None:
    """Write which casters are in a volume and in one of `faces`."""
    for i in range(len(casters)):
        box = widened(casters[i].box)
        kept[i] = casters[i].faces & faces != 0 and _holds(volumes[0], box, margin_at(volumes[0], box))


@kernel
def take_face(found: Found, castings: Castings, face: int, taken: Found, keys: Int64s) -> int:
    """Copy one face's casters, write `kind << 32 | row` for each, and count them."""
    count = 0
    for i in range(len(found)):
        if found[i].faces >> face & 1:
            taken[count], keys[count] = found[i], int64(castings[found[i].code].kind) << 32 | found[i].row
            count += 1
    return count
