"""Draw order in 2D. The walk meets nodes in plain tree order, and these relink what it has seen.

None costs anything for what was culled.
"""

from typing import Any

from sightcull._kernels import radix
from sightcull._kernels.arrays import Int32s, IntTable, int64, unsigned
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.node_layout import Resolved
from sightcull._kernels.piece_layout import Pieces
from sightcull._kernels.walk_layout import Findings, Sightings


@helper
def move_behind(sightings: Any, found: Any, parent: Any, before: int) -> None:
    """Move the block that follows `before` in front of its parent."""
    after, tail = int64(parent.behind_after), found.tail
    if before != tail:
        parent.behind_after = tail
        if after != before:
            sightings[tail].next, sightings[after].next = sightings[after].next, sightings[before].next
            found.tail, found.shuffled = before, True


@helper
def add_member(members: Any, found: Any, first: int, y: float) -> None:
    """Begin a block of the y-sort whose members start at `first`, in place of the last if that is empty."""
    if found.members == first or members[found.members - 1].first != found.tail:
        found.members += 1
    members[found.members - 1].key, members[found.members - 1].first = radix.key_of_float(y), found.tail


@helper
def sort_members(sightings: Any, members: Any, found: Any, first: int, spare: Any, buckets: Any) -> None:
    tail = found.tail
    count = found.members - (members[found.members - 1].first == tail)
    for i in range(count - 1, first - 1, -1):  # from what each block follows to its own two ends
        before = int64(members[i].first)
        members[i].first, members[i].last, tail = sightings[before].next, tail, before
    radix.sort(members, first, count, spare, buckets, int64(-1))
    for i in range(first, count):
        sightings[tail].next, tail = members[i].first, int64(members[i].last)
    found.tail, found.members, found.shuffled = tail, first, True


@kernel
def collect(
    resolved: Resolved,
    findings: Findings,
    sightings: Sightings,
    seen_pieces: Pieces,
    order: radix.Keyed,
    spare: radix.Keyed,
    buckets: Int32s,
    listed: IntTable,
    pieces: Pieces,
) -> None:
    """Copy the pieces in draw order. `listed` gets a row of the drawables' ids, and of their starts."""
    count, shuffled = findings[0].seen, findings[0].shuffled
    if shuffled:
        number = 0
        for i in range(count):
            number = int64(sightings[number].next)
            order[i].key, order[i].first = sightings[number].key, number
        radix.sort(order, int64(0), count, spare, buckets, int64(-1))
    start = 0
    for i in range(count):
        sighting = sightings[unsigned(order[i].first if shuffled else i + 1)]
        listed[0, i], listed[1, i] = sighting.row, start
        k, last = int64(sighting.first), int64(sighting.last)
        while k < last:
            pieces[unsigned(start)] = seen_pieces[unsigned(k)]
            start, k = start + 1, k + 1
    for i in range(count):  # a loop this short waits for many scattered rows at once
        listed[0, i] |= int64(resolved[unsigned(listed[0, i])].generation) << 32
