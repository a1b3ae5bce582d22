"""The cells of a tile layer."""

import copy
import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels import tile_pieces
from sightcull._kernels.compiler import load
from sightcull._kernels.piece_layout import PART, PIECE
from sightcull._kernels.tile_layout import SCAN, SHIFT, SIDE
from sightcull.assets.figure import Figure, Matrix, Rect, paint_of
from sightcull.assets.texture import Filter
from sightcull.assets.tiles.cells import ALL_BITS, FIRST, LAST, checked_cell
from sightcull.assets.tiles.chunks import Chunks
from sightcull.assets.tiles.layout import Layout
from sightcull.assets.tiles.palette import NOWHERE, Palette, union
from sightcull.assets.tiles.tileset import Tileset
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks

_NO_PARTS = np.zeros(0, PART)
_NO_PIECES = np.zeros(0, PIECE)
_EVERYWHERE = (-math.inf, -math.inf, math.inf, math.inf)
# Bulk work goes by blocks of this many cells a side, so that its temporary arrays stay in the cache.
_BLOCK = 256


def load_kernels() -> None:
    """Only `TileGrid.pieces` needs them."""
    load(tile_pieces)


class TileGrid:
    """An `Expanse` of cells, addressed by column and row. A write that is refused changes nothing."""

    __slots__ = ("_chunks", "_palette", "_rect", "_used", "filter", "layout", "shared")

    def __init__(self, tileset: Tileset, layout: Layout, *, filter: Filter | None = None) -> None:
        self.layout, self.filter = layout, filter
        self.shared = False  # if so, whoever wants to change it makes a copy
        self._palette = Palette(tileset, hexagonal=layout.orientation == "hexagonal")
        self._chunks = Chunks()
        self._rect = NOWHERE
        self._used: tuple[int, int, int, int] | None = None

    @property
    def tileset(self) -> Tileset:
        return self._palette.tileset

    @property
    def count(self) -> int:
        """The cells that are not empty."""
        return self._chunks.filled

    @property
    def rect(self) -> Rect:
        """What holds all tiles. Finding a smaller one would take a search, so it grows until all are gone."""
        return (0.0, 0.0, 0.0, 0.0) if self._rect == NOWHERE else self._rect

    def share(self) -> None:
        self.shared = True

    def copy(self) -> Self:
        other = copy.copy(self)
        other._palette, other._chunks, other.shared = self._palette.copy(), self._chunks.copy(), False
        return other

    def with_tileset(self, tileset: Tileset) -> Self:
        """A new grid of the same cells, all of which the other tileset must have."""
        other = type(self)(tileset, self.layout, filter=self.filter)
        other._chunks = self._chunks.copy()
        pool, steps = other._chunks.pool, np.arange(SIDE)
        in_use, renamed = np.unique(pool), np.zeros(len(self._palette.cells), np.int32)
        renamed[in_use] = other._palette.kinds_of(self._palette.cells[in_use].tolist())
        for slot, place, line in zip(other._chunks.slots, *other._chunks.corners(), strict=True):
            pool[slot] = renamed[pool[slot]]
            other._cover(pool[slot], place + steps, line + steps[:, None])
        return other

    def get(self, column: int, row: int) -> int:
        kind = self._chunks.get(*self.layout.to_line(*checked_cell(column, row)))
        cell: int = self._palette.cells.item(kind)
        return cell

    def set(self, column: int, row: int, cell: int) -> bool:
        """Write one cell, and tell whether that changed the figure."""
        place, line = self.layout.to_line(*checked_cell(column, row))
        before = self._rect, len(self._palette.textures)
        kind = self._palette.kind(checks.integer(cell, "the tile", low=0, high=ALL_BITS))
        if bool(self._chunks.set(place, line, kind)) != bool(kind):
            self._used = None
        if kind:
            x, y = self.layout.anchor(place, line)
            left, top, right, bottom = self._palette.rects[kind]
            self._rect = union(self._rect, (x + left, y + top, x + right, y + bottom))
        elif not self.count:
            self._rect = NOWHERE
        return before != (self._rect, len(self._palette.textures))

    def read(self, column: int, row: int, columns: int, rows: int) -> NDArray[np.uint32]:
        """A new array of shape (rows, columns)."""
        columns, rows = checks.integer(columns, "the width", low=0), checks.integer(rows, "the height", low=0)
        column, row = _checked_corner(column, row, columns, rows)
        try:
            cells = np.empty((rows, columns), np.uint32)
        except (MemoryError, ValueError):
            raise BadValueError(f"{columns}x{rows} cells do not fit in memory: read a part") from None
        for part, places, lines in self._blocks(column, row, columns, rows):
            _, block, where = self._fetch(places, lines)
            cells[part] = self._palette.cells.take(block.take(where))
        return cells

    def write(self, column: int, row: int, cells: ArrayLike) -> None:
        """Replace the rectangle that starts at a cell by rows of cells. Zeros erase."""
        values = _checked_cells(cells)
        rows, columns = values.shape
        column, row = _checked_corner(column, row, columns, rows)
        different = np.unique(values)
        kinds_of_different = self._palette.kinds_of(different.tolist())
        self._used = None
        for part, places, lines in self._blocks(column, row, columns, rows):
            kinds = kinds_of_different.take(np.searchsorted(different, values[part]))
            start, block, where = self._fetch(places, lines)
            block.put(where, kinds)
            self._chunks.write(*start, block)
            self._cover(kinds, places, lines)
        if not self.count:
            self._rect = NOWHERE

    def used(self) -> tuple[int, int, int, int]:
        """The column, row, width and height of the least rectangle that holds all cells in use."""
        if not self.count:
            return 0, 0, 0, 0
        if self._used is None:
            left, right, top, bottom = (sign * self._least(axis, sign) for axis in (0, 1) for sign in (1, -1))
            self._used = left, top, right - left + 1, bottom - top + 1
        return self._used

    def figure(self) -> Figure:
        paints = tuple(paint_of(texture, self.filter) for texture in self._palette.textures)
        return Figure(self.rect, _NO_PARTS, paints)

    def pieces(self, matrix: Matrix, region: Rect | None, clock: float) -> NDArray[np.void]:
        """See `Expanse`. A matrix that has overflowed puts no tile anywhere."""
        chunks, palette, layout = self._chunks, self._palette, self.layout
        if self._rect == NOWHERE or not all(map(math.isfinite, matrix)):
            return np.empty(0, PIECE)
        lattice = (layout.left, layout.top + layout.box[1], layout.shift, *layout.pitch, layout.parity)
        view = (matrix, region or _EVERYWHERE, palette.reach, self._rect)
        scan = np.array([(*view, *lattice, layout.leftward, layout.upward, clock)], SCAN)
        cells = scan, chunks.keys[: len(chunks)], chunks.slots, chunks.pool, palette.kinds, palette.parts
        pieces = np.empty(tile_pieces.place_tiles(*cells, _NO_PIECES), PIECE)
        return pieces[: tile_pieces.place_tiles(*cells, pieces)] if len(pieces) else pieces

    def _blocks(self, column: int, row: int, columns: int, rows: int) -> Iterator[tuple[Any, Any, Any]]:
        """Slices that divide a rectangle, with the places and the lines of the cells in each."""
        for top in range(0, rows if columns else 0, _BLOCK):
            ys = np.arange(row + top, row + min(top + _BLOCK, rows))[:, None]
            for left in range(0, columns, _BLOCK):
                xs = np.arange(column + left, column + min(left + _BLOCK, columns))
                yield np.s_[top : top + _BLOCK, left : left + _BLOCK], *self.layout.to_line(xs, ys)

    def _fetch(self, places: Any, lines: Any) -> tuple[tuple[int, int], NDArray[np.int32], Any]:
        """The first of the chunks around some cells, a copy of them all, and where the cells are in it."""
        left, right, top, bottom = (
            int(end) >> SHIFT for end in (places.min(), places.max(), lines.min(), lines.max())
        )
        block = self._chunks.read(left, top, right - left + 1, bottom - top + 1)
        return (left, top), block, (lines - top * SIDE) * block.shape[1] + (places - left * SIDE)

    def _cover(self, kinds: NDArray[np.int32], places: Any, lines: Any) -> None:
        x, y = self.layout.anchor(places, lines)
        rects = self._palette.kinds["rect"]
        left, top, right, bottom = (rects[:, side][kinds] + at for side, at in enumerate((x, y, x, y)))
        rect = float(left.min()), float(top.min()), float(right.max()), float(bottom.max())
        self._rect = union(self._rect, rect)

    def _least(self, axis: int, sign: int) -> int:
        """The least column or row in use, each multiplied by `sign`. It reads only the outermost chunks."""
        starts = sign * self.layout.from_line(*self._chunks.corners())[axis]
        steps = np.arange(SIDE)
        within = sign * (
            self.layout.from_line(steps, steps[:, None])[axis] - self.layout.from_line(0, 0)[axis]
        )
        outer = np.flatnonzero(starts <= starts.min() + np.ptp(within))
        filled = self._chunks.pool[self._chunks.slots[outer]] != 0
        return int((starts[outer] + np.where(filled, within, within.max()).min(axis=(1, 2))).min())


def _checked_corner(column: int, row: int, columns: int, rows: int) -> tuple[int, int]:
    return (
        checks.integer(column, "the first column", low=FIRST, high=LAST - max(columns - 1, 0)),
        checks.integer(row, "the first row", low=FIRST, high=LAST - max(rows - 1, 0)),
    )


def _checked_cells(cells: ArrayLike) -> NDArray[np.uint32]:
    values = checks.shaped_array(cells, "cells", (None, None))
    if values.size and values.dtype.kind == "f":
        raise BadTypeError(f"cells must hold integers, not {values.dtype}")
    if values.size and not 0 <= int(values.min()) <= int(values.max()) <= ALL_BITS:
        wrong = values.min() if values.min() < 0 else values.max()
        raise BadValueError(f"cells must be between 0 and {ALL_BITS}, not {wrong}")
    return values.astype(np.uint32, copy=False)
