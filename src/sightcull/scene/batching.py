"""From the rows that a view may see to a snapshot of instances, in batches and in draw order."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import INSTANCE, Batch
from sightcull._kernels import gather
from sightcull._kernels.node_layout import LOOK_SHIFT, MIRRORED, ROW_MASK, TRANSLUCENT
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.tree import Tree

KERNELS = (gather,)


class Batched(NamedTuple):
    instances: NDArray[np.void]
    rows: NDArray[np.int32]
    ids: NDArray[np.int64]
    batches: tuple[Batch, ...]


def batch(tree: Tree, rows: NDArray[np.int32], layers: int, viewpoint: Viewpoint | None) -> Batched:
    """Opaque batches come first. Blended ones follow from back to front, if there is a viewpoint."""
    keys = np.empty(len(rows), np.int64)
    keys = keys[: gather.draw_keys(tree.resolved, rows, layers, keys)]
    keys.sort()
    batches = _batches(tree, keys)
    if viewpoint is not None and any(each.blended for each in batches):
        blended = np.repeat([each.blended for each in batches], [each.stop - each.start for each in batches])
        late = keys[blended]
        late = late[tree.links["joined"][late & ROW_MASK].argsort()]  # at equal depth, the newer is on top
        depths = np.empty(len(late))
        gather.view_depths(tree.resolved, tree.looks.shapes, late, viewpoint.world_to_camera(), depths)
        keys = np.concatenate([keys[~blended], late[depths.argsort(kind="stable")]])
        batches = _batches(tree, keys)
    instances, rows = np.empty(len(keys), INSTANCE), np.empty(len(keys), np.int32)
    gather.fill_instances(tree.authored, tree.resolved, tree.looks.shapes, keys, instances, rows)
    return Batched(instances, rows, keys, tuple(batches))


def _batches(tree: Tree, keys: NDArray[np.int64]) -> list[Batch]:
    found = np.empty(len(keys) + 1, np.int64)
    count = gather.find_runs(keys, found)
    found[count] = len(keys)
    runs = found[: count + 1].tolist()
    looks, batches = tree.looks, []
    for run, following in pairwise(runs):
        code = run >> 32
        mesh, material, facing = looks.items[code >> LOOK_SHIFT]
        version = (material or looks.default_material)._version()
        mode, image = version.values.alpha_mode, version.images[0]
        blended = mode == "blend" or (
            mode == "auto"
            and bool(
                code & TRANSLUCENT
                or version.values.color[3] < 1
                or mesh._translucent
                or (image is not None and image.translucent)
            )
        )
        mirrored = bool(code & MIRRORED)
        batches.append(Batch(mesh, version, facing, mirrored, blended, run & ROW_MASK, following & ROW_MASK))
    return batches
