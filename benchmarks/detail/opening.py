"""The seconds from a document to its first picture, in a process that has drawn before."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sightcull as sc
from benchmarks.detail import museum
from sightcull.app.demos.gallery import plan
from sightcull.lod.budget import usable_ram

_BYTES_AT_HIGH = 200e6  # the GPU's copy and the decoded pixels, which both live until the picture
_MOST_AT_HIGH = 4e9  # of those, so that the benchmark leaves a large machine usable


def _model(folder: str, number: int, quality: str) -> sc.Model:
    positions, rotations, _ = plan.places()
    level = sc.Level(museum.file_of(folder, number, quality))
    return sc.Model(levels=[level], position=positions[number], rotation=rotations[number])


def main(folder: str, how: str) -> tuple[float, int]:
    visit, renderer = museum.Visit(), sc.Renderer()
    visit.scene.add(first := _model(folder, 0, "Thumb"))
    renderer.render(visit.cull())  # which loads the kernels and compiles the shaders
    first.remove()
    fitting = int(min(usable_ram() / 2, _MOST_AT_HIGH) / _BYTES_AT_HIGH)
    count = museum.COUNT if how == "all" else fitting
    numbers, document = range(0, museum.COUNT, museum.COUNT // count)[:count], Path(folder) / "some.svx.json"
    whole = json.loads((Path(folder) / "scene.svx.json").read_text())
    document.write_text(json.dumps(whole | {"scenes": [{"units": "m", "nodes": list(numbers)}]}))
    started = time.perf_counter()
    if how == "high":
        visit.scene.memory_budget = "1TB"
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for model in pool.map(lambda number: _model(folder, number, "High"), numbers):
                visit.scene.add(model)
    else:
        visit.scene.load(document)
    renderer.render(visit.cull())
    return time.perf_counter() - started, count


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
