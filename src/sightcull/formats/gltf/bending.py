"""The skeleton and the morph weights of each row that draws a node's mesh."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.deformation import Skeleton
from sightcull.assets.mesh import Mesh
from sightcull.errors import FormatError
from sightcull.formats.gltf.skins import Skeletons
from sightcull.formats.gltf.source import Source
from sightcull.geometry.checks import read_only

# What a model's pose may cost once it is in a scene. Most of the first stands for the time to put it there.
_BYTES_PER_POSE, _BYTES_PER_JOINT, _BYTES_PER_TARGET = 2**13, 48, 16
# These stand for time: each distinct shape of a mesh is worked out when exact bounds are asked for.
_BYTES_PER_SHAPE, _BYTES_PER_VERTEX = 2**14, 12
_BYTES_PER_BONE, _BYTES_PER_REACH = 320, 48  # for each joint and target of a distinct shape
_INSTANCED = "a skin would put all its instances in one place, so it is not applied"
_NO_INFLUENCES = "it has a skin, but a primitive without joints and weights, which stays rigid"
_WRONG_WEIGHTS = "there is not one for each morph target, so they are cut short or filled up with 0"


class Bending:
    def __init__(self, source: Source, skeletons: Skeletons) -> None:
        self._source = source
        self._skeletons = skeletons
        self._weights: dict[str, NDArray[np.float64]] = {}  # by place
        self._shapes: set[tuple[Mesh, Skeleton | None, int]] = set()
        self._last_joint = cache(_last_joint)
        self.skins: dict[int, Skeleton] = {}
        self.morph_weights: dict[int, NDArray[np.float64]] = {}
        self.morphed_rows: dict[int, list[int]] = {}  # by node of the file

    def add(self, indices: list[int], meshes: list[Mesh], rows: NDArray[np.intp]) -> None:
        """Nodes of the file that share `meshes`, with their `rows` as (nodes, instances, meshes)."""
        if not rows.size:
            return
        morphed = any(mesh._morphs is not None for mesh in meshes)
        for order, index in enumerate(indices):
            if morphed or self._source.gltf.nodes[index].skin is not None:
                for mesh, instances in zip(meshes, rows[order].T.tolist(), strict=True):
                    self._add_primitive(index, mesh, instances)

    def _add_primitive(self, index: int, mesh: Mesh, rows: list[int]) -> None:
        skeleton, weights = self._skeleton(index, mesh), self._rest_weights(index, mesh)
        if skeleton is None and weights is None:
            return
        self._pay(index, mesh, len(rows), skeleton, weights)
        if skeleton is not None:
            self.skins.update(dict.fromkeys(rows, skeleton))
        if weights is not None:
            self.morph_weights.update(dict.fromkeys(rows, weights))
            self.morphed_rows.setdefault(index, []).extend(rows)

    def _pay(
        self,
        index: int,
        mesh: Mesh,
        count: int,
        skeleton: Skeleton | None,
        weights: NDArray[np.float64] | None,
    ) -> None:
        joints = 0 if skeleton is None else len(skeleton.joints)
        targets = 0 if weights is None else len(weights)
        size = count * (_BYTES_PER_POSE + joints * _BYTES_PER_JOINT + targets * _BYTES_PER_TARGET)
        shape = (mesh, skeleton, id(weights))
        if shape not in self._shapes:
            self._shapes.add(shape)
            passes = (joints > 0) + (0 if weights is None else int(np.count_nonzero(weights)))
            size += _BYTES_PER_SHAPE + passes * len(mesh.positions) * _BYTES_PER_VERTEX
            size += joints * _BYTES_PER_BONE + targets * _BYTES_PER_REACH
        what = f"nodes[{index}]: posing {joints:,} joints and {targets:,} morph targets"
        self._source.allowance.spend(size, what)

    def _skeleton(self, index: int, mesh: Mesh) -> Skeleton | None:
        node = self._source.gltf.nodes[index]
        if node.skin is None:
            return None
        if node.extensions.instancing or mesh._influences is None:
            self._source.warnings.add(
                f"nodes[{index}]", _INSTANCED if node.extensions.instancing else _NO_INFLUENCES
            )
            return None
        skeleton, last = self._skeletons.get(node.skin), self._last_joint(mesh)
        if last >= len(skeleton.joints):
            raise FormatError(
                f"nodes[{index}]: a vertex of meshes[{node.mesh}] follows joint {last}, "
                f"but skins[{node.skin}] has {len(skeleton.joints):,} joints"
            )
        return skeleton

    def _rest_weights(self, index: int, mesh: Mesh) -> NDArray[np.float64] | None:
        if mesh._morphs is None:
            return None
        node, count = self._source.gltf.nodes[index], mesh._target_count
        assert node.mesh is not None
        given = node.weights or self._source.gltf.meshes[node.mesh].weights or ()
        place = f"nodes[{index}].weights" if node.weights else f"meshes[{node.mesh}].weights"
        if place not in self._weights:
            if given and len(given) != count:
                self._source.warnings.add(place, _WRONG_WEIGHTS)
            weights = np.zeros(count)
            weights[: len(given)] = given[:count]
            self._weights[place] = read_only(weights)
        return self._weights[place]


def _last_joint(mesh: Mesh) -> int:
    assert mesh._influences is not None
    return int(mesh._influences.joints.max())
