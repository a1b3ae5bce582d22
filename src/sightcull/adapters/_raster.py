"""Drawing a 2D list into plain memory, with no GPU."""

import threading

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import FlatList
from sightcull._kernels import compiler, raster_pieces, raster_texels
from sightcull._kernels.raster_layout import WINDOW
from sightcull._kernels.raster_upright import SCRATCH
from sightcull.adapters._images import Images

# For textures that are alive but out of sight. One that is dropped takes about 5 ms a megapixel to come back.
SPARE_BYTES = 128 << 20

_images = Images(SPARE_BYTES)
_scratch = np.zeros(SCRATCH, np.int32)
_lock = threading.Lock()  # kernels release the GIL, and images are updated in place


def load() -> None:
    compiler.load(raster_pieces, raster_texels)


def rasterise(
    flat: FlatList,
    words: NDArray[np.uint32],
    stride: int,
    width: int,
    area: tuple[int, int, int, int],
    background: bool,
) -> None:
    """Draw on premultiplied ARGB rows that are `width` long, which is 8 or more, and `stride` apart.

    Only the pixels in `area` change: it is left, top, right and bottom, and must lie within the rows.
    """
    color = raster_pieces.NO_BACKGROUND
    if background:
        color = int.from_bytes(bytes([round(255 * channel) for channel in flat.background]), "little")
    windows = np.empty(len(flat.clips), WINDOW)
    with _lock:
        paints, _held = _images.paints(flat.paints)
        raster_pieces.draw_pieces(
            words, stride, width, *area, color, flat.pieces, paints, flat.clips, windows, _scratch
        )
