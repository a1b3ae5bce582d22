"""The scene that every engine gets: unit boxes on a plain, and a camera that turns in the middle."""

import math

import numpy as np
from numpy.typing import NDArray

SIZE = (320, 180)
FOV_Y = 1.0
EYE_HEIGHT = 5.0
NEAR = 0.1
MOVERS = 1_000
_SQUARE_METRES_A_BOX = 10
# The view's footprint is a triangle, and this makes it hold 5,000 boxes in a world of any size.
FAR = math.sqrt(5_000 * _SQUARE_METRES_A_BOX / (math.tan(FOV_Y / 2) * SIZE[0] / SIZE[1]))


class World:
    def __init__(self, count: int) -> None:
        random = np.random.default_rng(1)
        self.side = math.sqrt(count * _SQUARE_METRES_A_BOX)
        self.positions = random.uniform(-self.side / 2, self.side / 2, (count, 3)) * (1, 0, 1)
        self.movers = random.choice(count, MOVERS, replace=False)
        self._phases = random.uniform(0, math.tau, MOVERS)

    def mover_positions(self, frame: int) -> NDArray[np.float64]:
        angles = self._phases + frame * 0.05
        return self.positions[self.movers] + 2 * np.stack(
            [np.cos(angles), 0 * angles, np.sin(angles)], axis=1
        )


def heading(frame: int) -> float:
    """The camera turns in every frame, so that no engine can keep its last answer."""
    return frame * 0.01
