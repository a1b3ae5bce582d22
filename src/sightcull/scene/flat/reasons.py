"""Why a 2D drawable is not in a frame. It is worked out from the node's ancestors when asked."""

import numpy as np

from sightcull._kernels.flat_layout import EPOCH_SHIFT
from sightcull._kernels.node_layout import FLAT, NONE, ROOT, SPATIAL
from sightcull.errors import StaleFrameError
from sightcull.scene.culling import Reason
from sightcull.scene.flat import placing
from sightcull.scene.flat.flatland import Sight
from sightcull.scene.flat.looks import BLANK, FlatLook
from sightcull.scene.home import Handle, label
from sightcull.scene.tree import Tree


def why_not(tree: Tree, node: Handle, sight: Sight | None, commit: int) -> Reason:
    """The caller holds the lock. With no `sight`, the frame is older than any 2D node."""
    rows, parents = [node._sc_row], tree.links["parent"]
    while (parent := int(parents[rows[-1]])) != NONE:
        rows.append(parent)
    kinds, marks = tree.authored["kind"][rows], tree.flatland().hierarchy.marks
    flat, solid = np.compress(kinds & FLAT, rows), tree.resolved[np.compress(kinds & SPATIAL, rows)]
    if (
        sight is None
        or tree.links["joined"][rows].max() >= sight.joins
        or marks.switched_at[flat].max() > sight.epoch
        or (solid["since"] > commit).any()
    ):
        raise StaleFrameError(
            f"{label(node)} or an ancestor was added, shown, hidden, clipped or given layers after this frame"
        )
    if rows[-1] != ROOT or not (tree.authored["visible"][flat].all() and solid["shown"].all()):
        return Reason.HIDDEN

    lineage = [row for row in placing.lineage(tree, node._sc_row)[::-1] if placing.is_flat(tree, row)]
    looks = [look if isinstance(look := tree.look_of(row), FlatLook) else BLANK for row in lineage]
    fixed = any(getattr(tree.look_of(row), "screen_fixed", False) for row in flat.tolist())
    sees_it = sight.view.camera is not None or fixed
    if not (sees_it and tree.authored["layers"][node._sc_row] & sight.view.layers):
        return Reason.OTHER_LAYER
    if all(look.clip is None for look in looks):
        return Reason.OUTSIDE
    if not tree.touched.isdisjoint(lineage) or marks.marks[lineage].max() >> EPOCH_SHIFT > sight.epoch:
        raise StaleFrameError(f"{label(node)} has a clip, and it or an ancestor was changed after this frame")
    (corners,) = tree.flatland().outlines(sight.view, np.array(rows[:1], np.int64))
    missed = (corners.max(axis=0) < 0).any() or (corners.min(axis=0) > sight.view.size).any()
    return Reason.OUTSIDE if missed else Reason.CLIPPED
