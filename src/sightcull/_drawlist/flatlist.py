"""Everything that a 2D picture needs, as plain data that never changes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.insets import Inset
from sightcull._kernels.piece_layout import CLIP, HAIR_X, HAIR_Y, NO_CLIP, PATCH, PIECE, REPEATED, TRIANGLE
from sightcull.assets.image import Image, ImageVersion
from sightcull.assets.texture import Sampling

__all__ = [
    "CLIP",
    "HAIR_X",
    "HAIR_Y",
    "NO_CLIP",
    "PATCH",
    "PIECE",
    "REPEATED",
    "TRIANGLE",
    "FlatList",
    "PaintVersion",
]


class PaintVersion(NamedTuple):
    """A paint at one moment. With no image it is plain white."""

    image: Image | None
    version: ImageVersion | None
    sampling: Sampling


class FlatList(NamedTuple):
    """Pieces are drawn in order, each over the ones before, blended in sRGB as image editors do.

    A pixel is covered if its centre is, and a centre on an edge belongs to the piece right of or below it.
    """

    size: tuple[int, int]
    background: tuple[float, ...]  # sRGB and straight alpha; an overlay's is not drawn
    pieces: NDArray[np.void]  # of PIECE
    paints: tuple[PaintVersion, ...]
    clips: NDArray[np.void]  # of CLIP
    insets: tuple[Inset, ...] = ()
