"""Where 2D drawables are, for tools that frame or tour them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sightcull._store.fields import ALL_LAYERS
from sightcull.scene.flat.flatland import FlatView

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_WHOLE_WORLD = FlatView((1.0, 0.0, 0.0, 0.0, 1.0, 0.0), (1, 1), ALL_LAYERS, of_camera=False)


def world_rects(tree: "Tree") -> NDArray[np.float64]:
    """The min and max corners of each shown drawable with a finite area. This costs a pass over all nodes.

    It leaves out what is fixed to the screen, and takes no notice of parallax and clips.
    """
    with tree.lock:
        if tree.flat is None:
            return np.zeros((0, 2, 2))
        tree.commit()
        corners = tree.flat.outlines(_WHOLE_WORLD, tree.flat.shown(_WHOLE_WORLD))
    rects = np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)
    return np.asarray(rects[(rects[:, 0] < rects[:, 1]).all(axis=1) & (abs(rects) < 1e100).all(axis=(1, 2))])
