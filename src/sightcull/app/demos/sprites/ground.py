"""The island's heights and woods, and the tiles that show them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from sightcull.assets.texture import Texture
from sightcull.assets.tiles.tileset import Tileset
from sightcull.scene.flat.tile_layer import TileLayer

Floats = NDArray[np.float64]

_CELLS, _CELL = 512, 32
SIDE = _CELLS * _CELL
# Heights. The road follows one of them, so it never meets water.
SHORE, GRASS, ROAD, HILLS = -0.4, 0.6, 5.5, 10.0
_DEEPEST, _HIGHEST = -6, 15
SEA = "#2b7fb8"
# Each colour starts at a height. None starts at a whole number, where level ground would lie between two.
_BANDS = (
    (_DEEPEST, SEA),
    (-4.4, "#3593c6"),
    (-2.6, "#45abd3"),
    (-1.5, "#6cc8dc"),
    (SHORE - 0.25, "#dff6f4"),
    (SHORE, "#dcc58d"),
    (SHORE + 0.25, "#f0dea6"),
    (GRASS, "#a9cf6b"),
    (2.4, "#97c662"),
    (ROAD - 0.42, "#b3a86b"),
    (ROAD - 0.33, "#dcc493"),
    (ROAD + 0.33, "#b3a86b"),
    (ROAD + 0.42, "#8cbf5d"),
    (8.5, "#7bb357"),
    (11.5, "#68a253"),
    (14.3, "#5a944f"),
)


class Ground:
    """An island around the origin. Heights are whole numbers at the cells' corners, and even between them."""

    def __init__(self, random: np.random.Generator) -> None:
        steps = np.linspace(-1, 1, _CELLS + 1)
        from_middle = (steps**4 + steps[:, None] ** 4) ** 0.25
        heights = 7 + 5.5 * _waves(random, 34) - 40 * np.clip((from_middle - 0.84) / 0.16, 0, 1) ** 2
        self._heights = heights.round().clip(_DEEPEST, _HIGHEST)
        self._woods = _waves(random, 22)

    def height(self, places: Floats) -> Floats:
        return _between(self._heights, (places + SIDE / 2) / _CELL)

    def woods(self, places: Floats) -> Floats:
        """From about -2 in the open to 2 in the thick of a wood."""
        return _between(self._woods, (places + SIDE / 2) / _CELL)

    def layer(self, random: np.random.Generator) -> TileLayer:
        """It has a tile for each way in which four corners occur together."""
        levels, count = (self._heights - _DEEPEST).astype(np.int64), _HIGHEST - _DEEPEST + 1
        corners = levels[:-1, :-1], levels[:-1, 1:], levels[1:, :-1], levels[1:, 1:]
        kinds, cells = np.unique(np.ravel_multi_index(corners, (count,) * 4), return_inverse=True)
        side = int(np.ceil(np.sqrt(len(kinds))))
        heights = np.transpose(np.unravel_index(np.resize(kinds, side**2), (count,) * 4)) + _DEEPEST
        sheet = _tiles(heights, random).reshape(side, side, _CELL, _CELL, 3).swapaxes(1, 2)
        tileset = Tileset(Texture(sheet.reshape(side * _CELL, -1, 3)), tile_size=(_CELL, _CELL))
        return TileLayer(tileset, cells.reshape(_CELLS, -1) + 1, name="ground", position=(-SIDE / 2,) * 2)


def _waves(random: np.random.Generator, length: float) -> Floats:
    """A value for each corner, with a deviation of 1, from waves that are about `length` cells long."""
    turns = np.hypot(np.fft.fftfreq(_CELLS)[:, None], np.fft.rfftfreq(_CELLS)) * length
    waves = np.fft.irfft2(np.fft.rfft2(random.normal(size=(_CELLS, _CELLS))) * np.exp(-(turns**2)))
    return np.pad(waves / waves.std(), (0, 1), "wrap")


def _between(values: Floats, places: Floats) -> Floats:
    cells = places.astype(np.intp).clip(0, _CELLS - 1)
    (x, y), (right, down) = cells.T, (places - cells).T
    upper, lower = (values[row, x] * (1 - right) + values[row, x + 1] * right for row in (y, y + 1))
    return np.asarray(upper * (1 - down) + lower * down)


def _tiles(corners: NDArray[Any], random: np.random.Generator) -> NDArray[np.uint8]:
    """A picture for each row of four heights."""
    after = (np.arange(_CELL) + 0.5) / _CELL
    shares = np.array([1 - after, after])
    heights = corners @ np.einsum("ay,bx->abyx", shares, shares).reshape(4, -1)
    starts, colors = zip(*_BANDS, strict=True)
    # Each band fades into the next over about a pixel.
    stops = (np.array(starts)[:, None] + (-0.025, 0.025)).ravel()[1:]
    ramp = np.repeat([ImageColor.getrgb(color) for color in colors], 2, axis=0)[:-1]
    pixels = np.stack([np.interp(heights, stops, channel) for channel in ramp.T], axis=2)
    grain = np.kron(random.normal(0, 1.6, (_CELL // 2,) * 2), np.ones((2, 2))).ravel()
    return np.asarray((pixels + (grain * (heights > SHORE))[..., None]).round().clip(0, 255), np.uint8)
