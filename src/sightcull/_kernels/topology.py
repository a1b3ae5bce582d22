"""The shape of the node tree. Nothing here recurses, so depth has no limit."""

from typing import Any

from sightcull._kernels import lanes
from sightcull._kernels.arrays import Int32s, Int64s, Int64sIn, int64
from sightcull._kernels.compiler import brief_kernel, helper, kernel
from sightcull._kernels.dirty import mark, next_below
from sightcull._kernels.node_layout import (
    LAST_GENERATION,
    NONE,
    ROW_MASK,
    Authored,
    Counts,
    Links,
    Resolved,
)


@helper
def _link(links: Any, row: int, parent: int) -> None:
    link = links[row]
    link.parent, link.next, link.previous = parent, NONE, row
    if parent != NONE:
        first = links[parent].first_child
        if first == NONE:
            links[parent].first_child = row
        else:
            link.previous = links[first].previous
            links[link.previous].next = links[first].previous = row


@helper
def _join(resolved: Any, links: Any, queue: Any, tally: Any, row: int, parent: int) -> None:
    """Link a node, note when, and queue it for the next commit."""
    _link(links, row, parent)
    if parent != NONE:
        resolved[parent].children += 1
    links[row].joined, tally.joins = tally.joins, tally.joins + 1
    mark(links, queue, tally, row)


@helper
def _unlink(resolved: Any, links: Any, row: int) -> None:
    link = links[row]
    if link.parent != NONE:
        resolved[link.parent].children -= 1
        first = links[link.parent].first_child
        links[first if link.next == NONE else link.next].previous = link.previous
        if first == row:
            links[link.parent].first_child = link.next
        else:
            links[link.previous].next = link.next


@helper
def _take_free_row(free: Any, tally: Any) -> Any:
    """The lowest, so that nodes added together are drawn in the same order whatever was removed before."""
    while not free[tally.first_free]:
        tally.first_free += 1
    bits = free[tally.first_free]
    free[tally.first_free] = bits & (bits - 1)
    tally.rows_free -= 1
    return tally.first_free * 64 + lanes.first(bits)


@kernel
def graft(
    authored: Authored,
    resolved: Resolved,
    links: Links,
    queue: Int32s,
    counts: Counts,
    free: Int64s,
    records: Authored,
    parents: Int32s,
    parent: int,
    ids: Int64s,
) -> None:
    """Add copies of a subtree below `parent` until `ids` is full. The arrays must have room.

    `records` are the subtree's nodes, its top first, and `parents` say which earlier one each hangs from.
    """
    tally = counts[0]
    for start in range(0, len(ids), len(records)):
        for k in range(len(records)):
            if tally.rows_free:
                row = _take_free_row(free, tally)
            else:
                row = tally.rows_used
                tally.rows_used += 1
                resolved[row].batch = NONE
            authored[row] = records[k]
            # A record does not carry its bounds, so this store has none yet.
            authored[row].has_custom_bounds = False
            resolved[row].since, resolved[row].children = tally.commits + 1, 0
            links[row].first_child = NONE
            _join(resolved, links, queue, tally, row, ids[start + parents[k]] & ROW_MASK if k else parent)
            ids[start + k] = int64(resolved[row].generation) << 32 | row


@kernel
def reparent(resolved: Resolved, links: Links, queue: Int32s, counts: Counts, row: int, parent: int) -> bool:
    """Make `row` the last child of `parent`, which may be NONE. False if that would close a cycle."""
    above = parent
    while above != NONE:
        if above == row:
            return False
        above = links[above].parent if links[row].first_child != NONE else NONE
    _unlink(resolved, links, row)
    _join(resolved, links, queue, counts[0], row, parent)
    return True


@kernel
def remove(
    authored: Authored,
    resolved: Resolved,
    links: Links,
    queue: Int32s,
    counts: Counts,
    free: Int64s,
    ids: Int64sIn,
    freed: Int32s,
) -> int:
    """Free these nodes and all below them, and list the freed rows. `ids` may repeat and overlap."""
    tally, count = counts[0], 0
    for i in range(len(ids)):
        top = ids[i] & ROW_MASK
        if not authored[top].kind:
            continue
        _unlink(resolved, links, top)
        start, row = count, top
        while row != NONE:
            freed[count] = row
            count += 1
            row = next_below(links, row, top)
        for k in range(start, count):
            row = int64(freed[k])
            authored[row].kind = 0
            links[row].parent = links[row].first_child = NONE
            mark(links, queue, tally, row)
            if resolved[row].generation < LAST_GENERATION:  # else the row retires, so no id comes twice
                resolved[row].generation += 1
                free[row >> 6] |= 1 << (row & 63)
                tally.first_free = min(tally.first_free, row >> 6) if tally.rows_free else row >> 6
                tally.rows_free += 1
    return count


@brief_kernel
def list_below(links: Links, top: int, deep: bool, rows: Int32s) -> int:
    """List the children of `top`, or all its descendants, in tree order."""
    count, row = 0, int64(links[top].first_child)
    while row != NONE:
        rows[count] = row
        count += 1
        row = next_below(links, row, top) if deep else links[row].next
    return count


@kernel
def list_lineages(links: Links, rows: Int64sIn, places: Int32s, found: Int32s) -> int:
    """List these rows and their ancestors, once each. `places` must be all zero, and gets a 1 for each."""
    count = 0
    for row in rows:
        while row != NONE and not places[row]:
            places[row], found[count] = 1, row
            count += 1
            row = links[row].parent
    return count


@kernel
def link_excerpt(links: Links, rows: Int32s, places: Int32s, excerpt: Links) -> None:
    """Link `excerpt` as the listed rows are linked, with siblings in the list's order. Clears `places`."""
    for place in range(len(rows)):
        places[rows[place]] = place
        excerpt[place].first_child = NONE
    for place in range(len(rows)):
        parent = links[rows[place]].parent
        _link(excerpt, place, NONE if parent == NONE else int64(places[parent]))
    for row in rows:
        places[row] = 0
