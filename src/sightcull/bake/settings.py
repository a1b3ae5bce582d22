"""How large each level may be."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from sightcull.errors import BadValueError
from sightcull.geometry import checks

QUALITIES = ("Thumb", "Low", "Medium", "High")
TRIANGLES = (2_000, 10_000, 40_000, 150_000)
TEXTURE_SIZES = (128, 512, 2048, 4096)


class Settings(NamedTuple):
    """All that a model's levels depend on, apart from its files."""

    triangles: tuple[int, ...] = TRIANGLES
    texture_sizes: tuple[int, ...] = TEXTURE_SIZES
    keep_coordinates: bool = False
    recipe: int = 1  # raised when a release bakes better, so that it does not skip what an older one baked


def checked_limits(value: Any, name: str) -> tuple[int, ...]:
    checks.numbers(value, name, len(QUALITIES))
    limits = tuple(checks.integer(limit, name, low=1) for limit in value)
    if any(coarse > fine for coarse, fine in pairwise(limits)):
        raise BadValueError(f"{name} must not fall from Thumb to High, but is {limits}")
    return limits


def stepped(full: int, limits: Sequence[int], *, ratio: int, floor: int) -> list[int]:
    """Sizes within `limits` that fall by `ratio` at least, down to `floor`, also for a small source."""
    sizes = [min(full, limits[-1])]
    for limit in limits[-2::-1]:
        sizes.insert(0, min(limit, sizes[0], max(sizes[0] // ratio, floor)))
    return sizes
