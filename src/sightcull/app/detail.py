"""What the commands and the viewer ask of a scene's levels of detail."""

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull.app.cameras import Camera
from sightcull.scene.camera import Camera3D
from sightcull.scene.frame import Frame
from sightcull.scene.scene import Scene


def is_streamed(scene: Scene) -> bool:
    """Whether it has a model with levels."""
    with scene._tree.lock:
        detail = scene._tree.detail
        return detail is not None and len(detail.streamer.stocks) > 0


def settle(scene: Scene, camera: Camera, size: tuple[int, int]) -> bool:
    """Wait for the levels that `camera` wants. False if there are none to choose: then nothing is culled."""
    if not (is_streamed(scene) and isinstance(camera, Camera3D)):
        return False
    scene.wait_for_detail(camera, size=size)
    return True


def levels_drawn(scene: Scene, frame: Frame) -> NDArray[np.integer]:
    """The level of each streamed model in a frame, in a fixed order. No level may have changed since."""
    detail, draw_list = scene._tree.detail, frame._draw_list
    if detail is None or not isinstance(draw_list, DrawList):
        return np.zeros(0, np.int64)
    levels = detail.levels_at(np.unique(draw_list.keys))[0]
    return np.asarray(levels[levels >= 0])
