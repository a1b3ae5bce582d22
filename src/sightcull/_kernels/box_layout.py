"""The blocks of sixteen boxes that an index is made of, and small operations on them.

An item lives either in a leaf of the tree or in the loose set, a dense run of blocks that every query
sweeps. `places[item]` says where: 0 for nowhere, `block * 16 + lane` in the tree (block 0 is never used),
and the complement of its position in the loose set.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from sightcull._kernels import simd
from sightcull._kernels.arrays import array_type, int64
from sightcull._kernels.compiler import helper
from sightcull._kernels.lanes import WIDTH

BLOCK = np.dtype(
    {
        "names": ["bounds", "entries", "moved_at", "count", "level", "parent"],
        "formats": [(np.float32, (6, WIDTH)), (np.int32, WIDTH), (np.uint16, WIDTH), *[np.int32] * 3],
        "itemsize": 512,
    },
    align=True,
)
# `entries` are items at level 0 and blocks above it. `parent` is a place, 0 for the root; in a free block
# it is the next free block.

_COUNTERS = ("root", "blocks_used", "first_free", "blocks_free", "in_tree", "loose", "clock", "cursor")
# `arrived` and `disturbed` count new items, and moved or removed ones, since the clock last ticked.
TREE = np.dtype([(name, np.int64) for name in (*_COUNTERS, "arrived", "disturbed")], align=True)

Blocks: TypeAlias = Annotated[NDArray[np.void], array_type(BLOCK)]
Trees: TypeAlias = Annotated[NDArray[np.void], array_type(TREE)]  # of length 1, as kernels write to it
Box: TypeAlias = tuple[Any, Any, Any, Any, Any, Any]

# An item that has not moved for this many queries counts as still.
STILL_AFTER = 32
# A change to more than this share of the items is followed by a rebuild.
MASS_CHANGE = 1 / 4
# A root splits only after 8 times as many inserts as the level below needed, so no tree gets this high.
MAX_LEVELS = 24
LARGEST = float(np.finfo(np.float32).max)


@helper
def read_box(block: Any, lane: int) -> Box:
    at = block.bounds
    return at[0, lane], at[1, lane], at[2, lane], at[3, lane], at[4, lane], at[5, lane]


@helper
def write_box(block: Any, lane: int, box: Box) -> None:
    at = block.bounds
    at[0, lane], at[1, lane], at[2, lane], at[3, lane], at[4, lane], at[5, lane] = box


@helper
def union(a: Box, b: Box) -> Box:
    return (
        min(a[0], b[0]),
        min(a[1], b[1]),
        min(a[2], b[2]),
        max(a[3], b[3]),
        max(a[4], b[4]),
        max(a[5], b[5]),
    )


@helper
def same(a: Box, b: Box) -> Any:
    return (a[0] == b[0]) & (a[1] == b[1]) & (a[2] == b[2]) & (a[3] == b[3]) & (a[4] == b[4]) & (a[5] == b[5])


@helper
def holds(room: Box, box: Box) -> Any:
    return same(union(room, box), room)


@helper
def enclosing_box(block: Any) -> Box:
    box = read_box(block, 0)
    for lane in range(1, block.count):
        box = union(box, read_box(block, lane))
    return box


@helper
def is_still(block: Any, lane: int, clock: int) -> Any:
    # The 16-bit clock wraps, which at worst takes a still item for a mover.
    return (clock - block.moved_at[lane]) & 0xFFFF >= STILL_AFTER


@helper
def new_block(blocks: Any, tree: Any, level: int) -> Any:
    number = tree.first_free
    if number:
        tree.first_free = blocks[number].parent
        tree.blocks_free -= 1
    else:
        tree.blocks_used += 1
        number = tree.blocks_used
    block = blocks[number]
    block.count, block.level, block.parent = 0, level, 0
    return number


@helper
def _fill_lane(block: Any, lane: int, entry: int, box: Box, moved_at: int) -> None:
    write_box(block, lane, box)
    block.entries[lane] = entry
    block.moved_at[lane] = moved_at


@helper
def set_entry(blocks: Any, places: Any, place: int, entry: int, box: Box, moved_at: int) -> None:
    """Fill a lane of the tree, and tell the item or block where it is."""
    block = blocks[place >> 4]
    _fill_lane(block, place & 15, entry, box, moved_at)
    if block.level:
        blocks[entry].parent = place
    else:
        places[entry] = place


@helper
def append_entry(blocks: Any, places: Any, number: int, entry: int, box: Box, moved_at: int) -> None:
    set_entry(blocks, places, number * WIDTH + blocks[number].count, entry, box, moved_at)
    blocks[number].count += 1


@helper
def drop_entry(blocks: Any, places: Any, place: int) -> None:
    block = blocks[place >> 4]
    block.count -= 1
    last = int64(block.count)
    if place & 15 != last:
        entry, moved_at = int64(block.entries[last]), int64(block.moved_at[last])
        set_entry(blocks, places, place, entry, read_box(block, last), moved_at)


@helper
def set_loose(loose: Any, places: Any, position: int, item: int, box: Box, moved_at: int) -> None:
    _fill_lane(loose[position >> 4], position & 15, item, box, moved_at)
    places[item] = ~position


@helper
def drop_loose(loose: Any, places: Any, tree: Any, position: int) -> None:
    tree.loose -= 1
    if position != tree.loose:
        block, lane = loose[tree.loose >> 4], tree.loose & 15
        item, moved_at = int64(block.entries[lane]), int64(block.moved_at[lane])
        set_loose(loose, places, position, item, read_box(block, lane), moved_at)


@intrinsic  # type: ignore[untyped-decorator]
def rounded_out(_: Any, box: Any) -> Any:
    """Six float32 that hold a box of float64, unless that is beyond float32's range."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide, narrow = ir.VectorType(ir.DoubleType(), 8), ir.VectorType(ir.FloatType(), 8)

        def bounded(values: Any, comparison: str, limit: float) -> Any:
            limits = wide([limit] * 8)
            return builder.select(builder.fcmp_ordered(comparison, values, limits), limits, values)

        values, signs = wide(None), [1.0] * 3 + [-1.0] * 5  # so that all are rounded down
        for k, value in enumerate(cgutils.unpack_tuple(builder, args[0])):
            values = builder.insert_element(values, value, cgutils.int32_t(k))
        values = bounded(bounded(builder.fmul(values, wide(signs)), "<", -LARGEST), ">", LARGEST)
        step = builder.fmul(simd.call(builder, "fabs", values), wide([2.0**-23] * 8))
        lower = bounded(builder.fsub(builder.fsub(values, step), wide([2.0**-126] * 8)), "<", -LARGEST)
        nearest = builder.fptrunc(values, narrow)
        is_below = builder.fcmp_ordered("<=", builder.fpext(nearest, wide), values)
        rounded = builder.fmul(
            builder.select(is_below, nearest, builder.fptrunc(lower, narrow)), narrow(signs)
        )
        sides = [builder.extract_element(rounded, cgutils.int32_t(k)) for k in range(6)]
        return context.make_tuple(builder, signature.return_type, sides)

    return types.UniTuple(types.float32, 6)(types.UniTuple(types.float64, 6)), build
