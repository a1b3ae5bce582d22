"""Images in the form that the rasteriser reads, kept for as long as they are used."""

import struct
import weakref
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import PaintVersion
from sightcull._kernels import raster_layout as layout
from sightcull._kernels import raster_texels
from sightcull._kernels.raster_lanes import WIDTH
from sightcull.assets.image import Image, ImageVersion
from sightcull.assets.patchwork import Region
from sightcull.assets.texture import Sampling

_FILTERS = {None: layout.NONE, "nearest": layout.NEAREST, "linear": layout.LINEAR}
_WRAPS = {"clamp": layout.CLAMP, "repeat": layout.REPEAT, "mirror": layout.MIRROR}
_FIVE_FIELDS = struct.Struct("5q")  # a PAINT is five about the image, and then five about sampling
_PLAIN = bytes(layout.PAINT.itemsize)


class _Copy:
    """One version of an image. It must not refer to the image, which could then never die."""

    def __init__(self, version: ImageVersion, mipmaps: bool) -> None:
        width, height = self.size = version.size
        levels = range(max(width, height).bit_length() if mipmaps else 1)
        length = sum(max(width >> level, 1) * max(height >> level, 1) for level in levels)
        self.texels = np.zeros(length + WIDTH, np.uint32)
        self.mipmaps = mipmaps
        self.last_picture = -1
        self.write(version, [Region(0, 0, width, height)])

    def write(self, version: ImageVersion, regions: list[Region]) -> None:
        self.number = -1  # in case of an interruption
        for (x, y, width, height), pixels in zip(regions, version.read(regions), strict=True):
            raster_texels.write_texels(self.texels, self.size[0], pixels, x, y)
            if self.mipmaps:
                raster_texels.update_mipmaps(self.texels, *self.size, x, y, x + width, y + height)
        address = self.texels.ctypes.data
        self.fields = _FIVE_FIELDS.pack(address, len(self.texels), *self.size, version.translucent)
        self.number = version.number
        version.drop_decoded()


class Images:
    """A copy goes with its image, or sooner if those that are out of sight exceed `spare_bytes`."""

    def __init__(self, spare_bytes: int) -> None:
        self._spare_bytes = spare_bytes
        self._copies: weakref.WeakKeyDictionary[Image, _Copy] = weakref.WeakKeyDictionary()
        self._picture = 0
        self._bytes_added = 0

    def paints(self, paints: Sequence[PaintVersion]) -> tuple[NDArray[np.void], list[_Copy]]:
        """The PAINT records for a picture, and the copies to hold while their addresses are in use."""
        self._picture += 1
        records, held = [], []
        for image, version, sampling in paints:
            if image is None or version is None:
                records.append(_PLAIN)
                continue
            copy, mipmaps = self._copies.get(image), sampling.between_mipmaps is not None
            if copy is None or copy.number != version.number or mipmaps > copy.mipmaps:
                copy = self._copies[image] = self._renewed(copy, version, mipmaps)
            copy.last_picture = self._picture
            records.append(copy.fields + _sampling_fields(sampling))
            held.append(copy)
        if self._bytes_added > self._spare_bytes // 8:  # not at each new copy, because it sorts them all
            self._trim()
        return np.frombuffer(b"".join(records), layout.PAINT), held

    def _renewed(self, copy: _Copy | None, version: ImageVersion, mipmaps: bool) -> _Copy:
        # One picture can show two versions of an image, and then the first must stay as it is.
        if (
            copy
            and copy.size == version.size
            and copy.mipmaps >= mipmaps
            and copy.last_picture < self._picture
        ):
            changed = version.differences(copy.number)
            copy.write(version, [Region(0, 0, *copy.size)] if changed is None else changed)
            return copy
        copy = _Copy(version, mipmaps)
        self._bytes_added += copy.texels.nbytes
        return copy

    def _trim(self) -> None:
        self._bytes_added = spare = 0
        for image, copy in sorted(self._copies.items(), key=lambda item: -item[1].last_picture):
            if copy.last_picture < self._picture:
                spare += copy.texels.nbytes
                if spare > self._spare_bytes:
                    del self._copies[image]


@cache
def _sampling_fields(sampling: Sampling) -> bytes:
    filters = (_FILTERS[each] for each in (sampling.magnify, sampling.minify, sampling.between_mipmaps))
    return _FIVE_FIELDS.pack(*filters, _WRAPS[sampling.wrap_u], _WRAPS[sampling.wrap_v])
