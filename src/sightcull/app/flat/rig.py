"""The viewer's `Rig` for a 2D camera."""

import math
from collections.abc import Collection
from contextlib import suppress
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import FlatList
from sightcull.app.flat import overlays
from sightcull.app.flat.probe import FlatProbe
from sightcull.app.rig import BOUNDS_COLOR, NOTCHES_A_SECOND, TURN_A_PIXEL, VIEW_COLOR, Drag, widening
from sightcull.errors import BadValueError
from sightcull.geometry.vectors import Vec2
from sightcull.scene.flat import placing
from sightcull.scene.flat.camera import Camera2D, world_to_picture
from sightcull.scene.flat.flatland import FlatView
from sightcull.scene.frame import Frame
from sightcull.scene.scene import Scene

_PANNING = {"w": (0, -1), "s": (0, 1), "a": (-1, 0), "d": (1, 0)}
_PANNING |= {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_TURNING = {"q": -1, "e": 1}
_ZOOMING = {"-": 1, "+": -1, "=": -1}
_HEIGHTS_A_SECOND = 1.0
_TURN_A_SECOND = math.pi / 2
# From the first zoom, either way. Corners are float32, which beyond this could not place a pixel.
_ZOOM_RANGE = 1e6


class FlatRig:
    """A camera that is `owned` is the viewer's own, and keeps its framing when the picture's size changes."""

    HELP: ClassVar[str] = "drag, W A S D: pan     wheel, + -: zoom     right-drag, Q E: turn"

    def __init__(self, scene: Scene, camera: Camera2D, size: tuple[int, int], *, owned: bool) -> None:
        self._scene, self._camera, self._size, self._owned = scene, camera, size, owned
        self._start, self._first_zoom = (camera.position, camera.rotation), camera.zoom

    def drag(self, kind: Drag, moved: Vec2, density: float) -> None:
        if kind is Drag.RIGHT:
            self._camera.rotation += moved.x * TURN_A_PIXEL
        else:
            self._pan(moved * -density)

    def _pan(self, pixels: Vec2) -> None:
        """Bring to the middle what is so far from it in the picture."""
        _, _, x, _, _, y, angle = placing.world_of(self._camera)
        cos, sin, (right, down) = math.cos(angle), math.sin(angle), pixels / self._camera.zoom
        if right or down:
            with suppress(BadValueError):  # a parent that flips round may have a scale of zero for a frame
                self._camera.world_position = x + cos * right - sin * down, y + sin * right + cos * down

    def zoom(self, notches: float, pixel: Vec2) -> None:
        """What is at `pixel` stays there."""
        factor = 1 / widening(notches)
        share = self._camera.zoom * factor / self._first_zoom
        if share < _ZOOM_RANGE if factor > 1 else share > 1 / _ZOOM_RANGE:
            self._camera.zoom *= factor
            self._pan((pixel - Vec2(*self._size) / 2) * (factor - 1))

    def advance(self, keys: Collection[str], seconds: float, size: tuple[int, int]) -> None:
        if self._owned and size != self._size:
            growth = math.sqrt(math.prod(size) / math.prod(self._size))
            self._camera.zoom *= growth
            self._first_zoom *= growth
        self._size = size
        way = sum((Vec2(*_PANNING[key]) for key in keys if key in _PANNING), Vec2())
        self._pan(way * (_HEIGHTS_A_SECOND * size[1] * seconds))
        if turn := sum(_TURNING.get(key, 0) for key in keys):
            self._camera.rotation += turn * _TURN_A_SECOND * seconds
        if notches := sum(_ZOOMING.get(key, 0) for key in keys):
            self.zoom(notches * NOTCHES_A_SECOND * seconds, Vec2(*size) / 2)

    def reset(self) -> None:
        (self._camera.position, self._camera.rotation), self._camera.zoom = self._start, self._first_zoom

    def freeze(self) -> Camera2D:
        _, _, x, _, _, y, angle = placing.world_of(self._camera)
        return Camera2D(position=(x, y), rotation=angle, zoom=self._camera.zoom, layers=self._camera.layers)

    def shown(self, frame: Frame, *, bounds: bool, frozen: bool) -> FlatList:
        """A frozen picture moves as one, so its parallax and what is fixed to it are as the twin saw them."""
        flat, matrix = frame._draw_list, self._to_window(frame, frozen)
        assert isinstance(flat, FlatList)
        if frozen:
            flat = overlays.moved(flat, matrix, self._size)
        if bounds:
            tree, sight = self._scene._tree, frame._flat
            assert sight is not None
            outlines = tree.flatland().outlines(sight.view, sight.haul.ids)
            flat = overlays.with_outlines(flat, overlays.placed(outlines, matrix), BOUNDS_COLOR)
        if frozen:
            view = overlays.corners_of(frame.size)
            flat = overlays.with_outlines(flat, overlays.placed(view, matrix), VIEW_COLOR)
        return flat

    def probe(self, frame: Frame, *, frozen: bool, ghosts: bool) -> FlatProbe:
        here = FlatView(world_to_picture(self._camera, self._size), self._size, frame._moment.layers)
        return FlatProbe(frame, self._to_window(frame, frozen), here if ghosts else None)

    def _to_window(self, frame: Frame, frozen: bool) -> NDArray[np.float64]:
        if not frozen:
            return np.eye(3)
        to_world = np.linalg.inv(_square(frame._camera_2d("to_world", "ray")))
        return _square(world_to_picture(self._camera, self._size)) @ to_world


def _square(rows: tuple[float, ...]) -> NDArray[np.float64]:
    return np.array([*rows, 0, 0, 1], np.float64).reshape(3, 3)
