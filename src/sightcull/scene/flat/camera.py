"""The node that a 2D scene is seen through."""

import math
from typing import Unpack

from sightcull._store import fields
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.scene.flat import placing
from sightcull.scene.flat.node2d import Node2D, Node2DOptions
from sightcull.scene.home import label, read_state, write_state
from sightcull.scene.stored import set_given


class Camera2D(Node2D):
    """Shows its world position in the middle of the picture, and sees all layers at first.

    It turns by its own and its ancestors' rotations. Scales change neither that nor how much it sees, so a
    camera below a player who flips round stays upright.
    """

    __slots__ = ()

    _sc_defaults = fields.ALL_LAYERS_RECORD_2D
    _sc_zoom = 1.0

    def __init__(self, *, zoom: float | None = None, **options: Unpack[Node2DOptions]) -> None:
        set_given(self, Camera2D, zoom=zoom)
        super().__init__(**options)

    @property
    def zoom(self) -> float:
        """Pixels of the picture for one of the world: 2 shows everything twice as large."""
        return float(read_state(self, "_sc_zoom"))

    @zoom.setter
    def zoom(self, value: float) -> None:
        write_state(self, "_sc_zoom", checks.number(value, "zoom", above=0))


def world_to_picture(camera: Camera2D, size: tuple[int, int]) -> tuple[float, ...]:
    _, _, x, _, _, y, angle = placing.world_of(camera)
    if not math.isfinite((abs(x) + abs(y)) * camera._sc_zoom + angle):
        raise BadValueError(f"the transform of {label(camera)} has overflowed")
    cos, sin = camera._sc_zoom * math.cos(angle), camera._sc_zoom * math.sin(angle)
    return cos, sin, size[0] / 2 - (cos * x + sin * y), -sin, cos, size[1] / 2 - (cos * y - sin * x)
