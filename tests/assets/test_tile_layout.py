import numpy as np
import pytest
from assets.tile_oracle import LAYOUTS, outline

from sightcull.assets.tiles.layout import Layout
from sightcull.errors import BadValueError

every_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


@every_layout
def test_a_point_is_in_the_outline_of_its_cell(layout):
    rng = np.random.default_rng(1)
    for point in [*rng.uniform(-60, 60, (200, 2)), *rng.integers(-30, 30, (100, 2))]:
        corners = outline(layout, *layout.cell_at(*point.tolist()))
        edges, spokes = np.roll(corners, -1, axis=0) - corners, point - corners
        assert (edges[:, 0] * spokes[:, 1] - edges[:, 1] * spokes[:, 0] >= 0).all()


@every_layout
def test_cells_survive_the_trip_to_a_point_or_a_line_and_back(layout):
    rng = np.random.default_rng(2)
    for cell in map(
        tuple, (rng.integers(-(2**31), 2**31, (100, 2)) >> rng.integers(0, 32, (100, 1))).tolist()
    ):
        assert layout.center(*cell) == tuple(outline(layout, *cell).mean(axis=0))
        assert layout.cell_at(*layout.center(*cell)) == cell
        assert layout.from_line(*layout.to_line(*cell)) == cell


@every_layout
def test_a_blocks_rect_is_that_of_its_cells(layout):
    rng = np.random.default_rng(3)
    for _ in range(20):
        (column, row), (columns, rows) = rng.integers(-9, 9, 2).tolist(), rng.integers(1, 7, 2).tolist()
        corners = np.concatenate([outline(layout, column + x, row + y) for x, y in np.ndindex(columns, rows)])
        assert layout.rect(column, row, columns, rows) == (*corners.min(axis=0), *corners.max(axis=0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"orientation": "round"}, "orientation must be one of"),
        ({"render_order": "down"}, "render_order must be one of"),
        ({"stagger_axis": "z"}, "stagger_axis must be one of"),
        ({"stagger_index": 1}, "stagger_index must be one of"),
        ({"hex_side": -1}, "hex_side must be"),
        ({"orientation": "staggered", "cell_size": (1, 8)}, "at least 2x2"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(BadValueError, match=message):
        Layout(**{"cell_size": (8, 8), **options})
