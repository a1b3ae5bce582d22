"""The lights of KHR_lights_punctual. A node has glTF's units and angles, but its colour is sRGB."""

import math

from sightcull.assets.document import ColoredLight
from sightcull.assets.light import POINT, SPOT, SUN
from sightcull.formats.gltf import schema
from sightcull.formats.gltf.source import Source
from sightcull.formats.wording import Warnings, quoted
from sightcull.geometry.color import to_srgb

_DEFAULTS = {"directional": SUN, "point": POINT, "spot": SPOT}
_ENDLESS = 3.4e38  # JSON has no infinity, so some exporters write their largest float


def read_light(source: Source, index: int) -> ColoredLight | None:
    """The light, or None if no node can stand for it, which is no reason to lose the scene."""
    given, warnings = source.gltf.extensions.lights.lights[index], source.warnings
    place = f"extensions.KHR_lights_punctual.lights[{index}]"
    if given.type not in _DEFAULTS:
        warnings.add(place, f"it is left out, because its type {quoted(given.type)} is unknown")
        return None
    if min(given.intensity, *given.color) < 0:
        warnings.add(place, "a negative colour or intensity is taken as 0")
    peak = max(1.0, *given.color)
    intensity = min(max(0.0, given.intensity) * peak, schema.LARGEST_FLOAT32)
    settings = _DEFAULTS[given.type]._replace(intensity=intensity)
    if given.type != "directional":
        settings = settings._replace(range=_range(given.range, place, warnings))
    if given.type == "spot":
        if not (angles := _cone(given.spot, place, warnings)):
            return None
        settings = settings._replace(inner_angle=angles[0], half_angle=angles[1])
    return ColoredLight(settings, (*to_srgb([channel / peak for channel in given.color]).tolist(), 1.0))


def _range(given: float | None, place: str, warnings: Warnings) -> float:
    if given is not None and given <= 0:
        warnings.add(place, "a range that is not above 0 is taken as endless")
    return given if given is not None and 0 < given < _ENDLESS else math.inf


def _cone(spot: schema.Spot | None, place: str, warnings: Warnings) -> tuple[float, float] | None:
    """The inner and the outer angle. A node can be wider than glTF allows, and can have a hard edge."""
    if spot is None:
        warnings.add(place, "it has no `spot` object, and gets the default cone")
        spot = schema.Spot()
    inner, outer = spot.inner_cone_angle, spot.outer_cone_angle
    if outer <= 0:
        warnings.add(place, "it is left out, because its outerConeAngle is not above 0")
        return None
    if inner < 0 or outer > math.pi:
        warnings.add(place, "a cone angle is outside 0 to pi radians and is clamped")
    outer = min(outer, math.pi)
    return min(max(0.0, inner), outer), outer
