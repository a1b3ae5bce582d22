"""Running the frames of a tour against the clock."""

import gc
import threading
from collections.abc import Iterator, Mapping
from itertools import islice
from time import perf_counter
from typing import NamedTuple

from sightcull.app.cameras import Camera, Tour
from sightcull.app.detail import settle
from sightcull.app.verifying import STEP_SECONDS
from sightcull.render.renderer import Renderer, RenderStats
from sightcull.scene.culling import Culling
from sightcull.scene.frame_stats import FrameStats
from sightcull.scene.scene import Scene
from sightcull.scene.stepping.spans import Span

STEP_STAGES = ("off-screen", "physics", "animate", "process", "remove")
_WARM_UP_FRAMES = 3


class Sample(NamedTuple):
    """One frame. Its parts are the step, the cull and, with a renderer, the picture."""

    culling: FrameStats
    drawing: RenderStats | None
    ms: dict[str, float]  # by stage
    parts: list[Span]
    spans: list[Span]  # all that lies within the parts

    @property
    def total_ms(self) -> float:
        return (self.parts[-1].end - self.parts[0].start) * 1e3


def warm_up(scene: Scene, tour: Tour, size: tuple[int, int], renderer: Renderer | None) -> None:
    """Do what happens only once: build the index, start the workers, compile, and upload every asset."""
    for number, camera in enumerate(islice(tour, _WARM_UP_FRAMES)):
        if number == 1:  # the tour's own camera, which sees all layers
            everything = scene.cull(camera, size=size, culling=Culling.OFF, passive=True)
            if renderer is not None:
                renderer.render(everything)
        timed_frame(scene, camera, size, renderer)
    # The tour starts with its levels in place. Those of its later stops stream while it is timed.
    if settle(scene, first := next(iter(tour)), size) and renderer is not None:
        renderer.render(scene.cull(first, size=size))
    gc.collect()  # or some frame would pay for what loading left behind


def timed_frame(scene: Scene, camera: Camera, size: tuple[int, int], renderer: Renderer | None) -> Sample:
    spans: list[Span] = []
    scene._tree.spans = spans
    try:
        started = perf_counter()
        scene.step(STEP_SECONDS)
        stepped = perf_counter()
        frame = scene.cull(camera, size=size)
        culled = perf_counter()
        if renderer is not None:
            renderer.render(frame)
        drawn = perf_counter()
    finally:
        scene._tree.spans = None
    ms = dict.fromkeys(STEP_STAGES, 0.0)
    for span in spans:
        if span.kind == "stage" and span.name in ms:
            ms[span.name] += (span.end - span.start) * 1e3
    parts = [_span("step", started, stepped), _span("scene", stepped, culled)]
    ms |= frame.stats.ms
    spans += _end_to_end(frame.stats.ms, stepped)
    if renderer is None:
        return Sample(frame.stats, None, ms, parts, spans)
    ms |= renderer.stats.ms
    spans += _end_to_end(renderer.stats.ms, culled)
    return Sample(frame.stats, renderer.stats, ms, [*parts, _span("drawing", culled, drawn)], spans)


def _end_to_end(ms: Mapping[str, float], start: float) -> Iterator[Span]:
    """Stats hold only how long each stage took, but the stages follow one another with no gap."""
    for stage, time in ms.items():
        yield _span(stage, start, start := start + time / 1e3)


def _span(name: str, start: float, end: float) -> Span:
    return Span(name, "stage", threading.get_ident(), start, end)
