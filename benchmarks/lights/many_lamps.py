"""1,000 lamps without shadows, scattered over the world of 100,000 boxes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import sightcull as sc
from benchmarks import ours, world
from benchmarks.lights.studio import BASELINE, CASTERS, DEFAULT, WITH_OCCLUSION, Cost, Studio, mean
from benchmarks.measure import Row

_LAMPS, _HEIGHT = 1_000, 4.0
_ROUNDS, _FRAMES = 5, 5


def measure() -> Iterator[Row]:
    layout = world.World(100_000)
    places = np.random.default_rng(3).uniform(-layout.side / 2, layout.side / 2, (_LAMPS, 3))
    places[:, 1] = _HEIGHT
    studios, cameras = [], []
    for culling, count in ((CASTERS, _LAMPS), (DEFAULT, _LAMPS), (BASELINE, _LAMPS), (CASTERS, 0)):
        engine = ours.Engine(layout)
        engine.scene.ambient = (0.2, 0.2, 0.2)
        engine.scene.add(sc.Model(sc.plane(), position=(0, -0.5, 0), scale=layout.side))
        engine.scene.add_many(sc.PointLight(), positions=places[:count])
        studios.append(Studio(engine.scene, culling))
        cameras.append(engine.camera)

    def turned(camera: sc.Camera3D, frame: int) -> sc.Camera3D:
        camera.rotation = sc.Quat.from_euler(y=world.heading(frame))
        return camera

    def short_run(studio: Studio, camera: sc.Camera3D) -> Cost:
        return mean(studio.shoot(partial(turned, camera, frame)) for frame in range(_FRAMES))

    rounds = [list(map(short_run, studios, cameras)) for _ in range(_ROUNDS)]
    mine, default, *others = (Cost(*each) for each in np.median(rounds, axis=0).tolist())
    name = f"1,000 lamps without shadows, {studios[0].frame.stats.lights} in view"
    for other, theirs in zip(("baseline", "no lamps"), others, strict=True):
        yield Row(f"{name}: scene time", mine.scene_ms, other, theirs.scene_ms, "ms")
        yield Row(f"{name}: whole frame", mine.whole_ms, other, theirs.whole_ms, "ms")
    yield Row(f"{name}, {WITH_OCCLUSION}: scene time", default.scene_ms, "without", mine.scene_ms, "ms")
    yield Row(f"{name}, {WITH_OCCLUSION}: whole frame", default.whole_ms, "without", mine.whole_ms, "ms")
