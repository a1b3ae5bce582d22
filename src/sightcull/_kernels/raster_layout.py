"""What the rasteriser is told about images and clips."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type
from sightcull._kernels.piece_layout import CLIP, PIECE

NONE, NEAREST, LINEAR = range(3)
CLAMP, REPEAT, MIRROR = range(3)

# Texels are words as `raster_colors.py` has them. Each mipmap level follows the one before, and after the
# last there is room for a vector. A paint with no `length` is plain white.
PAINT = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("address", "length", "width", "height", "translucent"),
            *("magnify", "minify", "between_mipmaps", "wrap_u", "wrap_v"),
        )
    ]
)

# The pixels that a clip and its ancestors may let through, and whether they let through all of them.
WINDOW = np.dtype([("box", np.int64, 4), ("is_exact", np.bool_)], align=True)

Words: TypeAlias = Annotated[NDArray[np.uint32], array_type(np.uint32)]
PixelsIn: TypeAlias = Annotated[NDArray[np.uint8], array_type(np.uint8, 3, read_only=True)]
PaintsIn: TypeAlias = Annotated[NDArray[np.void], array_type(PAINT, read_only=True)]
PiecesIn: TypeAlias = Annotated[NDArray[np.void], array_type(PIECE, read_only=True)]
ClipsIn: TypeAlias = Annotated[NDArray[np.void], array_type(CLIP, read_only=True)]
Windows: TypeAlias = Annotated[NDArray[np.void], array_type(WINDOW)]
