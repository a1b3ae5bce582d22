"""A small person's skeleton, and skinned meshes for it in many outfits. It faces +Z, and its left is +X."""

import math
from typing import Any, NamedTuple

import numpy as np

from sightcull.assets.deformation import Influences
from sightcull.assets.mesh import Mesh
from sightcull.geometry.color import rgba

SIDES = {"left": 1, "right": -1}
# Each joint's parent, and its place in the rest pose. Parents come first.
JOINTS: dict[str, tuple[str | None, tuple[float, float, float]]] = {
    "hips": (None, (0, 0.86, 0)),
    "chest": ("hips", (0, 1.02, 0)),
    "head": ("chest", (0, 1.38, 0)),
}
for _side, _x in SIDES.items():
    JOINTS[f"{_side} arm"] = "chest", (0.22 * _x, 1.29, 0)
    JOINTS[f"{_side} forearm"] = f"{_side} arm", (0.25 * _x, 1.03, 0)
    JOINTS[f"{_side} thigh"] = "hips", (0.095 * _x, 0.82, 0)
    JOINTS[f"{_side} shin"] = f"{_side} thigh", (0.095 * _x, 0.45, 0)

_SKINS = "#f7d3b5", "#eebd98", "#d9a074", "#b57a50", "#8a5636"
_HAIRS = "#2a211d", "#3d2a1e", "#6b4226", "#b5622b", "#e3bd6a", "#d8d4cf"
_TOPS = "#e5484d", "#f5872e", "#f7ca3e", "#2fae86", "#2f9bd6", "#4666d4", "#9560cf", "#ee7fae", "#f6f2e8"
_BOTTOMS = "#2f4268", "#476b9e", "#34353d", "#7a5a40", "#c2ad84", "#59683f"
_SHOES, _EYES, _STRAW = ("#f2f2f2", "#2b2522", "#7a4526"), "#201a18", "#ecd08a"


class Ring(NamedTuple):
    """A level ellipse of vertices. They follow `joint` by `share`, and its parent by the rest."""

    y: float
    radii: tuple[float, float]  # along X and Z
    color: str
    joint: str
    share: float = 1.0
    x: float = 0.0
    z: float = 0.0


def dressed(random: np.random.Generator) -> Mesh:
    skin, hair, top, bottom, shoes = (
        str(random.choice(colors)) for colors in (_SKINS, _HAIRS, _TOPS, _BOTTOMS, _SHOES)
    )
    short_sleeves, shorts, long_hair, hat = random.random(4) < (0.5, 0.3, 0.4, 0.2)
    tubes = [(_torso(top, bottom), 6), (_head(skin), 6), (_hat() if hat else _cap(hair, long_hair), 6)]
    for side, x in SIDES.items():
        tubes.append((_arm(side, x, top, skin if short_sleeves else top, skin), 4))
        tubes.append((_leg(side, x, bottom, skin if shorts else bottom, shoes), 4))
        eye = (1.5, 0.0), (1.53, 0.02), (1.56, 0.0)
        tubes.append(([Ring(y, (r, r), _EYES, "head", x=0.052 * x, z=0.142) for y, r in eye], 3))
    return _skinned(tubes)


def _torso(top: str, bottom: str) -> list[Ring]:
    return [
        Ring(0.74, (0, 0), bottom, "hips"),
        Ring(0.86, (0.19, 0.135), bottom, "hips"),
        Ring(0.87, (0.2, 0.145), top, "chest", 0.1),
        Ring(1.05, (0.175, 0.135), top, "chest", 0.6),
        Ring(1.3, (0.22, 0.14), top, "chest"),
        Ring(1.39, (0, 0), top, "chest"),
    ]


def _head(skin: str) -> list[Ring]:
    outline = (1.33, 0.0, 0.3), (1.43, 0.125, 1.0), (1.54, 0.165, 1.0), (1.66, 0.13, 1.0)
    return [Ring(y, (radius, radius), skin, "head", share) for y, radius, share in outline]


def _cap(hair: str, long: bool) -> list[Ring]:
    """It sits back, so that the face shows through its lower half."""
    nape = (1.32, 0.11, -0.12) if long else (1.46, 0.135, -0.045)
    outline = (nape[0], 0.0, nape[2]), nape, (1.6, 0.185, -0.035), (1.68, 0.16, 0.005), (1.74, 0.0, 0.0)
    return [Ring(y, (radius, radius), hair, "head", z=z) for y, radius, z in outline]


def _hat() -> list[Ring]:
    outline = (1.63, 0.0), (1.61, 0.31), (1.65, 0.165), (1.76, 0.14), (1.78, 0.0)
    return [Ring(y, (radius, radius), _STRAW, "head") for y, radius in outline]


def _arm(side: str, x: int, sleeve: str, forearm: str, hand: str) -> list[Ring]:
    upper, lower = f"{side} arm", f"{side} forearm"
    return [
        Ring(0.7, (0, 0), hand, lower, x=0.26 * x),
        Ring(0.77, (0.055, 0.06), hand, lower, x=0.26 * x),
        Ring(0.84, (0.05, 0.05), forearm, lower, x=0.26 * x),
        Ring(1.02, (0.06, 0.06), forearm, lower, 0.6, x=0.25 * x),
        Ring(1.06, (0.068, 0.068), sleeve, lower, 0.3, x=0.25 * x),
        Ring(1.28, (0.08, 0.08), sleeve, upper, 0.9, x=0.22 * x),
        Ring(1.35, (0, 0), sleeve, upper, 0.4, x=0.18 * x),
    ]


def _leg(side: str, x: int, thigh: str, shin: str, shoe: str) -> list[Ring]:
    upper, lower, out = f"{side} thigh", f"{side} shin", 0.095 * x
    return [
        Ring(0.0, (0, 0), shoe, lower, x=out),
        Ring(0.01, (0.08, 0.17), shoe, lower, x=out, z=0.05),
        Ring(0.11, (0.068, 0.075), shoe, lower, x=out),
        Ring(0.12, (0.066, 0.068), shin, lower, x=out),
        Ring(0.43, (0.08, 0.08), shin, lower, 0.65, x=out),
        Ring(0.47, (0.088, 0.088), thigh, lower, 0.35, x=out),
        Ring(0.86, (0.105, 0.115), thigh, upper, 0.6, x=0.085 * x),
    ]


def _skinned(tubes: list[tuple[list[Ring], int]]) -> Mesh:
    """Each tube is rings that run upward, and its number of sides. A ring of no size is one vertex."""
    numbers = {name: number for number, name in enumerate(JOINTS)}
    vertices: list[tuple[Any, ...]] = []
    faces = []
    for rings, sides in tubes:
        below: list[int] = []
        for y, (across, along), color, joint, share, x, z in rings:
            count, parent = sides if across else 1, JOINTS[joint][0]
            bones = numbers[joint], numbers[parent] if parent and share < 1 else 0, 0, 0
            looks = rgba(color, "color"), bones, (share, 1 - share, 0, 0)
            above = [len(vertices) + side % count for side in range(sides + 1)]
            for angle in ((side + 0.5) * math.tau / sides for side in range(count)):
                vertices.append(((x + across * math.sin(angle), y, z + along * math.cos(angle)), *looks))
            for a, b, c, d in zip(below, below[1:], above, above[1:], strict=False):
                faces += [face for face in ((a, b, c), (b, d, c)) if len(set(face)) == 3]
            below = above
    positions, colors, joints, weights = map(np.array, zip(*vertices, strict=True))
    indices, normals = np.array(faces), np.zeros_like(positions)
    a, b, c = positions[indices.T]
    np.add.at(normals, indices, np.cross(b - a, c - a)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    influences = Influences(joints.astype(np.uint16), weights.astype(np.float32))
    return Mesh(positions, indices, normals=normals, colors=colors)._bent_by(influences, None)
