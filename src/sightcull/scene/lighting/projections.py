"""What each shadow map takes in. It follows from the light and the camera, and never from the casters."""

import math
from functools import lru_cache
from typing import NamedTuple

from sightcull._drawlist.shadows import BORDER_TEXELS, TEXEL_BYTES, footprint
from sightcull._kernels.shadow_faces import ANGLE_SLACK
from sightcull._kernels.shadow_layout import FACES
from sightcull.assets.light import Light
from sightcull.geometry.vectors import Vec3
from sightcull.geometry.viewpoint import Lens, Viewpoint

# Beyond this, one map would spend most of its texels on the cone's rim.
_WIDEST_FOR_ONE_FACE = 1.0
# GL keeps depth to 2^-24 of all of it. With these, that is well under a texel at the largest size.
_NEAR_SHARE = 2.0**-11
_WIDTHS_TO_THE_SUN = 256
# Each cascade ends at this share of the next one's depth, and fades over this share of its own.
_SPLIT, _FADE = 0.4, 0.1
# A cascade moves in steps of whole texels, so edges never crawl. They are long, so that its map lasts.
_STEPS_ACROSS = 16
_STEPS_ALONG = 2  # towards the sun, where a longer step costs no texels
_DEEPEST, _WIDEST = 1e9, 1e15


def face_count(light: Light) -> int:
    return 1 if light.kind == "spot" and light.half_angle <= _WIDEST_FOR_ONE_FACE else FACES


def map_bytes(light: Light) -> int:
    count = light.cascades if light.kind == "sun" else face_count(light)
    return count * light.shadow_size**2 * TEXEL_BYTES


class LampLens(NamedTuple):
    lens: Lens
    tangent: float  # of half its angle
    spread: float  # the footprint for each metre from the lamp


@lru_cache(maxsize=1024)
def lamp_lens(light: Light, reach: float) -> LampLens:
    size = light.shadow_size
    served = 1.0 if face_count(light) == FACES else math.tan(light.half_angle + ANGLE_SLACK)
    tangent = served * size / (size - 2 * BORDER_TEXELS)
    share = footprint(light.shadow_bias) * 2 * tangent / size  # of the shaded point's distance
    lens = Lens(2 * math.atan(tangent), None, reach * _NEAR_SHARE, math.inf)
    return LampLens(lens, tangent, share / (1 - share))


class Split(NamedTuple):
    """A cascade, as far as the camera's lens decides it."""

    depths: tuple[float, float, float]  # the start, fade and end of a `Cascade`
    served: Lens  # the camera's, cut to the depths that read it
    centre: float  # the depth of the middle of a ball round that part of the view
    width: float

    def viewpoint(self, camera: Viewpoint, axes: tuple[tuple[float, ...], ...], size: int) -> Viewpoint:
        width, eye = self.width, Vec3()
        centre = Vec3(*camera.eye) - Vec3(*camera.back) * self.centre
        for axis, steps in zip(axes, (_STEPS_ACROSS, _STEPS_ACROSS, _STEPS_ALONG), strict=True):
            along, step = centre.dot(axis), width / steps
            eye += Vec3(*axis) * (round(along / step) * step if abs(along) < step * 2**53 else along)
        lens = Lens(1.0, width, -_WIDTHS_TO_THE_SUN * width, width * (0.5 + 0.5 / _STEPS_ALONG))
        return Viewpoint(lens, (size, size), tuple(eye), *axes)


@lru_cache(maxsize=64)
def splits(light: Light, lens: Lens, size: tuple[int, int]) -> tuple[Split, ...]:
    """A ball keeps its size however the camera turns, so the texels do too."""
    near, far = max(lens.near, -_DEEPEST), min(lens.far, _DEEPEST)
    depths = _perspective_depths if lens.ortho_height is None else _orthographic_depths
    across = math.hypot(*lens.half_extents(size))
    share = 0.5 - 0.5 / _STEPS_ACROSS - (footprint(light.shadow_bias) + 1) / light.shadow_size
    found = []
    for start, fade, end in depths(light, near, far):
        first, last = max(start, near), min(end, far)
        if lens.ortho_height is None:
            centre = min(last, (first + last) * (1 + across * across) / 2)
            radius = math.hypot(last - centre, last * across)
        else:
            centre, radius = (first + last) / 2, math.hypot((last - first) / 2, across)
        if first < last and 1 / _WIDEST < radius < _WIDEST:
            found.append(
                Split((start, fade, end), lens._replace(near=first, far=last), centre, radius / share)
            )
    return tuple(found)


def _perspective_depths(light: Light, near: float, far: float) -> list[tuple[float, float, float]]:
    length, count = min(light.shadow_distance, far) - near, light.cascades
    ends = [near + length * _SPLIT**later for later in reversed(range(count))] if length > 0 else []
    depths = _chained(-math.inf, ends, near)
    if depths and light.shadow_distance >= far:  # nothing lies beyond to fade into
        depths[-1] = depths[-1][0], math.inf, math.inf
    return depths


def _orthographic_depths(light: Light, near: float, far: float) -> list[tuple[float, float, float]]:
    """What is far looks no smaller, so the last cascade takes all depths that the finer ones leave."""
    length, fine = min(light.shadow_distance, far - near), light.cascades - 1
    first = max(near, min(-length / 2, far - length))  # round the camera, if it sees behind itself
    start = first if first > near else -math.inf
    if length == far - near:
        depths = _chained(start, [first + length * (k + 1) / (fine + 1) for k in range(fine)], first)
        return [*depths, (depths[-1][1] if depths else -math.inf, math.inf, math.inf)]
    depths = _chained(start, [first + length * (k + 1) / fine for k in range(fine)], first)
    return [*depths, (depths[-1][1] if depths and first == near else -math.inf, math.inf, math.inf)]


def _chained(start: float, ends: list[float], near: float) -> list[tuple[float, float, float]]:
    depths = []
    for end in ends:
        depths.append((start, start := end - _FADE * (end - near), end))
    return depths


def sun_axes(towards_light: tuple[float, ...]) -> tuple[tuple[float, ...], ...]:
    back = Vec3(*towards_light)
    right = Vec3(*((0, 1, 0) if abs(back[1]) < 0.999 else (0, 0, -1))).cross(back).normalized()
    return tuple(right), tuple(back.cross(right)), towards_light
