"""From visible rows to draw order and the records that the GPU reads.

A key is `batch << 32 | row`. Sorted keys give an order that depends on the scene alone, not on the culling.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import Floats, Int32s, Int64s, Table64In, array_type, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.instance_layout import CELL_LIMIT, CELL_METRES, INSTANCE
from sightcull._kernels.node_layout import LOOK_SHIFT, NONE, ROW_MASK, Authored, Resolved, Shapes
from sightcull._kernels.prefetch import AHEAD, prefetch

Instances: TypeAlias = Annotated[NDArray[np.void], array_type(INSTANCE)]


@kernel
def draw_keys(resolved: Resolved, rows: Int32s, layers: int, keys: Int64s) -> int:
    """Write a key for each row that is drawn on one of `layers`, and count them."""
    count = 0
    for i in range(len(rows)):
        prefetch(resolved, rows[min(i + AHEAD, len(rows) - 1)])
        row = rows[i] & ROW_MASK
        node = resolved[row]
        keys[count] = int64(node.batch) << 32 | row
        count += (node.batch != NONE) & (node.layers & layers != 0)
    return count


@kernel
def find_runs(keys: Int64s, starts: Int64s) -> int:
    """Write `batch << 32 | start` for each run of keys with the same batch, and count the runs."""
    count, batch = 0, NONE
    for i in range(len(keys)):
        if keys[i] >> 32 != batch:
            batch = keys[i] >> 32
            starts[count] = batch << 32 | i
            count += 1
    return count


@kernel
def view_depths(resolved: Resolved, shapes: Shapes, keys: Int64s, camera: Table64In, depths: Floats) -> None:
    """The camera-space Z of the centre of each key's mesh, so the farthest is the least."""
    for i in range(len(keys)):
        world, bounds = resolved[keys[i] & ROW_MASK].world, shapes[keys[i] >> 32 + LOOK_SHIFT].bounds
        depths[i] = camera[2, 3]
        for axis in range(3):
            centre = world[axis, 3]
            for k in range(3):
                centre += world[axis, k] * (bounds[k] + bounds[k + 3]) * 0.5
            depths[i] += camera[2, axis] * centre


@helper
def _write_row(instance: Any, world: Any, axis: int) -> None:
    x, y, z, place = world[axis, 0], world[axis, 1], world[axis, 2], world[axis, 3]
    cell = np.rint(max(-CELL_LIMIT, min(CELL_LIMIT, place * (1 / CELL_METRES))))
    matrix = instance.matrix
    matrix[axis, 0], matrix[axis, 1], matrix[axis, 2], matrix[axis, 3] = x, y, z, place - cell * CELL_METRES
    instance.cell[axis] = cell


@helper
def write_placement(instance: Any, world: Any) -> None:
    for axis in range(3):
        _write_row(instance, world, axis)


@kernel
def fill_instances(
    authored: Authored, resolved: Resolved, shapes: Shapes, keys: Int64s, instances: Instances, rows: Int32s
) -> None:
    """Write each key's instance and row, and turn the key into the node's id."""
    for i in range(len(keys)):
        prefetch(resolved, keys[min(i + AHEAD, len(keys) - 1)] & ROW_MASK)
        row = keys[i] & ROW_MASK
        node, instance = resolved[row], instances[i]
        write_placement(instance, node.world)
        if shapes[node.batch >> LOOK_SHIFT].billboard:
            for axis in range(3):
                instance.matrix[axis, 0] *= authored[row].size[0]
                instance.matrix[axis, 1] *= authored[row].size[1]
        instance.color = node.color
        rows[i] = row
        keys[i] = int64(node.generation) << 32 | row
