"""The promise, on the tour of `sightcull verify`: it has jumps, and views from walls and from outside."""

import itertools
from collections import Counter

import sightcull as sc
from benchmarks.occlusion.levels import CPU, GPU, SIZE, Level
from sightcull.app.cameras import Tour
from sightcull.app.verifying import REST_FRAMES


def differing(level: Level, renderer: sc.Renderer) -> Counter[str]:
    """`Culling.OFF` is slow to draw, so it meets only each stop's last frame, and every other first."""
    tour, tally, rested = Tour(level.scene, SIZE), Counter[str](), {}

    def compare(name: str, picture: object, reference: object) -> None:
        tally.update(
            {f"{name} differing": int((picture != reference).any(axis=2).sum()), f"{name} frames": 1}
        )

    for number, camera in enumerate(itertools.islice(tour, tour.round)):
        frame, is_last = level.cull(camera, CPU), tour.ends_a_stop(number)
        if is_last or (number and tour.ends_a_stop(number - 1) and len(rested) % 2):
            reference = renderer.render(level.cull(camera, sc.Culling.OFF, passive=True))
            compare("cpu", renderer.render(frame), reference)
            if is_last:
                rested[number] = reference
    for number, camera in enumerate(itertools.islice(tour, tour.round // 2)):
        for _ in range(1 + REST_FRAMES * (number in rested)):
            picture = renderer.render(level.cull(camera, GPU))
        if number in rested:
            compare("gpu", picture, rested[number])
    return tally
