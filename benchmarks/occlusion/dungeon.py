"""`demo:dungeon` on its camera's own route, where occlusion skips lamps and their shadows too."""

import time
from collections.abc import Iterator

import numpy as np

import sightcull as sc
from benchmarks import world
from benchmarks.measure import Row
from benchmarks.occlusion.levels import CPU, FRUSTUM
from sightcull.app.demos import DEMOS

_STRETCHES, _FRAMES, _SETTLING = 12, 8, 4


def measure() -> Iterator[Row]:
    """Each side has a scene of its own. The first frames of a stretch fill the shadow cache, untimed."""
    sides = [(DEMOS["dungeon"](None), sc.Renderer(), culling) for culling in (CPU, FRUSTUM)]
    times = np.zeros((_STRETCHES, _SETTLING + _FRAMES, len(sides)))
    for stretch, frame, side in np.ndindex(times.shape):
        scene, renderer, culling = sides[side]
        camera = scene.root.find("camera")
        scene.step(1 / 60 if frame else camera.lane.length / camera.speed / _STRETCHES)
        start = time.perf_counter()
        renderer.render(scene.cull(camera, size=world.SIZE, culling=culling))
        times[stretch, frame, side] = (time.perf_counter() - start) * 1e3
    ours, theirs = times[:, _SETTLING:].mean(axis=(0, 1)).tolist()
    yield Row("whole frame, `demo:dungeon`, 320x180", ours, "frustum alone", theirs, "ms", faster=4)
