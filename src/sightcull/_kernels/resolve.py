"""Working out world matrices, inherited visibility and world bounds."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sightcull._kernels import eights, placing, simd
from sightcull._kernels.arrays import Int32s, Int64s, Table64, int64, unsigned
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.node_layout import (
    DRAWABLE,
    FLAT,
    LOOK_SHIFT,
    MIRRORED,
    NONE,
    ROOT,
    TRANSLUCENT,
    Authored,
    Counts,
    Links,
    Resolved,
    Shapes,
)
from sightcull._kernels.placing import local_matrix, row_times, span, times, write_matrix
from sightcull._kernels.prefetch import AHEAD, prefetch


@intrinsic  # type: ignore[untyped-decorator]
def _packed_color(_: Any, color: Any) -> Any:
    """Four floats from 0 to 1 as bytes, the first lowest."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrow = builder.load(simd.pointer(context, builder, color, args[0], cgutils.intp_t(0), 4), align=4)
        wide = builder.fpext(narrow, ir.VectorType(ir.DoubleType(), 4))
        scaled = builder.fadd(builder.fmul(wide, wide.type([255.0] * 4)), wide.type([0.5] * 4))
        whole = builder.fptosi(scaled, ir.VectorType(ir.IntType(32), 4))
        return builder.bitcast(builder.trunc(whole, ir.VectorType(ir.IntType(8), 4)), ir.IntType(32))

    return types.uint32(color), build


@helper
def _inherit(node: Any, result: Any, resolved: Any, row: int, parent: int, counters: Any) -> Any:
    """All but the matrix, and whether it mirrors. Returns whether the node is drawn."""
    counts, masks, tallies = counters
    in_tree, shown = row == ROOT or parent == ROOT, node.visible
    if parent > ROOT:
        above = resolved[unsigned(parent)]
        in_tree, shown = above.in_tree, shown and above.shown
    shown = shown and in_tree
    drawn = shown and node.kind & (DRAWABLE | FLAT) == DRAWABLE
    old_layers, new_layers = result.layers * (result.batch != NONE), node.layers * drawn
    if old_layers != new_layers:
        for k in range(len(masks)):
            tallies[k] += int64(masks[k] & new_layers != 0) - int64(masks[k] & old_layers != 0)
    if shown != result.shown or node.layers != result.layers:
        result.since = counts.commits
    if in_tree != result.in_tree:
        counts.in_tree += 1 if in_tree else -1
    color = _packed_color(node.color)
    result.in_tree, result.shown, result.layers, result.color = in_tree, shown, node.layers, color
    result.batch = node.look << LOOK_SHIFT | TRANSLUCENT * (color >> 24 < 255) if drawn else NONE
    return drawn


@helper
def _eight(values: Any, first: int) -> Any:
    at = values[unsigned(first) :]
    return (
        int64(at[0]), int64(at[1]), int64(at[2]), int64(at[3]),
        int64(at[4]), int64(at[5]), int64(at[6]), int64(at[7]),
    )  # fmt: skip


@helper
def _place_eight(state: Any, waiting: Any, is_nested: bool, rounding: float, boxes: Any) -> None:
    """`waiting` has eight each of rows, parents, looks and places in `boxes`."""
    authored, resolved, shapes = state
    rows = _eight(waiting, 0)
    a, b, c = eights.load(authored, rows, 0), eights.load(authored, rows, 4), eights.load(authored, rows, 8)
    matrix, margin = placing.composed(a, (a[3], b[0], b[1], b[2]), (b[3], c[0], c[1])), c[2]
    if is_nested:
        parents = _eight(waiting, 8)
        matrix = (
            row_times(eights.load(resolved, parents, 0), matrix),
            row_times(eights.load(resolved, parents, 4), matrix),
            row_times(eights.load(resolved, parents, 8), matrix),
        )
    eights.store(resolved, rows, 0, matrix[0])
    eights.store(resolved, rows, 4, matrix[1])
    eights.store(resolved, rows, 8, matrix[2])
    looks, places = _eight(waiting, 16), _eight(waiting, 24)
    box = eights.load(shapes, looks, 0) + eights.load(shapes, looks, 2)[2:]
    x, y = span(matrix[0], box, margin, rounding), span(matrix[1], box, margin, rounding)
    z = span(matrix[2], box, margin, rounding)
    eights.store(boxes, places, 0, (x[0], y[0], z[0], x[1]))
    eights.store(boxes, places, 2, (z[0], x[1], y[1], z[1]))
    mirrored = eights.negatives(placing.determinant(matrix))
    for k in range(eights.COUNT if mirrored else 0):
        resolved[waiting[k]].batch |= MIRRORED * (mirrored >> k & 1)


WAITING = 4 * eights.COUNT


@kernel
def resolve(
    authored: Authored,
    resolved: Resolved,
    links: Links,
    shapes: Shapes,
    custom_bounds: Table64,
    rounding: float,
    counts: Counts,
    masks: Int64s,
    tallies: Int64s,
    waiting: Int32s,
    rows: Int32s,
    boxes: Table64,
) -> None:
    """Resolve `rows`, parents first, and write their boxes. Min X is above max X if nothing is drawn.

    `tallies` are kept up to date: the number of shown drawables that share a layer with each of `masks`.
    Plain models with no children are placed eight at a time, for which `waiting` has room for WAITING.
    """
    count, is_nested = 0, False
    for i in range(len(rows) + 1):
        if count == eights.COUNT or (count and i == len(rows)):
            for k in range(count, eights.COUNT):  # the first stands in for those that are lacking
                for column in range(0, WAITING, eights.COUNT):
                    waiting[column + k] = waiting[column]
            _place_eight((authored, resolved, shapes), waiting, is_nested, rounding, boxes)
            count = 0
        if i == len(rows):
            break
        row, coming = int64(rows[unsigned(i)]), rows[unsigned(min(i + AHEAD, len(rows) - 1))]
        prefetch(authored, coming)
        prefetch(resolved, coming)
        prefetch(links, coming)
        node, result, parent = (
            authored[unsigned(row)],
            resolved[unsigned(row)],
            int64(links[unsigned(row)].parent),
        )
        drawn = _inherit(node, result, resolved, row, parent, (counts[0], masks, tallies))
        is_plain = drawn and not (
            result.children | node.has_custom_bounds | shapes[unsigned(node.look)].billboard
        )
        if is_plain and (not count or is_nested == (parent > ROOT)):
            at = waiting[unsigned(count) :]
            at[0], at[8], at[16], at[24] = row, parent, node.look, i
            count, is_nested = count + 1, parent > ROOT
            continue
        matrix = local_matrix(node)
        if parent > ROOT:
            matrix = times(resolved[parent].world, matrix)
        write_matrix(result.world, matrix)
        if drawn:
            result.batch |= MIRRORED * placing.is_mirrored(matrix)
            placing.write_world_box(boxes, i, node, row, matrix, shapes, custom_bounds, rounding)
        else:
            boxes[i, 0], boxes[i, 3] = 1.0, 0.0


@kernel
def compose_chain(authored: Authored, links: Links, row: int, chain: Int32s, world: Table64) -> bool:
    """One node's world matrix, to the bit as a commit will make it. False if `chain` is too short."""
    depth = 0
    while row != NONE and (row != ROOT or depth == 0):
        if depth == len(chain):
            return False
        chain[depth] = row
        depth, row = depth + 1, links[row].parent
    for k in range(depth - 1, -1, -1):
        matrix = local_matrix(authored[chain[k]])
        write_matrix(world, matrix if k == depth - 1 else times(world, matrix))
    return True
