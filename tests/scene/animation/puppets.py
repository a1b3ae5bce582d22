"""A small character that needs no file: an arm of three joints, with two morph targets."""

import numpy as np

import sightcull as sc
from sightcull._kernels.node_layout import ROOT, ROW_MASK
from sightcull.assets.deformation import Influences, Morphs, Skeleton
from sightcull.assets.document import Document
from sightcull.assets.keyframes import Animation, Track
from sightcull.scene.copying import blueprint_of_document

NAMES = ("puppet", "skin", "shoulder", "elbow", "wrist")
JOINTS = NAMES[2:]


def turn(angle):
    return (0, 0, np.sin(angle / 2), np.cos(angle / 2))


def track(property, times, values, interpolation="linear"):
    return Track(property, interpolation, np.array(times, np.float64), np.array(values, np.float64))


def arm_mesh():
    """A strip along +Y from 0 to 3, facing +Z. Target 0 widens it, and target 1 lifts it towards +Z."""
    heights = np.repeat(np.arange(7) / 2, 2)
    positions = np.column_stack([np.tile((-0.2, 0.2), 7), heights, np.zeros(14)])
    quads = np.arange(0, 12, 2)[:, None] + (0, 1, 2, 2, 1, 3)
    along = np.clip(heights - 0.5, 0, 2)
    joints, weights = np.zeros((14, 4), np.uint16), np.zeros((14, 4), np.float32)
    joints[:, 0], joints[:, 1] = np.floor(along), np.ceil(along)
    weights[:, 0], weights[:, 1] = 1 - along % 1, along % 1
    moves = np.array([positions * (1, 0, 0), positions[:, [0, 0, 1]] * (0, 0, 0.1)], np.float32)
    return sc.Mesh(positions, quads.ravel())._bent_by(
        Influences(joints, weights), Morphs(moves, None, None, ("", ""))
    )


def arm(names=NAMES):
    """Its clips are "wave", "reach" and "puff", which last 2, 1 and 1 seconds."""
    wave = (
        track("rotation", (0, 1, 2), (turn(0), turn(1), turn(0))),
        track("rotation", (0, 2), (turn(0), turn(2))),
    )
    reach = track("position", (0, 1), ((0, 1, 0), (4, 1, 0))), track("rotation", (0,), (turn(-1),))
    puff = (track("morph_weights", (0, 1), ((0, 0), (2, -1))),)
    binds = np.tile(np.eye(3, 4), (3, 1, 1))
    binds[:, 1, 3] = 0, -1, -2
    return Document(
        format="test",
        names=list(names),
        parents=np.array([-1, 0, 0, 2, 3], np.int32),
        positions=np.array([(0, 0, 0), (0, 0, 0), (0, 0, 0), (0, 1, 0), (0, 1, 0)], np.float64),
        rotations=np.tile(turn(0), (5, 1)),
        scales=np.ones((5, 3)),
        model_of=np.array([-1, 0, -1, -1, -1], np.int32),
        models=[(arm_mesh(), sc.Material(unlit=True))],
        skins={1: Skeleton(np.array([2, 3, 4], np.int32), binds)},
        morph_weights={1: np.zeros(2)},
        animations=[
            Animation("wave", (2, 3), wave),
            Animation("reach", (4, 3), reach),
            Animation("puff", (1,), puff),
        ],
    )


def plant(scene, document):
    """The document's nodes in its order, then any animator."""
    tree = scene._tree
    return [
        tree.node_at(each & ROW_MASK)
        for each in tree.plant(blueprint_of_document(document), ROOT, 1)[0].tolist()
    ]


class Puppet:
    def __init__(self, root):
        self.root, self.animator = root, root.find_all(sc.Animator)[0]
        self.skin, self.shoulder, self.elbow, self.wrist = (root.find(name) for name in NAMES[1:])

    @classmethod
    def added_to(cls, scene):
        return cls(plant(scene, arm())[0])

    def copies(self, scene, count):
        return [Puppet(root) for root in scene.add_many(self.root, count=count)]
