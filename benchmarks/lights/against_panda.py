"""The yard in both engines."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks import ours, world
from benchmarks.lights import panda_yard, yard
from benchmarks.lights.studio import Cost, Studio, mean
from benchmarks.measure import Row

_PLACEMENTS, _STILL_PLACEMENTS = 48, 4
_RISE = np.array([0, 0.01, 0])  # of a moving light in a frame


def measure() -> Iterator[Row]:
    layout = world.World(yard.BOXES)
    engine, peer = ours.Engine(layout), panda_yard.Engine(layout)
    ground = sc.Model(sc.plane(), position=(0, yard.GROUND_HEIGHT, 0), scale=layout.side, casts_shadow=False)
    engine.scene.add(ground)
    lamp = sc.PointLight(range=yard.RANGE, shadows=True, shadow_size=yard.SHADOW_SIZE)
    lights = engine.scene.add_many(lamp, positions=np.zeros((yard.LIGHTS, 3)))
    studio = Studio(engine.scene, baseline=False)

    def edit(frame: int, positions: NDArray[np.float64] | None) -> sc.Camera3D:
        engine.camera.rotation = sc.Quat.from_euler(y=world.heading(frame))
        if positions is not None:
            lights.positions = positions
        return engine.camera

    def peer_frame(frame: int, positions: NDArray[np.float64] | None) -> Cost:
        return Cost(0, peer.whole_frame(frame, positions) * 1e3, *peer.shadow_work())

    placements = list(itertools.islice(yard.placements(layout), _PLACEMENTS))
    studio.warm_up(edit(0, placements[0]))
    peer.open_view()
    for _ in range(3):  # it makes its buffers in one frame, and uses them from the next
        peer.whole_frame(0, placements[0])

    for moving, count, frames in ((True, _PLACEMENTS, 3), (False, _STILL_PLACEMENTS, yard.FRAMES)):
        mine, theirs = [], []
        for placement in placements[:count]:
            for costs, shoot in (
                (mine, lambda *now: studio.shoot(partial(edit, *now))),
                (theirs, peer_frame),
            ):
                shoot(0, placement)
                for frame in range(1, frames):
                    costs.append(shoot(frame, placement + frame * _RISE if moving else None))
        state = "moving" if moving else f"still, the {frames - 1} frames after they are placed"
        name, (our, their) = f"2,000 boxes, 8 point lights {state}", map(mean, (mine, theirs))
        yield Row(f"{name}: caster draws", our.casters, "Panda3D", their.casters, "a frame", faster=10)
        yield Row(f"{name}: shadow passes", our.passes, "Panda3D", their.passes, "a frame")
        yield Row(f"{name}: whole frame", our.whole_ms, "Panda3D", their.whole_ms, "ms")
    peer.close_view()
