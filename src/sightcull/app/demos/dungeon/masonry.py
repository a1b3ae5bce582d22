"""Walls, floors and ceilings of stone, with a texture that keeps its size on all of them."""

import numpy as np
from numpy.typing import ArrayLike

from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import box
from sightcull.assets.texture import Texture
from sightcull.scene.drawables import Model

ROOM, HEIGHT, THICKNESS = 8.0, 4.0, 0.6
DOOR_WIDTH, DOOR_HEIGHT = 2.2, 2.8

_METRES_A_REPEAT, _TEXELS = 4.0, 256
# Neighbours reach into each other, so that no crack opens between them.
_OVERLAP = 0.1


def masonry(random: np.random.Generator) -> dict[str, Model]:
    """Walls stand on the origin and run along X."""
    bricks = Material(texture=_stones(random, 6, 12), roughness=0.9)
    flags = Material(texture=_stones(random, 5, 5), roughness=0.6)
    end, side, jamb, low, top = ROOM / 2, THICKNESS / 2, DOOR_WIDTH / 2, -_OVERLAP, HEIGHT + _OVERLAP
    doorway = [
        (-end, low, -side, -jamb, top, side),
        (jamb, low, -side, end, top, side),
        (-jamb - 0.3, DOOR_HEIGHT, -side - 0.08, jamb + 0.3, top, side + 0.08),
    ]
    return {
        "wall": Model(_blocks([(-end, low, -side, end, top, side)]), bricks),
        "doorway": Model(_blocks(doorway), bricks),
        "pier": Model(_blocks([(-0.7, low, -0.7, 0.7, top, 0.7)]), bricks),
        "slab": Model(_blocks([(-end, -0.3, -end, end, 0, end)]), flags),
    }


def _blocks(boxes: ArrayLike) -> Mesh:
    """Each is its least corner and then its greatest."""
    cube, (low, high) = box(), np.split(np.array(boxes)[:, None], 2, axis=2)
    positions = np.where(cube.positions[cube.indices.ravel()] < 0, low, high).reshape(-1, 3, 3)
    facing = np.ptp(positions, axis=1).argmin(axis=1)
    uvs = np.take_along_axis(positions, np.array([(2, 1), (0, 2), (0, 1)])[facing][:, None], axis=2)
    return Mesh(positions.reshape(-1, 3), uvs=uvs.reshape(-1, 2) / _METRES_A_REPEAT)


def _stones(random: np.random.Generator, columns: int, rows: int) -> Texture:
    y, x = (np.mgrid[:_TEXELS, :_TEXELS] + 0.5) / _TEXELS
    row, down = np.divmod(y * rows, 1)
    column, across = np.divmod(x * columns + random.random(rows)[row.astype(int)], 1)
    shade = random.uniform(0.62, 0.9, (rows, columns))[row.astype(int), column.astype(int) % columns]
    to_a_joint = np.minimum((0.5 - abs(across - 0.5)) / columns, (0.5 - abs(down - 0.5)) / rows) * _TEXELS
    grain = random.normal(1, 0.05, shade.shape)
    return Texture((shade * grain * (0.4 + 0.25 * to_a_joint).clip(0, 1)).clip(0, 1))
