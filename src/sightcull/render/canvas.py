"""Joining a rendercanvas canvas to a device that can present on it."""

from typing import Any

import wgpu

from sightcull.errors import BadTypeError, ClosedError, GpuError
from sightcull.geometry import checks
from sightcull.render import native
from sightcull.render.device import Gpu, choose_adapter, open_gpu


class Canvas:
    def __init__(self, canvas: Any) -> None:
        if isinstance(canvas, type) or not hasattr(canvas, "get_wgpu_context"):
            raise BadTypeError(f"canvas must be a canvas of rendercanvas, not {checks.describe(canvas)}")
        if canvas.get_closed():
            raise ClosedError("the canvas is closed")
        self._canvas = canvas
        instance, adapter = choose_adapter()
        try:
            with instance.active():
                self._context = context = canvas.get_wgpu_context()
        except TypeError as error:  # it has no way to present, or not the one that it was told to use
            raise GpuError(f"cannot draw on this canvas: {error}") from error
        if native.is_on_screen(context):
            instance, adapter = choose_adapter(native.display_of(context))
            native.renew_surface(context, instance)
            if not native.can_present(context, adapter):
                raise GpuError(f"{adapter.summary} cannot draw in this window; try another SIGHTCULL_BACKEND")
        self.gpu: Gpu = open_gpu(instance, adapter)
        context.configure(device=self.gpu.device, format=context.get_preferred_format(adapter))

    def next_texture(self) -> wgpu.GPUTexture:
        """What to draw into, or None while the canvas is closed, minimised or covered."""
        if self._canvas.get_closed() or min(self._context.physical_size) <= 0:
            return None
        if max(self._context.physical_size) > self.gpu.max_texture_size:
            raise GpuError(f"the canvas is too large: the limit is {self.gpu.max_texture_size} pixels a side")
        try:
            return self._context.get_current_texture()
        except wgpu.DrawCancelled:
            return None
