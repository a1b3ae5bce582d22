"""A grid of tiles that is one node, however many cells it has."""

from typing import Any, Final, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.assets.texture import Filter, optional_filter
from sightcull.assets.tiles import cells as bits
from sightcull.assets.tiles.grid import TileGrid, load_kernels
from sightcull.assets.tiles.layout import Layout, Orientation, RenderOrder, StaggerAxis, StaggerIndex
from sightcull.assets.tiles.tileset import Tileset
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec2, VectorLike, vec2
from sightcull.scene.flat import placing
from sightcull.scene.flat.drawable import Drawable2D, Drawable2DOptions, content_of, refresh, set_content
from sightcull.scene.home import admit, label

Cell = tuple[int, int]
Region = tuple[int, int, int, int]


class TileLayer(Drawable2D):
    """Tiles of a `Tileset` on an endless grid. A frame costs the cells in view.

    `cells` is rows of tile numbers, which start at cell (0, 0). The options that lay cells out are Tiled's,
    and cannot change. A cell is named by `(column, row)`, and holds 0, or a tile's number with any flips.
    """

    __slots__ = ()

    FLIP_X: Final = bits.FLIP_X
    """The bit of a cell that mirrors its tile from left to right."""
    FLIP_Y: Final = bits.FLIP_Y
    """The bit that mirrors it from top to bottom."""
    FLIP_DIAGONAL: Final = bits.FLIP_DIAGONAL
    """The bit that swaps its X and Y, before the other flips."""
    TURN_60: Final = bits.TURN_60
    """In a hexagonal layer, the bit that turns it clockwise by 60 degrees, after the flips."""
    TURN_120: Final = bits.TURN_120
    """The same for 120 degrees."""
    TILE_MASK: Final = bits.NUMBER
    """The bits of a cell that are its tile's number."""

    def __init__(
        self,
        tileset: Tileset,
        cells: ArrayLike | None = None,
        *,
        cell_size: tuple[int, int] | int | None = None,
        orientation: Orientation = "orthogonal",
        render_order: RenderOrder = "right-down",
        stagger_axis: StaggerAxis = "y",
        stagger_index: StaggerIndex = "odd",
        hex_side: int | None = None,
        filter: Filter | None = None,
        **options: Unpack[Drawable2DOptions],
    ) -> None:
        checks.instance(tileset, "tileset", Tileset)
        layout = Layout(
            tileset.tile_size if cell_size is None else cell_size,
            orientation=orientation,
            render_order=render_order,
            stagger_axis=stagger_axis,
            stagger_index=stagger_index,
            hex_side=hex_side,
        )
        grid = TileGrid(tileset, layout, filter=optional_filter(filter))
        if cells is not None:
            grid.write(0, 0, cells)
        _begin(self, grid, options)

    @classmethod
    def _of(cls, grid: TileGrid, **options: Unpack[Drawable2DOptions]) -> Self:
        """A layer that takes over a grid. One that is to serve several layers must be told to `share`."""
        layer = cls.__new__(cls)
        _begin(layer, grid, options)
        return layer

    @property
    def tileset(self) -> Tileset:
        """Another one must have every tile in use. Setting it takes a pass over all cells."""
        return _grid(self).tileset

    @tileset.setter
    def tileset(self, value: Tileset) -> None:
        with _lock(self):
            set_content(self, _grid(self).with_tileset(checks.instance(value, "tileset", Tileset)))

    @property
    def filter(self) -> Filter | None:
        """One of a texture's filters, or None for each texture's own."""
        return _grid(self).filter

    @filter.setter
    def filter(self, value: Filter | None) -> None:
        with _lock(self):
            _own_grid(self).filter = optional_filter(value)
            refresh(self)

    @property
    def cell_size(self) -> tuple[int, int]:
        """In the layer's own space. It is the tileset's `tile_size` unless another was given."""
        return _grid(self).layout.cell_size

    @property
    def orientation(self) -> Orientation:
        """How the cells are laid out, as in Tiled."""
        return _grid(self).layout.orientation

    @property
    def render_order(self) -> RenderOrder:
        """The way in which an orthogonal layer's cells are drawn. Any other goes right and down."""
        return _grid(self).layout.render_order

    @property
    def stagger_axis(self) -> StaggerAxis:
        """With "y" every other row of a staggered or hexagonal layer is shifted, and with "x" a column."""
        return _grid(self).layout.stagger_axis

    @property
    def stagger_index(self) -> StaggerIndex:
        """Which rows or columns are shifted."""
        return _grid(self).layout.stagger_index

    @property
    def hex_side(self) -> int:
        """The length of a hexagon's sides that run along the stagger axis."""
        return _grid(self).layout.hex_side

    @property
    def tile_count(self) -> int:
        """The number of cells that are not empty."""
        return _grid(self).count

    @property
    def used_region(self) -> Region:
        """The first column and row, the width and the height of the least rectangle around all tiles."""
        with _lock(self):
            return _grid(self).used()

    def get_tile(self, cell: Cell) -> int:
        """The number of a cell's tile, without flips, or 0 if it is empty."""
        return TileLayer.get_cell(self, cell) & bits.NUMBER

    def get_cell(self, cell: Cell) -> int:
        """What a cell holds, flips included."""
        with _lock(self):
            return _grid(self).get(*_parts(cell, "cell", 2))

    def set_cell(self, cell: Cell, tile: int) -> None:
        """Put a tile in a cell, with any flips added by `|`. Tile 0 empties it."""
        column, row = _parts(cell, "cell", 2)
        with _lock(self):
            if _own_grid(self).set(column, row, tile):
                refresh(self)

    def get_cells(self, region: Region | None = None) -> NDArray[np.uint32]:
        """A new (height, width) array of a region's cells, flips included. None means `used_region`."""
        with _lock(self):
            grid = _grid(self)
            return grid.read(*(grid.used() if region is None else _parts(region, "region", 4)))

    def set_cells(self, cells: ArrayLike, *, at: Cell = (0, 0)) -> None:
        """Replace the rectangle that starts at a cell by rows of tiles. Zeros empty their cells."""
        column, row = _parts(at, "at", 2)
        with _lock(self):
            _own_grid(self).write(column, row, cells)
            refresh(self)

    def clear(self) -> None:
        """Empty every cell."""
        grid = _grid(self)
        set_content(self, TileGrid(grid.tileset, grid.layout, filter=grid.filter))

    def cell_at(self, point: VectorLike, *, local: bool = False) -> Cell:
        """The cell under a point of the world, or with `local` of the layer's own space."""
        x, y = vec2(point, "point")
        if not checks.flag(local, "local"):
            a, b, left, c, d, top, _ = placing.world_of(self)
            area, x, y = a * d - b * c, x - left, y - top
            if not 0 < abs(area) < np.inf:
                raise BadValueError(f"no cell of {label(self)} is at a point: its scale is zero or too large")
            x, y = vec2(((d * x - b * y) / area, (a * y - c * x) / area), "the point in the layer's space")
        return _grid(self).layout.cell_at(x, y)

    def cell_center(self, cell: Cell, *, local: bool = False) -> Vec2:
        """The middle of a cell in the world, or with `local` in the layer's own space."""
        x, y = _grid(self).layout.center(*bits.checked_cell(*_parts(cell, "cell", 2)))
        if checks.flag(local, "local"):
            return Vec2(x, y)
        a, b, left, c, d, top, _ = placing.world_of(self)
        return Vec2(a * x + b * y + left, c * x + d * y + top)


def _begin(layer: TileLayer, grid: TileGrid, options: Drawable2DOptions) -> None:
    load_kernels()
    set_content(layer, grid)
    super(TileLayer, layer).__init__(**options)


def _grid(layer: TileLayer) -> TileGrid:
    grid: TileGrid = content_of(layer)
    return grid


def _own_grid(layer: TileLayer) -> TileGrid:
    """The layer's grid, to be changed."""
    grid = _grid(layer)
    # Other groups go on reading the grid of the last barrier.
    if (admit(layer) and grid is _stored_grid(layer)) or grid.shared:
        set_content(layer, grid := grid.copy())
    return grid


def _stored_grid(layer: TileLayer) -> object:
    tree: Any = layer._sc_home
    return tree.stored_look(layer._sc_row).content


def _lock(layer: TileLayer) -> Any:
    """The scene's lock, if there is a scene. A cull on another thread reads the grid without the GIL."""
    return layer._sc_desk.lock


def _parts(value: Any, name: str, count: int) -> tuple[Any, ...]:
    return value if type(value) is tuple and len(value) == count else checks._items(value, name, (count,))
