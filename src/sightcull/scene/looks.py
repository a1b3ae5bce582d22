"""What a drawable looks like. Nodes with the same look share a draw call."""

from typing import NamedTuple, TypeAlias

from sightcull._drawlist.drawlist import Facing
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.node_layout import SHAPE
from sightcull._store.table import Table
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.scene.flat.looks import FlatLook, FlatLooks


class Look(NamedTuple):
    mesh: Mesh
    material: Material | None
    facing: Facing = Facing.FIXED


AnyLook: TypeAlias = Look | FlatLook


class Looks(Table[AnyLook]):
    """A scene's looks, with what kernels need to know of each."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = aligned_zeros(1, SHAPE)
        self.default_material = Material()
        self.flat = FlatLooks()

    def _added(self, number: int, item: AnyLook) -> None:
        if isinstance(item, FlatLook):
            self.flat.add(number, item)
        else:
            self.shapes = with_room(self.shapes, number + 1)
            self.shapes[number] = item.mesh.bounds.ravel(), item.facing != Facing.FIXED

    def _removing(self, number: int) -> None:
        self.flat.remove(number)
