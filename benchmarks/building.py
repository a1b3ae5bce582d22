"""The time and memory that 100,000 nodes take, each engine in a new process."""

import importlib
import json
import statistics
import sys
import time
from collections.abc import Iterator

from benchmarks import world
from benchmarks.measure import Row, in_new_process, resident_bytes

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


if __name__ == "__main__":
    engine_class = importlib.import_module(f"benchmarks.{sys.argv[1]}").Engine
    engine_class(world.World(world.MOVERS))  # loads the engine's code
    layout = world.World(_COUNT)
    before, start = resident_bytes(), time.perf_counter()
    engine = engine_class(layout)
    print(json.dumps([(time.perf_counter() - start) * 1e3, (resident_bytes() - before) / _COUNT]))
