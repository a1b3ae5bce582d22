"""Counts and exact bounds of a document, without building a scene from it."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import Part
from sightcull.assets.deformation import Skeleton
from sightcull.assets.document import Document
from sightcull.assets.levels import Ladder, Level
from sightcull.assets.mesh import Mesh
from sightcull.geometry.transforms import compose

Floats = NDArray[np.float64]

_PRODUCTS_AT_ONCE = 2**17  # about what fits in a core's cache


class ClipSummary(TypedDict):
    name: str
    duration: float  # seconds


class Summary(NamedTuple):
    """Of a model with levels of detail, `triangles` counts the finest, and the rest what is loaded."""

    nodes: int
    models: int  # nodes that draw something
    triangles: int  # over all of those
    bounds: Floats | None  # min and max corners in world space, at rest, or None if nothing is drawn
    meshes: int
    materials: int
    textures: int  # distinct images
    cameras: int
    lights: int = 0
    skins: int = 0  # distinct skeletons
    morph_targets: int = 0  # over distinct meshes
    clips: tuple[ClipSummary, ...] = ()
    streamed_models: int = 0  # those of `models` that have levels of detail
    levels: int = 0  # this and the next two count once what several models share
    coarsest_bytes: int = 0
    finest_bytes: int = 0  # as expected before loading


def summarize(document: Document) -> Summary:
    drawn = np.flatnonzero(document.model_of >= 0)
    used, model_of, uses = np.unique(document.model_of[drawn], return_inverse=True, return_counts=True)
    parts: list[Part] = [document.models[model] for model in used]
    models = len(drawn) + len(document.ladders)
    triangles = sum(mesh.triangle_count * int(count) for (mesh, _), count in zip(parts, uses, strict=True))

    users: dict[Ladder, list[int]] = {}
    for node, ladder in document.ladders.items():
        users.setdefault(ladder, []).append(node)
    nodes_of_parts, part_numbers = [drawn], [model_of]
    for ladder, nodes in users.items():
        triangles += _finest_triangles(ladder) * len(nodes)
        for part in () if _starts_empty(ladder) else ladder.base.parts:
            nodes_of_parts.append(np.array(nodes))
            part_numbers.append(np.full(len(nodes), len(parts)))
            parts.append(part)

    meshes = [mesh for mesh, _ in parts]
    materials = {material for _, material in parts if material is not None}
    textures = [texture for material in materials for texture in material._values.textures if texture]
    boxes = [(ladder.bounds, nodes) for ladder, nodes in users.items() if _is_only_a_box(ladder)]
    return Summary(
        nodes=len(document.parents),
        models=models,
        triangles=triangles,
        bounds=_bounds(document, np.concatenate(nodes_of_parts), meshes, np.concatenate(part_numbers), boxes),
        meshes=len(set(meshes)),
        materials=len(materials),
        textures=len({texture._image for texture in textures}),
        cameras=len(document.cameras),
        lights=len(document.lights),
        skins=len(set(document.skins.values())),
        morph_targets=sum(mesh._target_count for mesh in set(meshes)),
        clips=tuple(
            ClipSummary(
                name=clip.name, duration=max((float(track.times[-1]) for track in clip.tracks), default=0.0)
            )
            for clip in document.animations
        ),
        streamed_models=len(document.ladders),
        levels=sum(len(ladder.levels) for ladder in users),
        coarsest_bytes=sum(ladder.base.cost for ladder in users),
        finest_bytes=sum(map(_finest_bytes, users)),
    )


def _unloaded_levels(ladder: Ladder) -> tuple[Level, ...]:
    """The finest first."""
    return ladder.levels[ladder.first + 1 :][::-1]


def _finest_triangles(ladder: Ladder) -> int:
    known = (level._triangles for level in _unloaded_levels(ladder) if level._triangles is not None)
    return next(known, ladder.base.triangles)


def _finest_bytes(ladder: Ladder) -> int:
    known = (level.cost for level in _unloaded_levels(ladder) if level.cost is not None)
    return next(known, ladder.base.cost)


def _starts_empty(ladder: Ladder) -> bool:
    return not any(len(mesh.indices) for mesh, _ in ladder.base.parts)


def _is_only_a_box(ladder: Ladder) -> bool:
    return _starts_empty(ladder) and bool((ladder.bounds[1] > ladder.bounds[0]).any())


def world_matrices(document: Document) -> Floats:
    """Every node's (4, 4) matrix. Each round doubles the ancestors taken in, so depth costs its logarithm."""
    matrices = compose(document.positions, document.rotations, document.scales)
    above = document.parents.copy()
    while len(rows := np.flatnonzero(above >= 0)):
        matrices[rows] = matrices[above[rows]] @ matrices[rows]
        above[rows] = above[above[rows]]
    return matrices


def _bounds(
    document: Document,
    drawn: NDArray[np.intp],
    meshes: list[Mesh],
    mesh_of: NDArray[np.intp],
    declared: list[tuple[Floats, list[int]]],
) -> Floats | None:
    """`declared` has boxes that stand in for vertices, each with its nodes."""
    has_vertices = np.array([len(mesh.indices) > 0 for mesh in meshes], bool)[mesh_of]
    if not has_vertices.any() and not declared:
        return None
    worlds = world_matrices(document)
    bent = document.skins.keys() | {node for node, weights in document.morph_weights.items() if weights.any()}
    is_bent = np.isin(drawn, list(bent))
    reaches = list(_bent_reaches(document, drawn[has_vertices & is_bent].tolist(), worlds))
    for box, nodes in declared:
        points = np.array(list(product(*box.T)))
        reaches.append([_farthest_of_mesh(planes, points) for planes in _sides(worlds[nodes])])
    if (rigid := has_vertices & ~is_bent).any():
        mesh_of, matrices = mesh_of[rigid], worlds[drawn[rigid]]
        boxes, vertices = np.array([mesh.bounds for mesh in meshes])[mesh_of], _UsedVertices(meshes)
        reaches.append([_farthest(planes, boxes, mesh_of, vertices) for planes in _sides(matrices)])
    corners: Floats = np.max(reaches, axis=0).reshape(2, 3) * [[-1], [1]]
    return corners + np.float64(0)  # so that no zero prints with a minus


def _sides(matrices: Floats) -> Iterator[Floats]:
    """Each instance's plane that measures world -X, then those of -Y, -Z, X, Y and Z."""
    return (sign * matrices[:, axis] for sign in (-1, 1) for axis in range(3))


def _bent_reaches(document: Document, nodes: list[int], worlds: Floats) -> Iterator[list[float]]:
    """How far each shape that skins and morph weights make of a mesh reaches to the six sides."""
    shapes: dict[tuple[Mesh, Skeleton | None, int], list[int]] = {}
    for node in nodes:
        mesh = document.models[document.model_of[node]][0]
        shapes.setdefault((mesh, document.skins.get(node), id(document.morph_weights.get(node))), []).append(
            node
        )
    used = cache(lambda mesh: np.flatnonzero(np.bincount(mesh.indices.ravel())))
    for (mesh, skeleton, _), alike in shapes.items():
        vertices = _morphed(mesh, used(mesh), document.morph_weights.get(alike[0]))
        matrices = worlds[alike]
        if skeleton is not None:  # its joints place it, and its node does not
            vertices, matrices = _skinned(mesh, used(mesh), vertices, skeleton, worlds), np.eye(4)[None]
        yield [_farthest_of_mesh(planes, vertices) for planes in _sides(matrices)]


def _morphed(mesh: Mesh, used: NDArray[np.intp], weights: Floats | None) -> Floats:
    vertices = mesh.positions[used].astype(np.float64)
    if mesh._morphs is not None and weights is not None:
        for target in np.flatnonzero(weights).tolist():
            vertices += weights[target] * mesh._morphs.positions[target, used].astype(np.float64)
    return vertices


def _skinned(
    mesh: Mesh, used: NDArray[np.intp], vertices: Floats, skeleton: Skeleton, worlds: Floats
) -> Floats:
    assert mesh._influences is not None
    joints = worlds[skeleton.joints, :3]
    matrices = joints[:, :, :3] @ skeleton.inverse_binds
    matrices[:, :, 3] += joints[:, :, 3]
    points, skinned = np.column_stack([vertices, np.ones(len(vertices))]), np.zeros_like(vertices)
    for places, weights in zip(*(table[used].T for table in mesh._influences), strict=True):
        skinned += weights[:, None] * np.einsum("vij,vj->vi", matrices[places], points)
    return skinned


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
