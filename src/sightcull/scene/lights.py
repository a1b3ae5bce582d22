"""Light nodes."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, TypeVar, Unpack

from sightcull._drawlist.shadows import MOST_CASCADES, SHADOW_SIZES
from sightcull._kernels.node_layout import LIGHT
from sightcull._store import fields
from sightcull.assets.light import POINT, SPOT, SUN, Light
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.scene.colored import Colored, ColoredOptions
from sightcull.scene.home import Handle, read_state, write_state
from sightcull.scene.stored import Stored, set_given
from sightcull.scene.tree import Tree

T = TypeVar("T")


class _Setting(Stored[T]):
    def __init__(self, check: Callable[[Any, str], T], doc: str) -> None:
        self._check, self.__doc__ = check, doc

    def read(self, node: Handle) -> T:
        value: T = getattr(read_state(node, "_sc_light"), self.name)
        return value

    def __set__(self, node: Handle, value: T) -> None:
        settings = read_state(node, "_sc_light")._replace(**{self.name: self._check(value, self.name)})
        write_state(node, "_sc_light", settings, _tell_scene)


def _tell_scene(light: Handle) -> None:
    if isinstance(light._sc_home, Tree):
        light._sc_home.note_light(light._sc_row)


def _checked_size(value: Any, name: str) -> int:
    size = checks.integer(value, name, low=SHADOW_SIZES[0], high=SHADOW_SIZES[-1])
    if size not in SHADOW_SIZES:
        raise BadValueError(f"{name} must be a power of two, not {size}")
    return size


def _checked_range(value: Any, name: str) -> float:
    return math.inf if checks.is_endless(value) else checks.number(value, name, above=0)


def _checked_angle(value: Any, name: str, **least: float) -> float:
    angle = checks.number(value, name, **least)
    if angle > math.pi:
        raise BadValueError(f"{name} is in radians and must be at most pi, not {angle:g}")
    return angle


class LightOptions(ColoredOptions, total=False):
    intensity: float
    shadows: bool
    shadow_size: int
    shadow_bias: float
    caster_layers: int


class LightNode(Colored):
    """It serves the cameras that share a layer with it."""

    __slots__ = ()

    _sc_kind = Colored._sc_kind | LIGHT
    _sc_defaults = fields.ALL_LAYERS_RECORD
    _sc_light: ClassVar[Light]

    intensity = _Setting(partial(checks.number, low=0), "In lux for a sun, and otherwise in candela.")
    shadows = _Setting(checks.flag, "Whether objects block this light. They do not at first.")
    shadow_size = _Setting(_checked_size, "The side of each shadow map: a power of two from 128 to 4096.")
    shadow_bias = _Setting(
        partial(checks.number, low=0, high=4),
        "From 0 to 4, and 1 at first. More stops a surface from shading itself, and lets more light leak.",
    )
    caster_layers = _Setting(
        partial(checks.integer, low=0, high=fields.ALL_LAYERS),
        "Only objects on one of these layers block this light. It is all of them at first.",
    )

    def __init__(
        self,
        *,
        intensity: float | None = None,
        shadows: bool | None = None,
        shadow_size: int | None = None,
        shadow_bias: float | None = None,
        caster_layers: int | None = None,
        **options: Unpack[ColoredOptions],
    ) -> None:
        set_given(self, LightNode, intensity=intensity, shadows=shadows, caster_layers=caster_layers)
        set_given(self, LightNode, shadow_size=shadow_size, shadow_bias=shadow_bias)
        super().__init__(**options)


class SunLight(LightNode):
    """Parallel light along the node's -Z axis. It has 2.5 lux at first; pi lux shows white as white."""

    __slots__ = ()

    _sc_light = SUN

    shadow_distance = _Setting(
        partial(checks.number, above=0), "How far from the camera its shadows reach: 100 metres at first."
    )
    cascades = _Setting(
        partial(checks.integer, low=1, high=MOST_CASCADES),
        "How many maps share that distance, the nearer ones finer: 1 to 4, and 4 at first.",
    )

    def __init__(
        self,
        *,
        shadow_distance: float | None = None,
        cascades: int | None = None,
        **options: Unpack[LightOptions],
    ) -> None:
        set_given(self, SunLight, shadow_distance=shadow_distance, cascades=cascades)
        super().__init__(**options)


class Lamp(LightNode):
    __slots__ = ()

    range = _Setting(
        _checked_range,
        "The distance at which it has faded to nothing, whatever the node's scale: 20 metres at first. "
        "With `math.inf` it ends where it is too faint to see.",
    )

    def __init__(self, *, range: float | None = None, **options: Unpack[LightOptions]) -> None:
        set_given(self, Lamp, range=range)
        super().__init__(**options)


class PointLight(Lamp):
    """Light from the node's position in all directions. It has 30 candela at first."""

    __slots__ = ()

    _sc_light = POINT


class SpotLight(Lamp):
    """A cone of light from the node's position along its -Z axis. It has 100 candela at first."""

    __slots__ = ()

    _sc_light = SPOT

    half_angle = _Setting(
        partial(_checked_angle, above=0), "From the axis to the cone's edge: up to pi, and pi / 4 at first."
    )
    inner_angle = _Setting(
        partial(_checked_angle, low=0),
        "From the axis to where it starts to fade: 0 at first. From `half_angle` on, the edge is hard.",
    )

    def __init__(
        self,
        *,
        range: float | None = None,
        half_angle: float | None = None,
        inner_angle: float | None = None,
        **options: Unpack[LightOptions],
    ) -> None:
        set_given(self, SpotLight, half_angle=half_angle, inner_angle=inner_angle)
        super().__init__(range=range, **options)
