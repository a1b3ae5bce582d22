"""What a drawable looks like. Nodes with the same look share a draw call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import Facing
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.node_layout import SHAPE
from sightcull._store.table import Table
from sightcull.assets.content import NOTHING, Content
from sightcull.assets.levels import Ladder
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.scene.flat.looks import FlatLook, FlatLooks

if TYPE_CHECKING:
    from sightcull.scene.detail.members import Members


@dataclass(frozen=True, eq=False)
class Armature:
    """What all copies of a skin share."""

    inverse_binds: NDArray[np.float64]  # (joints, 3, 4)
    above: NDArray[np.int32]  # each joint's nearest ancestor among the joints, or NONE


class Streamed(NamedTuple):
    """The level that a model draws."""

    ladder: Ladder
    rung: int  # 0 is the ladder's base
    content: Content
    material: Material | None  # the model's own, which replaces those of every level

    @property
    def level(self) -> int | None:
        return None if self.content is NOTHING else self.ladder.first + self.rung


class Look(NamedTuple):
    mesh: Mesh
    material: Material | None
    facing: Facing = Facing.FIXED
    armature: Armature | None = None
    streamed: Streamed | None = None  # the mesh and material are then those of its first part


AnyLook: TypeAlias = Look | FlatLook


def parts_of(streamed: Streamed) -> list[Look]:
    return [Look(mesh, streamed.material or material) for mesh, material in streamed.content.parts]


def look_at(streamed: Streamed) -> Look:
    mesh, material = streamed.content.parts[0]
    return Look(mesh, streamed.material or material, streamed=streamed)


def base_look(ladder: Ladder, material: Material | None = None) -> Look:
    return look_at(Streamed(ladder, 0, ladder.base, material))


def portable(look: AnyLook | None) -> AnyLook | None:
    """For a copy, or a node that leaves its scene: a finer level belongs to that scene's budget."""
    streamed = look.streamed if isinstance(look, Look) else None
    return look if streamed is None else base_look(streamed.ladder, streamed.material)


def is_deformed(look: AnyLook | None) -> bool:
    return isinstance(look, Look) and (look.armature is not None or look.mesh._morphs is not None)


class Looks(Table[AnyLook]):
    """A scene's looks, with what kernels need to know of each."""

    def __init__(self, streaming: Callable[[], "Members"]) -> None:
        super().__init__()
        self._streaming = streaming
        self.further_parts: dict[int, list[int]] = {}  # by the look of a level, those of its other parts
        self.shapes = aligned_zeros(1, SHAPE)
        self.default_material = Material()
        self.flat = FlatLooks()
        self.split_count = 0  # of the looks whose meshes are split
        self.released: set[int] = set()  # numbers, for the lights to let go of what they keep by them

    def _added(self, number: int, item: AnyLook) -> None:
        if isinstance(item, FlatLook):
            self.flat.add(number, item)
            return
        mesh, streamed = item.mesh, item.streamed
        bounds, triangles, is_split = mesh.bounds, mesh.triangle_count, mesh._is_split
        if streamed is not None:
            self._streaming().add_look(number, streamed)
            if further := parts_of(streamed)[1:]:
                self.further_parts[number] = [self.acquire(part) for part in further]
                bounds, triangles, is_split = streamed.content.bounds, streamed.content.triangles, False
        self.shapes = with_room(self.shapes, number + 1)
        self.shapes[number] = bounds.ravel(), triangles, is_split, item.facing != Facing.FIXED
        self.split_count += is_split

    def _removing(self, number: int) -> None:
        self.flat.remove(number)
        self.released.add(number)
        if isinstance(look := self.items[number], Look):
            self.split_count -= bool(self.shapes["split"][number])
            if look.streamed is not None:
                self._streaming().remove_look(number)
                for part in self.further_parts.pop(number, ()):
                    self.release(part)
