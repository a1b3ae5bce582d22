import pytest
from formats.tiled.workshop import TILESET_JSON, layer, objects, properties, tag, tileset, tmj, tmx

import sightcull as sc

AS_XML = """<properties>
 <property name="text" value="007"/>
 <property name="lines">one
two</property>
 <property name="count" type="int" value="-3"/>
 <property name="speed" type="float" value="2"/>
 <property name="solid" type="bool" value="true"/>
 <property name="glow" type="color" value="#33ff0000"/>
 <property name="unset" type="color" value=""/>
 <property name="script" type="file" value="code\\door.lua"/>
 <property name="nobody" type="object" value="0"/>
 <property name="facing" propertytype="Direction" value="north"/>
 <property name="body" type="class" propertytype="Body"><properties>
  <property name="mass" type="float" value="1.5"/>
  <property name="inner" type="class"/>
 </properties></property>
 <property name="loot" type="list">
  <item value="key"/><item type="list"><item type="int" value="4"/></item>
  <item type="class"><properties><property name="gold" type="int" value="9"/></properties></item>
 </property>
</properties>"""
LOOT = [
    {"type": "string", "value": "key"},
    {"type": "list", "value": [{"type": "int", "value": 4}]},
    {"type": "class", "value": {"gold": 9}},
]
AS_JSON = [
    {"name": name, "type": kind, "value": value}
    for name, kind, value in [
        *[("text", "string", "007"), ("lines", "string", "one\ntwo"), ("count", "int", -3)],
        *[
            ("speed", "float", 2),
            ("solid", "bool", True),
            ("glow", "color", "#33ff0000"),
            ("unset", "color", ""),
        ],
        *[("script", "file", "code/door.lua"), ("nobody", "object", 0), ("facing", "string", "north")],
        *[("body", "class", {"mass": 1.5, "inner": {}}), ("loot", "list", LOOT)],
    ]
]


@pytest.mark.parametrize("form", ["xml", "json"])
def test_every_type_on_maps_layers_objects_and_tiles(shop, load, form):
    if form == "xml":
        things = objects(AS_XML, tag("object", AS_XML), class_="Level")
        root = load(tmx(AS_XML, things, tilesets=tileset(tag("tile", AS_XML, id=1)), class_="Town"))
    else:
        own = {"properties": AS_JSON}
        things = own | {"type": "objectgroup", "class": "Level", "objects": [own]}
        root = load(
            tmj(things, tilesets=[TILESET_JSON | {"tiles": [own | {"id": 1}]}], **own, **{"class": "Town"})
        )
    expected = {
        "text": "007",
        "lines": "one\ntwo",
        "count": -3,
        "speed": 2.0,
        "solid": True,
        "glow": (1, 0, 0, 0.2),
        "unset": None,
        "script": shop.folder / "code" / "door.lua",
        "nobody": None,
        "facing": "north",
        "body": {"mass": 1.5, "inner": {}},
        "loot": ["key", [4], {"gold": 9}],
    }
    things, thing = root.find_all()
    for found in (root.properties, things.properties, thing.properties, root.tileset.properties(2)):
        assert found == expected
        assert [type(found[name]) for name in ("count", "speed", "solid")] == [int, float, bool]
    assert (root.class_name, things.class_name, thing.class_name) == ("Town", "Level", "")


def test_a_reference_becomes_the_node_even_forwards_and_inside_other_values(load):
    nested = tag("property", tag("item", type="object", value=1), name="all", type="list")
    things = (
        tag("object", properties(opens=("object", 2)), id=1),
        tag("object", tag("properties", nested), id=2),
    )
    root = load(tmx(properties(start=("object", 2)), layer([[1]], id=2), objects(*things)))
    lever, door = root.find("things").children
    assert root.properties["start"] is lever.properties["opens"] is door
    assert door.properties["all"][0] is lever


def test_a_reference_to_a_deleted_object_is_none_with_a_warning(shop, scene):
    with pytest.warns(sc.SightcullWarning, match="an object that the map does not have"):
        assert scene.load(shop.save(tmx(properties(start=("object", 5))))).properties == {"start": None}


def test_an_object_inherits_from_its_tile_and_template_and_shares_nothing(shop, load):
    body = tag("properties", tag("property", properties(mass=("int", 1)), name="body", type="class"))
    own = properties(a="tile", b="tile", c="tile", file=("file", "x.txt"))
    shop.save(tileset(tag("tile", own + body, id=0, type="Crate"), image="../sheet.png"), "sets/a.tsx")
    inherited = tag("object", properties(b="template", c="template"), gid=1)
    shop.save(tag("template", tag("tileset", source="sets/a.tsx") + inherited), "a.tx")
    one, other = (
        load(tmx(objects(tag("object", properties(c="own"), template="a.tx") * 2))).find("things").children
    )
    one.properties["body"]["mass"] = 2
    file = shop.folder / "sets" / "x.txt"
    assert other.properties == {"a": "tile", "b": "template", "c": "own", "file": file, "body": {"mass": 1}}
    assert other.class_name == other.shape.class_name == "Crate"


def test_old_json_has_properties_and_tiles_by_name(load):
    old = {
        "properties": {"lives": "3", "title": "4", "glow": "#ff0000"},
        "propertytypes": {"lives": "int", "glow": "color"},
    }
    tiles = {
        "tiles": {"1": {"type": "Water", "terrain": [0, 0, 0, 0]}},
        "tileproperties": {"1": {"deep": True}, "2": {"cost": 2}},
        "tilepropertytypes": {"2": {"cost": "float"}},
    }
    collection = {"firstgid": 7, "tiles": {"4": {"image": "sheet.png"}}}
    root = load(tmj(version=1, tilesets=[TILESET_JSON | tiles, collection], **old), "old.json")
    assert root.properties == {"lives": 3, "title": "4", "glow": (1, 0, 0, 1)}
    assert [root.tileset.properties(number) for number in (2, 3, 11)] == [{"deep": True}, {"cost": 2.0}, {}]
    assert root.tileset.class_name(2) == "Water"
