"""The animation of a subtree apart from any scene. Nodes are named by their places in the subtree."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import NONE
from sightcull.assets.clip import Clip, Target
from sightcull.assets.deformation import Skeleton
from sightcull.assets.document import Document
from sightcull.scene.animation.playback import Playable, Playback
from sightcull.scene.animation.repertoire import Repertoire
from sightcull.scene.home import assign
from sightcull.scene.looks import Armature, is_deformed

if TYPE_CHECKING:
    from sightcull.scene.draft import Draft

_NO_JOINTS = np.zeros(0, np.int64)
GONE = -2  # the place of a node that an animator had found, and that is not in the subtree


class Part(NamedTuple):
    """An animator. The arrays have an entry for each channel, and NONE is a node not yet found."""

    playback: Playback
    places: NDArray[Any] | None = None  # None if it is to find its nodes by name
    held: NDArray[np.bool_] | None = None
    memories: NDArray[np.void] | None = None


class Bend(NamedTuple):
    """A model that is skinned or morphed. Weights that are not as many as its targets count as zeros."""

    joints: NDArray[Any]
    weights: Sequence[float]


class Rigging(NamedTuple):
    parts: dict[int, Part]
    bends: dict[int, Bend]


class Ties(NamedTuple):
    """What a node took out of a scene. Its places are those of `drafts`, which may be edited since."""

    state: Part | Bend
    drafts: "list[Draft]"
    parent: "Draft | None"


def hand_to_drafts(rigging: Rigging, drafts: "list[Draft]") -> None:
    states: dict[int, Part | Bend] = {**rigging.parts, **rigging.bends}
    for place, state in states.items():
        draft = drafts[place]
        draft.ties = Ties(state, drafts, draft.parent)
        if isinstance(state, Part):
            assign(draft.node, "_sc_playback", state.playback)
        else:
            assign(draft.node, "_sc_morph_weights", tuple(state.weights))


def _moved(old: NDArray[Any], ties: Ties, places: "dict[Draft, int]", lost: int) -> NDArray[np.int64]:
    return np.array([at if at < 0 else places.get(ties.drafts[at], lost) for at in old.tolist()], np.int64)


def rigging_of_drafts(drafts: "list[Draft]") -> Rigging | None:
    """Only nodes that have left a scene have joints, or animators that have found their nodes."""
    parts, bends = {}, {}
    places = {draft: place for place, draft in enumerate(drafts)} if any(each.ties for each in drafts) else {}
    for place, draft in enumerate(drafts):
        ties = draft.ties
        if isinstance(draft.node, Playable):
            parts[place] = Part(playback := draft.node._sc_playback)
            if ties is None or not place or draft.parent is not ties.parent:
                continue
            old = ties.state
            assert isinstance(old, Part)
            if old.places is not None and old.playback.repertoire == playback.repertoire:
                new = _moved(old.places, ties, places, GONE)
                parts[place] = Part(playback, new, (new >= 0) & np.asarray(old.held), old.memories)
        elif is_deformed(draft.look):
            joints = _NO_JOINTS
            if ties is not None and isinstance(ties.state, Bend):
                joints = _moved(ties.state.joints, ties, places, NONE)
            bends[place] = Bend(joints, vars(draft.node).get("_sc_morph_weights", ()))
    return Rigging(parts, bends) if parts or bends else None


def rigging_of_document(document: Document) -> Rigging | None:
    """Any animator has the place after the document's last node."""
    morphed = [number for number, (mesh, _) in enumerate(document.models) if mesh._morphs is not None]
    bends = {}
    for place in sorted({*document.skins, *np.flatnonzero(np.isin(document.model_of, morphed)).tolist()}):
        skeleton, weights = document.skins.get(place), document.morph_weights.get(place, np.zeros(0))
        bends[place] = Bend(_NO_JOINTS if skeleton is None else skeleton.joints, weights.tolist())
    parts = {len(document.names): _part_of(document)} if document.animations else {}
    return Rigging(parts, bends) if parts or bends else None


def _part_of(document: Document) -> Part:
    targets = _targets_of(document)
    clips = [
        Clip.__new__(Clip)._fill(each.name, [targets[node] for node in each.nodes], each.tracks, loaded=True)
        for each in document.animations
    ]
    repertoire, places = Repertoire(tuple(clips)), {target: node for node, target in targets.items()}
    return Part(
        Playback(repertoire), np.array([places[each.target] for each in repertoire.channels], np.int64)
    )


def _targets_of(document: Document) -> dict[int, Target]:
    """How an animator below the root would find each animated node by name."""
    animated = {node for each in document.animations for node in each.nodes}
    targets, seen = {}, Counter[str]()
    for node in np.argsort(_spans(document.parents)[0])[1:].tolist():
        name = document.names[node]
        if node in animated:
            targets[node] = Target(name, seen[name])
        seen[name] += 1
    return targets


def _spans(parents: NDArray[np.int32]) -> tuple[list[int], list[int]]:
    """Where each node is in tree order, and the size of its subtree. Parents come before their children."""
    above, sizes = parents.tolist(), [1] * len(parents)
    for node in range(len(above) - 1, 0, -1):
        sizes[above[node]] += sizes[node]
    starts, taken = [0] * len(above), [1] * len(above)
    for node, parent in enumerate(above[1:], 1):
        starts[node] = starts[parent] + taken[parent]
        taken[parent] += sizes[node]
    return starts, sizes


def armatures_of(document: Document) -> dict[Skeleton, Armature]:
    if not document.skins:
        return {}
    spans = _spans(document.parents)
    return {skeleton: _armature_of(skeleton, *spans) for skeleton in set(document.skins.values())}


def _armature_of(skeleton: Skeleton, starts: list[int], sizes: list[int]) -> Armature:
    """It climbs through no other nodes, since a deep tree may have many skins."""
    nodes = skeleton.joints.tolist()
    joints, above = {node: joint for joint, node in enumerate(nodes)}, {}
    lineage: list[int] = []
    for node in sorted(joints, key=starts.__getitem__):
        while lineage and starts[node] >= starts[lineage[-1]] + sizes[lineage[-1]]:
            lineage.pop()
        above[node] = joints[lineage[-1]] if lineage else NONE
        lineage.append(node)
    return Armature(skeleton.inverse_binds, np.array([above[node] for node in nodes], np.int32))


class Places:
    """Where nodes are in a subtree, given its ids."""

    def __init__(self, ids: NDArray[np.int64]) -> None:
        self.ids, self._order = ids, ids.argsort()
        self._sorted = ids[self._order]

    def of(self, wanted: NDArray[np.int64]) -> NDArray[np.int64]:
        """NONE for those that are not there."""
        places = self._order.take(self._sorted.searchsorted(wanted), mode="clip")
        return np.where((self.ids[places] == wanted) & (wanted != 0), places, NONE)
