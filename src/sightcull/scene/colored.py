"""The base of the 3D nodes that have a colour."""

from typing import Unpack

from sightcull._kernels.node_layout import COLORED
from sightcull._store import fields
from sightcull.geometry.color import ColorLike, rgba
from sightcull.geometry.vectors import Vector
from sightcull.scene.home import read_short, write
from sightcull.scene.node3d import Node3D, Node3DOptions


class ColoredOptions(Node3DOptions, total=False):
    color: ColorLike


class Colored(Node3D):
    __slots__ = ()

    _sc_kind = Node3D._sc_kind | COLORED

    def __init__(self, *, color: ColorLike | None = None, **options: Unpack[Node3DOptions]) -> None:
        if color is not None:
            write(self, fields.COLOR, *rgba(color, "color"))
        super().__init__(**options)

    @property
    def color(self) -> Vector:
        """sRGB and alpha in 0..1, white at first, not inherited. It tints what the node shows or emits."""
        return Vector(read_short(self, fields.COLOR))

    @color.setter
    def color(self, value: ColorLike) -> None:
        write(self, fields.COLOR, *rgba(value, "color"))
