"""The time and memory that 100,000 nodes take, each engine in a new process."""

import gc
import importlib
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import world
from benchmarks.measure import Row, in_new_process

_COUNT = 100_000


def measure() -> Iterator[Row]:
    runs = [[in_new_process(__name__, name) for name in ("ours", "panda")] for _ in range(5)]
    (ms, size), (peer_ms, peer_size) = (
        [statistics.median(values) for values in zip(*results, strict=True)]
        for results in zip(*runs, strict=True)
    )
    yield Row("building 100,000 nodes and their tree", ms, "Panda3D", peer_ms, "ms", faster=10)
    yield Row("memory a node", size, "the limit", 400, "bytes", within=1)
    yield Row("memory a node", size, "Panda3D", peer_size, "bytes")


def _resident_bytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


if __name__ == "__main__":
    engine_class = importlib.import_module(f"benchmarks.{sys.argv[1]}").Engine
    engine_class(world.World(world.MOVERS))  # loads the engine's code
    layout = world.World(_COUNT)
    before, start = _resident_bytes(), time.perf_counter()
    engine = engine_class(layout)
    print(json.dumps([(time.perf_counter() - start) * 1e3, (_resident_bytes() - before) / _COUNT]))
