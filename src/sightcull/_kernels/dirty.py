"""Writing to nodes, marking them as changed, and putting the changes in the order that resolving needs."""

from typing import Any

from sightcull._kernels.arrays import Int32s, Int64sIn, Table64, Table64In, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.node_layout import DIRTY, NONE, ROW_MASK, Authored, Counts, Links, Resolved


@helper
def mark(links: Any, queue: Any, counts: Any, row: int) -> None:
    if links[row].mark != DIRTY:
        links[row].mark = DIRTY
        queue[counts.queued] = row
        counts.queued += 1


@helper
def next_below(links: Any, row: int, top: int) -> Any:
    """The row after `row` in the tree order of `top`'s subtree, or NONE. It needs no stack."""
    if links[row].first_child != NONE:
        return links[row].first_child
    while row != top:
        if links[row].next != NONE:
            return links[row].next
        row = links[row].parent
    return NONE


@kernel
def check_ids(authored: Authored, resolved: Resolved, ids: Int64sIn) -> tuple[int, int]:
    """The place of the first id whose node is removed, or NONE, and the kind bits that all nodes share."""
    shared = 0xFF
    for i in range(len(ids)):
        row = ids[i] & ROW_MASK
        if resolved[row].generation != ids[i] >> 32 or not authored[row].kind:
            return i, 0
        shared &= authored[row].kind
    return NONE, shared


@kernel
def mark_all(links: Links, queue: Int32s, counts: Counts, ids: Int64sIn) -> None:
    for i in range(len(ids)):
        mark(links, queue, counts[0], ids[i] & ROW_MASK)


@helper
def copy_floats(records: Any, row: int, first: int, values: Any, place: int) -> None:
    """Copy a row of `values` into a node's record, from float number `first`. One row serves all."""
    place = place if len(values) > 1 else 0
    for k in range(values.shape[1]):
        records[row, first + k] = values[place, k]


@kernel
def write_floats(
    links: Links,
    queue: Int32s,
    counts: Counts,
    ids: Int64sIn,
    records: Table64,
    first: int,
    values: Table64In,
) -> None:
    for i in range(len(ids)):
        row = ids[i] & ROW_MASK
        copy_floats(records, row, first, values, i)
        mark(links, queue, counts[0], row)


@kernel
def order_changes(links: Links, queue: Int32s, counts: Counts, order: Int32s) -> int:
    """Start a commit: list the changed rows and their descendants once each, parents first."""
    counts[0].commits += 1
    commit, count = counts[0].commits, 0
    for i in range(counts[0].queued):
        top = queue[i]
        if links[top].mark != DIRTY:
            continue
        # Searched ancestors are marked, so many changes at the end of a long chain climb it only once.
        above = links[top].parent
        while above != NONE and links[above].mark != commit:
            if links[above].mark == DIRTY:
                top = above
            links[above].mark = commit
            above = links[above].parent
        row = int64(top)
        while row != NONE:
            links[row].mark = commit
            order[count] = row
            count += 1
            row = next_below(links, row, int64(top))
    counts[0].queued = 0
    return count
