"""The image of a camera texture, which has a camera in place of pixels."""

from functools import partial
from typing import TYPE_CHECKING, NoReturn

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.image import Image, ImageVersion, _updating
from sightcull.errors import BadTypeError
from sightcull.geometry.vectors import Vector

if TYPE_CHECKING:
    from sightcull.scene.camera import Camera3D
    from sightcull.scene.flat.camera import Camera2D
    from sightcull.scene.home import Home


class FeedVersion(ImageVersion):
    """Only a renderer ever has the picture. To picking and to shadows, all of it is solid."""

    __slots__ = ()

    def __init__(self, size: tuple[int, int], number: int, *, translucent: bool) -> None:
        self._patchwork = self._changes = self.encoded = None
        self._make, self._translucent_count = partial(_solid_black, size), int(translucent)
        self.size, self.number, self.is_streamed = size, number, False


def _solid_black(size: tuple[int, int]) -> NDArray[np.uint8]:
    return np.broadcast_to(np.array([0, 0, 0, 255], np.uint8), (size[1], size[0], 4))


class Feed(Image):
    """It stands for its camera among a scene's `Sights`, so the camera's own history is left alone."""

    __slots__ = ("background", "camera", "overlay")

    def __init__(
        self, camera: "Camera2D | Camera3D", size: tuple[int, int], background: Vector | None, overlay: bool
    ) -> None:
        super().__init__(FeedVersion(size, 0, translucent=background is not None and background[3] < 1))
        self.camera, self.background, self.overlay = camera, background, overlay

    @property
    def _sc_home(self) -> "Home":
        return self.camera._sc_home

    def resize(self, size: tuple[int, int]) -> None:
        with _updating:
            old = self.current
            if size != old.size:
                self.current = FeedVersion(size, old.number + 1, translucent=old.translucent)
                for watcher in self._watchers or ():
                    watcher.push(self)

    def __reduce__(self) -> NoReturn:
        raise BadTypeError("a CameraTexture cannot be pickled or deeply copied, because its camera cannot")
