"""Whole 2D frames against arcade and pyglet. Every engine draws on the GPU and reads its picture back."""

import importlib
import json
import os
import sys
from collections.abc import Iterator
from functools import partial

import sightcull as sc
from benchmarks import our_sprites
from benchmarks.measure import Row, in_new_process, medians, seconds, short_run
from benchmarks.sprite_world import World

_CASES = {"still": None, "1,000 movers": "single"}


def measure() -> Iterator[Row]:
    """Each library has a process of its own, since each sets up OpenGL in its own way."""
    for library in ("arcade", "pyglet"):
        for case, mine, other, theirs in in_new_process(__name__, library):
            yield Row(f"whole 2D frame, 300,000 sprites, {case}", mine, other, theirs, "ms")


def _compare(library: str) -> Iterator[tuple[str, float, str, float]]:
    os.environ |= {"ARCADE_HEADLESS": "1", "PYGLET_HEADLESS": "1"}
    layout = World(300_000)
    engine, renderer = our_sprites.Engine(layout, nested=False), sc.Renderer()
    peers = importlib.import_module(f"benchmarks.{library}_sprites").engines(layout)

    def whole_frame(moving: str | None) -> float:
        return engine.scene_time(moving) + seconds(lambda: renderer.render(engine.frame))

    for case, moving in _CASES.items():
        contenders = [partial(peer.whole_frame, bool(moving)) for peer in peers.values()]
        mine, *times = medians(5, *map(short_run, [partial(whole_frame, moving), *contenders]))
        for name, theirs in zip(peers, times, strict=True):
            yield case, mine, name, theirs


if __name__ == "__main__":
    print(json.dumps(list(_compare(sys.argv[1]))))
