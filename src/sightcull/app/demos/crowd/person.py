"""A person as a file would give it: a skeleton, a skin, and clips that are sampled from formulas."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from sightcull.app.demos.crowd.body import JOINTS, SIDES, dressed
from sightcull.assets.deformation import Skeleton
from sightcull.assets.document import Document
from sightcull.assets.keyframes import Animation, Track
from sightcull.assets.material import Material
from sightcull.geometry.checks import read_only
from sightcull.geometry.vectors import Quat

# How far the hips rise, and each joint's turn about X, Y and Z. About X, a hanging limb swings backward.
Pose: TypeAlias = tuple[float, dict[str, tuple[float, float, float]]]

_NODES = ["person", "body", *JOINTS]
_KEYS = 17


def _stride(phase: float, *, reach: float, kick: float, elbow: float, lean: float) -> Pose:
    twist = 0.2 * reach * math.sin(phase)
    turns = {"hips": (0.0, -twist, 0.0), "chest": (lean, 2.2 * twist, 0.0), "head": (-lean / 2, -twist, 0.0)}
    for side, x in SIDES.items():
        ahead, lifted = x * math.sin(phase), max(0, x * math.cos(phase + 0.45)) ** 2
        turns[f"{side} thigh"] = -reach * ahead - 0.2 * kick * lifted - lean / 2, 0, 0
        turns[f"{side} shin"] = 0.08 + lean + kick * lifted, 0, 0
        turns[f"{side} arm"] = reach * ahead, 0, 0.08 * x
        turns[f"{side} forearm"] = 0.2 * ahead - elbow, 0, 0
    return 0.0, turns


def _walk(phase: float) -> Pose:
    return -0.05 * math.sin(phase) ** 2, _stride(phase, reach=0.42, kick=0.9, elbow=0.35, lean=0.04)[1]


def _run(phase: float) -> Pose:
    return 0.05 * math.sin(phase) ** 2 - 0.03, _stride(phase, reach=0.7, kick=1.5, elbow=1.45, lean=0.22)[1]


def _idle(phase: float) -> Pose:
    sway, breath = 0.03 * math.sin(phase), 0.02 * math.sin(2 * phase)
    turns = {"hips": (0.0, 0.0, sway), "chest": (breath, 3 * sway, -2 * sway), "head": (0.0, 20 * sway, 0.0)}
    for side, x in SIDES.items():
        turns[f"{side} thigh"] = 0, 0.2 * x, 0.05 * x - sway
        turns[f"{side} arm"] = 0, 0, (0.08 + breath) * x
        turns[f"{side} forearm"] = -0.2, 0, 0
    return 0.0, turns


def _wave(phase: float) -> Pose:
    flap = math.sin(2 * phase)
    raised = {"right arm": (-0.2, 0.0, 0.15 * flap - 2.1), "right forearm": (0.0, 0.0, 0.5 * flap - 0.6)}
    return 0.0, _idle(0)[1] | raised | {"chest": (0, 0, -0.1), "head": (-0.1, 0, 0.06 * math.sin(phase))}


class Gait(NamedTuple):
    pose: Callable[[float], Pose]  # at a phase in radians
    seconds: float
    pace: float  # in metres a second, so that the feet do not slide


GAITS = {
    "walk": Gait(_walk, 1.0, 1.35),
    "run": Gait(_run, 0.68, 3.1),
    "idle": Gait(_idle, 5.0, 0.0),
    "wave": Gait(_wave, 1.3, 0.0),
}


def _animation(name: str, gait: Gait) -> Animation:
    times = read_only(np.linspace(0, gait.seconds, _KEYS))
    poses = [gait.pose(phase) for phase in np.linspace(0, math.tau, _KEYS).tolist()]
    hips = np.add(JOINTS["hips"][1], [(0, rise, 0) for rise, _ in poses])
    nodes, tracks = [_NODES.index("hips")], [Track("position", "linear", times, read_only(hips))]
    for joint in poses[0][1]:
        keys = [Quat.from_euler(x=x, y=y, z=z) for x, y, z in (turns[joint] for _, turns in poses)]
        nodes.append(_NODES.index(joint))
        tracks.append(Track("rotation", "linear", times, read_only(np.array(keys, np.float64))))
    return Animation(name, tuple(nodes), tuple(tracks))


def people(random: np.random.Generator) -> Iterator[Document]:
    """Endless. They differ only in their outfits."""
    parents = np.array(
        [-1, 0, *(_NODES.index(parent or "person") for parent, _ in JOINTS.values())], np.int32
    )
    places = np.array([(0, 0, 0), (0, 0, 0), *(place for _, place in JOINTS.values())], np.float64)
    inverse_binds = np.tile(np.eye(3, 4), (len(JOINTS), 1, 1))
    inverse_binds[:, :, 3] = -places[2:]
    skeleton = Skeleton(read_only(np.arange(2, len(_NODES), dtype=np.int32)), read_only(inverse_binds))
    animations, cloth = [_animation(*item) for item in GAITS.items()], Material(roughness=0.85)
    while True:
        yield Document(
            format="demo",
            names=_NODES,
            parents=parents,
            positions=places - places[parents.clip(0)],
            rotations=np.tile((0.0, 0.0, 0.0, 1.0), (len(_NODES), 1)),
            scales=np.ones((len(_NODES), 3)),
            model_of=np.array([0 if name == "body" else -1 for name in _NODES], np.int32),
            models=[(dressed(random), cloth)],
            skins={_NODES.index("body"): skeleton},
            animations=animations,
        )
