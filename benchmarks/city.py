"""`demo:city` on its camera's own route: all of culling against frustum culling alone.

The sides differ only in `Culling`. Both keep the index, the shadow cache and levels of detail.
"""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks import world
from benchmarks.measure import Row, seconds
from sightcull.app.demos import DEMOS
from sightcull.app.demos.city import plan

_FRUSTUM = sc.Culling(casters=False, occlusion="off")
_STRETCHES, _SETTLING, _FRAMES = 9, 6, 12


class _Side:
    """Each has a scene of its own, so that neither warms or spoils the other's caches."""

    def __init__(self, culling: sc.Culling, stack: ExitStack) -> None:
        self.scene = stack.enter_context(DEMOS["city"](None))
        self.renderer = stack.enter_context(sc.Renderer())
        self.scene.culling, self.camera = culling, self.scene.root.find("camera")

    def skip(self, metres: float) -> None:
        self.scene.step(metres / plan.SPEED)
        self.scene.wait_for_detail(self.camera, size=world.SIZE)
        for _ in range(_SETTLING):
            self.next_frame()

    def next_frame(self) -> tuple[float, float]:
        """The seconds of the step and the cull, and those of drawing."""
        return seconds(self._step_and_cull), seconds(lambda: self.renderer.render(self.frame))

    def _step_and_cull(self) -> None:
        self.scene.step(1 / 60)
        self.frame = self.scene.cull(self.camera, size=world.SIZE)


def measure() -> Iterator[Row]:
    times, indoors = _walk()
    ours, theirs, uncached = times[:, :2].sum(axis=1), times[:, 2:4].sum(axis=1), times[:, 2::2].sum(axis=1)
    name, other = "whole frame, `demo:city`, 320x180", "frustum alone"
    yield Row(name, ours.mean(), other, theirs.mean(), "ms", faster=10)
    for place, chosen in (("in the streets", ~indoors), ("indoors", indoors)):
        yield Row(f"{name}, {place}", ours[chosen].mean(), other, theirs[chosen].mean(), "ms")
    yield Row(name, ours.mean(), "frustum alone, with no shadow cache", uncached.mean(), "ms")
    yield Row("step and cull, `demo:city`", times[:, 0].mean(), other, times[:, 2].mean(), "ms")


def _walk() -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Milliseconds for each of some stretches, evenly spread over the route, and whether it is indoors.

    The columns are our scene and drawing, theirs, and their last frame drawn with no cache.
    """
    times, indoors = [], []
    with ExitStack() as stack:
        sides = _Side(sc.Culling(), stack), _Side(_FRUSTUM, stack)
        uncached = stack.enter_context(sc.Renderer(shadow_cache=False))
        for stretch in range(_STRETCHES):
            for side in sides:
                side.skip(plan.ROUTE.length / _STRETCHES * (1 if stretch else 0.5))
            uncached.render(sides[1].frame)  # its shaders and uploads
            frames = [[*sides[0].next_frame(), *sides[1].next_frame()] for _ in range(_FRAMES)]
            times.append([*np.mean(frames, axis=0), seconds(lambda: uncached.render(sides[1].frame))])
            indoors.append(plan.hall_at(*sides[0].camera.position[::2]) is not None)
    return np.array(times) * 1e3, np.array(indoors)
