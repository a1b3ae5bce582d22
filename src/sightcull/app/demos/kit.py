"""What the towns and the dungeon are built from. Most fill a cube of edge 1 that stands on the origin."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sightcull.app.demos.turning import turned
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture
from sightcull.scene.drawables import Billboard, Model
from sightcull.scene.node3d import Node3D

_WHITE = (1.0, 1.0, 1.0)
_SQUARE = [(-0.5, 0), (-0.5, 1), (0.5, 1), (0.5, 0)]
_CAR = [(-0.49, 0), (-0.5, 0.55), (-0.47, 1), (0.22, 1), (0.47, 0.82), (0.5, 0.5), (0.49, 0)]
_WHEEL = [(math.sin(turn) / 2, 0.5 + math.cos(turn) / 2) for turn in np.arange(10) * math.tau / 10]
_LEAVES_A_SPRAY, _SPRAYS_A_BOUGH = 30, 4


def shapes(random: np.random.Generator) -> dict[str, Node3D]:
    """What glows casts no shadow, so a bulb never blocks its own light."""
    matt, glossy, glowing = Material(roughness=0.9), Material(roughness=0.35), Material(unlit=True)
    leafy = Material(texture=_leaves(random), alpha_mode="mask", double_sided=True, roughness=0.8)
    box = prism(_SQUARE)
    kit: dict[str, Node3D] = {
        "box": Model(box, matt),
        "gable": Model(prism([(-0.5, 0), (0, 1), (0.5, 0)]), matt),
        "slope": Model(prism([(-0.5, 0.7), (-0.5, 1), (0.5, 0.25), (0.5, 0)]), matt),
        "pole": Model(lathed([(0.5, 0), (0.35, 1), (0, 1)], 6), matt),
        "drum": Model(lathed([(0, 0), (0.5, 0), (0.5, 1), (0, 1)], 12), matt),
        "cone": Model(lathed([(0, 0), (0.5, 0), (0, 1)], 8), matt),
        "glass": Model(box, glossy),
        "car": Model(prism(_CAR), glossy),
        "cabin": Model(prism([(-0.5, 0), (-0.36, 1), (0.24, 1), (0.5, 0)]), glossy),
        "wheel": Model(prism(_WHEEL), matt),
        "bough": Model(_bough(random), leafy),
        "glow": Model(box, glowing, casts_shadow=False),
        "housing": Model(lathed([(0, 0), (0.5, 0), (0.15, 0.7), (0, 1)], 8), matt, casts_shadow=False),
        "fitting": Model(box, matt, casts_shadow=False),
        "halo": Billboard(_halo(), alpha_mode="blend"),
    }
    return kit | {"pane": kit["glass"], "lit pane": kit["glow"], "joinery": kit["box"]}


def prism(profile: ArrayLike) -> Mesh:
    """A convex outline of (z, y), clockwise with Z to the right, drawn out along X.

    Ambient light is the same from all sides, so faces are tinted by where they look, to keep their form.
    """
    z, y = np.transpose(profile)
    left, right = (np.stack([np.full(len(z), x), y, z], axis=1) for x in (-0.5, 0.5))
    next_left, next_right = np.roll(left, -1, axis=0), np.roll(right, -1, axis=0)
    faces = [*zip(left, next_left, right, strict=True), *zip(right, next_left, next_right, strict=True)]
    for corner in range(1, len(z) - 1):
        faces += [(left[0], left[corner + 1], left[corner]), (right[0], right[corner], right[corner + 1])]
    a, b, c = np.transpose(faces, (1, 0, 2))
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    tints = 0.9 + 0.1 * normals[:, 1] - 0.14 * abs(normals[:, 0])
    return Mesh(np.reshape(faces, (-1, 3)), colors=tints.repeat(9).reshape(-1, 3))


def lathed(rings: list[tuple[float, float]], sides: int) -> Mesh:
    return turned([(radius, height, _WHITE) for radius, height in rings], sides)


def _bough(random: np.random.Generator) -> Mesh:
    """Squares at all angles, each of which shows a spray of leaves."""
    axes = np.linalg.qr(random.normal(size=(_SPRAYS_A_BOUGH, 3, 3)))[0][:, :2]
    uvs = np.array([(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)], np.float64)
    corners = (uvs - 0.5) @ axes + random.uniform(-0.15, 0.15, (_SPRAYS_A_BOUGH, 1, 3)) + (0, 0.5, 0)
    return Mesh(corners.reshape(-1, 3), uvs=np.tile(uvs, (_SPRAYS_A_BOUGH, 1)))


def _leaves(random: np.random.Generator) -> Texture:
    y, x = (np.mgrid[:128, :128] + 0.5) / 128 - 0.5
    pixels = np.full((128, 128, 4), (0.85, 0.85, 0.85, 0.0))
    for reach, bearing, turn, tint in random.random((_LEAVES_A_SPRAY, 4)):
        place = 0.38 * math.sqrt(reach) * np.exp(1j * math.tau * bearing)
        own = (x + 1j * y - place) * np.exp(1j * math.tau * turn)
        pixels[abs(own.imag) < 0.045 * (1 - (own.real / 0.1) ** 2)] = *[0.7 + 0.3 * tint] * 3, 1
    return Texture(pixels, wrap="clamp")


def _halo() -> Texture:
    reach = np.hypot(*(np.mgrid[:64, :64] + 0.5) / 32 - 1)
    pixels = np.ones((64, 64, 4))
    pixels[..., 3] = 0.7 * (1 - reach).clip(0) ** 2 / (1 + 30 * reach**2)
    return Texture(pixels, wrap="clamp")
