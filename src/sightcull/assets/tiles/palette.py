"""The different cells of one grid, each with its flips worked out, ready to be drawn."""

import copy
import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import with_room
from sightcull._kernels.piece_layout import PART, PATCH
from sightcull._kernels.tile_layout import BLANK, KIND
from sightcull.assets.figure import Rect
from sightcull.assets.texture import Texture
from sightcull.assets.tiles.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, NUMBER, TURN_60, TURN_120
from sightcull.assets.tiles.tileset import Tile, Tileset

Points = list[tuple[float, float]]

NOWHERE: Rect = (math.inf, math.inf, -math.inf, -math.inf)
_CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))
_SINE = math.sqrt(3) / 2
_TURNS = {TURN_60: (0.5, _SINE), TURN_120: (-0.5, _SINE), TURN_60 | TURN_120: (-1.0, 0.0)}


def union(one: Rect, other: Rect) -> Rect:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


class Palette:
    """A *kind* is a small number for one value of a cell, and kind 0 is the empty cell. None is ever dropped.

    Grids store kinds, so a frame neither searches among sparse tile numbers nor works out flips, and a tile
    that is not used costs nothing, however large it is. All places are measured from the cell's anchor.
    """

    def __init__(self, tileset: Tileset, *, hexagonal: bool) -> None:
        self.tileset, self._hexagonal = tileset, hexagonal
        self.cells = np.zeros(1, np.uint32)  # of each kind
        self.kinds: NDArray[np.void] = np.zeros(1, KIND)
        self.rects = [NOWHERE]  # what each kind covers, in all of its frames
        self.parts: NDArray[np.void] = np.zeros(0, PART)
        self.textures: dict[Texture, int] = {}  # to the `paint` of parts
        self.reach = NOWHERE  # what all kinds cover
        self._kind_of = {0: 0}
        self._part_count = 0
        self.kinds["rect"] = NOWHERE

    def copy(self) -> Self:
        other = copy.copy(self)
        other.cells, other.kinds, other.parts = self.cells.copy(), self.kinds.copy(), self.parts.copy()
        other.rects, other.textures = self.rects.copy(), self.textures.copy()
        other._kind_of = self._kind_of.copy()
        return other

    def kind(self, cell: int) -> int:
        """The kind of a cell, which is added if it is new. Flips of no tile are an empty cell."""
        kind = self._kind_of.get(cell if cell & NUMBER else 0)
        return self._add(cell) if kind is None else kind

    def kinds_of(self, cells: list[int]) -> NDArray[np.int32]:
        """If the tileset lacks one of them, none is added."""
        for cell in cells:
            if cell & NUMBER and cell not in self._kind_of:
                self.tileset._tile(cell & NUMBER)
        return np.array([self.kind(cell) for cell in cells], np.int32)

    def _add(self, cell: int) -> int:
        tile = self.tileset._tile(cell & NUMBER)
        frames = [(self.tileset._tile(number), seconds) for number, seconds in tile.frames] or [(tile, 0)]
        kind, first = len(self.rects), self._part_count
        self.parts = with_room(self.parts, first + len(frames))
        end, rect = 0.0, NOWHERE
        for at, (frame, seconds) in enumerate(frames, first):
            end += seconds or math.inf
            if frame.texture is None or min(frame.region[2:]) <= 0:
                self.parts[at] = (0, end, 0, BLANK, PATCH, False)
                continue
            corners, uvs = _posed(frame, tile.size or tile.region[2:], cell, self._hexagonal)
            paint = self.textures.setdefault(frame.texture, len(self.textures))
            self.parts[at] = (corners, end, uvs, paint, PATCH, False)
            xs, ys = zip(*corners, strict=True)
            rect = union(rect, (min(xs), min(ys), max(xs), max(ys)))
        self._part_count += len(frames)
        self.cells, self.kinds = with_room(self.cells, kind + 1), with_room(self.kinds, kind + 1)
        self.cells[kind], self.kinds[kind] = cell, (rect, first, self._part_count - 1)
        self.rects.append(rect)
        self.reach = union(self.reach, rect)
        self._kind_of[cell] = kind
        return kind


def _posed(tile: Tile, size: tuple[float, float], cell: int, hexagonal: bool) -> tuple[Points, Points]:
    """The corners and the UVs of a tile's picture, scaled to `size` and flipped as the cell says."""
    u, v, texels_x, texels_y = tile.region
    scale_x, scale_y = size[0] / texels_x, size[1] / texels_y
    if tile.keep_aspect:
        scale_x = scale_y = min(scale_x, scale_y)
    width, height = _tidy(texels_x * scale_x), _tidy(texels_y * scale_y)
    reads = [(x ^ bool(cell & FLIP_X), y ^ bool(cell & FLIP_Y)) for x, y in _CORNERS[:3]]
    if cell & FLIP_DIAGONAL and not hexagonal:
        reads = [(y, x) for x, y in reads]
        width, height, size = height, width, (size[1], size[0])
    spokes = [((x - 0.5) * width, (y - 0.5) * height) for x, y in _CORNERS]
    if hexagonal and cell & (TURN_60 | TURN_120):
        cos, sin = _TURNS[cell & (TURN_60 | TURN_120)]
        spokes = [(cos * x - sin * y, sin * x + cos * y) for x, y in spokes]
    middle_x = _tidy(tile.offset[0] * scale_x + size[0] / 2)
    middle_y = _tidy(tile.offset[1] * scale_y - size[1] / 2)
    corners = [(middle_x + x, middle_y + y) for x, y in spokes]
    return corners, [(u + x * texels_x, v + y * texels_y) for x, y in reads]


def _tidy(length: float) -> float:
    """Sums of these are exact, so a tile's right edge is the very number that is the next tile's left."""
    return length - math.remainder(length, 2**-20)
