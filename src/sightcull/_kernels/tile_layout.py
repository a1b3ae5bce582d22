"""The records that a grid of tiles shares with its kernel."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type

# A chunk is SIDE places of SIDE lines, and a band is a row of chunks.
SHIFT = 5
SIDE = 1 << SHIFT
# A chunk's key is `(band << 32) + column + KEY_BIAS`, so keys ascend in reading order.
KEY_BIAS = 1 << 31

BLANK = -1  # the paint of a part that draws nothing

# One value of a cell: what it covers, from its anchor, and the first and last of the parts that it shows.
KIND = np.dtype([("rect", np.float64, 4), ("first", np.int32), ("last", np.int32)], align=True)

# What is asked of a grid. A cell's anchor is at `(left + place * pitch_x, bottom + line * pitch_y)`, and
# `shift` to the right if `line + parity` is odd.
SCAN = np.dtype(
    [
        ("matrix", np.float64, 6),
        ("region", np.float64, 4),  # of the picture; it may be infinite
        ("reach", np.float64, 4),  # what any tile covers, from its anchor
        ("rect", np.float64, 4),  # what all tiles cover
        ("left", np.float64),
        ("bottom", np.float64),
        ("shift", np.float64),
        ("pitch_x", np.float64),
        ("pitch_y", np.float64),
        ("parity", np.int64),
        ("leftward", np.int64),
        ("upward", np.int64),
        ("clock", np.float64),
    ],
    align=True,
)

Kinds: TypeAlias = Annotated[NDArray[np.void], array_type(KIND)]
Scans: TypeAlias = Annotated[NDArray[np.void], array_type(SCAN)]
Pool: TypeAlias = Annotated[NDArray[np.int32], array_type(np.int32, 3)]
