"""What the process holds, with a software driver's textures and buffers in it, over ten tours."""

import json
import sys

import sightcull as sc
from benchmarks.detail.museum import Visit
from benchmarks.measure import resident_bytes

_TOURS = 10


def main(folder: str) -> list[int]:
    visit, renderer = Visit(), sc.Renderer()
    visit.open(folder)
    # Close to a scan, which takes a High level, and then down the aisle, which takes many lower ones.
    stops = [seconds + later for seconds in list(visit.route.visits.values())[::2] for later in (0, 5)]
    visit.scene.detail_tolerance = 1e9
    for seconds in stops:
        visit.go_to(seconds)
        renderer.render(visit.cull())
    coarsest, counted, growths, visit.scene.detail_tolerance = resident_bytes(), 0, [], 1
    for seconds in stops * _TOURS:
        visit.go_to(seconds)
        for frame in (visit.cull, visit.cull, visit.cull, visit.settle, visit.cull):
            stats = (drawn := frame()).stats
            counted = max(counted, stats.resident_bytes + stats.loading_bytes)
            renderer.render(drawn)
            del drawn
        growths.append(resident_bytes() - coarsest)
    return [counted, growths[len(stops) - 1], growths[-1], max(growths)]


if __name__ == "__main__":
    print(json.dumps(main(sys.argv[1])))
