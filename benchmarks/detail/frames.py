"""Whole frames on the walk: as it streams, and with each frame's levels loaded before it is timed."""

import json
import sys
import time

import numpy as np

import sightcull as sc
from benchmarks.detail.museum import Visit

_FRAMES, _SECONDS_A_FRAME = 600, 0.1


def main(folder: str, size: str, how: str) -> tuple[float, float]:
    width, height = map(int, size.split("x"))
    visit, renderer, times = Visit((width, height)), sc.Renderer(), []
    visit.open(folder)
    renderer.render(visit.cull())
    for number in range(_FRAMES):
        visit.go_to(number * _SECONDS_A_FRAME)
        if how == "loaded" and visit.cull().stats.pending_loads:
            renderer.render(visit.settle())
        started = time.perf_counter()
        frame = visit.cull()
        renderer.render(frame)
        if how == "loaded" or frame.stats.pending_loads:
            times.append(1e3 * (time.perf_counter() - started))
    return float(np.median(times)), float(np.percentile(times, 99))


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
