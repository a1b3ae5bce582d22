import base64

import numpy as np
import pytest
from formats.tiled.workshop import FLIP_X, SHEET, layer, objects, png, tag, tile, tileset, tmx
from numpy.testing import assert_array_equal

import sightcull as sc

IMAGE = tag("image", source="sheet.png")


def animated(tile_id, *frames):
    listed = "".join(tag("frame", tileid=shown, duration=duration) for shown, duration in frames)
    return tag("tile", tag("animation", listed), id=tile_id)


def test_margin_spacing_and_offset_without_a_count_columns_or_image_size(shop, load, draw):
    spaced = np.zeros((11, 18, 4), np.uint8)
    for number in range(6):
        y, x = 1 + 6 * (number // 3), 1 + 6 * (number % 3)
        spaced[y : y + 4, x : x + 4] = tile(number + 1)
    shop.save(png(spaced), "sheet.png")
    load(
        tmx(
            layer([[1, 2, 3], [4, 5, 6]]), tilesets=tileset(tag("tileoffset", x=2, y=-1), margin=1, spacing=2)
        )
    )
    assert_array_equal(draw((12, 8), (2, -1)), SHEET)


def test_a_number_belongs_to_the_tileset_with_the_nearest_first_id_below_it(shop, load, draw):
    shop.save(png(SHEET[::-1]), "other.png")
    root = load(
        tmx(
            layer([[2, 3, 1000]]),
            tilesets=tileset(firstgid=1000) + tileset() + tileset(image="other.png", firstgid=3),
        )
    )
    assert_array_equal(draw((12, 4)), np.hstack([tile(2), tile(4)[::-1], tile(1)]))
    assert list(root.tileset) == [*range(1, 9), *range(1000, 1006)]
    assert (len(root.tileset), 9 in root.tileset, root.find("ground").tileset) == (14, False, root.tileset)


def test_a_collection_has_sparse_ids_sub_rectangles_and_tiles_of_any_size(load, draw):
    tiles = tag("tile", IMAGE, id=90, x=5, y=1, width=2, height=7) + tag("tile", IMAGE, id=2)
    root = load(tmx(layer([[0, 0], [91, 3]]), tilesets=tileset(tiles, image=None)))
    picture = draw((16, 8))
    assert_array_equal(picture[1:, :2], SHEET[1:, 5:7])
    assert_array_equal(picture[:, 4:], SHEET)
    assert list(root.tileset) == [3, 91]


def test_tiles_may_be_scaled_to_the_cells_with_or_without_their_shape(load, draw):
    sets = tileset(tilerendersize="grid") + tileset(
        firstgid=7, tilerendersize="grid", fillmode="preserve-aspect-fit"
    )
    load(tmx(layer([[1, 7]]), tilesets=sets, tilewidth=8))
    gap = np.zeros((4, 2, 4))
    assert_array_equal(draw((16, 4)), np.hstack([tile(1).repeat(2, 1), gap, tile(1), gap]))


@pytest.mark.parametrize("key", ["141e{:02x}", "#141E{:02x}"])
def test_a_colour_key_makes_that_colour_clear_for_this_use_of_the_image_only(load, draw, key):
    keyed = tag("image", source="sheet.png", trans=key.format(255))
    sets = tileset(keyed, image=None) + tileset(firstgid=7)
    load(tmx(layer([[1, 7]]), tag("imagelayer", keyed, offsetx=8), tilesets=sets))
    holed = tile(1).copy()
    holed[1, 1] = 0
    assert_array_equal(draw((12, 4)), np.hstack([holed, tile(1), holed]))


def test_embedded_images(load, draw):
    def embedded(pixels):
        return tag(
            "image", tag("data", base64.encodebytes(png(pixels)).decode(), encoding="base64"), format="png"
        )

    sets = tileset(embedded(SHEET), image=None) + tileset(
        tag("tile", embedded(tile(5)), id=0), image=None, firstgid=7
    )
    load(tmx(layer([[2, 7]]), tag("imagelayer", embedded(tile(6)), offsetx=8), tilesets=sets))
    assert_array_equal(draw((12, 4)), np.hstack([tile(2), tile(5), tile(6)]))


@pytest.mark.parametrize(
    ("frames", "shown"),
    [([(1, 100), (5, 300)], [2, 6, 6, 6, 2, 6]), ([(1, 100), (2, 0), (5, 100)], [2, 3, 3, 3, 3, 3])],
    ids=["a loop", "a frame of no duration stays"],
)
def test_cells_and_objects_animate_alike_even_with_tiles_that_have_lost_their_numbers(
    load, draw, scene, frames, shown
):
    sets = tileset(animated(0, *frames)) + tileset(firstgid=4)
    load(tmx(layer([[1]]), objects(tag("object", gid=1, x=4, y=4)), tilesets=sets))
    scene.step(0.05)
    for number in shown:
        assert_array_equal(draw((8, 4)), np.hstack([tile(number)] * 2))
        scene.step(0.1)


def test_a_tile_gives_its_class_and_collision_shapes(shop, load):
    shop.save(
        tag("template", tag("tileset", source="a.tsx") + tag("object", gid=1, width=1, height=2)), "a.tx"
    )
    shapes = (
        tag("object", tag("polygon", points="0,0 2,0 0,1"), name="edge", type="wall", x=1, y=1, rotation=90),
        tag("object", template="a.tx", x=2),
    )
    shop.save(tileset(tag("tile", objects(*shapes), id=1, type="stone")), "a.tsx")
    tiles = load(tmx(tilesets=tag("tileset", firstgid=5, source="a.tsx"))).tileset
    edge, block = tiles.collision(6 | FLIP_X)
    assert type(tiles) is sc.Tileset and type(edge) is sc.MapShape and edge.points[1].y == 3
    assert (edge.kind, edge.points) == ("polygon", ((1, 1), (1, 3), (0, 1)))
    assert (edge.name, edge.class_name, edge.properties) == ("edge", "wall", {})
    assert (block.kind, block.points[0], block.size) == ("rectangle", (2, 0), (1, 2))
    assert [(tiles.class_name(number), tiles.collision(number)) for number in (0, 5)] == [("", ())] * 2
    assert tiles.class_name(6) == "stone"
    with pytest.raises(sc.SightcullError, match="there is no tile 4"):
        tiles.collision(4)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (tileset(animated(0, (1, 10), (6, 10))), "tileset: tile 0: a frame of its animation is no tile"),
        (tileset(tag("tile", IMAGE, id=3, x=10, width=4, height=4), image=None), "reaches outside its image"),
        (tileset(tag("image", source="sheet.png", width=16), image=None), "not as wide as when"),
        (tileset(tilewidth=13), "no whole tile fits"),
    ],
    ids=["frame", "rectangle", "width", "size"],
)
def test_a_tileset_that_disagrees_with_its_images_warns(shop, content, words):
    (warning,) = shop.read(tmx(tilesets=content)).warnings
    assert words in warning
