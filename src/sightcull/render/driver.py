"""The steps of one picture, from a draw list to an array or a canvas."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.stage_times import StageTimes
from sightcull.errors import BadValueError, ClosedError
from sightcull.render.canvas import Canvas
from sightcull.render.device import choose_adapter, open_gpu
from sightcull.render.finishing import Finisher
from sightcull.render.lock import discard, using_gpu
from sightcull.render.painter import Background, Painter
from sightcull.render.stats import RenderStats
from sightcull.render.targets import Target

T = TypeVar("T")


class Driver:
    """The part of a `Renderer` that needs wgpu."""

    def __init__(self, canvas: Any, antialias: bool) -> None:
        with using_gpu():
            self._canvas = None if canvas is None else Canvas(canvas)
            self.gpu = open_gpu(*choose_adapter()) if self._canvas is None else self._canvas.gpu
            self._painter = Painter(self.gpu)
        self._finisher = Finisher(self.gpu, self._painter.targets, antialias)
        self._closed = False
        self.stats = RenderStats()

    def render(self, draw_list: DrawList) -> NDArray[np.uint8]:
        def read(encoder: wgpu.GPUCommandEncoder, picture: Target) -> NDArray[np.uint8]:
            return self._painter.targets.submit_and_read(encoder, self._finisher.for_array(encoder, picture))

        with using_gpu():
            self._check_open()
            return self._draw(draw_list, read)

    def present(self, draw_list: DrawList) -> None:
        def show(encoder: wgpu.GPUCommandEncoder, picture: Target) -> None:
            self._finisher.for_canvas(encoder, picture, surface)
            self.gpu.device.queue.submit([encoder.finish()])

        with using_gpu():
            self._check_open()
            if self._canvas is None:
                raise BadValueError("present() needs a Renderer(canvas=...); render() returns the pixels")
            surface = self._canvas.next_texture()
            if surface is not None:
                self._draw(draw_list, show)

    def _draw(self, draw_list: DrawList, deliver: Callable[[wgpu.GPUCommandEncoder, Target], T]) -> T:
        started = perf_counter()
        background = Background.of(draw_list)
        draws = self._painter.prepare(draw_list, background)
        prepared = perf_counter()
        encoder = self.gpu.device.create_command_encoder()
        picture = self._painter.paint(encoder, draws, draw_list.viewpoint.size, background)
        recorded = perf_counter()
        result = deliver(encoder, picture)
        seconds = {
            "upload": prepared - started,
            "record": recorded - prepared,
            "draw": perf_counter() - recorded,
        }
        self.stats = RenderStats(
            draw_calls=len(draws),
            uploaded_bytes=self._painter.uploader.byte_count,
            ms=StageTimes({stage: 1000 * time for stage, time in seconds.items()}),
        )
        return result

    def _check_open(self) -> None:
        if self._closed:
            raise ClosedError("the renderer is closed")

    def close(self) -> None:
        """This never waits, as the garbage collector calls it too. A picture in progress is finished."""
        self._closed = True
        discard(self)

    def destroy(self) -> None:
        self._painter.destroy()
        self._canvas = None
        self.gpu.device.queue.submit([])  # wgpu gives memory back only when it is next asked to work
