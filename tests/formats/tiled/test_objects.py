import math

import numpy as np
import pytest
from formats.tiled.workshop import (
    DIAGONAL,
    FLIP_X,
    FLIP_Y,
    SHEET,
    TURN_120,
    layer,
    objects,
    png,
    properties,
    tag,
    tile,
    tileset,
    tmj,
    tmx,
)
from numpy.testing import assert_allclose, assert_array_equal

import sightcull as sc
from sightcull.scene.flat.label import Label


def placed(*inside, **attributes):
    return tag("object", "".join(inside), **attributes)


def only(pixels, x, y, size=(24, 24)):
    """A picture that has nothing else."""
    picture = np.zeros((size[1], size[0], 4), np.uint8)
    picture[y : y + len(pixels), x : x + pixels.shape[1]] = pixels
    return picture


def in_the_world(node, shape):
    return np.array([node.world_matrix @ (*point, 1) for point in shape.points])[:, :2]


@pytest.mark.parametrize(
    ("alignment", "x", "y"),
    [
        *[(None, 12, 8), ("unspecified", 12, 8), ("topleft", 12, 12), ("top", 8, 12), ("topright", 4, 12)],
        *[("left", 12, 10), ("center", 8, 10), ("right", 4, 10)],
        *[("bottomleft", 12, 8), ("bottom", 8, 8), ("bottomright", 4, 8)],
    ],
)
def test_a_tile_object_is_aligned_and_stretched(load, draw, alignment, x, y):
    thing = placed(gid=2, x=12, y=12, width=8, height=4, name="it")
    node = load(tmx(objects(thing), tilesets=tileset(objectalignment=alignment))).find("it")
    assert (type(node), node.position) == (sc.Sprite, (12, 12))
    assert_array_equal(draw((24, 24)), only(tile(2).repeat(2, 1), x, y))
    assert_allclose(in_the_world(node, node.shape)[::2], [(x, y), (x + 8, y + 4)])


WIDE = tile(1).repeat(2, 1)


@pytest.mark.parametrize(
    ("flags", "rotation", "pixels", "x", "y"),
    [
        (0, 0, WIDE, 14, 6),
        (FLIP_X, 0, WIDE[:, ::-1], 14, 6),
        (FLIP_Y, 0, WIDE[::-1], 14, 6),
        (0, 90, np.rot90(WIDE, -1), 14, 14),
        (FLIP_X, 180, WIDE[::-1], 2, 14),
        (DIAGONAL, 0, WIDE.swapaxes(0, 1), 14, 2),
        (DIAGONAL | FLIP_X, 0, np.rot90(WIDE, -1), 14, 2),
    ],
)
def test_flips_stay_in_place_and_the_offset_is_scaled_and_turned(load, draw, flags, rotation, pixels, x, y):
    corner = tag("tile", objects(placed(width=1, height=1)), id=0)
    thing = placed(gid=1 | flags, x=12, y=12, width=8, height=4, rotation=rotation, name="it")
    node = load(tmx(objects(thing), tilesets=tileset(tag("tileoffset", x=1, y=-2) + corner))).find("it")
    picture = draw((24, 24))
    assert_array_equal(picture, only(pixels, x, y))
    # The collision shape covers the tile's first texel, wherever that went.
    rows, columns = np.nonzero((picture == SHEET[0, 0]).all(axis=2))
    middle = in_the_world(node, node.collision[0]).mean(axis=0)
    assert_allclose(middle, (columns.mean() + 0.5, rows.mean() + 0.5))


def test_objects_of_one_tile_are_edited_apart(load):
    poses = [{"gid": 2}, {"gid": 2}, {"gid": 2, "width": 8}, {"gid": 2 | FLIP_X}]
    root = load(tmx(objects(*(tag("object", **pose) for pose in poses))))
    first, *others = root.find("things").children
    first.region, first.pivot, first.properties["open"] = (0, 0, 1, 1), (0.5, 0.5), True
    assert [(each.region, each.pivot, each.properties) for each in others] == [((4, 0, 4, 4), (0, 1), {})] * 3
    assert [(each.size[0], each.flip_x) for each in others] == [(4, False), (8, False), (4, True)]


def test_a_tile_object_in_a_hexagonal_map_turns_by_sixths(load, draw):
    load(tmx(objects(placed(gid=1 | DIAGONAL | TURN_120, x=4, y=8)), orientation="hexagonal"))
    assert_array_equal(draw((24, 24)), only(np.rot90(tile(1), 2), 4, 4))


def test_a_tile_object_may_keep_its_shape_and_have_an_opacity(load, draw):
    things = placed(gid=1, y=4, width=12, height=4, opacity=0.5), placed(gid=1, y=4, visible=0)
    load(tmx(objects(*things), tilesets=tileset(fillmode="preserve-aspect-fit")))
    assert_allclose(draw((24, 24)), only(tile(1) * (1, 1, 1, 0.5), 4, 0), atol=2)


@pytest.mark.parametrize(("order", "on_top"), [(None, 1), ("topdown", 1), ("index", 2)])
def test_objects_are_drawn_from_the_top_down_or_in_file_order(load, draw, order, on_top):
    root = load(tmx(objects(placed(gid=1, y=5, id=1), placed(gid=2, y=4, id=2), draworder=order)))
    assert_array_equal(draw((4, 5))[1:4], tile(1)[:3] if on_top == 1 else tile(2)[1:])
    assert [each.tiled_id for each in root.find("things").children] == [1, 2]


def test_objects_of_an_isometric_map_lie_along_its_axes(shop, load, draw):
    shop.save(png(np.hstack([tile(1), tile(2)])), "sheet.png")
    things = objects(placed(gid=1, x=12, y=8), placed(name="cell", x=8, y=4, width=4, height=4), visible=0)
    cells = layer([[0, 0, 0], [0, 0, 1]])
    root = load(tmx(cells, things, tilesets=tileset(tilewidth=8), orientation="isometric", tilewidth=8))
    as_cell = draw((20, 10))
    root.find("ground").visible, root.find("things").visible = False, True
    assert as_cell.any()
    assert_array_equal(draw((20, 10)), as_cell)
    cell = root.find("cell")
    assert_allclose(in_the_world(cell, cell.shape), [(12, 6), (16, 8), (12, 10), (8, 8)])


@pytest.mark.parametrize("orientation", ["staggered", "hexagonal"])
def test_objects_of_staggered_maps_are_in_pixels(load, orientation):
    assert load(tmx(objects(placed(name="it", x=7, y=3)), orientation=orientation)).find("it").position == (
        7,
        3,
    )


BOX = ((0, 0), (6, 0), (6, 2), (0, 2))
LINE = [{"x": 0, "y": 0}, {"x": 1.5, "y": -2}, {"x": 3, "y": 0}]


@pytest.mark.parametrize(
    ("kind", "value", "points"),
    [
        *[(kind, True, BOX) for kind in ("rectangle", "ellipse", "capsule")],
        ("point", True, ((0, 0),)),
        *[(kind, LINE, ((0, 0), (1.5, -2), (3, 0))) for kind in ("polygon", "polyline")],
    ],
)
def test_shapes_give_their_geometry_and_draw_nothing(load, scene, kind, value, points):
    common = {"id": 9, "name": "it", "x": 1, "y": 2, "width": 6, "height": 2, "rotation": 30}
    as_xml = tmx(objects(placed(tag(kind, points="0,0 1.5,-2 3,0"), type="door", **common)))
    as_json = tmj({"type": "objectgroup", "objects": [common | {kind: value, "class": "door"}]})
    for content in (as_xml, as_json):
        node = load(content).find("it")
        assert (type(node), node.tiled_id, node.class_name, node.position) == (sc.Node2D, 9, "door", (1, 2))
        assert (node.shape.kind, node.shape.points, node.collision) == (kind, points, ())
        assert node.rotation == pytest.approx(math.pi / 6)
    assert len(scene.cull(sc.Camera2D()).visible) == 0


@pytest.mark.parametrize(("across", "down"), [("left", "top"), ("center", "center"), ("right", "bottom")])
def test_text_is_a_label_that_is_aligned_in_its_box(load, draw, across, down):
    text = tag("text", "H\nH", pixelsize=10, color="#00ff00", halign=across, valign=down)
    label = load(tmx(objects(placed(text, name="it", x=10, y=20, width=90, height=90)))).find("it")
    assert (type(label), label.text, label.font_size, label.color) == (Label, "H\nH", 10, (0, 1, 0, 1))
    assert_allclose(in_the_world(label, label.shape)[::2], [(10, 20), (100, 110)])
    third = ["left", "center", "right"].index(across)
    assert {int(each) // 30 for each in np.ravel(np.nonzero(draw((90, 90), (10, 20))[..., 3]))} == {third}


def test_text_wraps_only_if_it_is_told_to_and_styles_warn(shop, load):
    texts = [placed(tag("text", "one two", wrap=wrap), width=40) for wrap in (0, 1)]
    assert [each.max_width for each in load(tmx(objects(*texts))).find_all(Label)] == [None, 40]
    styled = shop.read(tmx(objects(placed(tag("text", "a", bold=1, fontfamily="Papyrus")))))
    assert ["font family" in styled.warnings[0], "bold" in styled.warnings[1]] == [True, True]


def test_an_object_whose_tile_is_missing_keeps_its_place(shop):
    document = shop.read(tmx(objects(placed(gid=7, id=1, x=3, width=4, height=4))))
    assert "object 1: it uses tiles that none of the tilesets has" in document.warnings[0]
    assert (document.items[2].content, document.items[2].position) == (None, (3, 0))


@pytest.mark.parametrize("form", ["xml", "json"])
def test_a_template_has_its_own_tileset_and_an_instance_overrides_it(shop, load, draw, form):
    shop.save(png(SHEET[::-1]), "sets/other.png")
    shop.save(tileset(image="other.png"), "sets/other.tsx")
    values = {"id": 50, "x": 99, "name": "crate", "type": "box", "gid": 11, "width": 8, "height": 4}
    source = {"firstgid": 10, "source": "../sets/other.tsx"}
    as_xml = tag("template", tag("tileset", **source) + placed(properties(a="1", b="2"), **values))
    as_json = {"tileset": source, "object": values | {"properties": {"a": "1", "b": "2"}}}
    shop.save(as_xml if form == "xml" else as_json, "things/crate")
    plain = placed(template="things/crate", id=1, y=4, name="")
    changed = placed(
        properties(b="3"), template="things/crate", x=8, y=4, name="mine", class_="bin", gid=3, width=4
    )
    first, second = load(tmx(objects(plain, changed))).find("things").children
    assert (first.name, first.class_name, first.tiled_id, first.properties) == (
        "crate",
        "box",
        1,
        {"a": "1", "b": "2"},
    )
    assert (second.name, second.class_name, second.properties) == ("mine", "bin", {"a": "1", "b": "3"})
    assert_array_equal(draw((12, 4)), np.hstack([tile(5)[::-1].repeat(2, 1), tile(3)]))


def test_an_instance_keeps_or_replaces_its_templates_shape(shop, load):
    shop.save(tag("template", placed(tag("polygon", points="0,0 1,1 2,0"), rotation=90, visible=0)), "a.tx")
    things = placed(template="a.tx"), placed("<ellipse/>", template="a.tx", rotation=0, visible=1)
    kept, replaced = load(tmx(objects(*things))).find("things").children
    assert (kept.shape.kind, kept.visible, kept.rotation) == ("polygon", False, pytest.approx(math.pi / 2))
    assert (replaced.shape.kind, replaced.visible, replaced.rotation) == ("ellipse", True, 0)
