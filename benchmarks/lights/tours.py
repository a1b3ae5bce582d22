"""Shadows against the baseline, which draws every caster of every light in every frame."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

import sightcull as sc
from benchmarks import world
from benchmarks.lights.places import Cameras, Place
from benchmarks.lights.studio import BASELINE, CASTERS, DEFAULT, WITH_OCCLUSION, Cost, Studio, mean
from benchmarks.measure import Row

_LAP_FRAMES = 60


class _Way(NamedTuple):
    """Casters are counted in every frame. The baseline is slow to draw, so only some frames are drawn."""

    name: str
    cameras: Callable[[Place, int], Cameras]
    frames: int
    drawn_every: int
    size: tuple[int, int] = world.SIZE


_WAYS = (
    _Way("its route", lambda place, frames: place.route(frames), 60, 6),
    # It has 3 frames at a stop, and 7 kinds of stop. So each kind is met 3 times, and drawn once.
    _Way("the general tour", lambda place, frames: place.general_tour(frames, world.SIZE), 64, 9),
    _Way("its route at 1280x720", lambda place, frames: place.route(frames), 4, 1, (1280, 720)),
)


def with_lights_moving(kind: type[Place]) -> Iterator[Row]:
    for way in _WAYS:
        (ours, theirs, default), lights = _side_by_side(kind, way)
        name = f"{kind.name}, every light moving, {way.name}"
        both = f"{name}, {WITH_OCCLUSION}"
        if way.size == world.SIZE:
            yield Row(f"{name}: lights", lights[0], "baseline", lights[1], "a frame")
            yield Row(f"{name}: shadow passes", ours.passes, "baseline", theirs.passes, "a frame")
            yield Row(f"{name}: caster draws", ours.casters, "baseline", theirs.casters, "a frame", faster=5)
            yield Row(f"{both}: caster draws", default.casters, "baseline", theirs.casters, "a frame")
            yield Row(f"{name}: scene time", ours.scene_ms, "baseline", theirs.scene_ms, "ms")
        yield Row(f"{name}: whole frame", ours.whole_ms, "baseline", theirs.whole_ms, "ms", faster=3)
        yield Row(f"{both}: whole frame", default.whole_ms, "baseline", theirs.whole_ms, "ms")


def _side_by_side(kind: type[Place], way: _Way) -> tuple[list[Cost], list[float]]:
    """The mean frame of each, and its lights. They have a copy of the place each, and take turns."""

    def advance(place: Place, cameras: Cameras, frame: int) -> sc.Camera3D:
        place.move_lights(frame)
        return next(cameras)

    studios, edits, costs, lights = [], [], [], []
    for culling in (CASTERS, BASELINE, DEFAULT):
        place = kind()
        studios.append(Studio(place.scene, culling, way.size))
        studios[-1].warm_up(place.camera)
        edits.append(partial(advance, place, way.cameras(place, way.frames)))
    for frame in range(way.frames):
        drawn = frame % way.drawn_every == 0
        shots = [each.shoot if drawn else each.rehearse for each in studios]
        costs.append([shot(partial(edit, frame)) for shot, edit in zip(shots, edits, strict=True)])
        lights.append([each.frame.stats.lights for each in studios])
        if drawn:
            same = [np.array_equal(each.picture, studios[1].picture) for each in studios]
            assert all(same), f"frame {frame} of {way.name} differs"
            assert [each.offered() for each in studios] == [(cost.passes, cost.casters) for cost in costs[-1]]
    return [mean(each) for each in zip(*costs, strict=True)], np.mean(lights, axis=0).tolist()


def in_a_still_scene(kind: type[Place]) -> Iterator[Row]:
    twin = _without_sun_shadows(kind())
    every_map = Studio(twin.scene, BASELINE).shoot(lambda: twin.camera).passes
    for culling, name in (
        (CASTERS, f"{kind.name}, still"),
        (DEFAULT, f"{kind.name}, still, {WITH_OCCLUSION}"),
    ):
        place = _without_sun_shadows(kind())
        studio = Studio(place.scene, culling)
        for lap, way in (("first lap", place.first_lap), ("second lap", place.second_lap)):
            cameras, target = way(_LAP_FRAMES), 0 if (lap, culling) == ("second lap", CASTERS) else None
            passes = mean(studio.shoot(partial(next, cameras)) for _ in range(_LAP_FRAMES)).passes
            measure = f"{name}, {lap}: point and spot passes"
            yield Row(measure, passes, "baseline", every_map, "a frame", within=target)


def _without_sun_shadows(place: Place) -> Place:
    """Cascades follow the camera, and the renderer does not count them apart."""
    for sun in place.suns:
        sun.shadows = False
    return place
