"""The light that a frame gets, and what it remembers of each light node."""

import math
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.lighting import Lighting, Sun
from sightcull._kernels.lamp_layout import HIDDEN, OCCLUDED, OTHER_LAYER, SHINES
from sightcull._kernels.node_layout import ROW_MASK
from sightcull.geometry.color import to_linear
from sightcull.geometry.vectors import Vec3
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.culling import Reason

if TYPE_CHECKING:
    from sightcull.scene.lighting.search import Haul

# Ambient light while `scene.ambient` is None, as linear RGB from the sky and from the ground.
_STUDIO_AMBIENT = (0.44, 0.47, 0.52), (0.20, 0.18, 0.16)
_SOFT_AMBIENT = (0.17, 0.19, 0.23), (0.09, 0.08, 0.07)
# A key and a fill light that follow the camera: the way to each in camera space, and its illuminance.
_STUDIO_SUNS = (
    (tuple(Vec3(-0.45, 0.65, 0.6).normalized()), (1.9, 1.85, 1.75)),
    (tuple(Vec3(0.75, 0.05, 0.4).normalized()), (0.40, 0.42, 0.46)),
)
_STUDIO = Lighting((), *_STUDIO_AMBIENT, is_studio=True)[1:]
_REASONS = {
    HIDDEN: Reason.HIDDEN,
    OTHER_LAYER: Reason.OTHER_LAYER,
    OCCLUDED: Reason.OCCLUDED,
    SHINES: Reason.DRAWN,
}
_NONE = np.zeros(0, np.int64)


class Cut(NamedTuple):
    """What caster culling made of a lamp or a cascade."""

    haul: "Haul"
    backdrop: "Haul | None"  # the light's still casters, which are then not in `haul`

    @property
    def ids(self) -> NDArray[np.int64]:
        haul, backdrop = self
        return haul.ids if backdrop is None else np.concatenate([haul.ids, backdrop.ids_within(haul)])

    @property
    def planes(self) -> NDArray[np.float64]:
        return self.haul.bounds


class Outcome(NamedTuple):
    lighting: Lighting
    lamp_ids: NDArray[np.int64] = _NONE  # by ascending row
    lamp_states: NDArray[np.int64] = _NONE
    sun_states: Mapping[int, int] = MappingProxyType({})  # by id
    cuts: Mapping[int, list[Cut]] = MappingProxyType({})  # by row, for the lights that have a shadow
    over_budget: int = 0
    occluded_shadows: int = 0  # the occluded lamps that wanted one

    def reason(self, light_id: int) -> Reason | None:
        """None for a light that the scene did not have."""
        state = self.sun_states.get(light_id)
        place = int((self.lamp_ids & ROW_MASK).searchsorted(light_id & ROW_MASK))
        if place < len(self.lamp_ids) and self.lamp_ids[place] == light_id:
            state = int(self.lamp_states[place])
        return None if state is None else _REASONS.get(state, Reason.OUTSIDE)

    def counts(self) -> dict[str, int]:
        """For `FrameStats`."""
        states = np.concatenate([self.lamp_states, list(self.sun_states.values())])
        lights, eligible = int((states == SHINES).sum()), int((states > OTHER_LAYER).sum())
        shadows = {"shadows": len(self.cuts), "shadows_over_budget": self.over_budget}
        return {"lights": lights, "lights_skipped": eligible - lights, **shadows}


def ambient_light(ambient: tuple[float, ...] | None) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """From the sky and from the ground, in a scene that has lights."""
    return _SOFT_AMBIENT if ambient is None else (linear(ambient), linear(ambient))


def without_lights(ambient: tuple[float, ...] | None, viewpoint: Viewpoint) -> Lighting:
    if ambient is not None:
        return Lighting((), *ambient_light(ambient))
    _, _, _, (a, b, c), (d, e, f), (g, h, i) = viewpoint
    suns = [
        tuple.__new__(Sun, ((a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z), lux, None))
        for (x, y, z), lux in _STUDIO_SUNS
    ]
    return tuple.__new__(Lighting, (tuple(suns), *_STUDIO))


def sun(towards_light: tuple[float, ...], illuminance: tuple[float, ...]) -> list[Sun]:
    """One sun, or none if a scale of zero has left it no direction."""
    x, y, z = towards_light
    length = math.hypot(x, y, z)
    return [Sun((x / length, y / length, z / length), illuminance)] if 0 < length < math.inf else []


@lru_cache(maxsize=256)
def linear(color: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(to_linear(color[:3]).tolist())
