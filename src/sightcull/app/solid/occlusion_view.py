"""What the viewer shows of occlusion: the cells, and the depth buffer."""

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull.app.solid import overlays
from sightcull.assets.material import Material
from sightcull.assets.texture import Texture
from sightcull.scene.frame import Frame

_VISIBLE_LINES, _HIDDEN_LINES = (Material(color=color, unlit=True) for color in ("#5cff7a", "#ff4040"))
_UNCOVERED = (16, 24, 96)
_SHRINK = 3


class OcclusionView:
    """It shows what the frame's own stage found, and so nothing while that rests."""

    def __init__(self) -> None:
        self.shows_cells = self.shows_buffer = False
        self._texture = Texture(np.zeros((1, 1)))

    def over(self, draw_list: DrawList, frame: Frame) -> DrawList:
        """`frame` is the scene's last, and the scene is locked."""
        if (found := frame._occlusion) is None:
            return draw_list
        if self.shows_cells:
            boxes, visible = found.cells()
            draw_list = overlays.with_boxes(draw_list, boxes[visible], _VISIBLE_LINES)
            draw_list = overlays.with_boxes(draw_list, boxes[~visible], _HIDDEN_LINES)
        if self.shows_buffer and (depths := found.depths()) is not None:
            self._texture.update(_shaded(depths[::_SHRINK, ::_SHRINK]))
            left = draw_list.viewpoint.size[0] - self._texture.size[0]
            draw_list = overlays.with_image(draw_list, self._texture, (left, 0), self._texture.size)
        return draw_list


def _shaded(depths: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Nearer is lighter, on a scale of ratios between the farthest and the nearest."""
    covered, pixels = depths > 0, np.full((*depths.shape, 3), _UNCOVERED, np.uint8)
    if covered.any():
        nearness = np.log(depths[covered] / depths[covered].min())
        pixels[covered] = (48 + 207 * nearness / max(nearness.max(), 1))[:, None]
    return pixels
