"""All that a document draws, as a few rigid meshes in one space."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import Part
from sightcull.assets.document import Document
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.summary import world_matrices
from sightcull.errors import FormatError

# Instances cost a file almost nothing, and each becomes a copy here.
_MOST_COPIED_VERTICES = 2**24
_COLUMNS = ("positions", "normals", "tangents", "uvs", "uvs2", "colors")

_Placed = tuple[Mesh, NDArray[np.float64]]


def flatten(document: Document) -> list[Part]:
    """One part for each material and kind of vertex. Skins keep their bind pose, and morphs are left out."""
    worlds, groups = world_matrices(document), dict[tuple[Material, tuple[Any, ...]], list[_Placed]]()
    seen, copied = set[Mesh](), 0
    for node in np.flatnonzero(document.model_of >= 0).tolist():
        (mesh, material), matrix = document.models[document.model_of[node]], worlds[node]
        if (skin := document.skins.get(node)) is not None:
            matrix = worlds[skin.joints[0]] @ np.vstack([skin.inverse_binds[0], (0, 0, 0, 1)])
        copied += len(mesh.positions) * (mesh in seen)
        if copied > _MOST_COPIED_VERTICES:
            raise FormatError(f"its instances come to over {_MOST_COPIED_VERTICES:,} vertices as one model")
        seen.add(mesh)
        layout = mesh.mode, *(getattr(mesh, name) is None for name in _COLUMNS)
        groups.setdefault((material, layout), []).append((mesh, matrix))
    return [(_joined(placed), material) for (material, _), placed in groups.items()]


def _joined(placed: list[_Placed]) -> Mesh:
    first, matrix = placed[0]
    is_rigid = first._influences is None and first._morphs is None
    if len(placed) == 1 and is_rigid and np.array_equal(matrix, np.eye(4)):
        return first
    with np.errstate(all="ignore"):
        moved = [_moved(mesh, matrix) for mesh, matrix in placed]
        starts = np.cumsum([0, *(len(mesh.positions) for mesh, _ in placed[:-1])])
        indices = np.concatenate([each.pop("indices") + at for each, at in zip(moved, starts, strict=True)])
        columns = {
            name: np.concatenate([each[name] for each in moved], dtype=np.float32) for name in moved[0]
        }
    if not all(np.isfinite(column).all() for column in columns.values()):
        raise FormatError("its nodes move a vertex beyond the range of 32-bit numbers")
    return Mesh(indices=indices, mode=first.mode, **columns)


def _moved(mesh: Mesh, matrix: NDArray[np.float64]) -> dict[str, NDArray[Any]]:
    columns = {name: column for name in _COLUMNS if (column := getattr(mesh, name)) is not None}
    linear = matrix[:3, :3]
    # The cofactors turn normals as the inverse transpose does, and exist for a flat matrix too.
    cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
    sign = -1 if linear[0] @ cofactors[0] < 0 else 1
    columns["positions"] = mesh.positions @ linear.T + matrix[:3, 3]
    if mesh.normals is not None:
        columns["normals"] = _unit(mesh.normals @ cofactors.T * sign)
    if mesh.tangents is not None:
        along = _unit(mesh.tangents[:, :3] @ linear.T)
        columns["tangents"] = np.column_stack([along, mesh.tangents[:, 3] * sign])
    return columns | {"indices": mesh.indices[:, ::sign]}


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
