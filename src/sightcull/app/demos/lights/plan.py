"""The town's plan: one street that runs round an L-shaped block. Points here are (x, z)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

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


class Lane:
    """A loop along the street. It starts to turn `rounding` metres before each corner."""

    def __init__(self, offset: float, *, rounding: float, backward: bool = False) -> None:
        corners = outline(offset)[:: -1 if backward else 1, None]
        before, after = (np.sign(np.roll(corners, shift, axis=0) - corners) for shift in (1, -1))
        share = np.linspace(0, 1, 33)[:, None]
        points = (corners + rounding * ((1 - share) ** 2 * before + share**2 * after)).reshape(-1, 2)
        self._points = np.concatenate([points, points[:1]])
        self._distances = np.r_[0, np.linalg.norm(np.diff(self._points, axis=0), axis=1).cumsum()]
        self.length = float(self._distances[-1])

    def places(self, distances: ArrayLike, height: float = 0.0) -> NDArray[np.float64]:
        x, z = (np.interp(np.mod(distances, self.length), self._distances, each) for each in self._points.T)
        return np.stack([x, np.full_like(x, height), z], axis=-1)

    def headings(self, distances: ArrayLike, span: float = 0.5) -> NDArray[np.float64]:
        """The turns about Y that point +Z from `span` behind each place to `span` ahead of it."""
        way = self.places(np.add(distances, span)) - self.places(np.subtract(distances, span))
        return np.asarray(np.arctan2(way[..., 0], way[..., 2]))
