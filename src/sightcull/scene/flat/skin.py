"""A polygon's outline as its bones bend it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import flat_pose
from sightcull._kernels.node_layout import NONE, ROOT
from sightcull.assets.figure import Figure
from sightcull.assets.outline import Outline
from sightcull.scene.flat import placing
from sightcull.scene.flat.followers import Arrival
from sightcull.scene.home import Gone

if TYPE_CHECKING:
    from sightcull.scene.node import Node
    from sightcull.scene.tree import Tree


@dataclass(frozen=True)
class _Rig:
    tree: "Tree"
    rows: list[int]  # of the polygon and each bone when it was made; NONE for a bone that was elsewhere
    joints: NDArray[np.void]
    own: int
    bones: NDArray[np.int32]
    sources: frozenset[Hashable]


class Skin:
    """The content of one polygon. `binds` take it to each bone's space at rest, and are NaN until known."""

    def __init__(
        self,
        polygon: "Node",
        outline: Outline,
        bones: Sequence["Node"],
        weights: NDArray[np.float64],
        binds: NDArray[np.float64] | None = None,
    ) -> None:
        self.polygon, self.outline, self.bones, self.weights = polygon, outline, tuple(bones), weights
        self.binds = np.full((len(bones), 6), np.nan) if binds is None else binds.copy()
        self._figure, self._posed = outline.figure(), np.empty_like(outline.points)
        self.rect, self._corners = self._figure.rect, outline.triangles.ravel()
        self._rig: _Rig | None = None
        self.bind()

    def figure(self) -> Figure:
        """It is at rest, apart from its rect."""
        return self._figure._replace(rect=self.rect)

    def sources(self) -> frozenset[Hashable]:
        """What it follows until it is posed."""
        return frozenset(Arrival(id(node)) for node in (self.polygon, *self.bones))

    def bind(self) -> None:
        """Take the present pose as the rest pose, for each unbound bone that is with the polygon now."""
        for place in np.flatnonzero(np.isnan(self.binds[:, 0])).tolist():
            bone = self.bones[place]
            if placing.are_together(self.polygon, bone):
                bind = placing.matrix_between(self.polygon, bone)
                self.binds[place] = (np.eye(3) if bind is None else bind)[:2].ravel()

    def pose(self, tree: "Tree", parts: NDArray[np.void]) -> frozenset[Hashable]:
        """Bend a copy of the figure's parts to where the bones are. Returns the sources of that pose."""
        if self.polygon._sc_home is not tree:
            return self.sources()
        rows = [node._sc_row if node._sc_home is tree else NONE for node in (self.polygon, *self.bones)]
        state, rig = (tree.flats, tree.links, tree.looks.flat.records), self._rig
        if (
            rig is None
            or (rig.tree, rig.rows) != (tree, rows)
            or not flat_pose.pose_joints(*state, rig.joints)
        ):
            self.bind()
            rig = self._rig = self._new_rig(tree, rows)
            flat_pose.pose_joints(*state, rig.joints)
        mesh = self.weights, self.outline.points, self._corners, self._posed, parts
        self.rect = flat_pose.skin(rig.joints, rig.own, rig.bones, self.binds, *mesh)
        return rig.sources

    def _new_rig(self, tree: "Tree", rows: list[int]) -> _Rig:
        # Ancestors that all share are left out: moving them bends nothing, and so costs nothing.
        lineages = [placing.lineage(tree, row)[::-1] for row in rows if row != NONE]
        shared = len([*takewhile(lambda level: len(set(level)) == 1, zip(*lineages, strict=False))])
        places, joints = dict[int, int](), [(0, NONE, NONE, 0)]
        for lineage in lineages:
            for depth in range(shared, len(lineage)):
                if lineage[depth] not in places:
                    parent = lineage[depth - 1] if depth else NONE
                    places[lineage[depth]] = len(joints)
                    joints.append((0, lineage[depth], parent, places.get(parent, 0)))
        # A bone in a detached subtree stays among the joints, so that its return is noticed.
        tops = {lineage[0] for lineage in lineages} - {lineages[0][0], ROOT}
        loose = {top for top in tops if not placing.is_free(tree, top)}
        apart = {NONE} | {lineage[-1] for lineage in lineages if lineage[0] in loose}
        own, *bones = (NONE if row in apart else places.get(row, 0) for row in rows)
        away = [
            bone for bone in self.bones if bone._sc_home is not tree and not isinstance(bone._sc_home, Gone)
        ]
        sources = frozenset({*places, *(Arrival(id(bone)) for bone in away)})
        return _Rig(tree, rows, np.array(joints, flat_pose.JOINT), own, np.array(bones, np.int32), sources)
