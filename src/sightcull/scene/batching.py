"""From the rows that a view may see to a snapshot of instances, in batches and in draw order."""

from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import INSTANCE, Batch
from sightcull._kernels import gather, radix
from sightcull._kernels.node_layout import LOOK_SHIFT, MIRRORED, ROW_MASK, TRANSLUCENT
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.animation.poses import Poses, pose
from sightcull.scene.looks import Looks

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

KERNELS = (gather, radix)
_IS_BLENDED = attrgetter("blended")


class Batched(NamedTuple):
    instances: NDArray[np.void]
    rows: NDArray[np.int32]
    ids: NDArray[np.int64]
    batches: tuple[Batch, ...]
    poses: Poses | None
    has_repeats: bool = False  # a model of several parts is an instance for each

    @property
    def nodes(self) -> NDArray[np.int64]:
        """The ids, each once."""
        return self.ids[np.sort(np.unique(self.ids, return_index=True)[1])] if self.has_repeats else self.ids

    @property
    def triangles(self) -> int:
        return sum([each.mesh.triangle_count * (each.stop - each.start) for each in self.batches])


def batch(tree: "Tree", rows: NDArray[np.int32], layers: int, viewpoint: Viewpoint | None) -> Batched:
    """Opaque batches come first. Blended ones follow from back to front, if there is a viewpoint."""
    keys, found = np.empty(len(rows), np.int64), np.empty(len(rows) + radix.BUCKETS, np.int64)
    runs = found[: gather.order_draws(tree.resolved, rows, layers, keys, found)].tolist()
    keys = keys[: runs[-1]]
    if further := tree.looks.further_parts and _further_keys(tree.looks, keys, runs):
        keys = np.concatenate([keys, *further])
        radix.sort_keys(keys)
        runs = runs_of(keys)
    batches = _batches(tree, runs)
    if viewpoint is not None and any(map(_IS_BLENDED, batches)):
        blended = np.repeat([each.blended for each in batches], [each.stop - each.start for each in batches])
        late = keys[blended]
        # At equal depth, the newer is on top.
        late = late[tree.links["joined"][late & ROW_MASK].argsort(kind="stable")]
        depths = _depths(tree, late, viewpoint.world_to_camera())
        keys = np.concatenate([keys[~blended], late[depths.argsort(kind="stable")]])
        batches = _batches(tree, runs_of(keys))
    return snapshot(tree, keys, batches, has_repeats=bool(further))


def _further_keys(looks: Looks, keys: NDArray[np.int64], runs: list[int]) -> list[NDArray[np.int64]]:
    """For the parts after the first of each model that has several."""
    found = []
    for run, following in pairwise(runs):
        look = run >> 32 + LOOK_SHIFT
        for part in looks.further_parts.get(look, ()):
            found.append(keys[run & ROW_MASK : following & ROW_MASK] + (part - look << 32 + LOOK_SHIFT))
    return found


def snapshot(
    tree: "Tree", keys: NDArray[np.int64], batches: list[Batch], *, has_repeats: bool = False
) -> Batched:
    """It turns the keys into ids."""
    instances, rows = np.empty(len(keys), INSTANCE), np.empty(len(keys), np.int32)
    gather.fill_instances(tree.authored, tree.resolved, tree.looks.shapes, keys, instances, rows)
    poses = None if tree.rigs is None else pose(tree.rigs, batches, rows, instances)
    return tuple.__new__(Batched, (instances, rows, keys, tuple(batches), poses, has_repeats))


def _depths(tree: "Tree", keys: NDArray[np.int64], camera: NDArray[np.float64]) -> NDArray[np.float64]:
    depths = np.empty(len(keys))
    gather.view_depths(tree.resolved, tree.looks.shapes, keys, camera, depths)
    if tree.rigs is not None:
        posed, matrices, boxes = tree.rigs.placements(keys & ROW_MASK)
        with np.errstate(all="ignore"):  # a pose may overflow
            centres = (matrices[..., :3] * boxes.mean(axis=1)[:, None]).sum(axis=2) + matrices[..., 3]
            depths[posed] = (centres * camera[2, :3]).sum(axis=1) + camera[2, 3]
    return depths


def _batches(tree: "Tree", runs: list[int]) -> list[Batch]:
    # Blended looks that alternate in depth make thousands of runs of the same few codes.
    return batches_of(runs, {code: style_of(tree.looks, code) for code in {run >> 32 for run in runs[:-1]}})


def runs_of(keys: NDArray[np.int64]) -> list[int]:
    """`code << 32 | start` for each run of keys that have one code, and then the number of keys."""
    found = np.empty(len(keys) + 1, np.int64)
    runs: list[int] = found[: gather.find_runs(keys, found)].tolist()
    return runs


def batches_of(runs: list[int], styles: dict[int, tuple[Any, ...]]) -> list[Batch]:
    return [
        tuple.__new__(Batch, (*styles[run >> 32], run & ROW_MASK, following & ROW_MASK, None))
        for run, following in pairwise(runs)
    ]


def style_of(looks: Looks, code: int) -> tuple[Any, ...]:
    """A batch's fields apart from its range."""
    mesh, material, facing, _, _ = looks.items[code >> LOOK_SHIFT]
    version = (material or looks.default_material)._version()
    values, image = version.values, version.images[0]
    blended = values.alpha_mode == "blend"
    if values.alpha_mode == "auto":
        tinted = code & TRANSLUCENT or values.color[3] < 1
        blended = bool(tinted or mesh._translucent or (image is not None and image.translucent))
    return mesh, version, facing, bool(code & MIRRORED), blended
