"""The working copies of records, which threaded groups write to until the barrier.

A row has a working copy while that copy's `kind` is not zero.
"""

from typing import Any

from sightcull._kernels import affine
from sightcull._kernels.arrays import Int32s, Int64s, Int64sIn, Table64, int64
from sightcull._kernels.compiler import brief_kernel, helper, kernel
from sightcull._kernels.flat_layout import FlatLooks, Flats
from sightcull._kernels.node_layout import FLAT, NONE, ROOT, ROW_MASK, Authored, Links
from sightcull._kernels.placing import local_matrix, times, write_matrix


@brief_kernel
def copy_out(authored: Authored, working: Authored, rows: Int64sIn, copied: Int64s) -> int:
    """Make working copies of these rows, and list those that had none."""
    count = 0
    for row in rows:
        if not working[row].kind:
            working[row], copied[count] = authored[row], row
            count += 1
    return count


@kernel
def copy_back(authored: Authored, working: Authored, rows: Int64sIn) -> None:
    for row in rows:
        if working[row].kind:
            # Any thread may have made the node's object since the copy was taken.
            working[row].template = authored[row].template
            authored[row] = working[row]
            working[row].kind = 0


@helper
def _as_seen(authored: Any, working: Any, zones: Any, crews: Any, crew: int, row: int) -> Any:
    return working[row] if crews[zones[row]] == crew and working[row].kind else authored[row]


@brief_kernel
def worlds(
    authored: Authored,
    working: Authored,
    zones: Int32s,
    crews: Int64s,
    crew: int,
    links: Links,
    ids: Int64sIn,
    chain: Int32s,
    matrices: Table64,
) -> bool:
    """Three rows of each world matrix as one crew sees it. False if `chain` is too short."""
    for i in range(len(ids)):
        row, depth, world = ids[i] & ROW_MASK, 0, matrices[3 * i : 3 * i + 3]
        while row != NONE and (row != ROOT or depth == 0):
            if depth == len(chain):
                return False
            chain[depth] = row
            depth, row = depth + 1, int64(links[row].parent)
        for k in range(depth - 1, -1, -1):
            matrix = local_matrix(_as_seen(authored, working, zones, crews, crew, int64(chain[k])))
            write_matrix(world, matrix if k == depth - 1 else times(world, matrix))
    return True


@brief_kernel
def flat_worlds(
    authored: Flats,
    working: Flats,
    zones: Int32s,
    crews: Int64s,
    crew: int,
    links: Links,
    ids: Int64sIn,
    looks: FlatLooks,
    matrices: Table64,
) -> None:
    """Each 2D matrix as one crew sees it, and then the sum of the angles that make it."""
    for i in range(len(ids)):
        row, world, angle = ids[i] & ROW_MASK, affine.IDENTITY, 0.0
        while row != NONE:
            node = _as_seen(authored, working, zones, crews, crew, row)
            row = int64(links[row].parent)
            if node.kind & FLAT:
                world, angle = affine.times(affine.own_matrix(node), world), angle + node.rotation[0]
                row = NONE if affine.is_free(node, looks[node.look + 1]) else row
        affine.put_matrix(matrices[i], world)
        matrices[i, 6] = angle
