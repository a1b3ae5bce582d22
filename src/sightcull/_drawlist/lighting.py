"""The lights of one picture."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.shadows import LampShadow, ShadowMap, SunShadow
from sightcull._kernels.lamp_layout import LAMP


class Sun(NamedTuple):
    towards_light: tuple[float, ...]  # a unit vector in world space
    illuminance: tuple[float, ...]  # linear RGB in lux; pi makes a white matt surface that faces it white
    shadow: SunShadow | None = None


class Lighting(NamedTuple):
    """Ambient light is linear RGB, scaled so that 1 shows a matt surface in its own colour.

    Ambient light, suns and lamps are summed in that order. Culling may leave out lamps, and any shadow map
    that no pixel needs. Another shader may round another way, so shaders are chosen by the suns, by whether
    each has a `shadow`, and by the last three fields. Culling changes none of those.
    """

    suns: tuple[Sun, ...]
    sky: tuple[float, ...]  # ambient light from above
    ground: tuple[float, ...]  # and from below
    lamps: NDArray[np.void] = np.zeros(0, LAMP)
    lamp_shadows: Mapping[int, LampShadow] = MappingProxyType({})  # by place in `lamps`
    has_lamps: bool = False
    lamp_shadow_sizes: tuple[int, ...] = ()  # ascending; each of `lamp_shadows` has one of them
    is_studio: bool = False  # the suns stand in for light that the scene lacks, so baked light needs none

    def shadow_maps(self) -> list[ShadowMap]:
        """Those that have casters, each once and after its backdrop."""
        listed = [each.map for sun in self.suns if sun.shadow for each in sun.shadow.cascades]
        listed += [face for shadow in self.lamp_shadows.values() for face in shadow.faces]
        cast = [each for each in listed if each and len(each.casters.instances)]
        return list({id(layer): layer for each in cast for layer in (each.backdrop, each) if layer}.values())
