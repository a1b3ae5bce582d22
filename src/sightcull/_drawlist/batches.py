"""Instances that one draw call can draw."""

from enum import IntEnum
from typing import NamedTuple

from sightcull.assets.material import MaterialVersion
from sightcull.assets.mesh import Mesh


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
