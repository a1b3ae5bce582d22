"""The yard in both engines."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks import ours, world
from benchmarks.lights import panda_yard, yard
from benchmarks.lights.studio import CASTERS, DEFAULT, WITH_OCCLUSION, Cost, Studio, mean
from benchmarks.measure import Row

_PLACEMENTS, _STILL_PLACEMENTS = 48, 4
_RISE = np.array([0, 0.01, 0])  # of a moving light in a frame


Shoot = Callable[[int, NDArray[np.float64] | None], Cost]  # a frame's number, and where the lights move to


def _ours(layout: world.World, culling: sc.Culling, first: NDArray[np.float64]) -> Shoot:
    engine = ours.Engine(layout)
    ground = sc.Model(sc.plane(), position=(0, yard.GROUND_HEIGHT, 0), scale=layout.side, casts_shadow=False)
    engine.scene.add(ground)
    lamp = sc.PointLight(range=yard.RANGE, shadows=True, shadow_size=yard.SHADOW_SIZE)
    lights = engine.scene.add_many(lamp, positions=np.zeros((yard.LIGHTS, 3)))
    studio = Studio(engine.scene, culling)

    def edit(frame: int, positions: NDArray[np.float64] | None) -> sc.Camera3D:
        engine.camera.rotation = sc.Quat.from_euler(y=world.heading(frame))
        if positions is not None:
            lights.positions = positions
        return engine.camera

    studio.warm_up(edit(0, first))
    return lambda *now: studio.shoot(partial(edit, *now))


def measure() -> Iterator[Row]:
    layout = world.World(yard.BOXES)
    peer = panda_yard.Engine(layout)

    def peer_frame(frame: int, positions: NDArray[np.float64] | None) -> Cost:
        return Cost(0, peer.whole_frame(frame, positions) * 1e3, *peer.shadow_work())

    placements = list(itertools.islice(yard.placements(layout), _PLACEMENTS))
    contenders = [_ours(layout, CASTERS, placements[0]), _ours(layout, DEFAULT, placements[0]), peer_frame]
    peer.open_view()
    for _ in range(3):  # it makes its buffers in one frame, and uses them from the next
        peer.whole_frame(0, placements[0])

    for moving, count, frames in ((True, _PLACEMENTS, 3), (False, _STILL_PLACEMENTS, yard.FRAMES)):
        all_costs = [], [], []
        for placement in placements[:count]:
            for costs, shoot in zip(all_costs, contenders, strict=True):
                shoot(0, placement)
                for frame in range(1, frames):
                    costs.append(shoot(frame, placement + frame * _RISE if moving else None))
        state = "moving" if moving else f"still, the {frames - 1} frames after they are placed"
        name, (our, default, their) = f"2,000 boxes, 8 point lights {state}", map(mean, all_costs)
        yield Row(f"{name}: caster draws", our.casters, "Panda3D", their.casters, "a frame", faster=10)
        yield Row(f"{name}: shadow passes", our.passes, "Panda3D", their.passes, "a frame")
        yield Row(f"{name}: whole frame", our.whole_ms, "Panda3D", their.whole_ms, "ms")
        yield Row(
            f"{name}, {WITH_OCCLUSION}: caster draws", default.casters, "Panda3D", their.casters, "a frame"
        )
        yield Row(f"{name}, {WITH_OCCLUSION}: whole frame", default.whole_ms, "Panda3D", their.whole_ms, "ms")
    peer.close_view()
