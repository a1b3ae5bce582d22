"""What a drawable looks like. Nodes with the same look share a draw call."""

from typing import NamedTuple

from sightcull._drawlist.drawlist import Facing
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.node_layout import SHAPE
from sightcull._store.table import Table
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh


class Look(NamedTuple):
    mesh: Mesh
    material: Material | None
    facing: Facing = Facing.FIXED


class Looks(Table[Look]):
    """A scene's looks, with what kernels need to know of each."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = aligned_zeros(1, SHAPE)
        self.default_material = Material()

    def _added(self, number: int, item: Look) -> None:
        self.shapes = with_room(self.shapes, number + 1)
        self.shapes[number] = item.mesh.bounds.ravel(), item.facing != Facing.FIXED
