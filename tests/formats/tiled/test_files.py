"""Files as people save them, files that are missing, and files that are hostile."""

import json
import os
import subprocess
import sys

import pytest
from formats.tiled.workshop import (
    SHEET,
    TILESET_JSON,
    layer,
    objects,
    png,
    properties,
    tag,
    tileset,
    tmj,
    tmx,
)

from sightcull.errors import MissingFileError

CELLS = [[1, 2, 3], [4, 5, 6]]
AS_XML = tmx(layer(CELLS, name="Tür €"))
AS_JSON = tmj({"type": "tilelayer", "name": "Tür €", "data": [1, 2, 3, 4, 5, 6]})
DECLARATION = '<?xml version="1.0" encoding="{}"?>\n'


def external(source):
    return tmx(layer(CELLS), tilesets=tag("tileset", firstgid=1, source=source))


@pytest.mark.parametrize("name", ["a.tmx", "A.TMX", "a.tmj", "a.json", "a.xml", "a"])
def test_the_content_decides_the_format(shop, name):
    assert (shop.read(AS_XML, name).format, shop.read(AS_JSON, name).format) == ("tmx", "tmj")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
def test_any_unicode_and_any_line_ends_whatever_the_declaration_says(shop, encoding):
    for text in (
        "\n" + DECLARATION.format("UTF-8") + AS_XML,
        json.dumps(AS_JSON, ensure_ascii=False, indent=1),
    ):
        document = shop.read(text.replace("\n", "\r\n").encode(encoding), "map.saved")
        assert (document.items[1].name, document.items[1].content.count, document.warnings) == (
            "Tür €",
            6,
            [],
        )


@pytest.mark.parametrize(
    ("encoding", "name"), [("ISO-8859-1", "Tür"), ("Shift_JIS", "地面"), ("KOI8-R", "Мир")]
)
def test_a_declared_encoding_is_used(shop, encoding, name):
    document = shop.read((DECLARATION.format(encoding) + tmx(objects(name=name))).encode(encoding))
    assert (document.items[1].name, document.warnings) == (name, [])


@pytest.mark.parametrize("declared", ["UTF-8", "punycode", "zlib", "nonsense"])
def test_other_text_is_taken_for_windows_1252_with_a_warning(shop, declared):
    document = shop.read((DECLARATION.format(declared) + AS_XML).encode("cp1252"))
    assert document.items[1].name == "Tür €"
    assert "is read as Windows-1252" in document.warnings[0]


def test_numbers_as_people_type_them_and_names_that_look_like_numbers(shop):
    item = shop.read(tmx(layer(CELLS, name="007", opacity=".5", offsetx=" +2 ", width="3.0"))).items[1]
    assert (item.name, item.tint[3], item.position) == ("007", 0.5, (2, 0))


def test_an_old_doctype_and_unknown_parts_are_passed_over(shop):
    doctype = '<!DOCTYPE map SYSTEM "map.dtd">\n<!-- a comment -->'
    assert (
        shop.cells(doctype + tmx("<future a='1'/>", layer(CELLS), xmlns="urn:x", novelty=1), "old") == CELLS
    )


@pytest.mark.parametrize(
    "source", ["Sets/Café.tsx", "Sets\\Café.tsx", "sets/CAFE\u0301.TSX", "x/../Sets/./Café.tsx"]
)
def test_paths_may_have_backslashes_or_the_wrong_case(shop, source):
    shop.save(png(SHEET), "Sets/Art/Sheet.PNG")
    shop.save(tileset(image="art\\sheet.png", firstgid=None), "Sets/Café.tsx")
    assert shop.cells(external(source)) == CELLS


def test_a_wrong_case_that_fits_two_files_is_not_guessed(shop, refused):
    if os.path.samefile(shop.save(tileset(), "A.tsx"), shop.save(tileset(), "a.TSX")):  # noqa: PTH121
        pytest.skip("this file system ignores case")
    refused('it could mean "A.tsx" or "a.TSX"', path=shop.save(external("a.tsx")))
    assert shop.cells(external("A.tsx")) == CELLS


def test_a_map_in_either_form_uses_tilesets_in_either(shop):
    shop.save(tileset(image="../sheet.png"), "sets/a.tsx")
    shop.save(TILESET_JSON | {"image": "../sheet.png"}, "sets/a.tsj")
    assert shop.cells(external("sets/a.tsj")) == CELLS
    assert shop.cells(AS_JSON | {"tilesets": [{"firstgid": 1, "source": "sets/a.tsx"}]}) == CELLS


def test_a_missing_file_is_named_after_each_file_that_led_to_it(shop, refused):
    def missing(chain):
        refused(f"{chain}: no such file", path=world, error=MissingFileError)

    world = shop.save({"maps": [{"fileName": "maps/a.tmx"}]}, "all.world")
    missing('map "maps/a.tmx"')
    shop.save(tmx(objects(tag("object", id=3, template="b.tx")), tilesets=""), "maps/a.tmx")
    chain = 'map "maps/a.tmx": layer "things": object 3: template "b.tx"'
    missing(chain)
    shop.save(tag("template", tag("tileset", source="../c.tsx") + tag("object", gid=1)), "maps/b.tx")
    missing(f'{chain}: tileset "../c.tsx"')
    shop.save(tileset(image="d.png"), "c.tsx")
    missing(f'{chain}: tileset "../c.tsx": image "d.png"')


def test_a_missing_image_of_an_image_layer_only_warns(shop):
    document = shop.read(tmx(tag("imagelayer", tag("image", source="sketch.png"), name="back")))
    assert document.warnings == ['layer "back": image "sketch.png": no such file, so the layer is empty']
    assert (document.items[1].name, document.items[1].content) == ("back", None)


def test_each_map_that_asks_for_a_missing_image_is_named(shop):
    names = ["a.tmx", "far/b.tmx"]
    for name in names:
        shop.save(tmx(tag("imagelayer", tag("image", source="sky.png"), name="back"), tilesets=""), name)
    document = shop.read({"maps": [{"fileName": name} for name in 2 * names]}, "all.world")
    fault = 'layer "back": image "sky.png": no such file, so the layer is empty'
    assert document.warnings == [f'map "{name}": {fault}' for name in names]


def test_a_long_path_keeps_its_files_name(shop, refused):
    folder = "deeper/" * 60
    refused('deeper/a.tsx": no such file', path=shop.save(external(folder + "a.tsx")))
    (warning,) = shop.read(tmx(tag("imagelayer", tag("image", source=folder + "sky.png")))).warnings
    assert 'deeper/sky.png": no such file' in warning and len(warning) < 400


def test_a_percent_sign_in_a_path_is_no_escape(shop):
    shop.save("not this one", "a b.tsx")
    shop.save(tileset(), "a%20b.tsx")
    assert shop.cells(external("a%20b.tsx")) == CELLS


@pytest.mark.parametrize(
    ("content", "words"),
    [("", "the file is empty"), ("// note\n{}", "starts with b'// note"), ('{"a": 1', "damaged at line 1")],
)
def test_a_json_file_that_cannot_be_told_apart_gets_its_cause(shop, refused, content, words):
    refused(words, path=shop.save(content, "map.json"))


def test_addresses_are_not_fetched(shop, refused, shunned):
    shop.save(tileset(image=f"https://{shunned}/a.png"), "sets/a.tsx")
    refused("URLs are not fetched", path=shop.save(external("sets/a.tsx")))
    refused("URLs are not fetched", path=shop.save(external(f"\\\\{shunned}\\a.tsx")))


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(12))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "the file is empty"),
        (b"\x89PNG\r\n", "neither Tiled's XML nor its JSON"),
        ("<html>Not found</html>", "starts with <html>"),
        ("\n\n" + AS_XML.replace("</layer>", ""), "damaged at line 8, column 3: mismatched tag"),
        (AS_XML[:-20], "the XML is damaged"),
        ('{"layers":\n [],,}', "the JSON is damaged at line 2, column 5"),
        ("{}", "no Tiled map"),
        (f"<!DOCTYPE map [{LAUGHS}]>" + tmx(objects(name="&e11;")), "line 1: entity"),
        ('<!DOCTYPE map [<!ENTITY x SYSTEM "sheet.png">]>' + tmx("&x;"), "declarations are refused"),
        ('<!DOCTYPE map [<!ATTLIST object name CDATA "long">]>' + tmx(), "declarations are refused"),
        (tileset(), "it is a Tiled tileset; load a map that uses it"),
        (tmx(tilewidth=None), "missing required field `tilewidth`"),
        (tmx(tilewidth=0), "tilewidth: expected `int` >= 1"),
        (tmx(width=10**30), "width: expected `int`"),
        (tmx(orientation="spherical"), "orientation must be one of"),
        (tmx(orientation="hexagonal", tilewidth=1), "at least 2x2"),
        (tmx(backgroundcolor="red-ish"), 'backgroundcolor: "red-ish" is neither'),
        (tmx(layer(CELLS, x=2**31)), 'layer "ground": x and y: expected `int` <='),
        (tmx(layer(CELLS, offsetx="nan")), 'layer "ground": offsetx: expected'),
        (tmx(objects(tag("object", id=7, x="1,5"))), 'layer "things": object 7: x: expected `float`'),
        (tmx(objects(tag("object", tag("polygon", points="0,0 1")))), "polygon[1].y"),
        (tmx(properties(lives=("int", "many"))), 'property "lives": expected `int`'),
        (tmx(tilesets=tileset(name="a", firstgid=0)), 'tileset "a": firstgid must be at least 1'),
        (tmx(tilesets=tileset(tilewidth=0)), "tilewidth and tileheight must be at least 1"),
        (tmx(tilesets=tileset(image="map.tmx")), 'image "map.tmx": the image is damaged'),
        (external("map.tmx"), 'tileset "map.tmx": it is a map, not a tileset'),
        (external("."), "is a folder"),
    ],
    ids=lambda value: value if isinstance(value, str) and value[:1].isalpha() else "",
)
def test_bad_files_are_refused_with_the_place_and_the_cause(shop, refused, content, words):
    refused(words, path=shop.save(content))


def test_files_that_refer_to_themselves_are_refused(shop, refused):
    shop.save(tag("tileset", source="a.tsx"), "a.tsx")
    refused('tileset "a.tsx": a tileset\'s file cannot refer', path=shop.save(external("a.tsx")))
    shop.save(tag("template", tag("object", template="a.tx")), "a.tx")
    refused(
        'template "a.tx": a template cannot', path=shop.save(tmx(objects(tag("object", template="a.tx"))))
    )
    refused("it is a world, not a map", path=shop.save({"maps": [{"fileName": "a.world"}]}, "a.world"))


def test_a_summary_needs_no_scene_and_loads_no_kernel(shop):
    path = shop.save(tmx(layer(CELLS), objects(tag("object", gid=1), tag("object", tag("text", "Hi")))))
    script = (
        "import sys, json; import sightcull._kernels.compiler as compiler; compiler.load = None;"
        "import sightcull.assets.tiles.grid as grid; grid.load = None;"
        "from sightcull.assets.document2d import summarize2d;"
        "from sightcull.formats.reading import read_document;"
        "print(json.dumps(summarize2d(read_document(sys.argv[1]))._asdict()))"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", script, path])) == {
        "nodes": 5,
        "bounds": [[0, 0], [12, 8]],
        "tile_layers": [{"name": "ground", "tiles": 6}],
        "sprites": 1,
        "labels": 1,
        "textures": 1,
    }
