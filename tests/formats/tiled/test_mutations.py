"""Whatever the damage, loading gives a scene that can be culled, or a `FormatError` and no new node."""

import json
import math
import os
import random
import re
import warnings

import numpy as np
import pytest
from formats.test_mutations import slots
from formats.tiled.workshop import TILESET_JSON, layer, objects, packed, properties, tag, tileset, tmj, tmx

import sightcull as sc

ROUNDS = int(os.environ.get("SIGHTCULL_MUTATIONS", "300"))
ODD_TEXTS = [
    *(
        "",
        " ",
        "a&#10;b",
        "class",
        "list",
        "object",
        "color",
        "file",
        "group",
        "isometric",
        "hexagonal",
        "x",
        "grid",
    ),
    *(
        "csv",
        "zstd",
        "#123",
        "nan",
        "1e999",
        "..",
        "a.tx",
        "a.tsx",
        "a.tmx",
        "a.world",
        "sheet.png",
        "data:,",
    ),
    *map(
        str,
        (
            -1,
            0,
            0,
            1,
            2,
            3,
            7,
            0.5,
            -0.5,
            1e-320,
            1e-9,
            1000,
            2**16,
            2**24,
            2**31,
            -(2**31),
            2**32 - 1,
            10**30,
        ),
    ),
]
ODD_VALUES = [
    *(None, True, [], {}, [0], [[]], [{}], {"a": {}}, "a\nb", "\ud800", math.nan, math.inf, 1e308, 10**400),
    *(json.loads(text) if re.fullmatch(r"[-\d.e]*\d", text) else text for text in ODD_TEXTS),
]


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


def loads(scene, path):
    try:
        with warnings.catch_warnings(action="ignore", category=sc.SightcullWarning):
            root = scene.load(path)
    except sc.FormatError as error:
        assert str(error).startswith(f"{path}: ")
        assert str(error).isprintable()
        assert len(scene.root.children) == 0
        return False
    assert np.isfinite(root.map_rect).all()
    scene.step(0.01)
    scene.cull(sc.Camera2D(), size=(64, 64))
    root.remove()
    return True


def damaged_attributes(text, chance):
    for _ in range(chance.randint(1, 2)):
        start, end = chance.choice([each.span(1) for each in re.finditer(r'="([^"]*)"', text)])
        text = text[:start] + chance.choice(ODD_TEXTS) + text[end:]
    return text


def damaged_values(text, chance):
    tree = json.loads(text)
    for container, key in chance.sample(list(slots(tree)), chance.randint(1, 2)):
        if isinstance(container, dict) and chance.random() < 0.15:
            del container[key]
        else:
            container[key] = chance.choice(ODD_VALUES)
    return json.dumps(tree)


def damaged_bytes(text, chance):
    content = bytearray(text.encode())
    at = chance.randrange(len(content))
    content[at : at + chance.choice([0, 1, 1, 20])] = chance.choice([b"", b"\0", b"9", chance.randbytes(1)])
    return bytes(content)


@pytest.mark.parametrize(
    ("form", "damage"),
    [("xml", damaged_attributes), ("json", damaged_values), ("xml", damaged_bytes), ("json", damaged_bytes)],
)
def test_damaged_files(shop, scene, load, form, damage):
    files = xml_files() if form == "xml" else {name: json.dumps(tree) for name, tree in json_files().items()}
    *_, top = [shop.save(text, name) for name, text in files.items()]
    load(files[top.name], top.name).remove()
    loaded = 0
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        (name,) = chance.choices(list(files), weights=map(len, files.values()))
        shop.save(damage(files[name], chance), name)
        loaded += loads(scene, top)
        shop.save(files[name], name)
    assert 0.05 * ROUNDS < loaded < 0.95 * ROUNDS
