"""The smaller levels of 2D images, brought up to date only when a piece is about to read them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sightcull.render.device import Gpu
from sightcull.render.flat.sheets import Sheet
from sightcull.render.images import ImageCopy
from sightcull.render.mipmaps import draw_levels
from sightcull.render.uploader import Uploader


def freshen_mipmaps(gpu: Gpu, uploader: Uploader, copies: Iterable[ImageCopy]) -> None:
    """One draw call for each level of a sheet, however many images and regions there are."""
    stale = [copy for copy in dict.fromkeys(copies) if copy.stale]
    rows: dict[Sheet, list[tuple[int, ...]]] = {}
    for copy in stale:
        assert copy.cell is not None
        rows.setdefault(copy.cell.sheet, []).extend((*copy.corner, *copy.size, *each) for each in copy.stale)
    for sheet, regions in rows.items():
        levels = list(_blocks(np.array(regions, np.int32)))
        if levels:
            blocks = uploader.new_buffer(np.concatenate(levels), "VERTEX")
            stops = np.cumsum([len(level) for level in levels]).tolist()
            ranges = map(range, [0, *stops], stops)
            draw_levels(gpu, gpu.programs.flat_mipmap(), sheet.texture, blocks, ranges)
    for copy in stale:
        copy.stale = []


def _blocks(regions: NDArray[np.int32]) -> Iterable[NDArray[np.int32]]:
    """For each level, the `Block`s of flat_mipmap.wgsl."""
    for level in range(1, int(regions[:, 2:4].max()).bit_length()):
        regions = regions[regions[:, 2:4].max(axis=1) >> level > 0]
        corner, size, place, extent = np.split(regions, 4, axis=1)
        last = np.maximum(size >> level, 1) - 1
        first, final = np.minimum(place >> level, last), np.minimum((place + extent - 1) >> level, last)
        end_above = (corner >> level - 1) + np.maximum(size >> level - 1, 1)
        yield np.hstack([*((corner >> level) + each for each in (first, final + 1, last)), end_above])
