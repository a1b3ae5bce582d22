"""Worlds that do not stand still: a million objects that all move, and a thousand that come and go."""

import json
import time
from collections import deque
from collections.abc import Iterator

import numpy as np

import sightcull as sc
from benchmarks import ours, world
from benchmarks.measure import Row, in_new_process, medians, resident_bytes, seconds

_SWAPPED = 1_000
_FRAMES = 10_000


def measure() -> Iterator[Row]:
    yield from _all_moving(1_000_000)
    median, percentile, slowest, early, late = in_new_process(__name__)
    name = "1,000 added and removed in each frame"
    yield Row(f"{name}, 99th percentile", percentile, "the median", median, "ms", within=2)
    yield Row(f"{name}, slowest of 10,000", slowest, "the median", median, "ms")
    yield Row(f"{name}, memory after 10,000", late, "after 1,000", early, "MB", within=1.01)


def _all_moving(count: int) -> Iterator[Row]:
    engine = ours.Engine(world.World(count))
    steps = np.random.default_rng(2).uniform(-0.5, 0.5, (2, count, 3)) * (1, 0, 1)
    places = engine.layout.positions + steps
    matrices, copy = np.ones((2, count, 3, 4))  # as a scene stores them

    def frame() -> float:
        def edit() -> None:
            engine.nodes.positions = places[engine.frames % 2]

        return (seconds(edit) + engine.scene_time(None)) * 1e3

    def copying() -> float:
        return seconds(lambda: np.copyto(copy, matrices)) * 1e3

    medians(3, frame, copying)
    mine, theirs = medians(31, frame, copying)
    yield Row(
        "scene time, 1,000,000 objects that all move", mine, "copying their matrices", theirs, "ms", within=5
    )


def _coming_and_going(count: int) -> list[float]:
    """The oldest thousand go in each frame, so every node is replaced a hundred times."""
    engine, random, prototype = ours.Engine(world.World(count)), np.random.default_rng(3), sc.Model(sc.box())
    cohorts = deque(engine.nodes[start : start + _SWAPPED] for start in range(0, count, _SWAPPED))
    half, times, sizes = engine.layout.side / 2, np.ones(_FRAMES), []
    for frame in range(_FRAMES):
        positions = random.uniform(-half, half, (_SWAPPED, 3)) * (1, 0, 1)
        start = time.perf_counter()
        cohorts.popleft().remove()
        cohorts.append(engine.scene.add_many(prototype, positions=positions))
        times[frame] = (time.perf_counter() - start + engine.scene_time(None)) * 1e3
        if frame in (_FRAMES // 10, _FRAMES - 1):
            sizes.append(resident_bytes() / 1e6)
    return [*np.percentile(times, [50, 99, 100]), *sizes]


if __name__ == "__main__":
    print(json.dumps(_coming_and_going(100_000)))
