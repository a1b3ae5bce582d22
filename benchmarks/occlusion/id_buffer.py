"""Which props a picture shows, by drawing each in a colour of its own."""

import math

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks.occlusion.levels import FRUSTUM, SIZE, Level

_LEAST_PIXELS = 3


class IdBuffer:
    """It repaints the level for good. Glass is taken out, and grates keep their holes."""

    def __init__(self, level: Level) -> None:
        self._level, self._renderer = level, sc.Renderer()
        level.scene.background = "#000000"
        everything = level.cull(sc.Camera3D(), sc.Culling.OFF, passive=True)
        for batch in everything._draw_list.batches:
            material = batch.material.material
            material.unlit, material.emissive = True, (0, 0, 0)
            if batch.blended:
                for model in everything.visible[batch.start : batch.stop]:
                    model.visible = False
        for model in level.models:
            model.color = (0, 0, 0)
        numbers = np.arange(len(level.props), dtype="<u4") + 1
        level.props.colors = numbers.view(np.uint8).reshape(-1, 4)[:, :3] / 255

    def hidden(self, camera: sc.Camera3D) -> NDArray[np.bool_]:
        """The props in the frustum that have no pixel, though their longest side would span three."""
        level, props = self._level, self._level.props
        frame = level.cull(camera, FRUSTUM, passive=True)
        numbers = self._renderer.render(frame).view("<u4").ravel() & 0xFFFFFF
        in_frustum, shown = level.props_in(frame), np.bincount(numbers, minlength=len(props) + 1)[1:] > 0
        assert in_frustum[shown].all(), "a colour in the id buffer is of no prop that was drawn"
        depths = (camera.position - props.positions) @ camera.world_matrix[:3, 2]
        metres_a_pixel = depths * 2 * math.tan(camera.fov_y / 2) / SIZE[1]
        return in_frustum & ~shown & (props.scales.max(axis=1) >= _LEAST_PIXELS * metres_a_pixel)
