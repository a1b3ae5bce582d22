"""Picking from a 2D parent's indexes the children that a walk has to visit, in tree order."""

from typing import Any

from sightcull._kernels import affine, radix
from sightcull._kernels.arrays import int64, unsigned
from sightcull._kernels.box_layout import LARGEST
from sightcull._kernels.box_query import descend
from sightcull._kernels.compiler import helper
from sightcull._kernels.prefetch import AHEAD, prefetch

# In pixels: more than float64 can be off by near the picture.
SLACK = 2.0**-16


@helper
def _aim(planes: Any, level: Any) -> None:
    """The sides of the level's region, as planes in its own space. No inverse is needed for that."""
    m, region = level.matrix, level.region
    affine.put_rect(planes[0], (m[0], m[1], 0.0, m[2] - region[0] + SLACK))
    affine.put_rect(planes[1], (m[3], m[4], 0.0, m[5] - region[1] + SLACK))
    affine.put_rect(planes[2], (-m[0], -m[1], 0.0, region[2] - m[2] + SLACK))
    affine.put_rect(planes[3], (-m[3], -m[4], 0.0, region[3] - m[5] + SLACK))
    if not level.seen_into:  # only endless bounds pass, and all that is fixed to the screen has such
        affine.put_rect(planes[0], (1.0, 0.0, 0.0, -2 * LARGEST))


@helper
def find_children(
    blocks: Any, branch: Any, level: Any, space: Any, found: Any, planes: Any, stack: Any, hits: Any
) -> int:
    """List the items in view from `level.first_hit` on, and count them. `space` is that of track 1."""
    count = int64(level.first_hit)
    for index in range(4):
        if branch.roots[index] and (index & 1 or not level.blind):
            _aim(planes, space if index & 1 else level)
            count, tested = descend(blocks, int64(branch.roots[index]), planes, True, stack, hits, count)
            found.tested += tested
    return count - int64(level.first_hit)


@helper
def visit_hits(
    links: Any, hits: Any, level: Any, count: int, keyed: Any, start: int, spare: Any, buckets: Any
) -> None:
    """Make the level go through its hits, as rows in tree order. One that both tracks found comes once."""
    first = last = int64(level.first_hit)
    for i in range(count):
        prefetch(links, hits[unsigned(first + min(i + AHEAD, count - 1))] >> 1)
        row, record = hits[unsigned(first + i)] >> 1, keyed[unsigned(start + i)]
        record.key, record.first = links[unsigned(row)].joined, row
    radix.sort(keyed, start, start + count, spare, buckets, int64(-1))
    before = -1
    for i in range(start, start + count):
        hits[unsigned(last)] = row = keyed[unsigned(i)].first
        last, before = last + (row != before), row
    level.by_links, level.cursor, level.last_hit = False, first, last
