"""Everything that one picture needs, as plain data that never changes."""

from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._drawlist.flatlist import FlatList
from sightcull._kernels.instance_layout import CELL_LIMIT, CELL_METRES, INSTANCE
from sightcull.assets.material import MaterialVersion
from sightcull.assets.mesh import Mesh
from sightcull.geometry.viewpoint import Viewpoint

__all__ = [
    "CELL_METRES",
    "INSTANCE",
    "Batch",
    "DrawList",
    "Drawable",
    "Facing",
    "Lighting",
    "Posing",
    "Sun",
    "split_position",
]


class Facing(IntEnum):
    """How an instance is turned.

    A billboard's mesh lies in the XY plane. It keeps the position of its matrix and the lengths of the
    first two columns, and takes new X and Y axes from the viewpoint. In a mirrored batch X is reversed.
    """

    FIXED = 0
    CAMERA = 1  # X is the viewpoint's right and Y its up
    UPRIGHT = 2  # X is the viewpoint's right made level, and Y is the world's up


class Posing(NamedTuple):
    """Where a batch's poses are in the list's `poses`: one after another, an equal run for each instance.

    A run has three rows for each joint, which are its 3x4 matrix, and then the weights of the mesh's morph
    targets, four to a row. A vertex is morphed, then skinned, then placed by its instance's matrix.
    """

    first: int
    joints: int  # 0 if it is not skinned, whatever influences the mesh has
    targets: int  # the number of the mesh's morph targets

    @property
    def rows(self) -> int:
        return 3 * self.joints + (self.targets + 3) // 4


class Batch(NamedTuple):
    """Consecutive instances that one draw call can draw."""

    mesh: Mesh
    material: MaterialVersion
    facing: Facing
    mirrored: bool  # the matrices have a negative determinant, so front faces wind clockwise
    blended: bool  # blend and write no depth; this settles the alpha mode "auto"
    start: int
    stop: int
    posing: Posing | None = None


class Sun(NamedTuple):
    towards_light: tuple[float, ...]  # a unit vector in world space
    illuminance: tuple[float, ...]  # linear RGB in lux; pi makes a white matt surface that faces it white


class Lighting(NamedTuple):
    """Ambient light is linear RGB, scaled so that 1 shows a matt surface in its own colour."""

    suns: tuple[Sun, ...]  # summed in this order
    sky: tuple[float, ...]  # ambient light from above
    ground: tuple[float, ...]  # and from below


class DrawList(NamedTuple):
    """Batches are drawn in order: the opaque ones, then the blended ones from back to front."""

    viewpoint: Viewpoint
    background: tuple[float, ...]  # sRGB and straight alpha
    lighting: Lighting
    instances: NDArray[np.void]  # of INSTANCE
    # A small number for each instance that stays the same from frame to frame. It is only a hint of where
    # a renderer may have the same bytes already: scenes use the same numbers, and one list may repeat them.
    keys: NDArray[np.int32]
    batches: tuple[Batch, ...]
    overlay: FlatList | None = None  # drawn over the finished picture
    poses: NDArray[np.float32] | None = None  # (rows, 4), if a batch has `posing`


class Drawable(Protocol):
    """A `Frame`, as the renderer sees it."""

    @property
    def _draw_list(self) -> DrawList | FlatList: ...


def split_position(position: ArrayLike) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """World positions as the cells and offsets that instances use."""
    metres = np.asarray(position, np.float64)
    cell = np.clip(np.rint(metres / CELL_METRES), -CELL_LIMIT, CELL_LIMIT)
    return cell.astype(np.int32), (metres - cell * CELL_METRES).astype(np.float32)
