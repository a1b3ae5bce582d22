"""The world of 100,000 boxes, where next to nothing is hidden."""

import time
from collections.abc import Iterator

import numpy as np

import sightcull as sc
from benchmarks import ours, world
from benchmarks.measure import Row

# The stage rests and tries again, so a round is long enough to hold several trials.
_ROUNDS, _FRAMES = 9, 1000


def measure() -> Iterator[Row]:
    scene = ours.Engine(world.World(100_000)).scene
    lens = {"fov_y": world.FOV_Y, "near": world.NEAR, "far": world.FAR}
    sides = [
        (scene.add(sc.Camera3D(position=(0, world.EYE_HEIGHT, 0), **lens)), culling)
        for culling in (sc.Culling(), sc.Culling(occlusion="off"))
    ]
    times = np.empty((_ROUNDS * _FRAMES, 2))
    for frame in range(len(times)):
        rotation = sc.Quat.from_euler(y=world.heading(frame))
        for side in (frame % 2, 1 - frame % 2):  # the second finds the first's data in the caches
            (camera, culling), start = sides[side], time.perf_counter()
            camera.rotation = rotation
            scene.cull(camera, size=world.SIZE, culling=culling)
            times[frame, side] = (time.perf_counter() - start) * 1e3
    for name, average in (("mean", np.mean), ("median", np.median)):
        rounds = average(times.reshape(_ROUNDS, _FRAMES, 2), axis=1).tolist()
        mine, theirs = sorted(rounds, key=lambda pair: pair[0] / pair[1])[_ROUNDS // 2]
        yield Row(f"open field, {name} scene time", mine, "occlusion off", theirs, "ms", within=1.1)
