"""Which nodes become models with levels, and what each level draws. Nodes that are alike share a plan."""

from collections import deque
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from sightcull.formats.gltf.lod.estimates import copied_vertices, materials_of, primitive_count
from sightcull.formats.gltf.lod.links import Links
from sightcull.formats.gltf.lod.subtrees import IDENTITY, Piece, Shape, Subtrees, instances_of
from sightcull.formats.gltf.schema import LARGEST_FLOAT32
from sightcull.formats.gltf.source import Source
from sightcull.geometry.decomposition import Floats

# The transforms of like models differ by these shares: turns may be written in six digits, places as float32.
_TURN_ROUNDING, _PLACE_ROUNDING = 2e-6, 1.2e-7
MOST_COPIED_VERTICES = 2**24  # beyond this, instances that stay instances take less room than any level
_COMPARED = 8  # a node is compared with this many plans, which bounds the time where all differ
_BYTES_PER_LEVEL, _BYTES_PER_PIECE = 4096, 400


class Tier(NamedTuple):
    """The level of one node. The levels of its materials can make several of it."""

    node: int
    pieces: tuple[Piece, ...]  # in the main node's space
    coverage: float | None  # the share of the screen from which the next tier is wanted


@dataclass(frozen=True, eq=False)
class Plan:
    tiers: tuple[Tier, ...]  # the coarsest first


class Plans:
    def __init__(self, source: Source, links: Links, in_scene: list[int], parents: list[int]) -> None:
        self._source = source
        self._links = links
        self._parents = parents
        self._subtrees = Subtrees(source, links, parents)
        self._alike: dict[object, deque[tuple[Floats, Floats, Plan]]] = {}
        self._equal: dict[object, Plan | None] = {}
        self._by_mesh: dict[int, Plan | None] = {}
        self._bare = cache(partial(_without_instances, self._subtrees))
        self.of_node: dict[int, Plan] = {}
        self.instanced: set[int] = set()  # nodes whose plan is for each of their GPU instances
        self.absorbed: set[int] = set()  # nodes that are a part of their ancestor's finest level

        mains = [index for index in in_scene if index in links.nodes]
        self._subtrees.read_transforms(list({top for main in mains for top in (main, *links.nodes[main])}))
        for main in mains:
            if obstacle := self._add_levels_of_node(main):
                self._warn(main, obstacle)
        for index in in_scene if links.materials else ():
            if index not in self.of_node and index not in self.absorbed:
                self._add_levels_of_materials(index)

    def _warn(self, index: int, obstacle: str) -> None:
        fault = f"MSFT_lod is not streamed where a level has {obstacle}, so the finest is loaded"
        self._source.warnings.add(f"nodes[{index}]", fault)

    def _add_levels_of_node(self, main: int) -> str | None:
        """What stands in the way, if anything does."""
        tops, animated = (main, *self._links.nodes[main]), self._subtrees.animated
        subtrees = [self._subtrees.get(top) for top in tops]
        if obstacle := next((each.obstacle for each in subtrees if each.obstacle), None):
            return obstacle
        if main not in animated and not animated.isdisjoint(tops):
            return "an animated node"
        shapes = [each.shape for each in subtrees]
        if not any(shape.pieces for shape in shapes):
            return None
        matrices = np.array(
            [
                self._placement(main, top) if shape.pieces else IDENTITY
                for top, shape in zip(tops, shapes, strict=True)
            ]
        )
        if not (np.abs(matrices) <= LARGEST_FLOAT32).all():
            return "a scale of zero that the others lack"
        bare = self._bare(tuple(shapes)) if (matrices == IDENTITY).all() else None
        plan = self._plan(tops, bare or shapes, matrices)
        if plan is None:
            return f"instances of over {MOST_COPIED_VERTICES:,} vertices"
        self.of_node[main] = plan
        self.absorbed.update(subtrees[0].nodes[1:])
        if bare:
            self.instanced.add(main)
        return None

    def _placement(self, main: int, top: int) -> Floats:
        """A level's matrix in the main node's space. It is not finite if there is none."""
        own, other = self._subtrees.matrices[main], self._subtrees.matrices[top]
        if self._parents[top] == main:  # where a reader without the extension puts it
            return other
        if top == main or (own == other).all():
            return IDENTITY
        try:
            return np.linalg.solve(own, other).astype(np.float64, copy=False)
        except np.linalg.LinAlgError:
            return np.full((4, 4), np.nan)

    def _plan(self, tops: tuple[int, ...], shapes: list[Shape], matrices: Floats) -> Plan | None:
        """None if a level would be too large."""
        coverages = self._links.coverages("nodes", tops[0])
        kind = (*shapes, coverages)
        key = (kind, matrices.tobytes())
        if key not in self._equal:
            alike = self._alike.setdefault(kind, deque(maxlen=_COMPARED))
            slack = self._slack(tops[0], matrices)
            near = (plan for others, more, plan in alike if (abs(others - matrices) <= slack + more).all())
            plan = next(near, None)
            if plan is None and (plan := self._new_plan(tops, shapes, matrices, coverages)):
                alike.appendleft((matrices, slack, plan))
            self._equal[key] = plan
        return self._equal[key]

    def _new_plan(
        self,
        tops: tuple[int, ...],
        shapes: list[Shape],
        matrices: Floats,
        coverages: tuple[float, ...] | None,
    ) -> Plan | None:
        tiers = []
        for order, (top, shape, matrix) in enumerate(zip(tops, shapes, matrices, strict=True)):
            size = (
                _BYTES_PER_LEVEL
                + (len(shape.pieces) + primitive_count(self._source.gltf, shape.pieces)) * _BYTES_PER_PIECE
            )
            self._source.allowance.spend(size, f"nodes[{tops[0]}]: its levels")
            pieces = tuple(piece._replace(matrix=matrix @ piece.matrix) for piece in shape.pieces)
            if copied_vertices(self._source.gltf, pieces) > MOST_COPIED_VERTICES:
                return None
            tiers.append(Tier(top, pieces, coverages[order - 1] if coverages and order else None))
        return Plan(tuple(tiers[::-1]))

    def _slack(self, main: int, matrices: Floats) -> Floats:
        """How far rounding may have moved each number."""
        own, sizes = abs(self._subtrees.matrices[main][:3]), abs(matrices[:, :3])
        slack = np.zeros_like(matrices)
        slack[:, :3, :3] = _TURN_ROUNDING * sizes[:, :, :3].max(axis=(1, 2), keepdims=True)
        slack[:, :3, 3] = _TURN_ROUNDING * sizes[:, :, 3].max(axis=1, keepdims=True)
        # A place far from the origin has few digits left for the way from one level to another.
        slack[sizes[:, :, 3].any(axis=1), :3, 3] += (
            _PLACE_ROUNDING * own[:, 3].max() / (own[:, :3].max() or 1)
        )
        return slack

    def _add_levels_of_materials(self, index: int) -> None:
        node = self._source.gltf.nodes[index]
        if node.mesh is None:
            return
        if node.mesh not in self._by_mesh:
            pieces = (Piece(index, node.mesh, IDENTITY, None),)
            has_levels = not self._links.materials.keys().isdisjoint(materials_of(self._source.gltf, pieces))
            self._by_mesh[node.mesh] = Plan((Tier(index, pieces, None),)) if has_levels else None
        if (plan := self._by_mesh[node.mesh]) is None:
            return
        if obstacle := self._subtrees.bending(node):
            self._warn(index, obstacle)
            return
        self.of_node[index] = plan
        if node.extensions.instancing:
            self.instanced.add(index)


def _without_instances(subtrees: Subtrees, shapes: tuple[Shape, ...]) -> list[Shape] | None:
    """The shapes of one instance, if the main node's GPU instances are those of all that is drawn."""
    finest = shapes[0].pieces
    if not finest or finest[0].instancing is None or finest[0].matrix is not IDENTITY:
        return None
    pieces = [piece for shape in shapes for piece in shape.pieces]
    if any(each.matrix is not IDENTITY or instances_of(each) != instances_of(finest[0]) for each in pieces):
        return None
    return [subtrees.shape([each._replace(instancing=None) for each in shape.pieces]) for shape in shapes]
