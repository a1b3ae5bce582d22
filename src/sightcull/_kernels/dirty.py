"""Writing to nodes, marking them as changed, and putting the changes in the order that resolving needs."""

from typing import Any

from sightcull._kernels.arrays import Int32s, Int64sIn, Table64, Table64In, int64, unsigned
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.node_layout import DIRTY, NONE, ROW_MASK, Authored, Counts, Links, Resolved


@helper
def mark(links: Any, queue: Any, counts: Any, row: int) -> None:
    link = links[unsigned(row)]
    if link.mark != DIRTY:
        link.mark = DIRTY
        queue[unsigned(counts.queued)] = row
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
    source, target = values[unsigned(place if len(values) > 1 else 0)], records[unsigned(row)]
    if len(source) == 3:  # a loop of unknown length costs more than three copies
        at = unsigned(first)
        target[at], target[unsigned(first + 1)], target[unsigned(first + 2)] = source[0], source[1], source[2]
        return
    for k in range(len(source)):
        target[unsigned(first + k)] = source[k]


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
def order_changes(links: Links, queue: Int32s, counts: Counts, order: Int32s) -> tuple[int, int]:
    """Start a commit: list the changed rows and their descendants once each, parents first.

    Returns their number, and that of those at the front that have children. The rest depend on these alone.
    """
    counts[0].commits += 1
    commit, parents, end = counts[0].commits, 0, len(order)
    for i in range(counts[0].queued):
        top = int64(queue[unsigned(i)])
        if links[unsigned(top)].mark != DIRTY:
            continue
        # Searched ancestors are marked, so many changes at the end of a long chain climb it only once.
        above = int64(links[unsigned(top)].parent)
        while above != NONE and links[unsigned(above)].mark != commit:
            if links[above].mark == DIRTY:
                top = above
            links[above].mark = commit
            above = int64(links[above].parent)
        row = top
        while row != NONE:
            link = links[unsigned(row)]
            link.mark, is_leaf = commit, link.first_child == NONE
            order[unsigned(end - 1 if is_leaf else parents)] = row
            parents, end = parents + (not is_leaf), end - is_leaf
            row = next_below(links, row, top)
    counts[0].queued, leaves = 0, len(order) - end
    for k in range(leaves // 2):
        low, high = unsigned(end + k), unsigned(len(order) - 1 - k)
        order[low], order[high] = order[high], order[low]
    for k in range(leaves):
        order[unsigned(parents + k)] = order[unsigned(end + k)]
    return parents + leaves, parents
