"""Keeping a mirror in step with a Panda3D scene graph.

Nearly every edit of a node advances the sequence number of its bounds, and those of all its ancestors. So
the changes are found from the top, and a branch whose number has stayed costs nothing.
"""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import compress
from operator import ne
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from panda3d import core

from sightcull.adapters._panda3d.geoms import Bodies, Body
from sightcull.adapters._panda3d.states import Style
from sightcull.adapters._peer import mirror as rows
from sightcull.adapters._peer.mirror import TOP, Box, Mirror, Rows
from sightcull.adapters._peer.walls import Form

# Kinds of node that do nothing special to their children. They go by name, as some are in optional modules.
_HOLDERS = {"PandaNode", "ModelNode", "ModelRoot"}
_UNDERSTOOD = {
    *_HOLDERS,
    "GeomNode",
    *("Camera", "LensNode", "AmbientLight", "DirectionalLight", "PointLight", "Spotlight", "SphereLight"),
    *("RectangleLight", "Fog"),
    *("ActorNode", "PhysicalNode", "ForceNode", "BulletRigidBodyNode", "BulletGhostNode"),
    "BulletCharacterControllerNode",
}
_FREE_HANDS = {"CallbackNode"}  # which may do anything to the buffers
HOLDER = rows.FIRST_FREE_TRAIT

_IDENTITY = core.TransformState.make_identity()
_INSIDE, _TAGGED = core.BoundingVolume.IF_all, core.PandaNode.FB_tag
_STATED, _MASKED = core.PandaNode.FB_state, core.PandaNode.FB_draw_mask
_SPECIAL = core.PandaNode.FB_effects | core.PandaNode.FB_cull_callback
_JOINT = core.CharacterJointEffect.get_class_type()

# A row, the style above it, and the frustum in its parent's space if that is worth testing against.
_Visit: TypeAlias = tuple[int, Style, Any]


class _Branch:
    """What is known of a row that has children."""

    __slots__ = ("is_bare", "keys", "stamps", "style")

    def __init__(self, style: Style) -> None:
        self.keys: list[int] = []
        self.stamps: Sequence[int | None] = []
        self.is_bare = False  # it was a holder that does nothing to its children
        self.style = style


class Follower:
    def __init__(self, choice: Callable[[int], bool | None], *, trust_shaders: bool) -> None:
        self.mirror = Mirror(_as_matrices, choice)
        self.trust_shaders = trust_shaders
        self.spoilers: set[int] = set()
        self._bodies = Bodies()
        self._body_of: dict[int, Body | None] = {}
        self._branches: dict[int, _Branch] = {}
        self._stale: set[int] = set()
        self._postponed: set[int] = set()  # branches that have changed, out of view
        self._on_joints: set[int] = set()  # which their actors move while Panda3D walks the graph
        self._seq = core.UpdateSeq()

    def read_again(self, key: int) -> None:
        self._stale.update(self.mirror.rows_of(key))

    def follow(self, root: Any, style: Style, frustum: Any, layers: int) -> None:
        """`style` is the camera's, and `frustum` is Panda3D's own, in the space above the root."""
        mirror = self.mirror
        self._bodies.start_frame()
        waiting: list[_Visit] = []
        self._compare(TOP, (root,), style, frustum, waiting)
        self._walk(waiting)
        stale, self._stale = self._stale, set()
        self._revisit([row for row in stale if mirror.nodes[row] is not None], None)
        mirror.commit(layers)
        if self._postponed:
            late = np.array([*self._postponed])
            above = mirror.parent[late]
            upright = (mirror.world[above] == np.eye(4)).all(axis=(1, 2)) & (
                mirror.mask[above] & rows.UNSEALED != 0
            )
            if self._on_joints:
                upright &= ~np.isin(late, mirror.lineage(np.array([*self._on_joints], np.int32)))
            nodes = map(mirror.nodes.__getitem__, late.tolist())
            seen = np.array([_overlap(frustum, node) for node in nodes]) != 0
            self._revisit(late[~upright].tolist(), None)
            self._revisit(late[upright & seen].tolist(), frustum)
            mirror.commit(layers)

    def follow_geometry(self, in_view: Rows) -> bool:
        """Whether any of these rows had its vertices rewritten, which its node is not told of."""
        mirror, epoch = self.mirror, self._bodies.epoch
        unsure = in_view[mirror.stamp[in_view] != epoch]
        mirror.stamp[unsure] = epoch
        bodies = list(map(self._body_of.get, unsure.tolist()))
        changed = {body for body in set(bodies) if body is not None and not body.is_current(epoch)}
        if changed:
            self._revisit(
                [row for row, body in zip(unsure.tolist(), bodies, strict=True) if body in changed], None
            )
            mirror.commit(mirror.layers)
        return bool(changed)

    def is_followed(self, some: Rows) -> NDArray[np.bool_]:
        """The others are in a branch that is out of view, wherever the mirror may have them."""
        if not self._postponed:
            return np.ones(len(some), bool)
        marks = np.zeros(len(self.mirror.key), bool)
        marks[[*self._postponed]] = True
        return np.asarray(~marks[self.mirror.lineage(some)].any(axis=0))

    def style_above(self, row: int) -> Style:
        return self._branches[int(self.mirror.parent[row])].style

    def forms_of(self, row: int) -> list[Form]:
        body = self._body_of[row]
        return [] if body is None else body.forms

    def _parent_of(self, row: int) -> Any:
        return self.mirror.nodes[self.mirror.parent[row]]

    def _revisit(self, some: list[int], frustum: Any) -> None:
        for row in some:
            if self.mirror.nodes[row] is not None:
                if branch := self._branches.get(row):
                    branch.is_bare = False
                self._walk([(row, self.style_above(row), frustum)])

    def _walk(self, waiting: list[_Visit]) -> None:
        nodes, branches, postponed = self.mirror.nodes, self._branches, self._postponed
        while waiting:
            row, style, frustum = waiting.pop()
            node, branch = nodes[row], branches.get(row)
            if branch is not None and frustum is not None:
                overlap = _overlap(frustum, node)
                if not overlap:
                    postponed.add(row)
                    continue
                if overlap & _INSIDE:
                    frustum = None
            postponed.discard(row)
            children = node.get_children()
            # Most branches only group things, and have changed only below.
            is_bare = not (node.get_fancy_bits() & ~_TAGGED or node.is_final())
            if not (is_bare and branch is not None and branch.is_bare and branch.style is style):
                style = self._describe(row, node, style, has_children=bool(children))
                if branch is None and not children:
                    continue
                is_bare = is_bare and node.get_type().name in _HOLDERS
                frustum = frustum if is_bare or _keeps_space(node) else None
            self._compare(row, children, style, frustum, waiting).is_bare = is_bare
            if not children:
                del branches[row]

    def _compare(
        self, row: int, children: Sequence[Any], style: Style, frustum: Any, waiting: list[_Visit]
    ) -> _Branch:
        """Add those of a row's children that are new or have changed to `waiting`."""
        branch = self._branches.get(row) or self._branches.setdefault(row, _Branch(style))
        seq, keys, before = self._seq, [child.this for child in children], branch.stamps
        stamps = [seq.get_seq() for child in children if child.get_bounds(seq) is not None]
        if keys != branch.keys:
            before = list(map(dict(zip(branch.keys, before, strict=True)).get, keys))
            branch.keys = keys
            for gone in self.mirror.adopt(row, keys, children)[1]:
                self._branches.pop(gone, None)
                self._body_of.pop(gone, None)
                for group in (self.spoilers, self._postponed, self._on_joints):
                    group.discard(gone)
        changed = self.mirror.children.get(row, ())
        for child in compress(changed, map(ne, stamps, before)) if style is branch.style else changed:
            waiting.append((child, style, frustum))
        branch.stamps, branch.style = stamps, style
        return branch

    def _describe(self, row: int, node: Any, above: Style, *, has_children: bool) -> Style:
        kind, bits, transform = node.get_type().name, node.get_fancy_bits(), node.get_transform()
        style = above.under(node.get_state()) if bits & _STATED else above
        is_plain = not (bits & _SPECIAL or node.is_final() or transform.is_invalid())
        box, traits, spoils, body = rows.ENDLESS, HOLDER * (kind in _HOLDERS), kind in _FREE_HANDS, None
        if node.is_geom_node() and (count := node.get_num_geoms()):
            traits = rows.DRAWN | rows.HIDEABLE
            for number in range(count):
                verdict = style.under(node.get_geom_state(number)).verdict(self.trust_shaders)
                is_plain, spoils = is_plain and verdict.is_plain, spoils or verdict.spoils
                traits |= rows.SOLID * verdict.is_solid
            if is_plain and kind == "GeomNode" and not node.get_internal_bounds().is_infinite():
                body = self._bodies.of(node)
            if body is None or body.box is None:
                is_plain = False
            else:
                box = body.box
        elif kind not in _UNDERSTOOD:
            is_plain, spoils = False, spoils or style.verdict(self.trust_shaders).spoils
        self._on_joints.discard(row)
        if not is_plain:
            # Panda3D's own bounds decide whether it looks at the node, and those are in the parent's space.
            box, transform = _box_of(node.get_bounds()), _IDENTITY
            traits = rows.DRAWN | rows.SEALED | rows.UNMASKED * has_children
            # Below its character, as is usual, the node is looked at only if that is.
            if node.has_effect(_JOINT) and not isinstance(self._parent_of(row), core.Character):
                box = rows.ENDLESS
                self._on_joints.add(row)
        cleared = raised = 0
        if bits & _MASKED:
            cleared = node.get_draw_control_mask().get_word()
            raised = node.get_draw_show_mask().get_word() & cleared
        self.mirror.describe(row, node.this, box, traits, cleared, raised)
        self.mirror.move(row, transform)
        self._body_of[row] = body
        (self.spoilers.add if spoils else self.spoilers.discard)(row)
        return style


def _overlap(frustum: Any, node: Any) -> int:
    """An emptied branch counts as inside, or what it had would be kept for ever."""
    bounds = node.get_bounds()
    return int(frustum.contains(bounds) or _INSIDE * bounds.is_empty())


def _keeps_space(node: Any) -> bool:
    """Whether Panda3D tests the node's children against the frustum that it tested the node against."""
    return not (node.get_fancy_bits() & (_SPECIAL | node.FB_transform) or node.is_final())


def _box_of(bounds: Any) -> Box:
    if not isinstance(bounds, core.FiniteBoundingVolume) or bounds.is_empty() or bounds.is_infinite():
        return rows.ENDLESS
    return (*bounds.get_min(), *bounds.get_max())


def _as_matrices(transforms: Sequence[Any]) -> NDArray[np.float32]:
    """For column vectors."""
    packed = core.PTA_LMatrix4f()
    deque(map(packed.push_back, map(core.TransformState.get_mat, transforms)), maxlen=0)
    return np.array(memoryview(packed)).transpose(0, 2, 1)


def matrix_of(matrix: Any) -> NDArray[np.float64]:
    return np.array([[*matrix.get_row(row)] for row in range(4)], np.float64).T
