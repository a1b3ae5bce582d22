"""What a node and its descendants draw, as a flat list that equal subtrees share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sightcull.formats.gltf.hierarchy import depth_first
from sightcull.formats.gltf.lod.links import Links
from sightcull.formats.gltf.poses import node_poses
from sightcull.formats.gltf.schema import Instancing, Node
from sightcull.formats.gltf.source import Source
from sightcull.geometry.checks import read_only
from sightcull.geometry.decomposition import Floats
from sightcull.geometry.transforms import compose

IDENTITY = read_only(np.eye(4))


class Piece(NamedTuple):
    node: int  # one that has this mesh, for messages
    mesh: int
    matrix: Floats
    instancing: Instancing | None


@dataclass(frozen=True, eq=False)
class Shape:
    pieces: tuple[Piece, ...]  # in the space of the subtree's top


class Subtree(NamedTuple):
    nodes: list[int]  # its top comes first
    shape: Shape
    obstacle: str | None  # what flattening would lose


class Subtrees:
    def __init__(self, source: Source, links: Links, parents: list[int]) -> None:
        gltf = self._gltf = source.gltf
        self._source = source
        self._links = links
        self._parents = parents
        self._joints = {joint for skin in gltf.skins for joint in skin.joints}
        self._morphed = {
            index for index, mesh in enumerate(gltf.meshes) if any(each.targets for each in mesh.primitives)
        }
        self._made: dict[int, Subtree] = {}
        self._shapes: dict[object, Shape] = {}
        self.animated = {channel.target.node for clip in gltf.animations for channel in clip.channels}
        self.matrices: dict[int, Floats] = {}  # of each node in a level, in its parent's space

    def read_transforms(self, tops: list[int]) -> None:
        """Ahead of `get` and all at once, as NumPy takes as long for one node as for a hundred."""
        indices = depth_first(self._gltf, tops, {*tops, *self._links.lower_nodes})
        poses, sheared, inner_rotations = node_poses(self._source, indices)
        matrices = compose(*poses)
        matrices[sheared] = matrices[sheared] @ compose(np.zeros(3), inner_rotations, np.ones(3))
        self.matrices = dict(zip(indices, matrices, strict=True))

    def get(self, top: int) -> Subtree:
        if top not in self._made:
            self._made[top] = self._subtree(top)
        return self._made[top]

    def shape(self, pieces: list[Piece]) -> Shape:
        key = tuple((piece.mesh, piece.matrix.tobytes(), instances_of(piece)) for piece in pieces)
        return self._shapes.setdefault(key, Shape(tuple(pieces)))

    def bending(self, node: Node) -> str | None:
        if node.mesh is not None and node.skin is not None:
            return "a skin"
        return "morph targets" if node.mesh in self._morphed else None

    def _subtree(self, top: int) -> Subtree:
        nodes, pieces, placed, waiting = [], [], {top: IDENTITY}, [top]
        while waiting:
            index = waiting.pop()
            node = self._gltf.nodes[index]
            if obstacle := self._obstacle(index, is_top=index == top):
                return Subtree([], self.shape([]), obstacle)
            if index != top:
                placed[index] = placed[self._parents[index]] @ self.matrices[index]
            if node.mesh is not None:
                pieces.append(Piece(index, node.mesh, placed[index], node.extensions.instancing))
            nodes.append(index)
            waiting += [child for child in node.children[::-1] if child not in self._links.lower_nodes]
        return Subtree(nodes, self.shape(pieces), None)

    def _obstacle(self, index: int, *, is_top: bool) -> str | None:
        node = self._gltf.nodes[index]
        if node.camera is not None:
            return "a camera"
        if node.extensions.light:
            return "a light"
        if not is_top:
            if index in self._joints:
                return "a joint"
            if index in self.animated:
                return "an animated node"
            if index in self._links.nodes:
                return "a node with levels of its own"
        return self.bending(node)


def instances_of(piece: Piece) -> frozenset[tuple[str, int]] | None:
    return None if piece.instancing is None else frozenset(piece.instancing.attributes.items())
