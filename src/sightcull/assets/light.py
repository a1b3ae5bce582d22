"""A light's settings, apart from the place and the colour that its node gives it."""

import math
from typing import Literal, NamedTuple


class Light(NamedTuple):
    """Every value is checked. A kind ignores the fields that its node class lacks."""

    kind: Literal["sun", "point", "spot"]
    intensity: float  # lux for a sun, and otherwise candela
    range: float = 20.0  # above 0; it may be infinite
    half_angle: float = math.pi / 4  # above 0, and at most pi
    inner_angle: float = 0.0
    shadows: bool = False
    shadow_size: int = 1024
    shadow_bias: float = 1.0
    caster_layers: int = 2**32 - 1
    shadow_distance: float = 100.0
    cascades: int = 4


SUN = Light("sun", 2.5)
POINT = Light("point", 30.0, shadow_size=256)
SPOT = Light("spot", 100.0, shadow_size=512)
