"""Each of the load's limits holds for a map, and can be raised."""

import pytest
from formats.capped import assert_refused_under_caps
from formats.tiled.bombs import BOMBS
from formats.tiled.workshop import Workshop, layer, objects, png, properties, tag, tileset, tmj, tmx

import sightcull as sc
from sightcull.formats.reading import read_document

THINGS = objects(tag("object") * 5)
CLASSES = '<properties><property name="a" type="class">' * 80 + "</property></properties>" * 80


def test_bombs_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    assert_refused_under_caps([save(Workshop(tmp_path / f"{at}")) for at, save in enumerate(BOMBS)])


@pytest.mark.parametrize(
    ("name", "needed", "content"),
    [
        ("nodes", 8, tmx(tag("group", THINGS))),
        ("nodes", 15, {"maps": [{"fileName": "a.tmx"}] * 2}),
        ("objects", 9, '<?xml version="1.0"?><!-- no element -->' + tmx(THINGS)),
        ("objects", 5, tmj({"type": "group"})),
        ("objects", 9, {"maps": [{"fileName": "a.tmx"}]}),
        ("nesting", 4, tmx(tag("group", THINGS))),
        ("nesting", 161, tmx(CLASSES)),
        ("nesting", 5, tmj({"type": "group", "layers": [{"type": "group"}]})),
        ("image_pixels", 96, tmx()),
        (
            "image_pixels",
            96,
            tmx(tag("imagelayer", tag("image", source="sheet.png", trans="000")), tilesets=""),
        ),
        ("file_size", 1000, {"maps": [{"fileName": "a.tmx"}]}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isidentifier() else "",
)
def test_a_limit_is_met_exactly(shop, refused, name, needed, content):
    shop.save(tmx(THINGS).ljust(1000), "a.tmx")
    path = shop.save(content)
    read_document(path, limits=sc.Limits(**{name: needed}))
    refused(f"Limits({name}=", path=path, limits=sc.Limits(**{name: needed - 1}))


def test_groups_in_xml_nest_as_deep_as_is_allowed(shop, scene):
    path = shop.save(tmx('<group offsetx="1">' * 3000, layer([[1]]), "</group>" * 3000))
    assert scene.load(path, limits=sc.Limits(nesting=3003)).find("ground").world_position == (3000, 0)


def test_nesting_that_python_cannot_follow_is_refused_whatever_the_limit(shop, refused):
    classes = '<properties><property name="a" type="class">' * 3000 + "</property></properties>" * 3000
    refused("than Python can follow", path=shop.save(tmx(classes)), limits=sc.Limits(nesting=10**6))


def test_an_image_counts_before_it_is_decoded(shop, refused):
    shop.save(png([[0] * 1000] * 1000)[:100], "sheet.png")
    words = 'image "sheet.png": 1000x1000 pixels would take'
    refused(words, path=shop.save(tmx()), limits=sc.Limits(unpacked_size="1MB"))


def test_what_a_template_repeats_counts_each_time_but_its_points_are_shared(shop, refused):
    limits, copies = sc.Limits(unpacked_size="2MB"), tag("object", template="a.tx") * 100
    shop.save(tag("template", tag("object", tag("polygon", points="0,0 " * 2000))), "a.tx")
    own = tag("object", tag("polyline", points="1,2"), template="a.tx")
    *_, one, other, last = read_document(shop.save(tmx(objects(copies, own))), limits=limits).items
    assert one.attributes["shape"].points is other.attributes["shape"].points
    assert (last.attributes["shape"].kind, last.attributes["shape"].points) == ("polyline", ((1, 2),))

    limits = sc.Limits(unpacked_size="2MB", unpack_ratio=0)
    collision = tileset(tag("tile", objects(copies), id=0))
    refused("its points would take", path=shop.save(tmx(tilesets=collision)), limits=limits)
    shop.save(tag("template", tag("object", properties(**{f"p{n}": "" for n in range(500)}))), "a.tx")
    refused("its properties would take", path=shop.save(tmx(objects(copies))), limits=limits)


def test_a_world_may_have_any_number_of_patterns_and_a_text_any_size(shop, load):
    shop.save(tmx(objects(tag("object", tag("text", "Hi", pixelsize=4000)))), "1_2.tmx")
    patterns = [{"regexp": r"(\d)_(\d)", "offsetX": 12 * number} for number in range(101)]
    labels = load({"patterns": patterns}, "all.world").find_all(sc.Label)
    assert [label.font_size for label in labels] == [4000] * 101
