"""The steps of one picture, from a draw list to an array or a canvas."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull._drawlist.insets import lists_to_draw
from sightcull._drawlist.stage_times import StageTimes
from sightcull._interrupts import shielded
from sightcull.errors import BadValueError, ClosedError, GpuError
from sightcull.render.canvas import Canvas
from sightcull.render.device import choose_adapter, open_gpu
from sightcull.render.finishing import Finisher
from sightcull.render.insets import Held
from sightcull.render.lock import discard, using_gpu
from sightcull.render.native import Draw
from sightcull.render.painter import OPAQUE_FLAT_FORMAT, TRANSLUCENT_FORMAT, Background, Painter
from sightcull.render.parts import call_count
from sightcull.render.queries import QueryWork
from sightcull.render.shadow_painter import ShadowWork
from sightcull.render.stats import RenderStats
from sightcull.render.targets import Target

if TYPE_CHECKING:
    from sightcull.render.flat.painter import FlatDraw


class _Plan(NamedTuple):
    """A picture whose data is on the GPU."""

    size: tuple[int, int]
    background: Background
    draws: list[Draw] | None  # None in a 2D picture
    flat_draws: list["FlatDraw"]
    flat_format: str
    shadows: ShadowWork
    asked: QueryWork | None = None

    @property
    def ends_flat(self) -> bool:
        return self.draws is None or bool(self.flat_draws)

    def counts(self) -> dict[str, int]:
        """For `RenderStats`."""
        return {
            "draw_calls": call_count(self.draws or []) + len(self.flat_draws) + self.shadows.draw_count,
            "shadow_passes": len(self.shadows.passes),
            "shadow_casters": self.shadows.caster_count,
            "occlusion_queries": len(self.asked.questions.boxes) if self.asked else 0,
        }


class _Job(NamedTuple):
    """What a picture and its insets share."""

    held: dict[int, Held]  # the insets that are drawn, by the `id` of their lists
    lists: int
    waits: bool  # for the GPU, at its end


class Driver:
    """The part of a `Renderer` that needs wgpu."""

    def __init__(self, canvas: Any, antialias: bool, shadow_cache: bool) -> None:
        with using_gpu():
            self._canvas = None if canvas is None else Canvas(canvas)
            self.gpu = open_gpu(*choose_adapter()) if self._canvas is None else self._canvas.gpu
            self._painter = Painter(self.gpu, shadow_cache)
        self._finisher = Finisher(self.gpu, self._painter.targets, antialias)
        self._antialias, self._closed = antialias, False
        self.stats = RenderStats()

    @shielded
    def render(self, draw_list: DrawList | FlatList) -> NDArray[np.uint8]:
        with using_gpu():
            self._check_open()
            with self._drawing(draw_list, on_canvas=False) as (encoder, picture, flat):
                finish = self._finisher.flat_for_array if flat else self._finisher.for_array
                return self._painter.targets.submit_and_read(encoder, finish(encoder, picture))

    @shielded
    def present(self, draw_list: DrawList | FlatList) -> None:
        with using_gpu():
            self._check_open()
            if self._canvas is None:
                raise BadValueError("present() needs a Renderer(canvas=...); render() returns the pixels")
            surface = self._canvas.next_texture()
            if surface is not None:
                with self._drawing(draw_list, on_canvas=True) as (encoder, picture, flat):
                    finish = self._finisher.flat_for_canvas if flat else self._finisher.for_canvas
                    finish(encoder, picture, surface)
                    self.gpu.device.queue.submit([encoder.finish()])

    @contextmanager
    def _drawing(
        self, draw_list: DrawList | FlatList, *, on_canvas: bool
    ) -> Iterator[tuple[wgpu.GPUCommandEncoder, Target, bool]]:
        """Gives the recorded picture and whether it is flat, and takes the stats once it is delivered."""
        started, painter, tally = perf_counter(), self._painter, Counter[str]()
        lists = lists_to_draw(draw_list)
        for each in lists:
            self._check_size(_size_of(each), "picture" if each is draw_list else "CameraTexture")
        painter.queries.deliver(wait=False)
        job = _Job({}, len(lists), waits=not on_canvas)
        with painter.preparing():
            for inner in lists[:-1]:
                tally.update(self._draw_inset(inner, job).counts())
            plan = self._prepare(draw_list, job, on_canvas=on_canvas)
            if solid := [each.arrivals for each in lists if isinstance(each, DrawList)]:
                painter.send_ahead(solid)
        prepared = perf_counter()
        encoder = self.gpu.device.create_command_encoder()
        picture = self._record(encoder, plan, self._finisher, on_canvas=on_canvas)
        shadow_commands = painter.shadows.record(plan.shadows)
        recorded = perf_counter()
        if shadow_commands is not None:
            painter.shadows.submit(plan.shadows, shadow_commands)
        yield encoder, picture, plan.ends_flat
        if plan.asked:
            painter.queries.expect(plan.asked)
        painter.queries.deliver(wait=not on_canvas)
        seconds = {
            "upload": prepared - started,
            "record": recorded - prepared,
            "draw": perf_counter() - recorded,
        }
        painter.ahead.note_picture(sum(seconds.values()))
        tally.update(plan.counts())
        self.stats = RenderStats(
            **tally,
            uploaded_bytes=painter.uploader.byte_count,
            ms=StageTimes({stage: 1000 * time for stage, time in seconds.items()}),
        )

    def _check_size(self, size: tuple[int, int], what: str) -> None:
        if max(size) > self.gpu.max_texture_size:
            raise GpuError(
                f"a {what} of {size[0]}x{size[1]} is too large: "
                f"{self.gpu.name} allows at most {self.gpu.max_texture_size} pixels a side"
            )

    def _draw_inset(self, draw_list: DrawList | FlatList, job: _Job) -> _Plan:
        """It is submitted at once, so the next list may overwrite all that this one has uploaded."""
        painter, plan = self._painter, self._prepare(draw_list, job, on_canvas=False)
        targets = painter.inset_targets.to_draw(plan.size, plan.flat_format)
        finisher = Finisher(self.gpu, targets, self._antialias)
        encoder = self.gpu.device.create_command_encoder()
        picture = self._record(encoder, plan, finisher, on_canvas=False)
        finish = finisher.flat_for_array if plan.ends_flat else finisher.for_array
        job.held[id(draw_list)] = painter.inset_targets.hold(encoder, finish(encoder, picture))
        if (shadow_commands := painter.shadows.record(plan.shadows)) is not None:
            painter.shadows.submit(plan.shadows, shadow_commands)
        self.gpu.device.queue.submit([encoder.finish()])
        if plan.asked:
            painter.queries.expect(plan.asked)
        return plan

    def _prepare(self, draw_list: DrawList | FlatList, job: _Job, *, on_canvas: bool) -> _Plan:
        painter, background, size = self._painter, Background.of(draw_list), _size_of(draw_list)
        flat_format = OPAQUE_FLAT_FORMAT if on_canvas or background.alpha == 1 else TRANSLUCENT_FORMAT
        painter.use_insets({image: job.held[id(inner)] for image, inner in draw_list.insets})
        if isinstance(draw_list, FlatList):
            flat_draws = painter.flat.prepare(draw_list, flat_format)
            return _Plan(size, background, None, flat_draws, flat_format, painter.shadows.prepare(None))
        (draws, shadows), overlay = painter.prepare(draw_list, background), draw_list.overlay
        flat_draws = [] if overlay is None else painter.flat.prepare(overlay, flat_format)
        asked = painter.queries.prepare(draw_list, background.target_format, wait=job.waits, lists=job.lists)
        return _Plan(size, background, draws, flat_draws, flat_format, shadows, asked)

    def _record(
        self, encoder: wgpu.GPUCommandEncoder, plan: _Plan, finisher: Finisher, *, on_canvas: bool
    ) -> Target:
        painter, targets = self._painter, finisher.targets
        if plan.draws is None:
            picture = targets.get("flat", plan.size, plan.flat_format)
            *color, alpha = plan.background.premultiplied
            painter.flat.paint(encoder, plan.flat_draws, picture, (*color, 1 if on_canvas else alpha))
            return picture
        picture = painter.paint(encoder, targets, plan.draws, plan.size, plan.background, plan.asked)
        if plan.flat_draws:
            flatten = finisher.flatten_for_canvas if on_canvas else finisher.flatten_for_array
            picture = flatten(encoder, picture)
            painter.flat.paint(encoder, plan.flat_draws, picture, None)
        return picture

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


def _size_of(draw_list: DrawList | FlatList) -> tuple[int, int]:
    return draw_list.size if isinstance(draw_list, FlatList) else draw_list.viewpoint.size
