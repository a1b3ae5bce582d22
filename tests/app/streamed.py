"""Small scenes with levels of detail, which load in no time."""

import numpy as np

import sightcull as sc
from sightcull.assets.content import content_of

COLORS = (255, 0, 0), (0, 255, 0), (0, 0, 255)  # of the levels, from the coarsest
ERRORS = 0.3, 0.05, 0.0


def content(level):
    """A box that grows with its level, so that both its outline and its colour tell which is drawn."""
    side = 8 << 2 * level
    texture = sc.Texture(np.full((side, side, 3), COLORS[level], np.uint8))
    return sc.box(0.9 + 0.05 * level), sc.Material(texture=texture, unlit=True)


COSTS = [content_of(content(level)).cost for level in range(3)]


def levels(load=content, name="box"):
    return [
        sc.Level(lambda level=level: load(level), cost=COSTS[level], error=error, name=f"{name} {level}")
        for level, error in enumerate(ERRORS)
    ]


def boxes(threads=None, *, distances=(2,), load=content, budget="10MB"):
    """They are side by side in the picture of a camera at the origin."""
    scene = sc.Scene(threads=threads, memory_budget=budget)
    for place, distance in enumerate(distances):
        x = (place - (len(distances) - 1) / 2) * 0.55 * distance
        scene.add(sc.Model(levels=levels(load), position=(x, 0, -distance), name=f"box {place}"))
    scene.add(sc.Camera3D(fov_y=0.9))
    return scene
