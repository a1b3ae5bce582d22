"""Placing a scene's lamps, and finding those whose light reaches a view."""

import math
from typing import Any

from sightcull._kernels.arrays import Floats, Int64s, Table64In
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.lamp_layout import DARK, HIDDEN, OTHER_LAYER, OUTSIDE, SHINES, Lamps, LampSettings
from sightcull._kernels.node_layout import Authored, Resolved
from sightcull._kernels.shadow_faces import describe_lamp
from sightcull._kernels.shadow_hull import cross, dot, length, misses, scaled, size_of, triple
from sightcull._kernels.shadow_layout import Volumes

# A thousandth of a lux is one step of a byte, on a white surface that has no other light.
_FAINTEST = 1e-3
# Beyond these, the square of a range would leave float32.
_SHORTEST, _LONGEST = 1e-9, 1e9


@helper
def _linear(channel: float) -> float:
    return channel / 12.92 if channel <= 0.04045 else math.pow((channel + 0.055) / 1.055, 2.4)


@helper
def _unit(vector: Any) -> Any:
    vector = scaled(vector, 1 / size_of(vector))  # so that the squares neither overflow nor vanish
    return scaled(vector, 1 / length(vector))


@helper
def _write_axes(lamp: Any, world: Any, is_spot: bool) -> Any:
    """False if a scale of zero has left a spot no direction."""
    right, back = (1.0, 0.0, 0.0), (0.0, 0.0, 1.0)
    if is_spot:
        back = _unit((world[0, 2], world[1, 2], world[2, 2]))
        right = cross(_unit((world[0, 1], world[1, 1], world[2, 1])), back)
        if not length(right) > 1e-6:
            right = cross((0.0, 1.0, 0.0) if abs(back[1]) < 0.9 else (1.0, 0.0, 0.0), back)
        right = _unit(right)
    for row, axis in enumerate((right, cross(back, right), back)):
        lamp.axes[row, 0], lamp.axes[row, 1], lamp.axes[row, 2] = axis
    return length(back) > 0.5


@helper
def _write_lamp(lamp: Any, setting: Any, color: Any, world: Any, exposure: float) -> Any:
    """False if it gives no light."""
    for k in range(3):
        lamp.position[k] = world[k, 3]
        lamp.intensity[k] = _linear(color[k]) * min(setting.intensity * exposure, 1e30)
    peak, reach = max(triple(lamp.intensity)), setting.range
    if reach == math.inf and peak > 0:  # a power of two, so that a flickering lamp keeps its shadow maps
        reach = 2.0 ** math.ceil(0.5 * math.log2(peak / _FAINTEST))
    lamp.range, lamp.half_angle = min(reach, _LONGEST), math.pi
    lamp.cone_scale, lamp.cone_offset = 0.0, 1.0
    if setting.is_spot:  # as in glTF
        lamp.half_angle, edge = setting.half_angle, math.cos(setting.half_angle)
        inner = math.cos(min(setting.inner_angle, setting.half_angle))
        lamp.cone_scale = 1 / max(inner - edge, min(1e-3, (1 - edge) / 2), 1e-6)
        lamp.cone_offset = -edge * lamp.cone_scale
    placed = _write_axes(lamp, world, setting.is_spot) and size_of(triple(lamp.position)) < 1e100
    return placed and peak > 0 and reach >= _SHORTEST


@kernel
def place(
    authored: Authored,
    resolved: Resolved,
    settings: LampSettings,
    layers: int,
    exposure: float,
    rounding: float,
    frustum: Table64In,
    eye: Floats,
    keeps_all: bool,
    volumes: Volumes,
    states: Int64s,
    lamps: Lamps,
    sources: Int64s,
    importance: Floats,
) -> tuple[int, int, bool]:
    """Write each lamp's state, and the record, place in `settings` and importance of each that is kept.

    Returns their number, the bits of all shadow sizes on these layers, and whether any lamp is in the tree.
    A lamp that misses the view has a negative importance.
    """
    count, sizes, any_in_tree = 0, 0, False
    for i in range(len(settings)):
        setting, lamp = settings[i], lamps[count]
        node = resolved[setting.row]
        any_in_tree |= node.in_tree
        if not (node.shown and node.layers & layers):
            states[i] = OTHER_LAYER if node.shown else HIDDEN
            continue
        sizes |= setting.shadow_size
        if not _write_lamp(lamp, setting, authored[setting.row].color, node.world, exposure):
            states[i] = DARK
            continue
        away = lamp.position[0] - eye[0], lamp.position[1] - eye[1], lamp.position[2] - eye[2]
        describe_lamp(volumes[0], lamp, 0.0)
        volumes[0].margin += rounding * size_of(away)
        states[i] = OUTSIDE if misses(volumes[0], frustum) else SHINES
        if states[i] == SHINES or keeps_all:
            # Its light at the eye, were there no range; within a quarter of the range, all count as near.
            light = max(triple(lamp.intensity)) / max(dot(away, away), lamp.range * lamp.range / 16)
            sources[count], importance[count] = i, light if states[i] == SHINES else -1.0
            count += 1
    return count, sizes, any_in_tree
