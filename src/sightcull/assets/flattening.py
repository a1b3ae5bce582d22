"""All that a document draws, as a few rigid meshes in one space."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.assets.content import Part
from sightcull.assets.document import Document
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.summary import world_matrices
from sightcull.errors import FormatError
from sightcull.geometry.transforms import unit_vectors

_BYTES_PER_VERTEX, _BYTES_PER_INDEX = 64, 8  # of a flattened copy
_MOST_VERTICES = 2**32  # which indices can tell apart
_IDENTITY = np.eye(4)

Matrices = NDArray[np.float64]


class Placed(NamedTuple):
    mesh: Mesh
    material: Material
    matrices: Matrices  # (copies, 4, 4)


def bytes_of_copy(mesh: Mesh) -> int:
    """Instances cost a file almost nothing, and each becomes a copy here."""
    return len(mesh.positions) * _BYTES_PER_VERTEX + mesh.indices.size * _BYTES_PER_INDEX


def flatten(document: Document) -> list[Part]:
    """Skins keep their bind pose, and morphs are left out."""
    worlds = world_matrices(document)
    placements = worlds.copy()
    for node, skin in document.skins.items():
        placements[node] = worlds[skin.joints[0]] @ np.vstack([skin.inverse_binds[0], (0, 0, 0, 1)])
    nodes: dict[int, list[int]] = {}
    for node, model in enumerate(document.model_of.tolist()):
        if model >= 0:
            nodes.setdefault(model, []).append(node)
    return merge(Placed(*document.models[model], placements[rows]) for model, rows in nodes.items())


def merge(placed: Iterable[Placed]) -> list[Part]:
    """One part for each material and kind of vertex."""
    groups: dict[tuple[Material, tuple[Any, ...]], dict[Mesh, list[Matrices]]] = {}
    copies = Counter[Mesh]()
    for mesh, material, matrices in placed:
        if len(matrices):
            layout = mesh.mode, *mesh._columns()
            groups.setdefault((material, layout), {}).setdefault(mesh, []).append(matrices)
            copies[mesh] += len(matrices)
    if sum(count * len(mesh.positions) for mesh, count in copies.items()) > _MOST_VERTICES:
        raise FormatError(f"its instances come to over {_MOST_VERTICES:,} vertices as one model")
    return [
        (_joined([(mesh, np.concatenate(blocks)) for mesh, blocks in group.items()]), material)
        for (material, _), group in groups.items()
    ]


def _joined(placed: list[tuple[Mesh, Matrices]]) -> Mesh:
    first, matrices = placed[0]
    is_rigid = first._influences is None and first._morphs is None
    if len(placed) == len(matrices) == 1 and is_rigid and (matrices == _IDENTITY).all():
        return first
    moved, start = [], 0
    with np.errstate(all="ignore"):
        for mesh, matrices in placed:
            stop_if_cancelled()
            moved.append(_moved(mesh, matrices, start))
            start += len(matrices) * len(mesh.positions)
    columns: dict[str, Any] = moved[0]
    if len(moved) > 1:
        columns = {name: np.concatenate([each[name] for each in moved]) for name in columns}
    if not np.isfinite(columns["positions"]).all():
        raise FormatError("its nodes move a vertex beyond the range of 32-bit numbers")
    return Mesh(mode=first.mode, **columns)


def _moved(mesh: Mesh, matrices: Matrices, start: int) -> dict[str, NDArray[Any]]:
    """The columns and indices of its copies, whose first vertex gets the number `start`."""
    count, linear = len(matrices), matrices[:, :3, :3]
    # Directions do not depend on a matrix's size, and at size 1 its products fit any type.
    turns = linear / np.abs(linear).max(axis=(1, 2), keepdims=True).clip(min=np.finfo(np.float64).tiny)
    # The cofactors turn normals as the inverse transpose does, and exist for a flat matrix too.
    cofactors = np.cross(turns[:, [1, 2, 0]], turns[:, [2, 0, 1]])
    mirrored = (turns[:, 0] * cofactors[:, 0]).sum(axis=1) < 0
    signs = np.where(mirrored, -1.0, 1.0)[:, None, None]

    columns: dict[str, NDArray[Any]] = mesh._columns()
    columns["positions"] = _times(linear, mesh.positions) + matrices[:, None, :3, 3]
    if mesh.normals is not None:
        columns["normals"] = unit_vectors(_times(cofactors * signs, mesh.normals))
    if mesh.tangents is not None:
        along = unit_vectors(_times(turns, mesh.tangents[:, :3]))
        columns["tangents"] = np.concatenate([along, mesh.tangents[:, 3:] * signs], axis=2)
    for name, column in columns.items():
        each_copy = np.broadcast_to(column.astype(np.float32, copy=False), (count, *column.shape[-2:]))
        columns[name] = each_copy.reshape(-1, column.shape[-1])
    starts = (start + len(mesh.positions) * np.arange(count)).astype(np.uint32)
    indices = mesh.indices + starts[:, None, None]
    indices[mirrored] = indices[mirrored, :, ::-1]
    return columns | {"indices": indices.reshape(-1, indices.shape[2])}


def _times(matrices: Matrices, vectors: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each vector under each matrix."""
    return vectors.astype(np.float64) @ np.ascontiguousarray(matrices.transpose(0, 2, 1))
