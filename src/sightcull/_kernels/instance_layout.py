"""The 64 bytes that describe one drawn object, on the CPU and the GPU alike."""

import numpy as np

# A float32 cannot hold a position 10,000 km out, and a position relative to the camera would have to be
# uploaded again whenever the camera moves. So a position is `cell * CELL_METRES + offset`: cells subtract
# exactly as integers, and offsets are small enough to be good to 2 micrometres.
CELL_METRES = 64.0
# Cells are clamped to this, so that the difference of two fits in an int32.
CELL_LIMIT = 2.0**30 - 1

INSTANCE = np.dtype(
    [
        ("matrix", np.float32, (3, 4)),  # rows of the world matrix, with the offset as the last column
        ("cell", np.int32, (3,)),
        ("color", np.uint32),  # sRGB bytes, red lowest, alpha highest
    ],
    align=True,
)
