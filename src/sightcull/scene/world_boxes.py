"""The boxes of 3D drawables in world space, without the padding that culling gives them."""

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import LOOK_SHIFT, NONE
from sightcull.geometry.transforms import enclose
from sightcull.scene.looks import Look
from sightcull.scene.tree import Tree


def world_boxes(tree: Tree, rows: NDArray[np.integer]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The (N, 2, 3) boxes and the looks of those `rows` that are shown and have geometry at a finite place.

    The caller holds the tree's lock, and has committed.
    """
    rows = rows[tree.resolved["batch"][rows] != NONE]
    looks, worlds = tree.resolved["batch"][rows] >> LOOK_SHIFT, tree.resolved["world"][rows]
    shapes = tree.looks.shapes[looks]
    bounds = shapes["bounds"].reshape(-1, 2, 3)
    if tree.rigs is not None:
        posed, matrices, posed_bounds = tree.rigs.placements(rows)
        worlds[posed], bounds[posed] = matrices, posed_bounds
    with np.errstate(over="ignore", invalid="ignore"):
        centres, halves = enclose(worlds, bounds)
        turning = shapes["billboard"]
        edges = worlds[turning, :, :2] * tree.authored["size"][rows[turning], None]
        halves[turning] = np.linalg.norm(edges, axis=(1, 2))[:, None] / 2
        boxes = np.stack([centres - halves, centres + halves], axis=1)
    empty = [number for number in np.unique(looks).tolist() if not _has_geometry(tree.looks.items[number])]
    kept = ~np.isin(looks, empty) & (abs(boxes) < 1e100).all(axis=(1, 2))
    return boxes[kept], looks[kept].astype(np.int64)


def _has_geometry(look: object) -> bool:
    return isinstance(look, Look) and look.mesh is not None and len(look.mesh.indices) > 0
