"""What a drawable looks like. Nodes with the same look share a draw call."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import Facing
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.node_layout import SHAPE
from sightcull._store.table import Table
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.scene.flat.looks import FlatLook, FlatLooks


@dataclass(frozen=True, eq=False)
class Armature:
    """What all copies of a skin share."""

    inverse_binds: NDArray[np.float64]  # (joints, 3, 4)
    above: NDArray[np.int32]  # each joint's nearest ancestor among the joints, or NONE


class Look(NamedTuple):
    mesh: Mesh
    material: Material | None
    facing: Facing = Facing.FIXED
    armature: Armature | None = None


AnyLook: TypeAlias = Look | FlatLook


def is_deformed(look: AnyLook | None) -> bool:
    return isinstance(look, Look) and (look.armature is not None or look.mesh._morphs is not None)


class Looks(Table[AnyLook]):
    """A scene's looks, with what kernels need to know of each."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = aligned_zeros(1, SHAPE)
        self.default_material = Material()
        self.flat = FlatLooks()
        self.split_count = 0  # of the looks whose meshes are split
        self.released: set[int] = set()  # numbers, for the lights to let go of what they keep by them

    def _added(self, number: int, item: AnyLook) -> None:
        if isinstance(item, FlatLook):
            self.flat.add(number, item)
        else:
            self.shapes = with_room(self.shapes, number + 1)
            mesh, turns = item.mesh, item.facing != Facing.FIXED
            self.shapes[number] = mesh.bounds.ravel(), mesh.triangle_count, mesh._is_split, turns
            self.split_count += mesh._is_split

    def _removing(self, number: int) -> None:
        self.flat.remove(number)
        self.released.add(number)
        self.split_count -= isinstance(look := self.items[number], Look) and look.mesh._is_split
