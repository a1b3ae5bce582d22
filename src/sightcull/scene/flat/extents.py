"""Where 2D drawables are, for tools that frame, tour or outline them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.flat_layout import SIZED
from sightcull._store.fields import ALL_LAYERS
from sightcull.scene.flat.flatland import FlatView

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_WHOLE_WORLD = FlatView((1.0, 0.0, 0.0, 0.0, 1.0, 0.0), (1, 1), ALL_LAYERS, of_camera=False)


def own_rects(nodes: NDArray[np.void], looks: NDArray[np.void]) -> NDArray[np.float64]:
    """What drawables are culled by, in their own spaces. `looks` has the record of each."""
    sizes = np.where(nodes["size"][:, :1] < 0, looks["size"], nodes["size"])
    sized = np.hstack([-looks["pivot"] * sizes, -looks["pivot"] * sizes + sizes])
    rects = np.where(looks["traits"][:, None] & SIZED, sized, looks["rect"])
    return np.asarray(rects + looks["margin"][:, None] * (-1, -1, 1, 1))


def world_rects(tree: "Tree") -> NDArray[np.float64]:
    """The min and max corners of each shown drawable with a finite area. This costs a pass over all nodes.

    It leaves out what is fixed to the screen, and takes no notice of parallax and clips.
    """
    with tree.lock:
        if tree.flat is None:
            return np.zeros((0, 2, 2))
        tree.commit()
        tree.flat.take_in()
        lookout = _WHOLE_WORLD.lookout(0, frustum=False, hierarchy=False)
        corners = last_outlines(tree, tree.flat._walker.walk(tree.looks.flat.records, lookout).seen)
    rects = np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)
    return np.asarray(rects[(rects[:, 0] < rects[:, 1]).all(axis=1)])


def last_outlines(tree: "Tree", seen: int) -> NDArray[np.float64]:
    """The finite bounds of the `seen` drawables of the last cull, as four corners each in its picture.

    The corners are in the order of a strip. The caller has held the tree's lock since that cull.
    """
    sightings = tree.flatland()._walker.sightings[1 : seen + 1]
    nodes, matrices = tree.flats.take(sightings["row"]), sightings["matrix"].reshape(-1, 1, 2, 3)
    rects = own_rects(nodes, tree.looks.flat.records.take(nodes["look"] + 1))
    x, y = rects[:, [0, 2, 0, 2], None], rects[:, [1, 1, 3, 3], None]
    with np.errstate(over="ignore", invalid="ignore"):
        corners = matrices[..., 0] * x + matrices[..., 1] * y + matrices[..., 2]
    return np.asarray(corners[(abs(corners) < 1e100).all(axis=(1, 2))])
