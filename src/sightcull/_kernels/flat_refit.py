"""Bringing the bounds of dirty 2D nodes up to date, children first. Nothing here recurses."""

import math
from typing import Any

from sightcull._kernels import affine
from sightcull._kernels.arrays import Int32s, Int64s, int64
from sightcull._kernels.box_build import Points
from sightcull._kernels.box_layout import STILL_AFTER, Blocks, Trees, enclosing_box
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.flat_index import admit, box_of, can_stay, rect_of, set_entry, take_out
from sightcull._kernels.flat_layout import (
    ANCHORED,
    CLIPS,
    DIRTY,
    PARALLAX,
    RECOUNT,
    SCREEN_FIXED,
    STALE,
    STRAYING,
    STRAYS,
    Branches,
    FlatLooks,
    Flats,
    Ledgers,
    Tallies,
)
from sightcull._kernels.flat_marks import make_dirty
from sightcull._kernels.node_layout import FLAT, NONE, Links
from sightcull._kernels.prefetch import AHEAD, prefetch

_ENDLESS = (-math.inf, -math.inf, math.inf, math.inf)
# Bounds are composed upward and matrices downward. This is far more than float64 can make them differ by.
_DISAGREEMENT = 2.0**-40


@kernel
def mark_ancestors(links: Links, branches: Branches, marks: Int64s, queue: Int32s, ledgers: Ledgers) -> int:
    """Each climb stops at the first row that is dirty already. Returns how many dirty rows have children."""
    ledger, i, parents = ledgers[0], 0, 0
    while i < ledger.queued:
        row, coming = queue[i], queue[min(i + AHEAD, ledger.queued - 1)]
        prefetch(links, coming)
        prefetch(branches, coming)
        prefetch(marks, links[queue[min(i + AHEAD // 2, ledger.queued - 1)]].parent)
        for above in (int64(links[row].parent), int64(branches[row].holder) - 1):
            if above != NONE:
                make_dirty(marks, queue, ledger, above)
        parents += links[row].first_child != NONE
        i += 1
    return parents


@helper
def _union(a: Any, b: Any) -> Any:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


@helper
def _below(blocks: Any, branch: Any, track: int) -> Any:
    rect = affine.EMPTY
    for index in (track, STRAYS + track):
        if branch.roots[index]:
            rect = _union(rect, rect_of(enclosing_box(blocks[branch.roots[index]])))
    return rect


@helper
def _new_bound(branch: Any, node: Any, look: Any, below: Any) -> Any:
    bound = _union(below, affine.as_drawn(affine.own_rect(node, look))) if look.form else below
    if look.traits & CLIPS and bound[0] <= bound[2]:
        # Not their overlap: turned on the screen, an item can meet the clip's span and not the clip.
        clip = affine.as_drawn(affine.rect_at(look.clip))
        bound = bound if affine.lies_in(bound, clip) else clip
    bound = rect_of(box_of(bound)) if bound[0] <= bound[2] else bound
    affine.put_rect(branch.bound, bound)
    return bound


@helper
def _in_parent(node: Any, look: Any, bound: Any) -> Any:
    if bound[0] > bound[2]:
        return affine.EMPTY
    matrix = affine.local_matrix(node)
    rect = affine.span(matrix, bound)
    reach = abs(matrix[2]) + abs(matrix[5]) + abs(rect[0]) + abs(rect[1]) + abs(rect[2]) + abs(rect[3])
    if look.traits & (PARALLAX | SCREEN_FIXED | ANCHORED) or not reach < math.inf:
        return _ENDLESS
    return affine.grown(rect, reach * _DISAGREEMENT)


@helper
def _as_counted(layers: int, visible: bool, free: bool) -> int:
    return layers << 2 | visible << 1 | free


@helper
def _recount(tallies: Any, masks: Any, row: int, parent: int, layers: int, visible: bool, free: bool) -> bool:
    """Whether the parent's tallies changed."""
    changed = False
    for k in range(len(masks)):
        along = (tallies[row, 4 * k] + int64(masks[k] & layers != 0)) * visible
        apart = tallies[row, 4 * k + 1] * visible + along * free
        for track, count in enumerate((along * (not free), apart)):
            difference = count - tallies[row, 4 * k + 2 + track]
            tallies[row, 4 * k + 2 + track] = count
            if difference and parent != NONE:
                tallies[parent, 4 * k + track] += difference
                changed = True
    return changed


@helper
def _change_holder(
    blocks: Any, places: Any, tree: Any, branches: Any, marks: Any, tallies: Any, row: int, parent: int
) -> None:
    old = int64(branches[row].holder) - 1
    for item in (2 * row, 2 * row + 1):
        if places[item]:
            take_out(blocks, places, tree, branches, item)
        for column in range(item & 1, tallies.shape[1], 4):
            if old != NONE:
                tallies[old, column] -= tallies[row, column + 2]
            tallies[row, column + 2] = 0
    if old != NONE:
        marks[old] |= STALE | RECOUNT
    marks[row] |= STALE | RECOUNT
    branches[row].holder, branches[row].moved_at = parent + 1, tree.clock - STILL_AFTER


@kernel
def drop_quiet(
    nodes: Flats,
    links: Links,
    looks: FlatLooks,
    branches: Branches,
    marks: Int64s,
    queue: Int32s,
    ledgers: Ledgers,
    trees: Trees,
    strays: Int32s,
) -> int:
    """Take out of the queue the leaves whose entries still hold them, so that their ancestors stay untouched.

    Most movers are such in most frames. It lists the strays among them, and returns their number.
    """
    queued, left, count = ledgers[0].queued, 0, 0
    for i in range(queued):
        row, coming = int64(queue[i]), queue[min(i + AHEAD, queued - 1)]
        prefetch(nodes, coming)
        prefetch(links, coming)
        prefetch(branches, coming)
        prefetch(marks, coming)
        node, link, branch = nodes[row], links[row], branches[row]
        is_leaf = link.first_child == NONE and link.parent != NONE and branch.holder == link.parent + 1
        if is_leaf and node.kind & FLAT and node.visible and node.layers and not marks[row] & RECOUNT:
            look = looks[node.look + 1]
            free = affine.is_free(node, look)
            if look.form and branch.counted == _as_counted(int64(node.layers), True, free):
                rect = _in_parent(node, look, _new_bound(branch, node, look, affine.EMPTY))
                if can_stay(trees[0], branches, 2 * row + free, box_of(rect)):
                    marks[row] &= ~(DIRTY | STALE)
                    strays[count] = row
                    count += marks[row] & STRAYING != 0
                    continue
        queue[left] = row
        left += 1
    ledgers[0].queued = left
    return count


@kernel
def refit(
    nodes: Flats,
    links: Links,
    looks: FlatLooks,
    branches: Branches,
    marks: Int64s,
    queue: Int32s,
    ledgers: Ledgers,
    blocks: Blocks,
    places: Int32s,
    trees: Trees,
    masks: Int64s,
    tallies: Tallies,
    strays: Int32s,
    points: Points,
    stack: Int64s,
) -> None:
    """It follows `mark_ancestors`. Straying rows stay dirty, and `strays` become so again."""
    ledger, tree = ledgers[0], trees[0]
    queued = ledger.queued
    for i in range(queued):
        row, parent = int64(queue[i]), int64(links[queue[i]].parent)
        if branches[row].holder != parent + 1:
            _change_holder(blocks, places, tree, branches, marks, tallies, row, parent)
        if parent != NONE:
            branches[parent].pending += 1

    for i in range(queued):
        row = int64(queue[i])
        coming = queue[min(i + AHEAD, queued - 1)]
        prefetch(nodes, coming)
        prefetch(marks, coming)
        prefetch(places, 2 * coming)
        prefetch(branches, coming)
        while row != NONE and marks[row] & DIRTY and not branches[row].pending:
            mark, parent = marks[row], int64(links[row].parent)
            marks[row] = mark & ~(DIRTY | STALE | RECOUNT | STRAYING)
            if mark & (STALE | RECOUNT):
                node, branch = nodes[row], branches[row]
                look = looks[node.look + 1 if node.kind & FLAT else 0]
                for index in range(4):
                    if branch.first_waiting[index]:
                        admit(blocks, places, tree, branches, row, index, points, stack)
                bound = _new_bound(branch, node, look, _below(blocks, branch, int64(0)))

                free = affine.is_free(node, look)
                along, apart = _in_parent(node, look, bound), _below(blocks, branch, int64(1))
                if free:
                    along, apart = affine.EMPTY, _union(along, apart)
                if look.traits & SCREEN_FIXED and apart[0] <= apart[2]:
                    apart = _ENDLESS  # its top-level descendants are in the picture, not in the world
                for track in range(2 if parent != NONE else 0):
                    rect, item, changed = apart if track else along, 2 * row + track, False
                    if node.visible and rect[0] <= rect[2]:
                        changed = set_entry(blocks, places, tree, branches, marks, item, box_of(rect))
                    elif places[item]:
                        take_out(blocks, places, tree, branches, item)
                        changed = True
                    marks[parent] |= STALE * changed

                layers = int64(node.layers) if look.form else 0
                counted = _as_counted(layers, node.visible, free)
                if mark & RECOUNT or counted != branch.counted:
                    branch.counted = counted
                    if _recount(tallies, masks, row, parent, layers, node.visible, free):
                        marks[parent] |= RECOUNT
            row = parent
            if row != NONE:
                branches[row].pending -= 1

    ledger.queued = 0
    for i in range(queued):
        if marks[queue[i]] & STRAYING:
            marks[queue[i]] |= STALE
            make_dirty(marks, queue, ledger, int64(queue[i]))
    for row in strays:
        marks[row] |= STALE
        make_dirty(marks, queue, ledger, int64(row))
