"""What ten times as much of a glTF or Voyager file costs, from the file to a culled frame."""

import gc
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import sightcull as sc
from benchmarks.measure import Row, median_round
from benchmarks.scene_files import AXES


def measure() -> Iterator[Row]:
    return growth(AXES, cost_of)


def growth(
    axes: Mapping[str, tuple[Callable[[Path, int], Path], int]], cost: Callable[[Path], float]
) -> Iterator[Row]:
    for name, (write, count) in axes.items():
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            few, many = write(Path(small), count), write(Path(large), 10 * count)
            cost(few)  # loads the code
            ours, theirs = median_round(3, partial(cost, many), partial(cost, few))
        yield Row(f"loading {10 * count:,} {name}", ours, "a tenth as many", theirs, "ms", within=15)


def cost_of(path: Path) -> float:
    """In milliseconds of the processor, since the files are in the cache."""
    with sc.Scene(threads=1) as scene, warnings.catch_warnings(action="ignore", category=sc.SightcullWarning):
        gc.collect()
        start = time.process_time()
        for animator in scene.load(path).find_all(sc.Animator):
            animator.play()
        scene.step(1 / 60)
        scene.cull(sc.Camera3D(position=(0, 1, 9)))
        return (time.process_time() - start) * 1e3
