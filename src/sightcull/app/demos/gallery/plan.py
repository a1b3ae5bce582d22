"""Where things are in the gallery: four aisles along X, each between two rows of 25 scans."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos.gallery.catalogue import COUNT
from sightcull.app.demos.gallery.scans import extent_of
from sightcull.app.demos.turning import about_y
from sightcull.geometry import checks

AISLES = (-9.6, -3.2, 3.2, 9.6)  # the Z of each one's middle
IN_A_ROW, SPACING = 25, 1.8
HALF_LENGTH, HALF_WIDTH, HEIGHT = 27.0, 12.8, 4.8

_FROM_THE_AISLE = 1.7
_MIDDLE_HEIGHT, _HIGHEST_PLINTH = 1.3, 1.05


class Places(NamedTuple):
    """By the scans' numbers, which run along one row after the other."""

    positions: NDArray[np.float64]  # the top of each plinth
    rotations: NDArray[np.float64]  # which turn each to its aisle
    extents: NDArray[np.float64]  # each scan's width, height and depth


@cache
def places() -> Places:
    row, along = np.divmod(np.arange(COUNT), IN_A_ROW)
    extents = np.array([extent_of(number) for number in range(COUNT)])
    x = (along - IN_A_ROW // 2) * SPACING
    y = np.minimum(_MIDDLE_HEIGHT - extents[:, 1] / 2, _HIGHEST_PLINTH)
    z = np.take(AISLES, row // 2) + _FROM_THE_AISLE * (2 * (row % 2) - 1)
    return Places(*map(checks.read_only, (np.column_stack([x, y, z]), about_y(math.pi * (row % 2)), extents)))
