"""What a frame costs, and what one edit costs."""

from collections.abc import Iterator
from functools import partial

import sightcull as sc
from benchmarks import ours, panda, world
from benchmarks.measure import Row, medians, seconds, short_run

_ROUNDS = 7


def measure() -> Iterator[Row]:
    layout = world.World(100_000)
    small, large = ours.Engine(layout), ours.Engine(world.World(1_000_000))
    renderer = sc.Renderer()
    print(f"In view: {small.frame.stats.drawn:,} and {large.frame.stats.drawn:,}, by {renderer.adapter}.\n")

    def whole_frame(moving: str | None) -> float:
        return small.scene_time(moving) + seconds(lambda: renderer.render(small.frame))

    def peer_whole_frame(moving: bool) -> float:
        peer.scene_time(moving)
        return peer.whole_frame_seconds

    for name, moving in (("still", None), ("1,000 movers", "bulk")):
        peer = panda.Engine(layout, panda.LEAF_FOR_MOVERS if moving else panda.LEAF_FOR_STILLS)
        peer.open_view()
        contenders = [partial(small.scene_time, moving), partial(large.scene_time, moving)]
        contenders += [partial(peer.scene_time, bool(moving))]
        contenders += [partial(small.scene_time, "single")] if moving else []
        mine, larger, theirs, *singly = medians(_ROUNDS, *map(short_run, contenders))
        for how, time in zip((" set in bulk", " set one by one"), (mine, *singly), strict=False):
            yield Row(f"scene time, {name}{how if moving else ''}", time, "Panda3D", theirs, "ms", faster=60)
        yield Row(f"1,000,000 objects, {name}", larger, "100,000", mine, "ms", within=1.5)
        wholes = medians(
            3, short_run(partial(whole_frame, moving)), short_run(partial(peer_whole_frame, bool(moving)))
        )
        yield Row(f"whole frame, {name}", wholes[0], "Panda3D", wholes[1], "ms")

    yield from _setting_positions(small, peer)
    peer.close_view()
    yield from _against_merged(small)


def _against_merged(small: ours.Engine) -> Iterator[Row]:
    for name, moving in (("still", None), ("1,000 movers set in bulk", "bulk")):
        for leaf, target in ((panda.LEAF_FOR_STILLS, None), (panda.LEAF_FOR_MERGING, 8)):
            peer = panda.MergedEngine(small.layout, leaf, movers=bool(moving))
            peer.open_view()
            contenders = partial(small.scene_time, moving), partial(peer.scene_time, bool(moving))
            mine, theirs = medians(_ROUNDS, *map(short_run, contenders))
            peer.close_view()
            other = f"Panda3D, merged into {peer.meshes:,} meshes"
            yield Row(f"scene time, {name}", mine, other, theirs, "ms", faster=target)


def _setting_positions(small: ours.Engine, peer: panda.Engine) -> Iterator[Row]:
    def between_frames(engine: ours.Engine | panda.Engine) -> float:
        engine.scene_time(None)
        array = engine.layout.mover_positions(engine.frames)
        positions = panda.z_up(array) if engine is peer else list(map(tuple, array.tolist()))
        return seconds(lambda: engine.move_one_by_one(positions)) / world.MOVERS * 1e9

    def same_node(engine: ours.Engine | panda.Engine) -> float:
        engine.mover_nodes = engine.mover_nodes[:1] * world.MOVERS
        positions = [(float(step), 0.0, 0.0) for step in range(world.MOVERS)]
        return seconds(lambda: engine.move_one_by_one(positions)) / world.MOVERS * 1e9

    for name, setting in (("each mover between frames", between_frames), ("one node in a loop", same_node)):
        mine, theirs = medians(40, partial(setting, small), partial(setting, peer))
        yield Row(f"setting a position, {name}", mine, "Panda3D", theirs, "ns", faster=3)
