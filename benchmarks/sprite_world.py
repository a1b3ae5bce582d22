"""The 2D scene that every engine gets: small sprites on a square, and a camera that circles its middle."""

import math

import numpy as np
from numpy.typing import NDArray

from benchmarks.world import MOVERS, SIZE

SIDE = 6
GROUP = 100
# This puts 1,000 sprites in view, those that reach in from outside included.
_PIXELS_A_SPRITE = (SIZE[0] + SIDE) * (SIZE[1] + SIDE) / 1_000


class World:
    """Each run of GROUP sprites lies in one square cell. `shuffled` is the order in a flat tree."""

    def __init__(self, count: int) -> None:
        random = np.random.default_rng(1)
        cell, across = math.sqrt(GROUP * _PIXELS_A_SPRITE), math.ceil(math.sqrt(count / GROUP))
        self.side = cell * across
        self.origins = (
            np.stack(np.divmod(np.arange(count // GROUP), across)[::-1], axis=1) * cell - self.side / 2
        )
        self.positions = self.origins.repeat(GROUP, axis=0) + random.uniform(0, cell, (count, 2))
        self.shuffled = random.permutation(count)
        self.movers = random.choice(count, MOVERS, replace=False)
        self._phases = random.uniform(0, math.tau, MOVERS)

    def mover_positions(self, frame: int) -> NDArray[np.float64]:
        """They go round at a pixel a frame."""
        angles = self._phases + frame * 0.05
        return self.positions[self.movers] + 20 * np.stack([np.cos(angles), np.sin(angles)], axis=1)


def camera_position(frame: int) -> tuple[float, float]:
    """It moves three pixels in every frame, so that no engine can keep its last answer."""
    return 300 * math.cos(frame * 0.01), 300 * math.sin(frame * 0.01)


def picture() -> NDArray[np.uint8]:
    """A disc with a soft edge."""
    across, down = np.meshgrid(*[np.arange(SIDE) - (SIDE - 1) / 2] * 2)
    pixels = np.full((SIDE, SIDE, 4), (230, 160, 60, 0), np.uint8)
    pixels[..., 3] = (SIDE / 2 + 0.3 - np.hypot(across, down)).clip(0, 1) * 255
    return pixels
