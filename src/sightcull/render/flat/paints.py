"""The paints of a list as a table, with their images on the GPU."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import PaintVersion
from sightcull.assets.texture import Sampling
from sightcull.render.flat.outlines import Ints
from sightcull.render.flat.sheets import Sheet
from sightcull.render.images import ImageCopy, Images, ImageUse

NO_SHEET = -1
CLAMP, REPEAT, MIRROR = range(3)
NO_MIPMAPS, NEAREST, LINEAR = range(3)

_WRAPS = {"clamp": CLAMP, "repeat": REPEAT, "mirror": MIRROR}
_FILTERS = {None: NO_MIPMAPS, "nearest": NEAREST, "linear": LINEAR}
_USES = [ImageUse(srgb=False, premultiplied=False, mipmaps=mipmaps, flat=True) for mipmaps in (False, True)]
_PLAIN = (0, 0, 1, 1, 1, 1, CLAMP, CLAMP, NEAREST, NEAREST, NO_MIPMAPS, NO_SHEET)


class PaintColumns(NamedTuple):
    """A column for each piece, or one for all. The first four have a row for U and one for V."""

    corner: Ints  # of the image in its sheet
    size: Ints  # there
    full_size: Ints  # before it was scaled down to fit the device
    wrap: Ints
    magnify: Ints
    minify: Ints
    between_mipmaps: Ints
    sheet: Ints


class Paints:
    def __init__(self, images: Images, paints: Sequence[PaintVersion], chosen: NDArray[np.integer]) -> None:
        """Upload the images of the `chosen` places in `paints`."""
        self.copies: dict[int, ImageCopy] = {}
        numbers: dict[Sheet, int] = {}
        rows = [_PLAIN] * len(paints)
        for place in np.flatnonzero(np.bincount(chosen)).tolist():
            image, version, sampling = paints[place]
            if image is not None and version is not None:
                copy = images.copy_of(image, version, _USES[sampling.between_mipmaps is not None])
                assert copy.cell is not None
                number = numbers.setdefault(copy.cell.sheet, len(numbers))
                rows[place] = (*copy.cell.corner, *copy.size, *version.size, *_codes(sampling), number)
                self.copies[place] = copy
        self.sheets = list(numbers)
        self._table = np.ascontiguousarray(np.array(rows, np.int32).T)

    def columns(self, places: NDArray[np.integer]) -> PaintColumns:
        table = self._table.take(places[:1] if places.min() == places.max() else places, axis=1)
        return PaintColumns(table[0:2], table[2:4], table[4:6], table[6:8], *table[8:])


@cache
def _codes(sampling: Sampling) -> tuple[int, int, int, int, int]:
    magnify, minify, between, wrap_u, wrap_v = sampling
    return _WRAPS[wrap_u], _WRAPS[wrap_v], _FILTERS[magnify], _FILTERS[minify], _FILTERS[between]
