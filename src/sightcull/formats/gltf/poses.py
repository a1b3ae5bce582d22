"""The local transforms of nodes and of their GPU instances, as columns."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.gltf.accessors import Accessors
from sightcull.formats.gltf.attributes import INSTANCE_COMPONENTS, check_component_types
from sightcull.formats.gltf.schema import Instancing
from sightcull.formats.gltf.source import Source
from sightcull.geometry.decomposition import IDENTITY, Floats, decompose, unit_quaternions

_NO_MATRIX = (None, tuple(np.eye(4).ravel().tolist()))  # some exporters write the identity beside a TRS
_NO_POSE = ((0, 0, 0), (0, 0, 0, 1), (1, 1, 1))
_IGNORED_POSE = "it has a matrix, so its translation, rotation and scale are ignored"
ZERO_ROTATION = "a rotation of length zero is taken as no rotation"
_INSTANCE_TYPES = {"TRANSLATION": "VEC3", "ROTATION": "VEC4", "SCALE": "VEC3"}


class Poses(NamedTuple):
    positions: Floats
    rotations: Floats
    scales: Floats


def rest_poses(count: int) -> Poses:
    """Identity transforms, as read-only views that take no memory."""
    return Poses(*(np.broadcast_to(row, (count, len(row))) for row in ((0.0,) * 3, IDENTITY, (1.0,) * 3)))


def node_poses(source: Source, indices: list[int]) -> tuple[Poses, NDArray[np.bool_], Floats]:
    """The nodes' poses, which of them are sheared, and the inner rotation that completes each of those."""
    nodes = [source.gltf.nodes[index] for index in indices]
    positions = _table([node.translation for node in nodes], 3)
    rotations, zero = unit_quaternions(_table([node.rotation for node in nodes], 4))
    scales = _table([node.scale for node in nodes], 3)
    for row in np.flatnonzero(zero).tolist():
        source.warnings.add(f"nodes[{indices[row]}].rotation", ZERO_ROTATION)

    given = {row: node.matrix for row, node in enumerate(nodes) if node.matrix not in _NO_MATRIX}
    sheared = np.zeros(len(nodes), bool)
    if not given:  # taking no matrices apart would be a sixth of the time for a small file
        return Poses(positions, rotations, scales), sheared, np.empty((0, 4))
    for row in given:
        node = nodes[row]
        if (node.translation, node.rotation, node.scale) != _NO_POSE:
            source.warnings.add(f"nodes[{indices[row]}]", _IGNORED_POSE)
    rows = np.fromiter(given, np.intp)
    matrices = _table([matrix or () for matrix in given.values()], 16).reshape(-1, 4, 4).transpose(0, 2, 1)
    projective = rows[np.abs(matrices[:, 3] - (0, 0, 0, 1)).max(axis=1) > 1e-4]
    if len(projective):
        place = f"nodes[{indices[projective[0]]}].matrix"
        raise FormatError(f"{place}: its last row must be 0, 0, 0, 1 (it is stored column by column)")
    parts = decompose(matrices[:, :3, :3])
    positions[rows], rotations[rows], scales[rows] = matrices[:, :3, 3], parts.rotations, parts.scales
    sheared[rows] = parts.sheared
    return Poses(positions, rotations, scales), sheared, parts.inner_rotations


def _table(rows: list[tuple[float, ...]], width: int) -> Floats:
    return np.fromiter(chain.from_iterable(rows), np.float64, len(rows) * width).reshape(-1, width)


def instance_count(accessors: Accessors, instancing: Instancing, place: str) -> int:
    counts = set()
    for name, index in instancing.attributes.items():
        # An application's own attribute is not read, but may be all that tells the count.
        types = (_INSTANCE_TYPES[name],) if name in _INSTANCE_TYPES else None
        counts.add(accessors.describe(index, types, f"{place}.attributes").count)
    if len(counts) != 1:
        raise FormatError(f"{place}: its attributes must have one count, but have {sorted(counts)[:8]}")
    return counts.pop()


def instance_poses(
    source: Source, accessors: Accessors, instancing: Instancing, count: int, place: str
) -> Poses:
    check_component_types(source.gltf, instancing.attributes, INSTANCE_COMPONENTS, place)
    columns = list(rest_poses(count))
    for column, (name, kind) in enumerate(_INSTANCE_TYPES.items()):
        if name in instancing.attributes:
            values = accessors.read(instancing.attributes[name], (kind,), f"{place}.attributes.{name}")
            columns[column] = values.finite_floats().astype(np.float64)
    rotations, zero = unit_quaternions(columns[1])
    if zero.any():
        source.warnings.add(place, ZERO_ROTATION)
    return Poses(columns[0], rotations, columns[2])
