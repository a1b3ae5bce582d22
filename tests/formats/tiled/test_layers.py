import numpy as np
import pytest
from formats.tiled.workshop import DIAGONAL, FLIP_X, FLIP_Y, SHEET, layer, objects, png, tag, tile, tmj, tmx
from numpy.testing import assert_allclose, assert_array_equal

import sightcull as sc
from sightcull.scene.flat.tile_layer import TileLayer

CELLS = [[1, 2, 3], [4, 5, 6]]
IMAGE = tag("image", source="sheet.png")


def test_each_layer_is_one_node_in_file_order(load, scene):
    inner = tag("group", objects(name="b") + tag("imagelayer", IMAGE, name="c"), name="both", id=7)
    root = load(
        tmx(layer(CELLS, name="a"), inner, layer(CELLS, name="a"), backgroundcolor="#80ff0000"), "Cave.tmx"
    )
    assert (type(root), root.name, root.parent, root.position) == (sc.Node2D, "Cave", scene.root, (0, 0))
    assert [(each.name, type(each), each.parent.name) for each in root.find_all()] == [
        ("a", TileLayer, "Cave"),
        ("both", sc.Node2D, "Cave"),
        ("b", sc.Node2D, "both"),
        ("c", sc.Sprite, "both"),
        ("a", TileLayer, "Cave"),
    ]
    assert (root.map_rect, root.map_size, root.tile_size) == (((0, 0), (12, 8)), (3, 2), (4, 4))
    assert (root.background, root.find("both").tiled_id) == ((1, 0, 0, 128 / 255), 7)


def test_a_map_goes_below_the_parent_that_is_given(shop, scene):
    holder = scene.add(sc.Node2D(position=(5, 6)))
    assert scene.load(shop.save(tmx(layer(CELLS))), parent=holder).find("ground").world_position == (5, 6)


def test_a_failed_load_adds_nothing_and_a_warning_as_an_error_neither(shop, scene, load):
    with pytest.raises(sc.FormatError):
        load(tmx(layer(CELLS), objects(tag("object", x="far"))))
    with pytest.raises(sc.SightcullWarning, match='map.tmx: layer "ground": the blend mode "multiply"'):
        load(tmx(layer(CELLS, mode="multiply")))
    assert len(scene.root.find_all()) == 0


def test_flips(load, draw):
    load(tmx(layer([[1 | FLIP_X, 1 | FLIP_Y, 1 | DIAGONAL, 1 | DIAGONAL | FLIP_X]]), width=4))
    turns = tile(1)[:, ::-1], tile(1)[::-1], tile(1).swapaxes(0, 1), np.rot90(tile(1), -1)
    assert_array_equal(draw((16, 4)), np.hstack(turns))


def test_groups_pass_on_offset_tint_opacity_and_visibility(load, draw):
    shown = layer([[5]], offsetx=1, offsety=-2, tintcolor="#ff80ff", opacity=0.5)
    hidden = tag("group", layer(CELLS), visible=0)
    root = load(tmx(tag("group", shown + hidden, offsetx=2, offsety=2, tintcolor="#8000ffff")))
    picture = draw((12, 8))
    assert_allclose(picture[:4, 3:7], tile(5) * (0, 0.5, 1, 0.25), atol=3)
    assert np.count_nonzero(picture[..., 3]) == 16
    assert root.map_rect == ((0, 0), (15, 10))


def test_offsets_widen_the_rectangle_by_whole_pixels_and_an_empty_group_does_not(shop):
    parts = objects(offsetx=-1.25, offsety=0.5), tag("group", offsetx=100)
    assert shop.read(tmx(*parts)).rect == (-2, 0, 12, 9)


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ({"orientation": "isometric"}, (20, 10)),
        ({"orientation": "staggered"}, (28, 6)),
        ({"orientation": "staggered", "staggeraxis": "x", "staggerindex": "even"}, (16, 10)),
        ({"orientation": "hexagonal", "hexsidelength": 2}, (28, 7)),
        ({"orientation": "hexagonal", "hexsidelength": 4, "staggeraxis": "x"}, (20, 10)),
    ],
)
def test_the_cells_of_every_orientation_fill_a_rectangle_that_starts_at_the_origin(shop, attributes, size):
    assert shop.read(tmx(tilewidth=8, **attributes)).rect == (0, 0, *size)


def test_parallax_factors_multiply_about_the_maps_origin(load, draw):
    inner = layer([[1]], parallaxx=0.5, parallaxy=2, offsetx=1)
    load(
        tmx(tag("group", inner, parallaxx=0.5, offsetx=10, offsety=8), parallaxoriginx=8, parallaxoriginy=20)
    )
    assert_array_equal(draw((32, 40), (-8, 0))[8:12, 19:23], tile(1))  # the camera is at that origin
    # The camera moves by (8, 2), and the layer follows it by 1 - 0.25 and 1 - 2 of that.
    assert_array_equal(draw((32, 40), (0, 2))[4:8, 17:21], tile(1))


@pytest.mark.parametrize(("across", "down"), [(0, 0), (1, 0), (0, 1), (1, 1)])
def test_an_image_layer_repeats_along_the_axes_that_it_names(load, draw, across, down):
    load(tmx(tag("imagelayer", IMAGE, offsetx=5, offsety=3, repeatx=across, repeaty=down)))
    shown = np.outer([down, 1, down], [across, 1, across])[..., None]
    assert_array_equal(draw((36, 24), (-7, -5)), np.kron(shown, SHEET))


def test_an_old_image_layer_is_placed_by_x_and_y(load):
    old, new = (
        {"type": "imagelayer", "image": "sheet.png", "x": 3, "y": 4} | more for more in ({}, {"offsetx": 1})
    )
    assert [each.position for each in load(tmj(old, new)).children] == [(3, 4), (1, 0)]


def test_maps_are_magnified_and_shrunk_without_blur(shop, load, draw):
    shop.save(png(SHEET[::-1]), "back.png")
    load(tmx(layer(CELLS), tag("imagelayer", tag("image", source="back.png"), offsety=8)))
    whole = np.vstack([SHEET, SHEET[::-1]])
    assert_array_equal(draw((36, 48), zoom=3), whole.repeat(3, 0).repeat(3, 1))
    assert_array_equal(draw((4, 5), zoom=1 / 3), whole[1::3, 1::3])


def test_what_cannot_be_drawn_warns(shop):
    document = shop.read(tmj({"type": "hologram", "name": "a"}, orientation="oblique", skewx=4))
    assert document.warnings == [
        "the map: the skew of an oblique map is not applied, so it is drawn as orthogonal",
        'layer "a": the type "hologram" is unknown, so the layer is empty',
    ]
