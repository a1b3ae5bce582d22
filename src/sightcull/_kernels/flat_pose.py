"""World matrices of 2D nodes on demand, and the skinning of polygons."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import affine
from sightcull._kernels.arrays import Int32s, Int64sIn, Table64, Table64In, array_type, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.flat_layout import FlatLooks, Flats
from sightcull._kernels.node_layout import FLAT, NONE, ROW_MASK, Links
from sightcull._kernels.piece_layout import Parts

# The nodes between a polygon and its bones, parents first. `parent` is the row that it inherited from when
# the rig was made, and `above` that row's place in the rig. The first joint stands for all shared ancestors.
JOINT = np.dtype(
    [("matrix", np.float64, 6), ("row", np.int32), ("parent", np.int32), ("above", np.int32)], align=True
)
Joints: TypeAlias = Annotated[NDArray[np.void], array_type(JOINT)]


@helper
def inherits_from(nodes: Any, links: Any, looks: Any, row: int) -> int:
    node = nodes[row]
    free = node.kind & FLAT != 0 and affine.is_free(node, looks[node.look + 1])
    return NONE if free else int64(links[row].parent)


@helper
def _world(nodes: Any, links: Any, looks: Any, row: int) -> Any:
    world, angle = affine.IDENTITY, 0.0
    while row != NONE:
        if nodes[row].kind & FLAT:
            world, angle = affine.times(affine.own_matrix(nodes[row]), world), angle + nodes[row].rotation[0]
        row = inherits_from(nodes, links, looks, row)
    return (*world, angle)


@kernel
def world_of(nodes: Flats, links: Links, looks: FlatLooks, row: int) -> Any:
    """A node's matrix, and then the sum of its own and its ancestors' angles."""
    return _world(nodes, links, looks, row)


@kernel
def world_positions(nodes: Flats, links: Links, looks: FlatLooks, ids: Int64sIn, positions: Table64) -> None:
    for i in range(len(ids)):
        world = _world(nodes, links, looks, ids[i] & ROW_MASK)
        positions[i, 0], positions[i, 1] = world[2], world[5]


@kernel
def pose_joints(nodes: Flats, links: Links, looks: FlatLooks, joints: Joints) -> bool:
    """False if the tree has changed shape under the rig."""
    affine.put_matrix(joints[0].matrix, affine.IDENTITY)
    for i in range(1, len(joints)):
        joint = joints[i]
        if inherits_from(nodes, links, looks, int64(joint.row)) != joint.parent:
            return False
        above = affine.matrix_at(joints[joint.above].matrix)
        affine.put_matrix(joint.matrix, affine.times(above, affine.local_matrix(nodes[joint.row])))
    return True


@kernel
def skin(
    joints: Joints,
    own: int,
    bones: Int32s,
    binds: Table64In,
    weights: Table64In,
    rest: Table64In,
    corners: Int64sIn,
    posed: Table64,
    parts: Parts,
) -> tuple[float, float, float, float]:
    """Pose the points and write the triangles. Returns the rectangle around them.

    `own` and `bones` are places among the joints. A bone that is NONE, or has overflowed, moves nothing.
    """
    for v in range(len(rest)):
        posed[v, 0], posed[v, 1] = rest[v, 0], rest[v, 1]
    into_own = affine.inverse(affine.matrix_at(joints[own].matrix))
    for b in range(len(bones)):
        if bones[b] != NONE:
            bone = affine.times(into_own, affine.matrix_at(joints[bones[b]].matrix))
            matrix = affine.times(bone, affine.matrix_at(binds[b]))
            for v in range(len(rest) if affine.is_sane(matrix) else 0):
                x, y = affine.apply(matrix, rest[v, 0], rest[v, 1])
                posed[v, 0] += weights[v, b] * (x - rest[v, 0])
                posed[v, 1] += weights[v, b] * (y - rest[v, 1])
    left, top, right, bottom = affine.EMPTY if len(parts) else (0.0, 0.0, 0.0, 0.0)
    for t in range(len(parts)):
        for corner in range(4):
            v = corners[3 * t + min(corner, 2)]
            x, y = posed[v, 0], posed[v, 1]
            parts[t].corners[corner, 0], parts[t].corners[corner, 1] = x, y
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    return left, top, right, bottom
