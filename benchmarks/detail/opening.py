"""The seconds from a document to its first picture, in a process that has drawn before."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sightcull as sc
from benchmarks.detail import museum
from sightcull._machine import usable_ram
from sightcull.app.demos.gallery import plan

_BYTES_AT_HIGH = 200e6  # the GPU's copy and the decoded pixels, which both live until the picture
_MOST_AT_HIGH = 4e9  # of those, so that the benchmark leaves a large machine usable


def _excerpt(folder: str, numbers: list[int]) -> Path:
    whole, path = json.loads((Path(folder) / "scene.svx.json").read_text()), Path(folder) / "some.svx.json"
    path.write_text(json.dumps(whole | {"scenes": [{"units": "m", "nodes": numbers}]}))
    return path


def _model_at_high(folder: str, number: int) -> sc.Model:
    positions, rotations, _ = plan.places()
    level = sc.Level(museum.file_of(folder, number, "High"))
    return sc.Model(levels=[level], position=positions[number], rotation=rotations[number])


def main(folder: str, how: str) -> tuple[float, int]:
    visit, renderer = museum.Visit(), sc.Renderer()
    first = visit.scene.load(_excerpt(folder, [1]))
    renderer.render(
        visit.scene.cull(visit.camera, culling=sc.Culling.OFF, passive=True)
    )  # which compiles the shaders
    first.remove()
    visit.cull()
    fitting = int(min(usable_ram() / 2, _MOST_AT_HIGH) / _BYTES_AT_HIGH)
    count = museum.COUNT if how == "all" else fitting
    numbers = range(0, museum.COUNT, museum.COUNT // count)[:count]
    document = _excerpt(folder, list(numbers))
    started = time.perf_counter()
    if how == "high":
        visit.scene.memory_budget = "1TB"
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for model in pool.map(lambda number: _model_at_high(folder, number), numbers):
                visit.scene.add(model)
    else:
        visit.scene.load(document)
    renderer.render(visit.cull())
    return time.perf_counter() - started, count


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
