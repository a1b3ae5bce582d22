"""Draw order in 2D. The walk meets nodes in plain tree order, and these relink what it has seen.

None costs anything for what was culled.
"""

from typing import Any

from sightcull._kernels import radix
from sightcull._kernels.arrays import Int32s, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.walk_layout import Sightings


@helper
def move_behind(sightings: Any, found: Any, parent: Any, before: int) -> None:
    """Move the block that follows `before` in front of its parent."""
    after, tail = int64(parent.behind_after), found.tail
    if before != tail:
        parent.behind_after = tail
        if after != before:
            sightings[tail].next, sightings[after].next = sightings[after].next, sightings[before].next
            found.tail = before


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
    radix.sort(members, first, count, spare, buckets)
    for i in range(first, count):
        sightings[tail].next, tail = members[i].first, int64(members[i].last)
    found.tail, found.members = tail, first


@kernel
def final_order(
    sightings: Sightings, count: int, order: radix.Keyed, spare: radix.Keyed, buckets: Int32s
) -> None:
    """List the sightings in draw order, each as the `first` of a record."""
    number = 0
    for i in range(count):
        number = int64(sightings[number].next)
        order[i].key, order[i].first = sightings[number].key, number
    radix.sort(order, int64(0), count, spare, buckets)
