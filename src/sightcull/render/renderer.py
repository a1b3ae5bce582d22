"""The public renderer."""

import weakref
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import Drawable, DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull.errors import BadTypeError
from sightcull.geometry import checks
from sightcull.render.stats import RenderStats

__all__ = ["RenderStats", "Renderer"]


class Renderer:
    """Draws frames into arrays or on a canvas, and keeps on the GPU what they have in common.

    `canvas` is a canvas of the rendercanvas package, for `present`. `antialias` smooths 3D edges in a pass
    after drawing. `shadow_cache=False` draws every shadow map anew for every picture. Any thread may use a
    renderer.
    """

    __slots__ = ("__weakref__", "_close", "_driver")  # so that a misplaced option raises

    def __init__(self, *, canvas: Any = None, antialias: bool = False, shadow_cache: bool = True) -> None:
        from sightcull.render.driver import Driver  # here, because culling alone should not wait for wgpu

        flags = checks.flag(antialias, "antialias"), checks.flag(shadow_cache, "shadow_cache")
        self._driver = Driver(canvas, *flags)
        self._close = weakref.finalize(self, self._driver.close)
        self._close.atexit = False  # the process's end frees it all, and the display may be gone by then

    @property
    def adapter(self) -> str:
        """The device and the back end that draw."""
        return self._driver.gpu.name

    @property
    def stats(self) -> RenderStats:
        """What the last picture cost."""
        return self._driver.stats

    def render(self, frame: Drawable) -> NDArray[np.uint8]:
        """The picture as a new (height, width, 4) array: top row first, sRGB, straight alpha."""
        return self._driver.render(_draw_list_of(frame))

    def present(self, frame: Drawable) -> None:
        """Draw on the canvas, stretched to fill it. Call this from the canvas's draw function."""
        self._driver.present(_draw_list_of(frame))

    def close(self) -> None:
        """Free the GPU memory. The canvas stays open."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Renderer {self.adapter}{'' if self._close.alive else ', closed'}>"


def _draw_list_of(frame: object) -> DrawList | FlatList:
    draw_list = getattr(frame, "_draw_list", None)
    if not isinstance(draw_list, DrawList | FlatList):
        raise BadTypeError(f"frame must be a Frame from scene.cull(), not {checks.describe(frame)}")
    return draw_list
