"""The bounds of skinned and morphed models, and their poses as the GPU reads them.

A skinned vertex is a weighted mean of the places that its joints would take it to, so it lies in the box
round those joints' boxes. A skin's own matrix is only a shift to the middle of that box, and a mirror if the
skin is inside out. So its joints' matrices are small enough for float32, and no matrix is ever inverted.
"""

import math
from typing import Any

from sightcull._kernels.arrays import Int32s, Int64s, Table32, Table64, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.gather import Instances, write_placement
from sightcull._kernels.marks import with_matrix, with_number
from sightcull._kernels.node_layout import MIRRORED, NONE, Resolved
from sightcull._kernels.placing import box_at, is_mirrored, span, times, write_matrix
from sightcull._kernels.rig_layout import Bones, Deformers, Fours, Roles
from sightcull._kernels.rig_sampling import row_of
from sightcull._kernels.shadow_layout import Castings, Found

_NO_BOX = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@helper
def _matrix_at(at: Any) -> Any:
    return (
        (at[0, 0], at[0, 1], at[0, 2], at[0, 3]),
        (at[1, 0], at[1, 1], at[1, 2], at[1, 3]),
        (at[2, 0], at[2, 1], at[2, 2], at[2, 3]),
    )


@helper
def _skin_matrix(deformer: Any, joint: int, joints: Any, bones: Any, resolved: Any) -> Any:
    """In world space. For a joint that is not in the tree an ancestor stands in, or at last the model."""
    while joint != NONE:
        row, bone = row_of(resolved, joints[deformer.first_joint + joint]), bones[deformer.first_bone + joint]
        if row and resolved[row].in_tree:
            return times(resolved[row].world, _matrix_at(bone.inverse_bind))
        joint = int64(bone.above)
    return _matrix_at(resolved[deformer.row].world)


@helper
def _plus(a: Any, b: Any) -> Any:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5]


@helper
def _morph_reach(deformer: Any, reaches: Any, weights: Any, bounds: Any, rounding: float) -> Any:
    """The least and the most that all targets together add to any vertex."""
    total, size = _NO_BOX, 0.0
    for target in range(deformer.targets):
        w = weights[deformer.first_weight + (target >> 2)].value[target & 3]
        box, low, high = reaches[deformer.first_reach + target].box, 3 * (w < 0), 3 * (w >= 0)
        least, most = (box[low], box[low + 1], box[low + 2]), (box[high], box[high + 1], box[high + 2])
        total = _plus(
            total, (least[0] * w, least[1] * w, least[2] * w, most[0] * w, most[1] * w, most[2] * w)
        )
        for k in range(6):
            size = max(size, abs(box[k] * w), abs(total[k]), abs(bounds[k]))
    error = size * rounding * deformer.targets / 4  # each target rounds its weight, a product and a sum
    return _plus(total, (-error, -error, -error, error, error, error))


@helper
def _widened(extent: Any, row: Any, box: Any) -> Any:
    """Takes in a box along one axis. `extent` is a min, a max, and the largest sum that the GPU rounds."""
    low, high, size = row[3], row[3], 0.0
    for weight, least, most in ((row[0], box[0], box[3]), (row[1], box[1], box[4]), (row[2], box[2], box[5])):
        a, b = weight * least, weight * most
        low, high, size = low + min(a, b), high + max(a, b), size + max(abs(a), abs(b))
    if not size + abs(row[3]) < math.inf:
        return -math.inf, math.inf, math.inf
    return min(extent[0], low), max(extent[1], high), max(extent[2], size)


@helper
def _place_skin(deformer: Any, reach: Any, joints: Any, bones: Any, resolved: Any, rounding: float) -> None:
    x = y = z = (math.inf, -math.inf, 0.0)
    vote = 0.0
    for joint in range(int64(deformer.bones)):
        bone = bones[deformer.first_bone + joint]
        if bone.share:
            matrix, box = (
                _skin_matrix(deformer, joint, joints, bones, resolved),
                _plus(box_at(bone.box), reach),
            )
            x, y, z = _widened(x, matrix[0], box), _widened(y, matrix[1], box), _widened(z, matrix[2], box)
            a, b, c = matrix
            vote += bone.share * (int64(is_mirrored((b, a, c))) - int64(is_mirrored(matrix)))
    facing = -1.0 if vote < 0 else 1.0
    write_matrix(deformer.matrix, ((facing, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)))
    for axis, (low, high, size) in enumerate((x, y, z)):
        half = (high - low) * 0.5
        half += 2 * rounding * (size + half)
        deformer.matrix[axis, 3] = (low + high) * 0.5 if half < math.inf else 0.0
        deformer.box[axis], deformer.box[axis + 3] = -half, half


@helper
def has_moved(deformer: Any, joints: Any, resolved: Any, roles: Any, stamp: int) -> Any:
    moved, joint = roles[deformer.row].stamp == stamp, 0
    while not moved and joint < deformer.bones:
        row = row_of(resolved, joints[deformer.first_joint + joint])
        moved, joint = row != 0 and roles[row].stamp == stamp, joint + 1
    return moved


@helper
def write_bounds(deformer: Any, skins: Any, nodes: Any, bounds: Any) -> None:
    """Fill in a drawn model's matrix and box, and write its world box to its row of `boxes`."""
    (joints, bones, reaches, weights), (authored, resolved, _) = skins, nodes
    shapes, custom_bounds, rounding, boxes = bounds
    row = int64(deformer.row)
    node, result = authored[row], resolved[row]
    world, unposed = _matrix_at(result.world), shapes[node.look].bounds
    reach = _morph_reach(deformer, reaches, weights, unposed, rounding)
    if deformer.bones:
        _place_skin(deformer, reach, joints, bones, resolved, rounding)
    else:
        write_matrix(deformer.matrix, world)
        for k, side in enumerate(_plus(box_at(unposed), reach)):
            deformer.box[k] = side
    matrix, box = _matrix_at(deformer.matrix), box_at(deformer.box)
    result.batch = result.batch & ~MIRRORED | MIRRORED * is_mirrored(matrix)
    if node.has_custom_bounds:
        matrix, box = world, box_at(custom_bounds[row])
    for axis in range(3):
        low, high = span(matrix[axis], box, 0.0, rounding)
        own = world[axis]  # the margin is in the node's space, even where the skin is not
        margin = (abs(own[0]) + abs(own[1]) + abs(own[2])) * node.bounds_margin if node.bounds_margin else 0.0
        margin = margin if margin < math.inf else math.inf
        boxes[row, axis], boxes[row, axis + 3] = low - margin, high + margin


@kernel
def write_poses(
    resolved: Resolved,
    roles: Roles,
    deformers: Deformers,
    joints: Int64s,
    bones: Bones,
    weights: Fours,
    rows: Int32s,
    instances: Instances,
    boxes: Table64,
    poses: Table32,
) -> None:
    """For the drawn models at `rows`, place the instances, and write their boxes and their runs of poses."""
    at = 0
    for i in range(len(rows)):
        deformer = deformers[roles[rows[i]].deformer]
        own = deformer.matrix
        write_placement(instances[i], own)
        for k in range(6):
            boxes[i, k] = deformer.box[k]
        for joint in range(int64(deformer.bones)):
            matrix = _skin_matrix(deformer, joint, joints, bones, resolved)
            for axis in range(3):
                (a, b, c, d), sign = matrix[axis], own[axis, axis]
                poses[at, 0], poses[at, 1], poses[at, 2] = a * sign, b * sign, c * sign
                poses[at, 3] = (d - own[axis, 3]) * sign
                at += 1
        for four in range((deformer.targets + 3) >> 2):
            for k in range(4):
                wanted = four * 4 + k < deformer.targets
                poses[at, k] = weights[deformer.first_weight + four].value[k] if wanted else 0.0
            at += 1


@kernel
def mark_poses(
    resolved: Resolved,
    roles: Roles,
    deformers: Deformers,
    joints: Int64s,
    bones: Bones,
    weights: Fours,
    castings: Castings,
    found: Found,
) -> None:
    """Add to the marks of posed casters all that `write_poses` reads."""
    for i in range(len(found)):
        caster = found[i]
        if castings[caster.code].posed:
            deformer, mark = deformers[roles[caster.row].deformer], caster.mark
            for joint in range(int64(deformer.bones)):
                mark = with_matrix(mark, _skin_matrix(deformer, joint, joints, bones, resolved))
            for target in range(int64(deformer.targets)):
                mark = with_number(mark, weights[deformer.first_weight + (target >> 2)].value[target & 3])
            caster.mark = mark
