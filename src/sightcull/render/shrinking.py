"""Images that are larger than the device allows, scaled down whole or a part at a time."""

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.patchwork import Region
from sightcull.geometry.color import to_linear, to_srgb

_PIXELS_AT_ONCE = 1 << 17  # which bounds the memory


class Shrinker:
    """Each side that is above `limit` is divided by a whole number. A texel is the mean of its own pixels.

    `by_alpha` weights straight colour by its alpha.
    """

    def __init__(self, size: tuple[int, int], limit: int, *, srgb: bool, by_alpha: bool) -> None:
        self._columns, self._rows = (
            np.linspace(0, side, -(-side // -(-side // limit)) + 1).round().astype(int) for side in size
        )
        self.size = len(self._columns) - 1, len(self._rows) - 1
        self._srgb, self._by_alpha = srgb, by_alpha

    def texels_of(self, pixels: Region) -> Region:
        """Those that any of these pixels go into."""
        left, right = self._columns.searchsorted([pixels.x + 1, pixels.x + pixels.width]).tolist()
        top, bottom = self._rows.searchsorted([pixels.y + 1, pixels.y + pixels.height]).tolist()
        return Region(left - 1, top - 1, right - left + 1, bottom - top + 1)

    def pixels_of(self, texels: Region) -> Region:
        left, right = self._columns[[texels.x, texels.x + texels.width]].tolist()
        top, bottom = self._rows[[texels.y, texels.y + texels.height]].tolist()
        return Region(left, top, right - left, bottom - top)

    def shrink(self, pixels: NDArray[np.uint8], texels: Region) -> NDArray[np.uint8]:
        """`pixels` are those of these texels."""
        x, y, width, height = texels
        columns = self._columns[x : x + width + 1] - self._columns[x]
        rows = self._rows[y : y + height + 1] - self._rows[y]
        small = np.empty((height, width, 4), np.uint8)
        band = max(_PIXELS_AT_ONCE * height // (pixels.shape[0] * pixels.shape[1]), 1)
        for top in range(0, height, band):
            edges = rows[top : top + band + 1]
            small[top : top + band] = self._means(pixels[edges[0] : edges[-1]], columns, edges - edges[0])
        return small

    def _means(
        self, pixels: NDArray[np.uint8], columns: NDArray[np.int64], rows: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        values = pixels / np.float32(255)
        if self._srgb:
            values[..., :3] = to_linear(np.arange(256, dtype=np.float32) / 255)[pixels[..., :3]]
        if self._by_alpha:
            values[..., :3] *= values[..., 3:]
        sums = np.add.reduceat(np.add.reduceat(values, rows[:-1]), columns[:-1], axis=1)
        means = sums / np.outer(np.diff(rows), np.diff(columns))[..., None]
        if self._by_alpha:
            means[..., :3] /= np.maximum(means[..., 3:], 1e-12)
        if self._srgb:
            means[..., :3] = to_srgb(means[..., :3])
        return np.asarray(np.rint(means * 255))
