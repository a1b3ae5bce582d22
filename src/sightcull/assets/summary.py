"""Counts and exact bounds of a document, without building a scene from it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.document import Document
from sightcull.assets.mesh import Mesh
from sightcull.geometry.transforms import compose

Floats = NDArray[np.float64]

_PRODUCTS_AT_ONCE = 2**17  # about what fits in a core's cache


class Summary(NamedTuple):
    nodes: int
    models: int  # nodes that draw something
    triangles: int  # over all of those
    bounds: Floats | None  # min and max corners in world space, or None if nothing is drawn
    meshes: int
    materials: int
    textures: int  # distinct images
    cameras: int


def summarize(document: Document) -> Summary:
    drawn = np.flatnonzero(document.model_of >= 0)
    used, model_of, uses = np.unique(document.model_of[drawn], return_inverse=True, return_counts=True)
    meshes = [document.models[model][0] for model in used]
    materials = {document.models[model][1] for model in used}
    textures = [texture for material in materials for texture in material._values.textures if texture]
    return Summary(
        nodes=len(document.parents),
        models=len(drawn),
        triangles=sum(mesh.triangle_count * int(count) for mesh, count in zip(meshes, uses, strict=True)),
        bounds=_bounds(meshes, model_of, world_matrices(document)[drawn]),
        meshes=len(set(meshes)),
        materials=len(materials),
        textures=len({texture._image for texture in textures}),
        cameras=len(document.cameras),
    )


def world_matrices(document: Document) -> Floats:
    """Every node's (4, 4) matrix. Each round doubles the ancestors taken in, so depth costs its logarithm."""
    matrices = compose(document.positions, document.rotations, document.scales)
    above = document.parents.copy()
    while len(rows := np.flatnonzero(above >= 0)):
        matrices[rows] = matrices[above[rows]] @ matrices[rows]
        above[rows] = above[above[rows]]
    return matrices


def _bounds(meshes: list[Mesh], mesh_of: NDArray[np.intp], matrices: Floats) -> Floats | None:
    has_vertices = np.array([len(mesh.indices) > 0 for mesh in meshes], bool)[mesh_of]
    if not has_vertices.any():
        return None
    mesh_of, matrices = mesh_of[has_vertices], matrices[has_vertices]
    boxes = np.array([mesh.bounds for mesh in meshes])[mesh_of]
    vertices = _UsedVertices(meshes)
    corners = [
        [sign * _farthest(sign * matrices[:, axis], boxes, mesh_of, vertices) for axis in range(3)]
        for sign in (-1, 1)
    ]
    return np.array(corners, np.float64) + np.float64(0)  # so that no zero prints with a minus


class _UsedVertices(dict[int, Floats]):
    """Each mesh's vertices that its indices use, gathered when first asked for."""

    def __init__(self, meshes: list[Mesh]) -> None:
        self._meshes = meshes

    def __missing__(self, number: int) -> Floats:
        self[number] = self._meshes[number]._used_positions().astype(np.float64)
        return self[number]


def _farthest(planes: Floats, boxes: Floats, mesh_of: NDArray[np.intp], vertices: _UsedVertices) -> float:
    """The largest value that any instance's plane takes at a vertex of its mesh.

    A mesh's box caps what an instance can reach, so the most promising go first and few others are tried.
    """
    caps = (boxes * planes[:, None, :3]).max(axis=1).sum(axis=1) + planes[:, 3]
    waiting = np.argsort(-caps)
    best, batch_size = -np.inf, 1
    while len(waiting):
        batch, waiting = waiting[:batch_size], waiting[batch_size:]
        for mesh in np.unique(mesh_of[batch]).tolist():
            best = max(best, _farthest_of_mesh(planes[batch[mesh_of[batch] == mesh]], vertices[mesh]))
        waiting = waiting[caps[waiting] > best]
        batch_size *= 4
    return best


def _farthest_of_mesh(planes: Floats, vertices: Floats) -> float:
    """Instances that are turned alike can only peak at the same few vertices, so they are split by turn."""
    best, groups = -np.inf, [(planes, vertices)]
    while groups:
        planes, vertices = groups.pop()
        if len(planes) * len(vertices) <= _PRODUCTS_AT_ONCE:
            best = max(best, ((planes[:, :3] @ vertices.T).max(axis=1) + planes[:, 3]).max())
            continue
        low, widths = planes[:, :3].min(axis=0), np.ptp(planes[:, :3], axis=0)
        heights = vertices @ (low + widths / 2)
        if not widths.any():
            best = max(best, heights.max() + planes[:, 3].max())
            continue
        # A vertex stays if some turn in the group could lift it above the one that is highest on average.
        top = heights.argmax()
        vertices = vertices[heights + np.abs(vertices - vertices[top]) @ (widths / 2) >= heights[top]]
        axis = widths.argmax()
        upper = planes[:, axis] - low[axis] > widths[axis] / 2
        groups += (planes[upper], vertices), (planes[~upper], vertices)
    return float(best)
