"""The records of what is drawn in 2D. Sprites, tiles, glyphs and polygons all become pieces."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type

# The forms of a piece.
PATCH = 0  # a parallelogram that never reads a texel outside the rectangle that its UVs span
TRIANGLE = 1  # its fourth corner repeats the third, and its texture wraps as its paint says
REPEATED = 2  # a parallelogram on which the whole texture repeats

NO_CLIP = -1
# A pixel's centre that is exactly on an edge, of a piece or a texel, counts as this far right and down. It is
# less than the 1/256 pixel to which corners are rounded.
HAIR_X, HAIR_Y = 1 / 512, 1 / 1024

# Corners are in the picture's pixels, Y down, in the order of a strip: a parallelogram's fourth is opposite
# its first. UVs are in texels and belong to the first three corners. `color` is sRGB and straight alpha as
# bytes, red lowest, and multiplies the texel. `paint` and `clip` are places in the lists beside the pieces.
PIECE = np.dtype(
    [
        ("corners", np.float32, (4, 2)),
        ("uvs", np.float32, (3, 2)),
        ("color", np.uint32),
        ("paint", np.int32),
        ("clip", np.int32),
        ("form", np.int32),
    ],
    align=True,
)

# A parallelogram, with corners as a piece has them. A pixel is drawn if its centre is in this and in the
# `parent`, which is an earlier clip or NO_CLIP.
CLIP = np.dtype([("corners", np.float32, (4, 2)), ("parent", np.int32)], align=True)

# A piece in its node's own space. In an animation, `end` is the time at which this part gives way.
PART = np.dtype(
    [
        ("corners", np.float64, (4, 2)),
        ("end", np.float64),
        ("uvs", np.float32, (3, 2)),
        ("paint", np.int32),
        ("form", np.int16),
        ("keeps_color", np.bool_),  # of its node's own colour, only the alpha multiplies it
    ],
    align=True,
)

Pieces: TypeAlias = Annotated[NDArray[np.void], array_type(PIECE)]
Parts: TypeAlias = Annotated[NDArray[np.void], array_type(PART)]
