"""A park in which 1,000 skinned people walk, run, stand and wave."""

from itertools import islice

import numpy as np

from sightcull.app.demos.crowd import grounds
from sightcull.app.demos.crowd.person import people
from sightcull.app.demos.crowd.promenade import Promenade
from sightcull.geometry.vectors import Quat
from sightcull.scene.camera import Camera3D
from sightcull.scene.drawables import Model
from sightcull.scene.lights import SunLight
from sightcull.scene.node import Node
from sightcull.scene.scene import Scene

_OUTFITS, _WEARERS = 50, 20
_CHILDREN = 0.12  # their share of the people


def build(threads: int | None = None) -> Scene:
    random = np.random.default_rng(11)
    scene = Scene(threads=threads, background="#b5dcf5", ambient=(0.66, 0.69, 0.75))
    shade = grounds.shade()  # one for all, since blended models that alternate would each be a draw call
    grounds.lay_out(scene, shade, random)
    crowd = _crowd(scene, shade, random)
    ends = (np.cumsum(grounds.RADII) / sum(grounds.RADII) * len(crowd)).round().astype(int)
    for radius, chosen in zip(
        grounds.RADII, np.split(random.permutation(len(crowd)), ends[:-1]), strict=True
    ):
        promenade = Promenade(radius, random.spawn(1)[0])
        for who in chosen:
            promenade.add(crowd[who])
        scene.add(promenade)
    scene.add(SunLight(rotation=Quat.from_euler(x=-0.85, y=-0.6), color=(1, 0.96, 0.88), intensity=2.2))
    scene.add(Camera3D(position=(12.3, 6.5, 39), fov_y=0.75, near=0.4, far=600)).look_at((0, 0, 12))
    return scene


def _crowd(scene: Scene, shade: Model, random: np.random.Generator) -> list[Node]:
    crowd: list[Node] = []
    for document in islice(people(random), _OUTFITS):
        prototype = scene._plant(document)
        scene.add_many(shade, scales=0.5, count=1, parent=prototype)
        heights = np.where(random.random(_WEARERS) < _CHILDREN, 0.66, 1) * random.uniform(0.9, 1.08, _WEARERS)
        girths = heights**0.7 * random.uniform(0.92, 1.18, _WEARERS)
        crowd += scene.add_many(prototype, scales=np.stack([girths, heights, girths], axis=1))
        prototype.remove()
    return crowd
