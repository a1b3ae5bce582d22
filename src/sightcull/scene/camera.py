"""The node that a 3D scene is seen through."""

from typing import Any, Unpack

from sightcull._store import fields
from sightcull.geometry.viewpoint import Lens, Viewpoint, checked_lens, viewpoint_from_matrix
from sightcull.scene.home import read_state, write_state
from sightcull.scene.node3d import Node3D, Node3DOptions


class Camera3D(Node3D):
    """Looks along its -Z axis, and sees all layers at first. A scale does not change how much it sees.

    It is a perspective camera with a vertical angle of `fov_y` radians (1.0 at first), or, while
    `ortho_height` is set, an orthographic one that sees that many metres from bottom to top. It sees from
    `near` (0.1) to `far` (1000); a perspective `far` may be `math.inf`.
    """

    __slots__ = ()

    _sc_defaults = fields.ALL_LAYERS_RECORD
    _sc_lens = Lens(fov_y=1.0, ortho_height=None, near=0.1, far=1000.0)

    def __init__(
        self,
        *,
        fov_y: float | None = None,
        ortho_height: float | None = None,
        near: float | None = None,
        far: float | None = None,
        **options: Unpack[Node3DOptions],
    ) -> None:
        given = {"fov_y": fov_y, "ortho_height": ortho_height, "near": near, "far": far}
        _change_lens(self, **{name: value for name, value in given.items() if value is not None})
        super().__init__(**options)

    @property
    def fov_y(self) -> float:
        return _lens(self).fov_y

    @fov_y.setter
    def fov_y(self, value: float) -> None:
        _change_lens(self, fov_y=value)

    @property
    def ortho_height(self) -> float | None:
        return _lens(self).ortho_height

    @ortho_height.setter
    def ortho_height(self, value: float | None) -> None:
        _change_lens(self, ortho_height=value)

    @property
    def near(self) -> float:
        return _lens(self).near

    @near.setter
    def near(self, value: float) -> None:
        _change_lens(self, near=value)

    @property
    def far(self) -> float:
        return _lens(self).far

    @far.setter
    def far(self, value: float) -> None:
        _change_lens(self, far=value)


def _lens(camera: Camera3D) -> Lens:
    lens: Lens = read_state(camera, "_sc_lens")
    return lens


def _change_lens(camera: Camera3D, **change: Any) -> None:
    write_state(camera, "_sc_lens", checked_lens(*_lens(camera)._replace(**change)))


def viewpoint_of(camera: Camera3D, size: tuple[int, int]) -> Viewpoint:
    return viewpoint_from_matrix(camera._sc_lens, size, camera._sc_home.world_of(camera._sc_row))
