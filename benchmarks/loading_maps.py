"""What ten times as much of a Tiled or Quake map costs, from the file to a culled frame."""

import gc
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import sightcull as sc
from benchmarks.loading import growth
from benchmarks.map_files import AXES
from benchmarks.measure import Row


def measure() -> Iterator[Row]:
    return growth(AXES, _cost)


def _cost(path: Path) -> float:
    """In milliseconds of the processor, since the files are in the cache."""
    with sc.Scene(threads=1) as scene, warnings.catch_warnings(action="ignore", category=sc.SightcullWarning):
        gc.collect()
        start = time.process_time()
        if isinstance(scene.load(path), sc.Node2D):
            scene.cull(sc.Camera2D())
        else:  # occlusion on the GPU cuts the map's tree into cells at once
            camera = sc.Camera3D(position=(0, 1, 9))
            scene.cull(camera, culling=sc.Culling(occlusion="gpu"))
        return (time.process_time() - start) * 1e3
