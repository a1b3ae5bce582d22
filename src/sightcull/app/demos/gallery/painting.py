"""A scan's texture at any size. A smaller one is the average of a larger, so levels agree in colour."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sightcull.app.demos.gallery.patterns import MOST_GRAIN, MOST_INK, clouds, grain, motif
from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.geometry.color import rgba

FINEST, STRIPS = 4096, 32  # friezes are whole strips high

_PIXELS_AT_ONCE = 2**17
_STAINS_A_SIDE = 64
_GAMMA = 2.2


class Paint(NamedTuple):
    ground: str
    ink: str
    stain: str  # what the ground turns to where its tone is low
    grain: str
    friezes: tuple[tuple[str, int], ...]  # from the top, each motif and how many strips it fills
    staining: float
    seed: int

    def pixels(self, side: int) -> NDArray[np.uint8]:
        """A texel is looked up from two bytes: its ink, and its tone, which is grain plus stains."""
        shrink, table, stains = FINEST // side, self._table(), self._stains()
        pixels, specks = np.empty((side, side), np.uint32), grain(self.grain, shrink)
        rows = min(_PIXELS_AT_ONCE // side, side)
        tiles = [(motif(name, shrink), strips * side // STRIPS) for name, strips in self.friezes]
        for top in range(0, side, rows):
            stop_if_cancelled()
            first, last = (1 + row * _STAINS_A_SIDE / side for row in (top, top + rows))
            box = 1, first, 1 + _STAINS_A_SIDE, last
            codes = np.asarray(stains.resize((side, rows), Image.Resampling.BILINEAR, box)).astype(np.uint16)
            _add_tiled(codes, specks, top)
            start = -top
            for tile, height in tiles:
                if start < rows and start + height > 0:
                    _add_tiled(codes[max(start, 0) : start + height], tile, max(-start, 0))
                start += height
            table.take(codes, out=pixels[top : top + rows], mode="clip")
        return pixels.view(np.uint8).reshape(side, side, 4)

    def _stains(self) -> Image.Image:
        """With a border from the opposite sides, so that no seam shows."""
        noise = clouds(np.random.default_rng(self.seed), _STAINS_A_SIDE, 6, 24)
        tones = (255 - MOST_GRAIN) * (1 - self.staining * (0.5 + 0.3 * noise).clip(0, 1))
        wrapped = np.arange(-1, _STAINS_A_SIDE + 1) % _STAINS_A_SIDE
        return Image.fromarray(tones.astype(np.uint8)[wrapped][:, wrapped])

    def _table(self) -> NDArray[np.uint32]:
        """Light is linear in both bytes, which is why they can be averaged."""
        colors = [rgba(color, "color")[:3] for color in (self.ground, self.ink, self.stain)]
        ground, ink, stain = np.array(colors, np.float32)[..., None] ** _GAMMA
        tone = np.linspace(0, 1, 256, dtype=np.float32)
        share = np.linspace(0, 1, MOST_INK + 1, dtype=np.float32)[:, None, None]
        light = (1 - share) * (stain + (ground - stain) * tone) + share * ink * (0.3 + 0.7 * tone)
        table = np.full((MOST_INK + 1, 256, 4), 255, np.uint8)
        table[..., :3] = (255 * light ** (1 / _GAMMA) + 0.5).transpose(0, 2, 1)
        return table.view(np.uint32).ravel()


def _add_tiled(band: NDArray[np.uint16], tile: NDArray[np.uint8 | np.uint16], first_row: int) -> None:
    repeats = band.reshape(len(band), -1, len(tile))
    repeats += tile.take(np.arange(first_row, first_row + len(band)), axis=0, mode="wrap")[:, None]
