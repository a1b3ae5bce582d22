"""Poses for a draw list, and the vertices that they give."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import Batch, Posing
from sightcull._kernels import rig_skinning

if TYPE_CHECKING:
    from sightcull.scene.animation.rigs import Rigs


class Poses(NamedTuple):
    runs: NDArray[np.float32]  # a draw list's `poses`
    boxes: NDArray[np.float64]  # (instances, 6): the bounds of a posed one, under its matrix


def pose(rigs: "Rigs", batches: list[Batch], rows: NDArray[np.int32], instances: Any) -> Poses | None:
    """Give the batches that need it their `posing`, and their instances the matrices that go with it."""
    _, roles, records, *_ = skins = rigs.skins()
    posed, total = [], 0
    for place, batch in enumerate(batches):
        if batch.mesh._influences is not None or batch.mesh._morphs is not None:
            record = records[roles["deformer"][rows[batch.start]]]
            posing = Posing(total, int(record["bones"]), int(record["targets"]))
            if posing.rows:
                batches[place] = batch._replace(posing=posing)
                posed.append((slice(batch.start, batch.stop), total))
                total += posing.rows * (batch.stop - batch.start)
    if not posed:
        return None
    poses = Poses(np.empty((total, 4), np.float32), np.empty((len(rows), 6)))
    for part, first in posed:
        written = instances[part], poses.boxes[part], poses.runs[first:]
        rig_skinning.write_poses(*skins, rows[part], *written)
    return poses


def positions_of(batch: Batch, instance: int, poses: Poses | None) -> NDArray[np.float32]:
    """The vertices of one of a list's instances as the GPU has them before it applies their matrix."""
    mesh, posing = batch.mesh, batch.posing
    if posing is None or poses is None:
        return mesh.positions
    run = poses.runs[posing.first + (instance - batch.start) * posing.rows :][: posing.rows]
    positions = mesh.positions
    with np.errstate(all="ignore"):  # a pose may overflow
        if mesh._morphs is not None:
            weights = run[3 * posing.joints :].ravel()[: posing.targets]
            positions = positions + np.tensordot(weights, mesh._morphs.positions, 1)
        if posing.joints and mesh._influences is not None:
            joints, shares = mesh._influences
            matrices = (shares[:, None] @ run[: 3 * posing.joints].reshape(-1, 12)[joints]).reshape(-1, 3, 4)
            positions = np.einsum("vij,vj->vi", matrices[..., :3], positions) + matrices[..., 3]
    return np.ascontiguousarray(positions)
