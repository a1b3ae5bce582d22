"""Where everything in a scene is, for tools that frame or tour it. This costs a pass over all nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.scene.scene import Scene
from sightcull.scene.world_boxes import world_boxes


class Extents(NamedTuple):
    """A row for each shown drawable that has geometry at a finite place."""

    boxes: NDArray[np.float64]  # (N, 2, 3), in world space
    triangles: NDArray[np.int64]


def extents(scene: Scene) -> Extents:
    tree = scene._open_tree()
    with tree.lock:
        tree.commit()
        boxes, looks = world_boxes(tree, np.arange(tree.counts["rows_used"]))
        return Extents(boxes, tree.looks.shapes["triangles"][looks].astype(np.int64))
