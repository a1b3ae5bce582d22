"""Noting edits to 2D nodes. Unlike in 3D, a mark climbs to the ancestors and never descends."""

from typing import Any

from sightcull._kernels.arrays import Int32s, Int64s, Int64sIn, Table64, Table64In, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.dirty import copy_floats, mark
from sightcull._kernels.flat_layout import (
    BACKLOG,
    DIRTY,
    EPOCH_SHIFT,
    FOLLOWED,
    HOLDS_3D,
    KNOWN,
    STALE,
    Flats,
    Ledgers,
)
from sightcull._kernels.node_layout import DRAWABLE, FLAT, NONE, ROW_MASK, SPATIAL, Counts, Links
from sightcull._kernels.prefetch import AHEAD, prefetch

_BITS = (1 << EPOCH_SHIFT) - 1


@helper
def make_dirty(marks: Any, queue: Any, ledger: Any, row: int) -> None:
    if not marks[row] & DIRTY:
        marks[row] |= DIRTY | KNOWN
        queue[ledger.queued] = row
        ledger.queued += 1


@helper
def _stamp(marks: Any, stirred: Any, ledger: Any, row: int) -> None:
    stamp = marks[row] >> EPOCH_SHIFT
    ledger.edits += stamp <= ledger.active
    if marks[row] & FOLLOWED and stamp != ledger.epoch:
        stirred[ledger.stirred] = row
        ledger.stirred += 1
    marks[row] = ledger.epoch << EPOCH_SHIFT | marks[row] & _BITS | STALE


@helper
def _note(marks: Any, queue: Any, stirred: Any, ledger: Any, row: int) -> None:
    _stamp(marks, stirred, ledger, row)
    make_dirty(marks, queue, ledger, row)


@kernel
def shelve(marks: Int64s, queue: Int32s, ledgers: Ledgers) -> None:
    """Move the whole queue to the backlog."""
    for row in queue[: ledgers[0].queued]:
        marks[row] = marks[row] & ~DIRTY | BACKLOG
    ledgers[0].queued = 0


@kernel
def unshelve(marks: Int64s, queue: Int32s, ledgers: Ledgers, count: int) -> bool:
    """Queue up to `count` rows of the backlog. Returns whether more are left."""
    for row in range(len(marks)):
        if marks[row] & BACKLOG:
            if not count:
                return True
            marks[row] &= ~BACKLOG
            make_dirty(marks, queue, ledgers[0], row)
            count -= 1
    return False


@kernel
def write_floats(
    marks: Int64s,
    queue: Int32s,
    stirred: Int32s,
    ledgers: Ledgers,
    ids: Int64sIn,
    records: Table64,
    first: int,
    values: Table64In,
) -> None:
    for i in range(len(ids)):
        row = ids[i] & ROW_MASK
        copy_floats(records, row, first, values, i)
        _note(marks, queue, stirred, ledgers[0], row)


@kernel
def note_edits(
    marks: Int64s,
    queue: Int32s,
    stirred: Int32s,
    ledgers: Ledgers,
    nodes: Flats,
    links: Links,
    queue_3d: Int32s,
    counts: Counts,
    ids: Int64sIn,
) -> None:
    """Mark each node in the way of its kind."""
    for i in range(len(ids)):
        row = ids[i] & ROW_MASK
        prefetch(nodes, ids[min(i + AHEAD, len(ids) - 1)] & ROW_MASK)
        if not nodes[row].kind & FLAT:
            mark(links, queue_3d, counts[0], row)
        elif nodes[row].kind & DRAWABLE or links[row].first_child != NONE:
            _note(marks, queue, stirred, ledgers[0], row)
        else:  # a camera, say, which has no bound
            _stamp(marks, stirred, ledgers[0], row)


@kernel
def note_resolved(
    marks: Int64s,
    queue: Int32s,
    stirred: Int32s,
    ledgers: Ledgers,
    nodes: Flats,
    links: Links,
    queue_3d: Int32s,
    counts: Counts,
    rows: Int32s,
) -> None:
    """Take in the rows of a 3D commit, which has all that came, went or got a new parent."""
    for i in range(len(rows)):
        row = int64(rows[i])
        # A 2D node that was only carried along has the bound that it had.
        if links[row].joined >= ledgers[0].joined if nodes[row].kind & FLAT else marks[row] & KNOWN:
            ledgers[0].joins += 1
            _note(marks, queue, stirred, ledgers[0], row)
        if nodes[row].kind & SPATIAL or marks[row] & HOLDS_3D:
            above = int64(links[row].parent)
            while above != NONE and not marks[above] & HOLDS_3D:
                marks[above] |= HOLDS_3D
                if nodes[above].kind & FLAT:  # 3D has not been told of its `visible` so far
                    mark(links, queue_3d, counts[0], above)
                above = int64(links[above].parent)
    ledgers[0].joined = counts[0].joins
