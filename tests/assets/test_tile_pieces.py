"""What grids draw: all of it against Tiled's rules, and a region against all of it."""

import math

import numpy as np
import pytest
from assets.tile_oracle import LAYOUTS, MIXED, SHEET, as_dictionary, drawn, grid_of, random_cells

from sightcull._kernels import tile_pieces
from sightcull.assets.tiles.cells import FIRST, LAST
from sightcull.assets.tiles.grid import TileGrid, load_kernels
from sightcull.assets.tiles.layout import Layout
from sightcull.assets.tiles.tileset import Tile, Tileset

IDENTITY = (1, 0, 0, 0, 1, 0)
every_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


@pytest.fixture(autouse=True)
def kernels():
    load_kernels()


def random_matrix(rng, centre=(0, 0)):
    """It takes `centre` to near the origin: upright, turned, sheared, mirrored or singular."""
    angle = rng.choice([0, math.pi / 2, math.pi, rng.uniform(0, 7)])
    cos, sin = math.cos(angle), math.sin(angle)
    linear = [
        np.array([(cos, -sin), (sin, cos)]) * rng.choice([-1, 1, 2], 2),
        np.array([(cos, -sin), (sin, cos)]) * 10 ** rng.uniform(-3, 7),
        rng.normal(size=(2, 2)),
        np.outer(rng.normal(size=2), rng.normal(size=2)),
        rng.integers(-1, 2, (2, 2)) * rng.choice([1, 1, 5e-324, 1e-170, 0.4], (2, 2)),
    ][rng.integers(5)]
    return tuple(np.column_stack([linear, rng.integers(-20, 20, 2) - linear @ centre]).ravel().tolist())


@every_layout
def test_tiles_are_placed_flipped_animated_and_ordered_as_in_tiled(layout):
    rng = np.random.default_rng(8)
    cells = as_dictionary(random_cells(rng, (70, 70), filled=0.01), -35, -35)
    cells |= as_dictionary(random_cells(rng, (6, 6)), -3, -3)
    grid = grid_of(cells, layout)
    paints = grid.figure().paints
    for clock, matrix in ((0, IDENTITY), (0.25, (2, 1, 5, -1, 0.5, 7)), (0.8, IDENTITY), (1e6, IDENTITY)):
        rows = np.reshape(matrix, (2, 3))
        pieces = grid.pieces(matrix, None, clock)
        for piece, (texture, places) in zip(pieces, drawn(cells, layout, clock), strict=True):
            first, second, third = piece["uvs"]
            expected = [places[tuple(uv.tolist())] for uv in (first, second, third, second + third - first)]
            assert abs(piece["corners"] - (expected @ rows[:, :2].T + rows[:, 2])).max() < 1e-3
            assert paints[piece["paint"]].image is texture._image


def touching(pieces, region):
    """Which pieces no line separates from a region."""
    corners = pieces["corners"].astype(float)
    box = np.array([(x, y) for x in region[::2] for y in region[1::2]])
    result = ((corners.max(axis=1) >= region[:2]) & (corners.min(axis=1) <= region[2:])).all(axis=1)
    for edge in (corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]):
        normal = edge[:, ::-1] * (1, -1)
        own, other = np.einsum("nka,na->nk", corners, normal), normal @ box.T
        result &= (own.max(axis=1) >= other.min(axis=1)) & (own.min(axis=1) <= other.max(axis=1))
    return result


@every_layout
@pytest.mark.parametrize("numbers", [(1,), (1, 2, 3, 9, 70)], ids=["snug", "oversized"])
def test_a_region_gets_the_very_pieces_that_touch_it_in_the_same_order(layout, numbers):
    rng = np.random.default_rng(9)
    grid, starts, shown = TileGrid(MIXED, layout), [(-20, -20), (LAST - 39, FIRST), (-5000, 7)], 0
    for start in starts:
        grid.write(*start, random_cells(rng, (40, 40), filled=0.3, numbers=numbers))
    for _ in range(40):
        cell = (starts[rng.integers(3)] + rng.integers(0, 40, 2)).tolist()
        matrix, clock = random_matrix(rng, layout.center(*cell)), rng.uniform(0, 5)
        corner = rng.integers(-60, 20, 2)
        region = tuple(np.r_[corner, corner + rng.integers(0, 120, 2)].tolist())
        everything, seen = grid.pieces(matrix, None, clock), grid.pieces(matrix, region, clock)
        rest = iter(everything.view("V72").tolist())
        assert all(piece in rest for piece in seen.view("V72").tolist())
        np.testing.assert_array_equal(seen[touching(seen, region)], everything[touching(everything, region)])
        shown += len(seen) > 0
    assert shown > 20


@every_layout
def test_the_cells_visited_are_those_in_view(layout, monkeypatch):
    grid = TileGrid(MIXED, layout)
    grid.write(-150, -150, np.ones((300, 300), int))
    counts, place_tiles = [], tile_pieces.place_tiles
    monkeypatch.setattr(
        tile_pieces, "place_tiles", lambda *given: counts.append(n := place_tiles(*given)) or n
    )
    for matrix in (IDENTITY, (0.7, -0.7, 0, 0.7, 0.7, 0), (0, -3, 0, -1, 0, 0), (1, 1, 0, 1, 1, 0)):
        corners = grid.pieces(matrix, None, 0)["corners"]
        near = ((corners.max(axis=1) >= -0.1) & (corners.min(axis=1) <= (400.1, 10.1))).all(axis=1).sum()
        counts.clear()
        assert 0 < len(grid.pieces(matrix, (0, 0, 400, 10), 0)) <= counts[0] <= near < 5000


def test_a_view_of_the_whole_plane_visits_only_the_chunks_in_use():
    grid = grid_of({(x, y): 1 for x in (FIRST, 0, LAST) for y in (FIRST, 0, LAST)}, LAYOUTS["isometric"])
    assert len(grid.pieces((1e-9, 0, 0, 0, 1e-9, 0), (-100, -100, 100, 100), 0)) == 9
    assert len(grid.pieces((0, 0, 5, 0, 0, 5), (0, 0, 10, 10), 0)) == 9
    assert len(grid.pieces((0, 0, 50, 0, 0, 5), (0, 0, 10, 10), 0)) == 0


@pytest.mark.parametrize("start", [0, 10**9])
def test_neighbours_share_their_corners_to_the_last_bit(start):
    rng = np.random.default_rng(10)
    scaled = Tile(SHEET, (0, 0, 7, 11), offset=(1, 2), size=(13, 13))
    grid = TileGrid(Tileset._of({1: scaled}, (13, 13)), Layout((13, 13)))
    grid.write(start - 20, start - 20, random_cells(rng, (40, 40), filled=1, numbers=(1,)))
    for _ in range(30):
        corners = grid.pieces(random_matrix(rng, (13 * start,) * 2), None, 0)["corners"].reshape(40, 40, 4, 2)
        np.testing.assert_array_equal(corners[:, :-1, [1, 3]], corners[:, 1:, [0, 2]])
        np.testing.assert_array_equal(corners[:-1, :, 2:], corners[1:, :, :2])


def test_distant_cells_are_drawn_on_the_very_pixels_that_near_ones_are():
    near, far = (grid_of({(start, start): 70}, LAYOUTS["right-down"]) for start in (0, LAST))
    shifted = far.pieces((1, 0, 0.25 - 12 * LAST, 0, 1, -8 * LAST), (0, 0, 9, 9), 0)
    assert shifted.tobytes() == near.pieces((1, 0, 0.25, 0, 1, 0), None, 0).tobytes() != b""


@pytest.mark.parametrize("region", [None, (0, 0, 9, 9)])
def test_nothing_is_drawn_of_blank_tiles_or_under_a_matrix_that_overflowed(region):
    layout = LAYOUTS["right-down"]
    assert len(grid_of({}, layout).pieces(IDENTITY, region, 0)) == 0
    assert len(grid_of({(0, 0): 9}, layout).pieces(IDENTITY, region, 0)) == 0
    assert len(grid_of({(0, 0): 1}, layout).pieces((math.inf, 0, 0, 0, math.nan, 0), region, 0)) == 0
