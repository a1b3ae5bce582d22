"""From visible rows to draw order and the records that the GPU reads.

A key is `batch << 32 | row`. Sorted keys give an order that depends on the scene alone, not on the culling.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from sightcull._kernels import radix, simd
from sightcull._kernels.arrays import Floats, Int32s, Int64s, Table64In, array_type, int64, unsigned
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.instance_layout import CELL_LIMIT, CELL_METRES, INSTANCE
from sightcull._kernels.node_layout import LOOK_SHIFT, NONE, ROW_MASK, Authored, Resolved, Shapes
from sightcull._kernels.prefetch import AHEAD, prefetch

Instances: TypeAlias = Annotated[NDArray[np.void], array_type(INSTANCE)]


@helper
def _runs(keys: Any, count: int, starts: Any) -> Any:
    runs, batch = 0, NONE
    for i in range(count):
        if keys[i] >> 32 != batch:
            batch = keys[i] >> 32
            starts[runs] = batch << 32 | i
            runs += 1
    starts[runs] = count
    return runs + 1


@kernel
def find_runs(keys: Int64s, starts: Int64s) -> int:
    """Write `batch << 32 | start` for each run of keys with the same batch, and then the number of keys.

    Returns how many numbers that makes.
    """
    return int64(_runs(keys, len(keys), starts))


@kernel
def order_draws(resolved: Resolved, rows: Int32s, layers: int, keys: Int64s, starts: Int64s) -> int:
    """Write the sorted keys of the rows that are drawn on one of `layers`, and go on as `find_runs` does.

    `starts` is scratch too, and longer than `rows` by `radix.BUCKETS`.
    """
    count = 0
    for i in range(len(rows)):
        prefetch(resolved, rows[unsigned(min(i + AHEAD, len(rows) - 1))])
        row = rows[i] & ROW_MASK
        node = resolved[row]
        keys[unsigned(count)] = int64(node.batch) << 32 | row
        count += (node.batch != NONE) & (node.layers & layers != 0)
    radix.sort(keys, int64(0), count, starts, starts[len(rows) :], int64(-1))
    return int64(_runs(keys, count, starts))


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


@intrinsic  # type: ignore[untyped-decorator]
def _split_places(_: Any, world: Any, matrix: Any, cell: Any) -> Any:
    """Write a world matrix as float32, with its last column as cells and the offsets from them."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def at(place: int, count: int) -> Any:
            return simd.pointer(
                context, builder, signature.args[place], args[place], cgutils.intp_t(0), count
            )

        numbers = builder.load(at(0, 12), align=8)
        places = simd.shuffle(builder, numbers, numbers, [3, 7, 11])
        cells = builder.fmul(places, places.type([1 / CELL_METRES] * 3))
        for comparison, limit in (("<", CELL_LIMIT), (">", -CELL_LIMIT)):
            limits = places.type([limit] * 3)
            cells = builder.select(builder.fcmp_ordered(comparison, cells, limits), cells, limits)
        cells = simd.call(builder, "rint", cells)
        offsets = builder.fsub(places, builder.fmul(cells, places.type([CELL_METRES] * 3)))
        offsets = simd.shuffle(builder, offsets, offsets, [k // 4 for k in range(12)])
        numbers = simd.shuffle(builder, numbers, offsets, [k + 12 * (k % 4 == 3) for k in range(12)])
        builder.store(builder.fptrunc(numbers, ir.VectorType(ir.FloatType(), 12)), at(1, 12), align=4)
        builder.store(builder.fptosi(cells, ir.VectorType(ir.IntType(32), 3)), at(2, 3), align=4)

    return types.none(world, matrix, cell), build


@helper
def write_placement(instance: Any, world: Any) -> None:
    _split_places(world, instance.matrix, instance.cell)


@kernel
def fill_instances(
    authored: Authored, resolved: Resolved, shapes: Shapes, keys: Int64s, instances: Instances, rows: Int32s
) -> None:
    """Write each key's instance and row, and turn the key into the node's id."""
    for i in range(len(keys)):
        prefetch(resolved, keys[unsigned(min(i + AHEAD, len(keys) - 1))] & ROW_MASK)
        row = keys[i] & ROW_MASK
        node, instance = resolved[row], instances[i]
        write_placement(instance, node.world)
        if shapes[unsigned(node.batch >> LOOK_SHIFT)].billboard:
            for axis in range(3):
                instance.matrix[axis, 0] *= authored[row].size[0]
                instance.matrix[axis, 1] *= authored[row].size[1]
        instance.color = node.color
        rows[i] = row
        keys[i] = int64(node.generation) << 32 | row
