"""A camera that shows all of a 2D scene."""

import numpy as np
from numpy.typing import NDArray

from sightcull.scene.flat.camera import Camera2D


def subject_rect(rects: NDArray[np.float64], size: tuple[int, int]) -> NDArray[np.float64]:
    """The min and max corners around `rects`. With none, the world is laid on the picture 1:1."""
    if not len(rects):
        return np.array([(0, 0), size], np.float64)
    return np.array([rects[:, 0].min(axis=0), rects[:, 1].max(axis=0)])


def fitting_zoom(rect: NDArray[np.float64], size: tuple[int, int]) -> float:
    return float((size / np.maximum(rect[1] - rect[0], 1e-100)).min())


def framing_camera(rect: NDArray[np.float64], size: tuple[int, int]) -> Camera2D:
    """A camera, in no scene, that just holds `rect` in a picture of `size`."""
    return Camera2D(position=rect.mean(axis=0), zoom=fitting_zoom(rect, size))
