"""Voyager's lights as suns and lamps. Theirs shine along -Y, and their colours are linear."""

import math
from typing import NamedTuple

import numpy as np

from sightcull.assets.document import ColoredLight
from sightcull.assets.light import POINT, SPOT, SUN, Light
from sightcull.formats.gltf.schema import LARGEST_FLOAT32
from sightcull.formats.svx import schema
from sightcull.formats.svx.cameras import Subject, orbit_rotation
from sightcull.formats.svx.hierarchy import Matrix
from sightcull.formats.wording import Warnings, quoted
from sightcull.geometry.color import to_srgb

DOWNWARD = orbit_rotation((-90, 0, 0))  # turns -Z to -Y

_WHITE_LUX = math.pi  # an intensity of 1 shows a white surface as white
_SHADOW_SIZES = {"Low": 512, "Medium": 1024, "High": 2048}
_RECT_SIDE = 10  # in the scene's unit, before the node's scale
# Light from all round comes from the corners of a tetrahedron, which is even to within a fifth.
_FROM_BELOW = math.degrees(math.asin(1 / 3))
_ALL_ROUND = (DOWNWARD, *(orbit_rotation((_FROM_BELOW, yaw, 0)) for yaw in (0, 120, 240)))
_ENVIRONMENT_SHARES = 0.6, 0.3  # from above and from below, which keeps some shading

_KINDS = ("directional", "sun", "point", "spot", "rect", "ambient", "hemisphere", "environment")


class Beam(NamedTuple):
    turn: Matrix  # from the document's node
    light: ColoredLight


class Setting(NamedTuple):
    """What lights are fitted to."""

    unit: float
    subject: Subject
    shadow_distance: float


def needs_nodes(lights: list[schema.Light]) -> bool:
    """Studio lights are nearer to an environment than suns are, and any light node would switch them off."""
    return any(each.enabled and each.type in _KINDS and each.type != "environment" for each in lights)


def read_light(
    light: schema.Light, place: str, world: Matrix, setting: Setting, warnings: Warnings
) -> list[Beam]:
    if light.type not in _KINDS:
        warnings.add(place, f"it is left out, because its type {quoted(light.type)} is unknown")
        return []
    if light.type in ("ambient", "hemisphere", "environment"):
        return _all_round(light)
    if light.type == "sun":
        warnings.add(place, "its date and place on Earth are ignored, so it shines as a directional light")
    if light.type in ("directional", "sun"):
        settings = SUN._replace(
            intensity=_WHITE_LUX * light.intensity, shadow_distance=setting.shadow_distance
        )
    elif light.type == "rect":
        width, height = _RECT_SIDE * setting.unit * np.linalg.norm(world[:3, :2], axis=0)
        candela = light.intensity * float(width * height)
        settings = SPOT._replace(intensity=candela, range=math.inf, half_angle=math.pi / 2)
    else:
        settings = _lamp(light, world, setting)
        if not settings.half_angle:
            warnings.add(place, "it is left out, because its angle is 0")
            return []
    size = _SHADOW_SIZES.get(str(light.shadow_resolution), settings.shadow_size)
    settings = settings._replace(shadows=light.shadow_enabled or light.cast_shadow, shadow_size=size)
    return [Beam(DOWNWARD, _colored(settings, light.color))]


def _lamp(light: schema.Light, world: Matrix, setting: Setting) -> Light:
    """Voyager's fade with any power of the distance in the scene's unit. This one agrees at the models."""
    lamp, subject = light.spot if light.type == "spot" else light.point, setting.subject
    distance = max(math.dist(world[:3, 3], subject.centre), subject.radius / 2)
    with np.errstate(all="ignore"):
        candela = light.intensity * distance**2 * np.float64(distance / setting.unit) ** -lamp.decay
    settings = (SPOT if light.type == "spot" else POINT)._replace(
        intensity=float(np.nan_to_num(candela)), range=lamp.distance * setting.unit or math.inf
    )
    if light.type == "point":
        return settings
    angle = math.radians(min(lamp.angle, 180))
    return settings._replace(half_angle=angle, inner_angle=angle * max(1 - lamp.penumbra, 0))


def _all_round(light: schema.Light) -> list[Beam]:
    above = below = np.array(light.color, np.float64)
    if light.type == "hemisphere":
        ground = np.array(light.hemisphere.ground or light.hemisphere.ground_color or (0.3, 0.3, 0.3))
        below = (above + 2 * ground) / 3  # the lower three light the sides too
    elif light.type == "environment":
        above, below = (share * above for share in _ENVIRONMENT_SHARES)
    sun = SUN._replace(intensity=_WHITE_LUX * light.intensity)
    colors = above, below, below, below
    return [Beam(turn, _colored(sun, color.tolist())) for turn, color in zip(_ALL_ROUND, colors, strict=True)]


def _colored(settings: Light, linear: schema.Color) -> ColoredLight:
    peak = max(1.0, *linear)
    settings = settings._replace(intensity=min(settings.intensity * peak, LARGEST_FLOAT32))
    return ColoredLight(settings, (*to_srgb([channel / peak for channel in linear]).tolist(), 1.0))
