"""Light nodes, and the light that a frame gets from them."""

import math
from functools import lru_cache

from sightcull._drawlist.drawlist import Lighting, Sun
from sightcull._store import fields
from sightcull.geometry.color import to_linear
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.home import read
from sightcull.scene.lights import SunLight
from sightcull.scene.tree import Tree

# Ambient light while `scene.ambient` is None, as linear RGB from the sky and from the ground.
_STUDIO_AMBIENT = (0.44, 0.47, 0.52), (0.20, 0.18, 0.16)
_SOFT_AMBIENT = (0.17, 0.19, 0.23), (0.09, 0.08, 0.07)
# A key and a fill light that follow the camera: the way to each in camera space, and its illuminance.
_STUDIO_SUNS = (((-0.45, 0.65, 0.6), (1.9, 1.85, 1.75)), ((0.75, 0.05, 0.4), (0.40, 0.42, 0.46)))


def lighting(tree: Tree, ambient: tuple[float, ...] | None, viewpoint: Viewpoint, layers: int) -> Lighting:
    """For a committed tree. A light that is switched off still counts as the user's choice of lighting."""
    suns, has_lights = [], False
    for row, light in sorted(tree.lights.items(), key=lambda item: tree.links["joined"][item[0]]):
        if not isinstance(light, SunLight):
            continue
        state = tree.resolved[row]
        has_lights = has_lights or state["in_tree"]
        if state["shown"] and state["layers"] & layers:
            color = _linear(read(light, fields.COLOR))
            suns += _sun(
                tree.resolved_world(row)[2::4], tuple([light._sc_light.intensity * each for each in color])
            )
    if ambient is not None:
        return Lighting(tuple(suns), _linear(ambient), _linear(ambient))
    if has_lights:
        return Lighting(tuple(suns), *_SOFT_AMBIENT)
    axes = list(zip(viewpoint.right, viewpoint.up, viewpoint.back, strict=True))
    for (x, y, z), illuminance in _STUDIO_SUNS:
        suns += _sun([right * x + up * y + back * z for right, up, back in axes], illuminance)
    return Lighting(tuple(suns), *_STUDIO_AMBIENT)


def _sun(towards_light: tuple[float, ...] | list[float], illuminance: tuple[float, ...]) -> list[Sun]:
    """One sun, or none if a scale of zero has left it no direction."""
    x, y, z = towards_light
    length = math.hypot(x, y, z)
    return [Sun((x / length, y / length, z / length), illuminance)] if 0 < length < math.inf else []


@lru_cache(maxsize=256)
def _linear(color: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(to_linear(color[:3]).tolist())
