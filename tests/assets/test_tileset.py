import numpy as np
import pytest
from assets.tile_oracle import MIXED, TILES

from sightcull.assets.texture import Texture
from sightcull.assets.tiles.cells import FLIP_X
from sightcull.assets.tiles.tileset import Tileset
from sightcull.errors import BadTypeError, BadValueError

TEXTURE = Texture(np.zeros((20, 31), np.uint8))


def test_tiles_are_numbered_in_reading_order_and_partial_ones_are_left_out():
    tileset = Tileset(TEXTURE, tile_size=(8, 6), margin=1, spacing=3)
    corners = {number: tileset._tile(number).region[:2] for number in tileset}
    assert corners == {1: (1, 1), 2: (12, 1), 3: (23, 1), 4: (1, 10), 5: (12, 10), 6: (23, 10)}
    assert (len(tileset), tileset.tile_size, repr(tileset)) == (6, (8, 6), "<Tileset of 6 tiles>")
    assert [tile in tileset for tile in (0, 1, np.uint32(6), 7, "1")] == [False, True, True, False, False]


def test_a_loaded_tileset_keeps_its_gaps():
    assert list(MIXED) == list(TILES)
    assert 5 not in MIXED


def test_properties_are_read_only_copies_that_ignore_flips():
    given = {"solid": True}
    tileset = Tileset(TEXTURE, tile_size=(8, 8), properties={2: given}, animations={2: [(1, 1)]})
    given["solid"] = False
    assert tileset.properties(2) == tileset.properties(2 | FLIP_X) == {"solid": True}
    assert tileset.properties(1) == tileset.properties(0) == {}
    assert tileset._tile(2).frames == ((1, 1),)
    with pytest.raises(TypeError):
        tileset.properties(2)["solid"] = False
    with pytest.raises(BadValueError, match="no tile 7"):
        tileset.properties(7)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"texture": None}, BadTypeError, "texture must be a Texture"),
        ({"tile_size": (0, 8)}, BadValueError, "width in tile_size"),
        ({"tile_size": 8.5}, BadTypeError, "tile_size must be 2 numbers"),
        ({"tile_size": (8, 21)}, BadValueError, "no tile of 8x21 fits"),
        ({"margin": 99}, BadValueError, "margin of 99"),
        ({"spacing": -1}, BadValueError, "spacing"),
        ({"offset": (0, np.nan)}, BadValueError, "offset must be finite"),
        ({"animations": [1]}, BadTypeError, "animations must be a mapping"),
        ({"animations": {7: [(1, 1)]}}, BadValueError, "a tile in animations must be between 1 and 6"),
        ({"animations": {1: [(0, 1)]}}, BadValueError, r"a tile in animations\[1\]"),
        ({"animations": {1: [(1, 0)]}}, BadValueError, "seconds .* greater than 0"),
        ({"animations": {1: [1, 2]}}, BadTypeError, r"\(tile, seconds\) pairs"),
        ({"animations": {1: []}}, BadValueError, "at least one frame"),
        ({"properties": {1: "solid"}}, BadTypeError, r"properties\[1\] must be a mapping"),
    ],
)
def test_bad_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        Tileset(**{"texture": TEXTURE, "tile_size": (8, 8), **options})


def test_a_tileset_that_no_map_gave_has_no_classes_or_collision_shapes():
    tiles = Tileset(Texture([[1.0, 0.0]]), tile_size=1)
    assert (tiles.class_name(2), tiles.collision(2)) == ("", ())
    with pytest.raises(ValueError, match="there is no tile 3"):
        tiles.collision(3)
