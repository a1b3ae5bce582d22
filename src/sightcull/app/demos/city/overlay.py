"""The 2D overlay: a map that shows where the camera is, and the name of the place."""

import math

import numpy as np

from sightcull.app.demos.city import plan
from sightcull.scene.camera import Camera3D
from sightcull.scene.flat.label import Label
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.flat.polygon import Polygon
from sightcull.scene.flat.sprite import Sprite
from sightcull.scene.scene import Scene

_SIDE, _MARGIN = 96.0, 16.0  # pixels
_PIXELS_A_METRE = 0.36
_NAMES = {plan.MUSEUM: "The Museum", plan.LIBRARY: "The Library", plan.SQUARE: "Victory Square"}
_COLORS = {plan.MUSEUM: "#6fb8a2", plan.LIBRARY: "#cf8a6a", plan.SQUARE: "#f0d9a8"}


class Guide(Node2D):
    """It sits in the bottom left corner, and the map slides beneath its marker."""

    def __init__(self, camera: Camera3D) -> None:
        super().__init__(name="guide", screen_fixed=True, screen_anchor=(0, 1))
        self.position, self.camera = (_MARGIN + _SIDE / 2, -_MARGIN - _SIDE / 2), camera
        self.add(Sprite(size=(_SIDE + 6, _SIDE + 6), color="#1b2138a0"))
        self.map = self.add(Node2D(clip=((-_SIDE / 2,) * 2, (_SIDE / 2,) * 2))).add(Node2D(name="map"))
        self.marker = self.add(Polygon([(0, -8), (6, 7), (0, 3), (-6, 7)], color="#ff5a4a", name="marker"))
        self.place = self.add(Label("", font_size=20, outline=2, outline_color="#1b2138", pivot=(0, 1)))
        self.place.position = _SIDE / 2 + 14, _SIDE / 2 + 3
        self.process(0)

    def process(self, dt: float) -> None:
        (x, _, z), ahead = self.camera.position, self.camera.rotation * (0, 0, -1)
        self.map.position = -x * _PIXELS_A_METRE, -z * _PIXELS_A_METRE
        self.marker.rotation = math.atan2(ahead.x, -ahead.z)
        is_by_the_square = max(abs(x), abs(z)) < plan.PITCH - plan.FRONTS
        block = plan.SQUARE if is_by_the_square else plan.hall_at(x, z)
        if (name := _NAMES[block] if block else "The Old Town") != self.place.text:
            self.place.text = name


def add_guide(scene: Scene, camera: Camera3D) -> None:
    guide = scene.add(Guide(camera))
    blocks = scene.add_many(
        Sprite(size=(2 * plan.FRONTS * _PIXELS_A_METRE,) * 2, color="#c4c8e070", name="block"),
        positions=np.multiply(plan.BLOCKS, plan.PITCH * _PIXELS_A_METRE),
        parent=guide.map,
    )
    for block, color in _COLORS.items():
        blocks[plan.BLOCKS.index(block)].color = color
