"""Colours: sRGB as users give them, linear as light adds up."""

import re
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vector, VectorLike

ColorLike: TypeAlias = VectorLike | str

WHITE = Vector((1.0, 1.0, 1.0, 1.0))

_HEX = re.compile(r"#(?:[0-9a-fA-F]{2}){3,4}")


def rgba(value: Any, name: str) -> Vector:
    """A checked colour, from RGB or RGBA in 0..1 or from text such as "#ff8800"."""
    if isinstance(value, str):
        if not _HEX.fullmatch(value):
            raise BadValueError(f'{name} as text must look like "#ff8800", not {checks.describe(value)}')
        value = [byte / 255 for byte in bytes.fromhex(value[1:])]
    channels = checks.numbers(value, name, 3, 4)
    if min(channels) < 0 or max(channels) > 1:
        raise BadValueError(f"{name} must have channels between 0 and 1, not {channels}")
    return Vector((*channels, 1.0)[:4])


def rgba_array(value: Any, name: str, count: int) -> NDArray[np.float32]:
    """`count` checked colours as (count, 4), from one colour or a row each."""
    if isinstance(value, str):
        value = rgba(value, name)
    given = checks.finite_array(value, name, (count, 3), (count, 4), (3,), (4,), dtype=np.float32)
    if given.size and not (given.min() >= 0 and given.max() <= 1):
        found = f"{given.min():g} to {given.max():g}"
        raise BadValueError(f"{name} must have channels between 0 and 1, not {found}")
    colors = np.ones((count, 4), np.float32)
    colors[:, : given.shape[-1]] = given
    return colors


def to_linear(srgb: ArrayLike) -> NDArray[Any]:
    values = np.asarray(srgb)
    return np.asarray(np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4))


def to_srgb(linear: ArrayLike) -> NDArray[Any]:
    values = np.clip(linear, 0, 1)
    return np.asarray(np.where(values <= 0.0031308, values * 12.92, 1 + 1.055 * (values ** (1 / 2.4) - 1)))
