"""Where everything in a scene is, for tools that frame or tour it. This costs a pass over all nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import LOOK_SHIFT, NONE
from sightcull.geometry.transforms import enclose
from sightcull.scene.looks import Look
from sightcull.scene.scene import Scene


class Extents(NamedTuple):
    """A row for each shown drawable that has geometry at a finite place."""

    boxes: NDArray[np.float64]  # (N, 2, 3), in world space
    triangles: NDArray[np.int64]


def extents(scene: Scene) -> Extents:
    tree = scene._open_tree()
    with tree.lock, np.errstate(over="ignore", invalid="ignore"):
        tree.commit()
        batches = tree.resolved["batch"][: tree.counts["rows_used"]]
        rows = np.flatnonzero(batches != NONE)
        looks, worlds = batches[rows] >> LOOK_SHIFT, tree.resolved["world"][rows]
        shapes = tree.looks.shapes[looks]
        bounds = shapes["bounds"].reshape(-1, 2, 3)
        if tree.rigs is not None:
            posed, matrices, posed_bounds = tree.rigs.placements(rows)
            worlds[posed], bounds[posed] = matrices, posed_bounds
        centres, halves = enclose(worlds, bounds)
        turning = shapes["billboard"]
        edges = worlds[turning, :, :2] * tree.authored["size"][rows[turning], None]
        halves[turning] = np.linalg.norm(edges, axis=(1, 2))[:, None] / 2
        boxes = np.stack([centres - halves, centres + halves], axis=1)
        meshes = [look.mesh if isinstance(look, Look) else None for look in tree.looks.items]
    has_geometry = np.array([mesh is not None and len(mesh.indices) > 0 for mesh in meshes], np.bool_)
    kept = has_geometry[looks] & (abs(boxes) < 1e100).all(axis=(1, 2))
    return Extents(boxes[kept], shapes["triangles"][kept].astype(np.int64))
