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
from sightcull.scene.looks import Armature, is_deformed

if TYPE_CHECKING:
    from sightcull.scene.draft import Draft

_NO_JOINTS = np.zeros(0, np.int64)


class Part(NamedTuple):
    """An animator. The arrays have an entry for each channel, and NONE is the place of no node."""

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


def rigging_of_drafts(drafts: "list[Draft]") -> Rigging | None:
    """Nodes that no scene has seen have no skins, and their animators have found no nodes."""
    parts, bends = {}, {}
    for place, draft in enumerate(drafts):
        if isinstance(draft.node, Playable):
            parts[place] = Part(draft.node._sc_playback)
        elif is_deformed(draft.look):
            bends[place] = Bend(_NO_JOINTS, vars(draft.node).get("_sc_morph_weights", ()))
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
        Clip.__new__(Clip)._fill(each.name, [targets[node] for node in each.nodes], each.tracks)
        for each in document.animations
    ]
    repertoire, places = Repertoire(tuple(clips)), {target: node for node, target in targets.items()}
    return Part(
        Playback(repertoire), np.array([places[each.target] for each in repertoire.channels], np.int64)
    )


def _targets_of(document: Document) -> dict[int, Target]:
    """How an animator below the root would find each animated node by name."""
    children: list[list[int]] = [[] for _ in document.names]
    for node, parent in enumerate(document.parents[1:].tolist(), 1):
        children[parent].append(node)
    animated = {node for each in document.animations for node in each.nodes}
    targets, seen, waiting = {}, Counter[str](), children[0][::-1]
    while waiting:
        node = waiting.pop()
        name = document.names[node]
        if node in animated:
            targets[node] = Target(name, seen[name])
        seen[name] += 1
        waiting += reversed(children[node])
    return targets


def armature_of(skeleton: Skeleton, parents: NDArray[np.int32]) -> Armature:
    joints = {node: joint for joint, node in enumerate(skeleton.joints.tolist())}
    above = []
    for node in parents[skeleton.joints].tolist():
        passed = []
        while node != NONE and node not in joints:
            passed.append(node)
            node = int(parents[node])
        above.append(joints.get(node, NONE))
        joints |= dict.fromkeys(passed, above[-1])  # so that no node is climbed through twice
    return Armature(skeleton.inverse_binds, np.array(above, np.int32))
