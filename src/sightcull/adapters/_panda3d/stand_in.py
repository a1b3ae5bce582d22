"""A graph that holds only what culling has kept, for the length of one traversal.

Hiding the rest would change the user's nodes, make their bounds stale, and take their shadows away. So the
kept nodes get a second parent instead, which has the transform and state of the real one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from panda3d import core

from sightcull.adapters._panda3d.follower import HOLDER
from sightcull.adapters._peer.mirror import SEALED, TOP, Mirror, Rows


@contextmanager
def stand_in(mirror: Mirror, kept: Rows) -> Iterator[Any]:
    """The root of such a graph. Its nodes come in the order of the real one."""
    nodes, children = mirror.nodes, mirror.children
    rows = mirror.in_tree_order(_lifted(mirror, kept))
    # A node can be a child of one parent only once, so the parents of instances must stay apart.
    has_twins = len(np.unique(mirror.key[rows])) < len(rows)
    root = core.PandaNode("culled")
    made, holders = [root], {TOP: root}

    def holder_of(row: int) -> Any:
        missing = []
        while row not in holders:
            missing.append(row)
            row = int(mirror.parent[row])
        holder = holders[row]
        for row in reversed(missing):
            if has_twins or not _is_inert(nodes[row]):
                copy = _copy(nodes[row])
                made.append(copy)
                holder.add_child(copy)
                holder = copy
            holders[row] = holder
        return holder

    try:
        whole = mirror.traits[rows] & (SEALED | HOLDER) != 0
        for row, parent, is_whole in zip(
            rows.tolist(), mirror.parent[rows].tolist(), whole.tolist(), strict=True
        ):
            if is_whole or row not in children:
                (holders[parent] if parent in holders else holder_of(parent)).add_child(nodes[row])
            else:
                holder_of(row)  # its copy has its geoms, and takes those of its children that are kept
        yield core.NodePath(root)
    finally:
        for holder in made:
            holder.remove_all_children()


def _lifted(mirror: Mirror, rows: Rows) -> Rows:
    """A loaded model is a chain of nodes above its geoms. Handing over the top of that needs no copies."""
    rows = rows.copy()
    has_children = np.fromiter(map(mirror.children.__contains__, rows.tolist()), bool, len(rows))
    rising = np.flatnonzero(~has_children | (mirror.traits[rows] & SEALED != 0))
    while len(rising):
        # The real root is left alone: a parent would lengthen every path in the scene.
        rising = rising[(mirror.place[rows[rising]] == 0) & (mirror.depth[rows[rising]] > 2)]
        parents = mirror.parent[rows[rising]]
        siblings = np.fromiter(
            map(len, map(mirror.children.__getitem__, parents.tolist())), int, len(parents)
        )
        alone = (siblings == 1) & (mirror.traits[parents] & HOLDER != 0)
        rising = rising[alone]
        rows[rising] = parents[alone]
    return rows


def _is_inert(node: Any) -> bool:
    return not (node.get_fancy_bits() & ~node.FB_tag or node.is_geom_node())


def _copy(node: Any) -> Any:
    """One with no children that acts on the traversal as the node does."""
    if node.is_geom_node():
        return node.make_copy()
    copy = core.PandaNode(node.name)
    copy.copy_all_properties(node)
    return copy
