"""Occlusion culling, in ten OpenArena maps, in Godot's zdm2, in `demo:dungeon` and in an open field.

The maps are every fifth by name of the 50 in pak1-maps.pk3. Each level holds the 20,000 props that
`--scatter 20000` gives it: crates, balls, cans and gems in equal numbers, 12 to 45 cm across, with 12 to 80
triangles, spread evenly through the air above its floors. Pictures are 640x360 unless a row says, and each
level's whole frame is at 320x180. A walk is 40 frames at a run and at eye height, turning as it goes. It
starts with a jump.

`python -m benchmarks occlusion:NAME` measures one level, the `dungeon` or the `field`.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import sightcull as sc
from benchmarks import world
from benchmarks.measure import Row
from benchmarks.occlusion import dungeon, levels, open_field, pixels, walking
from benchmarks.occlusion.id_buffer import IdBuffer
from sightcull.formats.bsp.visibility import read_visibility

Tallies = dict[str, Counter[str]]  # by level
_SIZES = world.SIZE, levels.SIZE


def measure(only: str | None = None) -> Iterator[Row]:
    files = [] if only in ("dungeon", "field") else levels.files(only)
    if tallies := {file.stem: _tally(file) for file in files}:
        _print_each(tallies)
        for rows in (_pixels, _culled, _frames, _queries):
            yield from rows(tallies, sum(tallies.values(), Counter[str]()))
    if only in (None, "dungeon"):
        yield from dungeon.measure()
    if only in (None, "field"):
        yield from open_field.measure()


def _tally(file: Path) -> Counter[str]:
    level = levels.Level(file)
    with level.scene, sc.Renderer() as renderer:
        tally, samples = walking.by_cpu(level)
        for size in _SIZES:
            tally.update(walking.whole_frames(level, size))
        tally.update(walking.by_gpu(level, renderer) + pixels.differing(level, renderer))
        if file.suffix == ".bsp" and (visibility := read_visibility(file)):
            boxes = level.boxes_of_props()
            for camera, drawn, in_frustum in samples:
                by_map = int(visibility.sees(camera.position, boxes[in_frustum]).sum())
                tally.update({"pvs views": 1, "pvs": by_map, "beside pvs": int(drawn.sum())})
        ids = IdBuffer(level)
        for camera, drawn, _ in samples:
            hidden = ids.hidden(camera)
            tally.update({"hidden": int(hidden.sum()), "culled": int((hidden & ~drawn).sum())})
    return tally


def _scene_ms(tally: Counter[str], side: str) -> float:
    return tally[f"{side} scene ms"] / tally["cpu culls"]


def _whole_ms(tally: Counter[str], side: str, size: tuple[int, int] = world.SIZE) -> float:
    return tally[f"{side} {size} ms"] / tally["views"]


def _speed_up(tally: Counter[str]) -> float:
    return _whole_ms(tally, "frustum") / _whole_ms(tally, "cpu")


def _share_culled(tally: Counter[str]) -> float:
    return tally["culled"] / tally["hidden"]


def _print_each(tallies: Tallies) -> None:
    print("| level | props in the frustum | by its PVS | drawn | hidden culled | scene time | whole frame |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, tally in tallies.items():
        in_frustum, by_map, drawn = (
            f"{tally[key] / tally['views']:,.0f}" if key in tally else ""
            for key in ("in frustum", "pvs", "drawn")
        )
        whole = f"{_whole_ms(tally, 'cpu'):.1f} ms, {_speed_up(tally):.1f}x less"
        times = f"{_scene_ms(tally, 'cpu'):.2f} ms | {whole}"
        print(f"| {name} | {in_frustum} | {by_map} | {drawn} | {_share_culled(tally):.1%} | {times} |")
    print()


def _pixels(tallies: Tallies, total: Counter[str]) -> Iterator[Row]:
    area = levels.SIZE[0] * levels.SIZE[1]
    for way, when in (("cpu", "through tours and jumps"), ("gpu", "once the camera rests")):
        key = f"{way} differing"
        where = "".join(f"; {tally[key]:,} in {name}" for name, tally in tallies.items() if tally[key])
        name = f'pixels that differ from `Culling.OFF`, "{way}", {when}{where}'
        yield Row(name, total[key], "compared", total[f"{way} frames"] * area, "", within=0)


def _culled(tallies: Tallies, total: Counter[str]) -> Iterator[Row]:
    worst = min(tallies, key=lambda name: _share_culled(tallies[name]))
    for where, tally, target in (("all levels", total, 0.9), (f"the worst, {worst}", tallies[worst], 0)):
        culled, hidden = (tally[key] / tally["views"] for key in ("culled", "hidden"))
        yield Row(f"hidden props culled, {where}", culled, "hidden", hidden, "a frame", share=target)
    if with_pvs := {name: tally for name, tally in tallies.items() if tally["pvs views"]}:
        worst = min(with_pvs, key=lambda name: with_pvs[name]["pvs"] / with_pvs[name]["beside pvs"])
        for where, tally in ((f"{len(with_pvs)} maps", total), (f"the worst, {worst}", tallies[worst])):
            drawn, by_map = (tally[key] / tally["pvs views"] for key in ("beside pvs", "pvs"))
            yield Row(f"props drawn, {where}", drawn, "PVS and frustum", by_map, "a frame", faster=1)


def _frames(_: Tallies, total: Counter[str]) -> Iterator[Row]:
    for size in _SIZES:
        name, theirs = f"whole frame, {size[0]}x{size[1]}", _whole_ms(total, "frustum", size)
        yield Row(name, _whole_ms(total, "cpu", size), "frustum alone", theirs, "ms", faster=4)
        yield Row(
            "the same with no prop at all", _whole_ms(total, "bare", size), "frustum alone", theirs, "ms"
        )
    yield Row("scene time", _scene_ms(total, "cpu"), "frustum alone", _scene_ms(total, "frustum"), "ms")


def _queries(_: Tallies, total: Counter[str]) -> Iterator[Row]:
    for way in ("cpu", "gpu"):
        asked, cells = (total[f"{way} {key}"] / total[f"{way} culls"] for key in ("queries", "cells"))
        yield Row(f'queries on cells, "{way}"', asked, "cells in the frustum", cells, "a frame", within=0.6)
