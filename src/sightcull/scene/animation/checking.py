"""The slow check that the index holds every posed vertex."""

import numpy as np

from sightcull._drawlist.drawlist import CELL_METRES
from sightcull._store.fields import ALL_LAYERS
from sightcull.errors import SightcullError
from sightcull.scene import batching
from sightcull.scene.animation.poses import positions_of
from sightcull.scene.home import label
from sightcull.scene.tree import Tree


def validate_poses(tree: Tree) -> None:
    """The caller holds the lock, and has committed."""
    if tree.rigs is None:
        return
    rows = np.flatnonzero(tree.rigs.passes.reserve()["deformer"]).astype(np.int32)
    drawn = batching.batch(tree, rows[~tree.authored["has_custom_bounds"][rows]], ALL_LAYERS, None)
    boxes = tree.index.boxes_of(drawn.rows)
    for batch in drawn.batches:
        used = np.unique(batch.mesh.indices)
        for place in range(batch.start, batch.stop):
            matrix, cell = drawn.instances["matrix"][place].astype(np.float64), drawn.instances["cell"][place]
            with np.errstate(all="ignore"):
                points = positions_of(batch, place, drawn.poses)[used] @ matrix[:, :3].T + matrix[:, 3]
                points = points[np.isfinite(points).all(axis=1)] + cell * CELL_METRES
            if ((points < boxes[place, 0]) | (points > boxes[place, 1])).any():
                node = label(tree.node_at(int(drawn.rows[place])))
                raise SightcullError(f"the bounds of {node} miss its pose; this is a fault in sightcull")
