"""The node that a 3D scene is seen through."""

from typing import Any, Unpack

from sightcull._store import fields
from sightcull.geometry.viewpoint import Lens, Viewpoint, checked_lens, viewpoint_from_matrix
from sightcull.scene.columns import ALL_LAYERS
from sightcull.scene.home import write
from sightcull.scene.node3d import Node3D, Node3DOptions

_DEFAULT = Lens(fov_y=1.0, ortho_height=None, near=0.1, far=1000.0)


class Camera3D(Node3D):
    """Looks along its -Z axis, and sees all layers at first. Its scale has no effect.

    It is a perspective camera with a vertical angle of `fov_y` radians, or, while `ortho_height` is set, an
    orthographic one that sees that many metres from bottom to top. A perspective `far` may be `math.inf`.
    """

    # The scene and the visible ids of the last frame, once there has been one.
    __slots__ = ("_sc_sight",)

    _sc_sight: tuple[Any, Any]
    _sc_lens = _DEFAULT

    def __init__(
        self,
        *,
        fov_y: float = _DEFAULT.fov_y,
        ortho_height: float | None = None,
        near: float = _DEFAULT.near,
        far: float = _DEFAULT.far,
        **options: Unpack[Node3DOptions],
    ) -> None:
        self._sc_lens = checked_lens(fov_y, ortho_height, near, far)
        write(self, fields.LAYERS, ALL_LAYERS)
        super().__init__(**options)

    @property
    def fov_y(self) -> float:
        return _lens(self).fov_y

    @fov_y.setter
    def fov_y(self, value: float) -> None:
        self._sc_lens = checked_lens(*_lens(self)._replace(fov_y=value))

    @property
    def ortho_height(self) -> float | None:
        return _lens(self).ortho_height

    @ortho_height.setter
    def ortho_height(self, value: float | None) -> None:
        self._sc_lens = checked_lens(*_lens(self)._replace(ortho_height=value))

    @property
    def near(self) -> float:
        return _lens(self).near

    @near.setter
    def near(self, value: float) -> None:
        self._sc_lens = checked_lens(*_lens(self)._replace(near=value))

    @property
    def far(self) -> float:
        return _lens(self).far

    @far.setter
    def far(self, value: float) -> None:
        self._sc_lens = checked_lens(*_lens(self)._replace(far=value))


def _lens(camera: Camera3D) -> Lens:
    camera._sc_home.check()
    return camera._sc_lens


def viewpoint_of(camera: Camera3D, size: tuple[int, int]) -> Viewpoint:
    return viewpoint_from_matrix(camera._sc_lens, size, camera._sc_home.world_of(camera._sc_row))
