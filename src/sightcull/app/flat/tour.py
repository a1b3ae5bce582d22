"""A repeatable series of cameras that tries a 2D scene from every kind of place."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from sightcull.app.flat.framing import fitting_zoom, subject_rect
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.flat.extents import world_rects
from sightcull.scene.scene import Scene

_FRAMES_A_STOP = 3
_KINDS = "whole", "fractional", "in", "out", "turning", "edge", "outside"

LENGTHS = (_FRAMES_A_STOP,) * len(_KINDS)


def stops(scene: Scene, size: tuple[int, int]) -> Iterator[Camera2D]:
    """Endless. It jumps from stop to stop, and pans, zooms or turns at each.

    Most stops are among the objects, where the picture's edges cut through the scene.
    """
    rects = world_rects(scene._open_tree())
    subject = subject_rect(rects, size)
    rects = rects if len(rects) else subject[None]
    fit, picture = fitting_zoom(subject, size), np.array(size)
    near = max(1, 2 * fit)
    random = np.random.default_rng(0)
    camera = Camera2D()
    for stop in itertools.cycle(_KINDS):
        rect = rects[random.integers(len(rects))]
        place, zoom, rotation = random.uniform(*rect), near * random.uniform(1, 1.5), 0.0
        pan, magnify, turn = random.uniform(-0.3, 0.3, 2) * picture, 1.0, 0.0  # what each frame adds
        if stop == "whole":
            zoom = math.ceil(near)
            place, pan = place.round() + picture % 2 / 2 / zoom, pan.round()
        elif stop == "fractional":
            pan = random.uniform(-1, 1, 2)
        elif stop == "in":
            magnify = random.uniform(3, 4)
        elif stop == "out":
            magnify = (fit / zoom * 0.8) ** (1 / (_FRAMES_A_STOP - 1))
        elif stop == "turning":
            rotation, turn = random.uniform(0, math.tau), random.uniform(0.3, 1.5)
        else:
            # At the object that reaches farthest to one side, a quarter of the picture lies beyond it.
            side, axis = random.integers(2, size=2)
            outward = np.eye(2)[axis] * (1 if side else -1)
            place = random.uniform(*rects[(rects[:, side] @ outward).argmax()])
            place[axis] = subject[side, axis] - outward[axis] * picture[axis] / 4 / zoom
            pan = outward * picture / 4
            if stop == "outside":  # from clear of it, to touching it, to one and a half pixels in
                place += outward * (picture * 0.75 + 1.5) / zoom
                pan = outward * -1.5
        for _ in range(_FRAMES_A_STOP):
            camera.position, camera.zoom, camera.rotation = place, zoom, rotation
            yield camera
            zoom *= magnify
            place, rotation = place + pan / zoom, rotation + turn
