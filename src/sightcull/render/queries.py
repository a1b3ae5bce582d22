"""Occlusion queries: boxes tested against a picture's depth, and answers that nobody waits for."""

from collections import deque
from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.questions import MOST_QUESTIONS, Answers, Questions
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.render.device import Gpu
from sightcull.render.native import Readback, poll, record_queries
from sightcull.render.programs import bind_group
from sightcull.render.uploader import Uploader, shader_floats

MOST_PICTURES_OUT = 3
_BOX_BYTES, _ANSWER_BYTES = 32, 8
_STRIP_CORNERS, _SCREEN_CORNERS = 14, 3
# Rounding moves a face by a share of the distance to its far corners. Where those are this many times as far
# as its nearest point, that could grow to a pixel.
_VAST = 1024


class _Run(NamedTuple):
    """The boxes that one pipeline tests."""

    pipeline: wgpu.GPURenderPipeline
    corner_count: int
    places: list[int]


class _Tools(NamedTuple):
    query_set: wgpu.GPUQuerySet
    boxes: wgpu.GPUBuffer
    counts: wgpu.GPUBuffer

    @classmethod
    def on(cls, device: wgpu.GPUDevice) -> "_Tools":
        return cls(
            device.create_query_set(type="occlusion", count=MOST_QUESTIONS),
            device.create_buffer(size=MOST_QUESTIONS * _BOX_BYTES, usage="VERTEX|COPY_DST"),
            device.create_buffer(size=MOST_QUESTIONS * _ANSWER_BYTES, usage="QUERY_RESOLVE|COPY_SRC"),
        )


class QueryWork(NamedTuple):
    """Questions whose boxes are on the GPU."""

    questions: Questions
    runs: list[_Run]
    tools: _Tools
    readback: Readback


class Queries:
    def __init__(self, gpu: Gpu, uploader: Uploader) -> None:
        self._gpu, self._uploader = gpu, uploader
        self._tools: _Tools | None = None  # made for the first questions
        self._bindings: dict[wgpu.GPURenderPipeline, wgpu.GPUBindGroup] = {}
        # A readback is in neither while a picture uses it, so a picture that is lost leaves none busy.
        self._idle: list[Readback] = []
        self._out: deque[tuple[Questions, Readback]] = deque()

    def prepare(self, draw_list: DrawList, target_format: str, *, wait: bool, lists: int) -> QueryWork | None:
        """None if it has no questions, or if the GPU is too far behind and the picture will not wait.

        `lists` is the number that the picture is made of, those of its insets too.
        """
        questions, viewpoint = draw_list.questions, draw_list.viewpoint
        if questions is None or (len(self._out) >= MOST_PICTURES_OUT * lists and not wait):
            return None
        tools = self._tools = self._tools or _Tools.on(self._gpu.device)
        corners = shader_floats(questions.boxes.reshape(-1, 2, 3) - viewpoint.eye)
        records = np.zeros((len(corners), 2, 4), np.float32)
        records[..., :3] = corners
        self._uploader.write_buffer(tools.boxes, records)
        vast, runs = _are_vast(corners, viewpoint), []
        for by_rays, corner_count in ((False, _STRIP_CORNERS), (True, _SCREEN_CORNERS)):
            if places := np.flatnonzero(vast == by_rays).tolist():
                runs.append(_Run(self._gpu.programs.query(by_rays, target_format), corner_count, places))
        readback = self._idle.pop() if self._idle else Readback(self._gpu.device, tools.counts.size)
        return QueryWork(questions, runs, tools, readback)

    def record(self, drawing: wgpu.GPURenderPassEncoder, work: QueryWork, view: wgpu.GPUBuffer) -> None:
        """At the end of a pass that was begun with its query set. `view` is always the same."""
        drawing.set_vertex_buffer(0, work.tools.boxes)
        for pipeline, corner_count, places in work.runs:
            if pipeline not in self._bindings:
                layout = pipeline.get_bind_group_layout(0)
                self._bindings[pipeline] = bind_group(self._gpu.device, layout, {0: view})
            drawing.set_pipeline(pipeline)
            drawing.set_bind_group(0, self._bindings[pipeline])
            record_queries(drawing, corner_count, places)

    def resolve(self, encoder: wgpu.GPUCommandEncoder, work: QueryWork) -> None:
        """After that pass."""
        count, (query_set, _, counts) = len(work.questions.boxes), work.tools
        encoder.resolve_query_set(query_set, 0, count, counts, 0)
        encoder.copy_buffer_to_buffer(counts, 0, work.readback.buffer, 0, count * _ANSWER_BYTES)

    def expect(self, work: QueryWork) -> None:
        """After the picture was submitted."""
        work.readback.request()
        self._out.append((work.questions, work.readback))

    def deliver(self, *, wait: bool) -> None:
        """Post the answers that the GPU has, oldest first."""
        out = self._out
        if out:
            poll(self._gpu.device, wait=wait)
        while out and (wait or out[0][1].is_settled):
            if not out[0][1].is_settled:  # wgpu's own thread has the news, and is about to tell it
                poll(self._gpu.device, wait=True)
                continue
            (number, boxes, mailbox), readback = out.popleft()
            data = readback.take(len(boxes) * _ANSWER_BYTES, bytes)
            if data is not None:
                self._idle.append(readback)
                mailbox.append(Answers(number, np.frombuffer(data, np.uint64) != 0))

    def destroy(self) -> None:
        for part in (*self._idle, *(each for _, each in self._out), *(self._tools or ())):
            part.destroy()
        self._tools = None
        for held in (self._idle, self._out, self._bindings):
            held.clear()


def _are_vast(corners: NDArray[np.float32], viewpoint: Viewpoint) -> NDArray[np.bool_]:
    """Which boxes, with the eye as their origin, are too large to be tested as triangles."""
    lens = viewpoint.lens
    finest = lens.near if lens.ortho_height is None else lens.ortho_height
    # With the axes first, because NumPy is slow to reduce short rows.
    low, high = np.ascontiguousarray(corners.transpose(1, 2, 0))
    nearest = np.maximum(low, -high).max(axis=0, initial=finest)
    vast: NDArray[np.bool_] = np.maximum(high, -low).max(axis=0) > _VAST * nearest
    return vast
