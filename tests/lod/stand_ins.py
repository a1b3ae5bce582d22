"""Levels that cost what a test says, and load when it lets them."""

import threading
import time

import numpy as np

import sightcull as sc
from sightcull.assets.content import content_of
from sightcull.assets.image import ImageVersion

SIDES = (4, 16, 64, 128)
ERRORS = (0.2, 0.05, 0.01, 0.0)  # at 1280x720 they are a pixel from 132, 33 and 6.6 m
COLORS = ((255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0))
PATIENCE = 20


def painted(side, color):
    pixels = np.full((side, side, 4), (*color, 255), np.uint8)
    texture = sc.Texture._of(ImageVersion.made_by(pixels.copy, (side, side)))
    box = sc.box()  # which is cached, and so could never be freed
    return sc.Mesh(box.positions, box.indices, uvs=box.uvs), sc.Material(texture=texture, unlit=True)


COSTS = [content_of(painted(side, COLORS[0])).cost for side in SIDES]


class Scan:
    """A box with a colour for each level."""

    def __init__(self, levels=(0, 1, 2, 3), *, costs=COSTS, name="scan"):
        self.calls, self.gates, self.faults = [], {}, {}
        self.levels = [
            sc.Level(
                lambda level=level: self.load(level),
                cost=costs[level],
                error=ERRORS[level],
                name=f"{name} {level}",
            )
            for level in levels
        ]

    def load(self, level):
        self.calls.append(level)
        if level in self.gates:
            assert self.gates[level].wait(PATIENCE)
        if self.faults.get(level):
            self.faults[level] -= 1
            raise OSError("the disk is away")
        return painted(SIDES[level], COLORS[level])

    def hold(self, level):
        self.gates[level] = threading.Event()
        return self.gates[level]


def add(scene, position, levels=(0, 1, 2, 3), **options):
    scan = Scan(levels)
    model = sc.Model(levels=scan.levels, position=position, **options)
    model.scan = scan
    return scene.add(model)


def settle(scene, camera, size=(1280, 720)):
    assert scene.wait_for_detail(camera, size=size, timeout=PATIENCE)
    return scene.cull(camera, size=size)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.0005)


def let_loads_end(scene):
    until(lambda: all(load.has_ended for load in scene._tree.detail.streamer.loads))


class Clock:
    def __init__(self, scene):
        self.now, scene._tree.detail.streamer.clock = 0.0, self

    def __call__(self):
        return self.now
