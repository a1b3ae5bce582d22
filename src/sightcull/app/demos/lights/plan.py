"""The town's plan: one street that runs round an L-shaped block. Points here are (x, z)."""

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos.touring import Lane

# The street's middle. Offsets from it are positive to the right, which is the side of the block.
_CORNERS = np.array([(0, 0), (120, 0), (120, 48), (48, 48), (48, 96), (0, 96)], np.float64)
BLOCK_MIDDLE = 24.0
TRAFFIC, PARKING, KERB, FURNITURE, FOOTPATHS, FRONTS = 1.45, 4.0, 5.0, 5.7, (6.9, 7.6), 10.0
ROAD_LEVEL = -0.12
# A square opens off the first stretch.
SQUARE_WEST, SQUARE_EAST, SQUARE_BACK = 44.0, 78.0, -36.0


def outline(offset: float) -> NDArray[np.float64]:
    """The corners of a line that keeps this offset."""
    ahead = np.sign(np.roll(_CORNERS, -1, axis=0) - _CORNERS)
    right = ahead[:, ::-1] * (-1, 1)
    return np.asarray(_CORNERS + offset * (right + np.roll(right, 1, axis=0)))


def frontages() -> list[NDArray[np.float64]]:
    """The two closed lines that houses stand on. They face to its right."""
    square = [(SQUARE_WEST, -FRONTS), (SQUARE_WEST, SQUARE_BACK)]
    square += [(SQUARE_EAST, SQUARE_BACK), (SQUARE_EAST, -FRONTS)]
    return [np.insert(outline(-FRONTS), 1, square, axis=0), outline(FRONTS)[::-1]]


def lane(offset: float, *, rounding: float, backward: bool = False) -> Lane:
    return Lane(outline(offset)[:: -1 if backward else 1], rounding)
