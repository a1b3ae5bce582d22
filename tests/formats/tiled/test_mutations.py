"""Whatever the damage, loading gives a scene that can be culled, or a `FormatError` and no new node."""

import copy
import json
from xml.etree import ElementTree

import pytest
from formats.fuzzing import NUMBERS, damaged_bytes, damaged_tree, fuzz, reaches_a_frame
from formats.tiled.workshop import TILESET_JSON, layer, objects, packed, properties, tag, tileset, tmj, tmx

WORDS = [
    *("", " ", "a\nb", "class", "list", "object", "color", "file", "bool", "group", "tilelayer"),
    *("orthogonal", "isometric", "staggered", "hexagonal", "x", "even", "left-up", "grid", "center"),
    *("csv", "base64", "zstd", "#123", "..", "a.tx", "a.tsx", "a.tmx", "a.world", "sheet.png", "data:,"),
    *("\u05d0 a\u0301\t\u0628\u200d", "0,0", "1e9,-1e9 0,1e-320", "(.)(.)", "(\\d*)()"),
    *("imagelayer", "justify"),
]  # fmt: skip
# The ends of the ranges that the reader allows, and cells with flips.
EDGES = [7, 1000, 2**16, 2**24, -(2**24), 2**31 - 1, -(2**31), 2**29 + 1, 2**31 + 2**28 + 2, 1e-9, 10**6]
OPTIONS = [
    *("x", "y", "width", "height", "rotation", "offsetx", "offsety", "parallaxx", "parallaxy", "repeaty"),
    *("gid", "template", "source", "tilewidth", "tileheight", "infinite", "renderorder", "objectalignment"),
]  # fmt: skip


def xml_files():
    listed = tag("property", tag("item", type="object", value=1), name="list", type="list")
    values = properties(a=("int", 1), b=("color", "#ff0000"), c=("file", "x"), d=("object", 2))
    values += tag("properties", listed + tag("property", values, name="class", type="class"))
    image = tag("image", source="sheet.png", trans="0000ff", width=12)
    frames = tag("animation", tag("frame", tileid=1, duration=10) + tag("frame", tileid=2, duration=20))
    shape = tag("object", tag("polygon", points="0,0 1,1 2,0"), id=1, x=1, y=1, rotation=10)
    tiles = tag("tileoffset", x=1, y=1) + tag("tile", frames + objects(shape) + values, id=0, type="a")
    collection = tileset(tag("tile", image, id=0, x=1, y=1, width=4, height=4), image=None, firstgid=7)
    chunk = tag("chunk", packed([1, 7], "zlib"), x=-2, y=3, width=2, height=1)
    things = objects(
        shape,
        tag("object", values, id=2, template="a.tx", x=1, y=2, opacity=1),
        tag("object", gid=2**29 + 1, width=4, height=8, rotation=0),
        tag(
            "object",
            tag("text", "Hi", pixelsize=8, wrap=1, color="#000000", halign="right"),
            width=9,
            height=9,
        ),
    )
    group = layer([[1, 2]], x=0) + tag("imagelayer", image, repeatx=1, offsetx=1) + things
    return {
        "a.tsx": tileset(tiles, margin=0, spacing=0, tilerendersize="grid", fillmode="preserve-aspect-fit"),
        "a.tx": tag(
            "template", tag("tileset", firstgid=1, source="a.tsx") + tag("object", gid=1, width=4, height=4)
        ),
        "a.tmx": tmx(
            tag("group", group, offsetx=1, parallaxx=0.5, parallaxy=2, opacity=0.5, tintcolor="#ffffff"),
            tag("layer", tag("data", chunk, encoding="base64", compression="zlib")),
            tilesets=tag("tileset", firstgid=1, source="a.tsx") + collection,
            orientation="hexagonal",
            hexsidelength=2,
            staggeraxis="y",
            infinite=1,
            parallaxoriginx=1,
        ),
    }


def json_files():
    values = [
        {"name": "a", "type": "class", "value": {"b": [1]}},
        {"name": "c", "type": "list", "value": [{"type": "object", "value": 1}]},
    ]
    old = {"tiles": {"0": {"animation": [{"tileid": 1, "duration": 5}]}}, "tileproperties": {"0": {"a": 1}}}
    things = [
        {"id": 1, "polyline": [{"x": 0, "y": 1}], "properties": values, "name": "a", "class": "b"},
        {"template": "a.tj", "x": 1, "width": 2, "properties": {"a": "1"}, "propertytypes": {"a": "int"}},
        {"text": {"text": "Hi", "pixelsize": 8}, "height": 4},
    ]
    layers = [
        {"type": "tilelayer", "data": [1, 2, 3, 4, 5, 6], "width": 3, "height": 2},
        {"type": "tilelayer", "chunks": [{"x": 0, "y": 0, "width": 1, "height": 1, "data": [1]}]},
        {"type": "group", "layers": [{"type": "objectgroup", "objects": things, "draworder": "index"}]},
        {"type": "imagelayer", "image": "sheet.png", "repeaty": True},
    ]
    pattern = {"regexp": r"(\d)_(\d)", "multiplierX": 12, "multiplierY": 8}
    return {
        "a.tsj": TILESET_JSON | old,
        "a.tj": {
            "type": "template",
            "tileset": {"firstgid": 1, "source": "a.tsj"},
            "object": {"gid": 1, "class": "a"},
        },
        "1_2.tmj": tmj(*layers, tilesets=[{"firstgid": 1, "source": "a.tsj"}], orientation="isometric"),
        "a.world": {
            "maps": [{"fileName": "1_2.tmj", "x": 1, "y": 2}],
            "patterns": [pattern],
            "properties": values[:1],
        },
    }


def damaged_elements(text, chance):
    root = ElementTree.fromstring(text)
    for _ in range(chance.randint(1, 4)):
        element, other = (chance.choice(list(root.iter())) for _ in range(2))
        kind = chance.randrange(10)
        if kind == 0:
            element[chance.randint(0, len(element)) :] = []
        elif kind == 1:
            element.append(copy.deepcopy(other))
        elif kind == 2:
            element.text = str(chance.choice([*WORDS, *EDGES, f"{chance.choice(EDGES)},1"]))
        else:
            name = chance.choice(OPTIONS if kind == 3 else [*element.attrib] or OPTIONS)
            is_number = element.get(name, "0").strip("-.0123456789") == ""
            element.set(name, str(chance.choice([*NUMBERS, *EDGES, *EDGES] if is_number else WORDS)))
    return ElementTree.tostring(root)


def damaged_values(text, chance):
    return json.dumps(damaged_tree(json.loads(text), chance, [*WORDS, *EDGES]))


def damaged_text(text, chance):
    return damaged_bytes(text.encode(), chance)


@pytest.mark.parametrize(
    ("form", "damage", "rounds"),
    [
        ("xml", damaged_elements, 120),
        ("json", damaged_values, 120),
        ("xml", damaged_text, 100),
        ("json", damaged_text, 100),
    ],
)
def test_damaged_files(shop, load, form, damage, rounds):
    files = xml_files() if form == "xml" else {name: json.dumps(tree) for name, tree in json_files().items()}
    *_, top = [shop.save(text, name) for name, text in files.items()]
    load(files[top.name], top.name)

    def attempt(chance):
        name = chance.choice([name for name, text in files.items() for _ in range(0, len(text), 200)])
        shop.save(damage(files[name], chance), name)
        try:
            return reaches_a_frame(top)
        finally:
            shop.save(files[name], name)

    fuzz(attempt, rounds)
