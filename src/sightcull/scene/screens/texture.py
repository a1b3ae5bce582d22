"""A texture that shows what a camera sees."""

from typing import NoReturn

from numpy.typing import ArrayLike

from sightcull.assets.texture import Filter, Texture, Wrap
from sightcull.errors import BadTypeError
from sightcull.geometry import checks
from sightcull.geometry.color import ColorLike, rgba
from sightcull.geometry.vectors import Vector
from sightcull.scene.camera import Camera3D
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.screens.feed import Feed
from sightcull.scene.viewing import checked_camera


class CameraTexture(Texture):
    """A texture of `size` pixels that shows what `camera` sees in its own scene, in every frame.

    It costs nothing in a frame that draws no surface with it. `background` replaces the scene's, and only it
    can be translucent. Nodes that are fixed to the screen are left out unless `overlay` is set.
    """

    __slots__ = ()

    _image: Feed

    def __init__(
        self,
        camera: Camera2D | Camera3D,
        *,
        size: tuple[int, int] = (512, 512),
        background: ColorLike | None = None,
        overlay: bool = False,
        filter: Filter = "linear",
        wrap: Wrap | tuple[Wrap, Wrap] = "clamp",
        mipmaps: bool = True,
    ) -> None:
        self._set_up(filter, wrap, mipmaps)
        self._image = Feed(
            checked_camera(camera),
            checks.pixel_size(size),
            None if background is None else rgba(background, "background"),
            checks.flag(overlay, "overlay"),
        )

    @property
    def camera(self) -> Camera2D | Camera3D:
        """Whose view it shows. It can be set, and a camera that is removed shows nothing."""
        return self._image.camera

    @camera.setter
    def camera(self, value: Camera2D | Camera3D) -> None:
        self._image.camera = checked_camera(value)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels. It can be set."""
        return self._image.current.size

    @size.setter
    def size(self, value: tuple[int, int]) -> None:
        self._image.resize(checks.pixel_size(value))

    @property
    def background(self) -> Vector | None:
        """The colour behind what the camera sees. None is that of its scene, made opaque."""
        return self._image.background

    @property
    def overlay(self) -> bool:
        """Whether it shows the nodes that are fixed to the screen."""
        return self._image.overlay

    @property
    def pixels(self) -> NoReturn:
        """It has none to read: its picture stays in the renderer."""
        raise BadTypeError(
            "a CameraTexture has no pixels to read; use renderer.render(scene.cull(camera, size=...))"
        )

    def update(self, pixels: ArrayLike, *, at: tuple[int, int] | None = None) -> NoReturn:
        """It cannot be updated: only its camera decides what it shows."""
        raise BadTypeError("a CameraTexture cannot be updated, as it shows what its camera sees")

    def __repr__(self) -> str:
        return f"<CameraTexture {self.size[0]}x{self.size[1]} of {self.camera!r}>"
