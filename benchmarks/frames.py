"""What a frame costs, and what one edit costs."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial

import sightcull as sc
from benchmarks import ours, panda, world
from benchmarks.measure import Row, medians, seconds

_ROUNDS = 7
_FRAMES_A_ROUND = 20


def _run(frame: Callable[[], float]) -> Callable[[], float]:
    """Milliseconds for the median frame of a short run."""
    return lambda: statistics.median(frame() for _ in range(_FRAMES_A_ROUND)) * 1e3


def measure() -> Iterator[Row]:
    layout = world.World(100_000)
    small, large, peer = ours.Engine(layout), ours.Engine(world.World(1_000_000)), panda.Engine(layout)
    peer.open_view()
    renderer = sc.Renderer()
    print(f"In view: {small.frame.stats.drawn:,} and {large.frame.stats.drawn:,}, by {renderer.adapter}.\n")

    def whole_frame(moving: str | None) -> float:
        return small.scene_time(moving) + seconds(lambda: renderer.render(small.frame))

    def peer_whole_frame(moving: bool) -> float:
        peer.scene_time(moving)
        return peer.whole_frame_seconds

    for name, moving in (("still", None), ("1,000 movers", "bulk")):
        frames = partial(small.scene_time, moving), partial(large.scene_time, moving)
        times = medians(_ROUNDS, *map(_run, (*frames, partial(peer.scene_time, bool(moving)))))
        yield Row(f"scene time, {name}", times[0], "Panda3D", times[2], "ms", faster=30)
        if moving:
            single = medians(_ROUNDS, _run(partial(small.scene_time, "single")))[0]
            yield Row("scene time, those movers set one by one", single, "Panda3D", times[2], "ms", faster=30)
        yield Row(f"1,000,000 objects, {name}", times[1], "100,000", times[0], "ms", within=1.5)
        wholes = medians(3, _run(partial(whole_frame, moving)), _run(partial(peer_whole_frame, bool(moving))))
        yield Row(f"whole frame, {name}", wholes[0], "Panda3D", wholes[1], "ms")

    def set_positions(engine: ours.Engine | panda.Engine) -> float:
        engine.scene_time(None)
        positions = panda.z_up(layout.mover_positions(engine.frames))
        if engine is small:
            positions = list(map(tuple, layout.mover_positions(engine.frames).tolist()))
        return seconds(lambda: engine.move_one_by_one(positions)) / world.MOVERS * 1e9

    times = medians(40, partial(set_positions, small), partial(set_positions, peer))
    yield Row("one position, among 1,000 set between frames", times[0], "Panda3D", times[1], "ns", faster=3)

    def set_one_position(engine: ours.Engine | panda.Engine) -> float:
        engine.mover_nodes = engine.mover_nodes[:1] * world.MOVERS
        positions = [(float(step), 0.0, 0.0) for step in range(world.MOVERS)]
        return seconds(lambda: engine.move_one_by_one(positions)) / world.MOVERS * 1e9

    times = medians(200, partial(set_one_position, small), partial(set_one_position, peer))
    yield Row("one position, the same node over and over", times[0], "Panda3D", times[1], "ns", faster=3)
