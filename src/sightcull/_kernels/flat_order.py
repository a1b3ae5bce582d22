"""Draw order in 2D. The walk meets nodes in plain tree order, and these relink what it has seen.

Each takes the last sighting of the list and returns the new last. None costs anything for what was culled.
"""

from typing import Any

from sightcull._kernels import radix
from sightcull._kernels.arrays import Int32s, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.walk_layout import Sightings


@helper
def move_behind(sightings: Any, parent: Any, before: int, tail: int) -> int:
    """Move the block that follows `before` in front of its parent."""
    after = int64(parent.behind_after)
    if before == tail:
        return tail
    parent.behind_after = tail
    if after == before:
        return tail
    sightings[tail].next, sightings[after].next = sightings[after].next, sightings[before].next
    return before


@helper
def add_member(members: Any, first: int, count: int, y: float, tail: int) -> int:
    """Begin a block of a y-sort, in place of the last if that is empty. Returns the count of members."""
    if count > first and members[count - 1].first == tail:
        count -= 1
    members[count].key, members[count].first = radix.key_of_float(y), tail
    return count + 1


@helper
def sort_members(
    sightings: Any, members: Any, first: int, count: int, tail: int, spare: Any, buckets: Any
) -> int:
    if members[count - 1].first == tail:
        count -= 1
    if count == first:
        return tail
    for i in range(count - 1, first - 1, -1):  # from what each block follows to its own two ends
        before = int64(members[i].first)
        members[i].first, members[i].last, tail = sightings[before].next, tail, before
    radix.sort(members, first, count, spare, buckets)
    for i in range(first, count):
        sightings[tail].next, tail = members[i].first, int64(members[i].last)
    return tail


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
