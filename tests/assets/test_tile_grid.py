"""Grids as stores of cells, against a dictionary."""

import subprocess
import sys

import numpy as np
import pytest
from assets.tile_oracle import LAYOUTS, MIXED, SHEET, TILES, TREE, as_dictionary, drawn, grid_of, random_cells

from sightcull.assets.tiles.cells import FIRST, FLIP_X, LAST
from sightcull.assets.tiles.grid import TileGrid
from sightcull.assets.tiles.tileset import Tileset
from sightcull.errors import BadTypeError, BadValueError

PLAIN = LAYOUTS["right-down"]
DISTINCT = ["right-down", "isometric", "staggered x odd", "hexagonal x even", "hexagonal y even"]
every_layout = pytest.mark.parametrize("layout", [*map(LAYOUTS.get, DISTINCT)], ids=DISTINCT)


@every_layout
def test_random_edits_match_a_dictionary(layout):
    rng = np.random.default_rng(4)
    grid, cells = TileGrid(MIXED, layout), {}
    for _ in range(80):
        centre = rng.choice([0, 0, FIRST + 40, LAST - 80, 10**6], 2)
        column, row = (centre + rng.integers(-40, 40, 2)).tolist()
        if rng.random() < 0.5:
            block = random_cells(rng, rng.integers(0, 40, 2), filled=rng.choice([0, 0, 0.01, 0.3]))
            grid.write(column, row, block)
            cells |= as_dictionary(block, column, row)
        else:
            if cells and rng.random() < 0.5:
                column, row = [*cells][np.argmax([*cells] @ rng.normal(size=2))]  # an outermost one
            cells[column, row] = random_cells(rng, ()).item()
            grid.set(column, row, cells[column, row])
        cells = {where: cell for where, cell in cells.items() if cell}
        column, row = min(column, LAST - 20), min(row, LAST - 30)
        expected = [[cells.get((column + x, row + y), 0) for x in range(20)] for y in range(30)]
        assert grid.read(column, row, 20, 30).tolist() == expected
        assert grid.count == len(cells)
        low, high = (extreme([*cells] or [(0, 0)], axis=0) for extreme in (np.min, np.max))
        assert grid.used() == (*low, *(high - low + bool(cells)))
        assert len(grid._chunks) == len({tuple(np.right_shift(layout.to_line(*cell), 5)) for cell in cells})
    assert all(grid.get(*where) == cell for where, cell in cells.items())


@every_layout
def test_a_block_larger_than_the_unit_of_work_reads_back(layout):
    cells = random_cells(np.random.default_rng(5), (300, 530))
    grid = TileGrid(MIXED, layout)
    grid.write(-271, -3, cells)
    np.testing.assert_array_equal(grid.read(-272, -4, 532, 302), np.pad(cells, 1))
    assert grid.get(258, 296) == cells[-1, -1]


@every_layout
def test_the_rect_is_that_of_all_frames_however_the_cells_came(layout):
    block = random_cells(np.random.default_rng(6), (5, 6))
    cells = as_dictionary(block, -3, 30)
    moments = [drawn(cells, layout, clock) for clock in (0, 0.3, 0.8, 1)]
    points = np.array([point for moment in moments for _, places in moment for point in places.values()])
    bulk = TileGrid(MIXED, layout)
    bulk.write(-3, 30, block)
    for grid in (bulk, grid_of(cells, layout), bulk.with_tileset(MIXED)):
        assert grid.figure().rect == pytest.approx((*points.min(axis=0), *points.max(axis=0)), abs=1e-4)


def test_memory_follows_the_chunks_in_use():
    grid = TileGrid(MIXED, PLAIN)
    places = np.random.default_rng(7).integers(FIRST, LAST, (200, 2)).tolist()
    for place in places:
        grid.set(*place, 1)
    assert len(grid._chunks.pool) < 400
    for place in places[1:]:
        grid.set(*place, 0)
    assert len(grid._chunks.pool) < 8
    assert grid.get(*places[0]) == 1
    grid.set(*places[0], 0)
    assert (grid.rect, grid.used(), grid.count) == ((0, 0, 0, 0), (0, 0, 0, 0), 0)


def test_the_figure_has_only_the_paints_in_use_and_set_tells_when_it_changes():
    grid = grid_of({(0, 0): 1, (5, 5): 1}, PLAIN)
    assert [paint.image for paint in grid.figure().paints] == [SHEET._image]
    assert [grid.set(2, 2, 1), grid.set(2, 2, 0), grid.set(6, 2, 1), grid.set(2, 2, 5000)] == [0, 0, 1, 1]
    assert [paint.image for paint in grid.figure().paints] == [SHEET._image, TREE._image]


def test_flips_of_no_tile_are_an_empty_cell():
    grid = grid_of({(0, 0): FLIP_X}, PLAIN)
    grid.write(1, 0, [[FLIP_X]])
    assert (grid.count, grid.read(0, 0, 2, 1).tolist()) == (0, [[0, 0]])


def test_copies_are_independent():
    grid = grid_of({(0, 0): 1}, PLAIN)
    other = grid.copy()
    other.set(0, 0, 70)
    grid.set(1, 0, 2)
    assert (grid.read(0, 0, 2, 1).tolist(), other.read(0, 0, 2, 1).tolist()) == ([[1, 2]], [[70, 0]])
    assert len(grid.figure().paints) == 1


def test_another_tileset_needs_only_the_tiles_still_in_use():
    grid = grid_of({(0, 0): 70, (1, 0): 1 | FLIP_X}, PLAIN)
    fewer = Tileset._of({1: TILES[70]}, (1, 1))
    with pytest.raises(BadValueError, match="no tile 70"):
        grid.with_tileset(fewer)
    grid.set(0, 0, 0)
    other = grid.with_tileset(fewer)
    assert (other.read(0, 0, 2, 1).tolist(), other.rect) == ([[0, 1 | FLIP_X]], (12, -82, 52, 8))


@pytest.mark.parametrize(
    ("edit", "error", "message"),
    [
        (lambda grid: grid.set(0, 0, 5), BadValueError, "no tile 5"),
        (lambda grid: grid.set(0, 0, -1), BadValueError, "the tile must be between"),
        (lambda grid: grid.set(0, 0, 1.0), BadTypeError, "the tile must be an integer"),
        (lambda grid: grid.set(0.5, 0, 70), BadTypeError, "the column must be an integer"),
        (lambda grid: grid.set(0, LAST + 1, 70), BadValueError, "the row must be between"),
        (lambda grid: grid.write(0, 0, [[70, 71]]), BadValueError, "no tile 71"),
        (lambda grid: grid.write(0, 0, [[70, -1]]), BadValueError, "not -1"),
        (lambda grid: grid.write(0, 0, [[70, 2**32]]), BadValueError, "not 4294967296"),
        (lambda grid: grid.write(0, 0, [[70.0]]), BadTypeError, "must hold integers"),
        (lambda grid: grid.write(0, 0, [70]), BadValueError, "must have shape"),
        (lambda grid: grid.write(LAST, 0, [[70, 70]]), BadValueError, "the first column"),
        (lambda grid: grid.read(0, 0, -1, 1), BadValueError, "the width"),
        (lambda grid: grid.read(FIRST, FIRST, 2**32, 2**32), BadValueError, "do not fit in memory"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, error, message):
    grid = grid_of({(0, 0): 1}, PLAIN)
    with pytest.raises(error, match=message):
        edit(grid)
    assert (grid.get(0, 0), grid.count, grid.rect, len(grid.figure().paints)) == (1, 1, (0, 0, 12, 8), 1)


def test_filling_a_grid_compiles_nothing():
    program = """
from sightcull._kernels.tile_pieces import place_tiles
from sightcull.assets.texture import Texture
from sightcull.assets.tiles.grid import Layout, TileGrid, Tileset
grid = TileGrid(Tileset(Texture([[0]]), tile_size=(1, 1)), Layout((1, 1)))
grid.write(0, 0, [[1, 1]])
print(grid.count, grid.used(), grid.figure().rect, place_tiles.signatures)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert result.stdout == "2 (0, 0, 2, 1) (0.0, 0.0, 2.0, 1.0) []\n"
