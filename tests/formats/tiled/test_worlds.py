import random
import re

import pytest
from formats.tiled.workshop import layer, objects, properties, tag, tileset, tmj, tmx

from sightcull.errors import FormatError
from sightcull.formats.tiled.patterns import Pattern

MAP = tmx(layer([[1, 2, 3], [4, 5, 6]]), tilesets=tag("tileset", firstgid=1, source="a.tsx"))


@pytest.fixture(autouse=True)
def _tileset(shop):
    shop.save(tileset(), "a.tsx")


def test_listed_maps_come_first_and_then_those_of_each_pattern_by_name(shop, load):
    for name in ("ow-p0002-n0000.tmx", "ow-p0001-n0010.tmx", "other.tmx"):
        shop.save(MAP, name)
    shop.save(tmj(tilesets=[]), "more/cave.tmj")
    pattern = {"regexp": r"ow-p0*(\d+)-n0*(?<y>\d+)\.tmx", "multiplierX": 12, "multiplierY": -8, "offsetX": 1}
    root = load(
        {"patterns": [pattern], "maps": [{"fileName": "more\\cave.tmj", "x": -20, "y": 5}]}, "all.world"
    )
    placed = [(each.name, each.position) for each in root.children]
    assert placed == [("cave", (-20, 5)), ("ow-p0001-n0010", (13, -80)), ("ow-p0002-n0000", (25, 0))]
    assert (root.name, root.map_rect) == ("all", ((-20, -80), (37, 13)))
    assert root.children[0].map_rect == ((0, 0), (12, 8))


def test_maps_share_tilesets_and_textures_but_not_cells(shop):
    shop.save(MAP, "a.tmx")
    shop.save(MAP.replace("a.tsx", "../A.tsx"), "more/b.tmx")
    shop.save(tmx(layer([[1]])), "own.tmx")
    names = "a.tmx", "a.tmx", "more/b.tmx", "own.tmx"
    document = shop.read({"maps": [{"fileName": name} for name in names]}, "all.json")
    grids = [item.content for item in document.items if item.content]
    assert document.format == "world"
    assert len(set(grids)) == 4
    assert grids[0].tileset is grids[1].tileset is grids[2].tileset
    assert len({grid.figure().paints[0].image for grid in grids}) == 1


def test_a_reference_stays_within_its_own_map(shop, load):
    shop.save(tmx(objects(tag("object", properties(me=("object", 1)), id=1, name="it"))), "a.tmx")
    for each in load({"maps": [{"fileName": "a.tmx"}] * 2}, "all.world").children:
        assert each.find("it").properties["me"] is each.find("it")


def test_a_world_without_maps_warns(shop):
    document = shop.read({"patterns": [{"regexp": r"(\d)-(\d)"}]}, "all.world")
    assert [warning.rpartition(": ")[2] for warning in document.warnings] == [
        "it matches no file beside the world",
        "the world has none",
    ]


def test_a_pattern_finds_the_maps_in_a_folder_from_macos(shop):
    shop.save(MAP, "Cafe\u0301 1_2.tmx")
    shop.save(b"\0\5\x16\7", "._Cafe\u0301 1_2.tmx")
    assert len(shop.read({"patterns": [{"regexp": r"Café (\d)_(\d)"}]}, "all.world").items) == 3


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (r"(\d+", "not a regular expression"),
        (r"(\d+)", "has 1 groups"),
        (r"(a)(a)\1", "earlier groups"),
        (r"(a)(a)", 'captures "a" of'),
        (r"(a+)+(b)", "would take too long"),
        (r"(a|aa)*(b)", "would take too long"),
        (r"(?i)(A*)*(b)", "would take too long"),
        (r"(?=(?:a*)*b)(a)(a)", "would take too long"),
        (r"(.*)(.*).*.*.*.*.*.*.*b", "would take too long"),
        (r"(a?){60}(a){60}b", "would take too long"),
        (r"(){4000000000}(b)", "would take too long"),
        ("(?:|)" * 60 + "(b)(b)", "would take too long"),
        ("(" * 490 + ")" * 490, "pattern"),
        ("a" * 1001, "length <= 1000"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_and_endless_patterns_are_refused(shop, refused, expression, words):
    shop.save(MAP, "a" * 100 + ".tmx")
    refused(words, path=shop.save({"patterns": [{"regexp": expression}]}, "all.world"))


def test_a_pattern_that_is_allowed_matches_as_re_does():
    chance, allowed = random.Random(1), 0
    atoms = ["a", r"\d", ".", "[^a]", "(?:a|1-)", "(?i:A)", "(?:1+-)"]

    def part():
        repeats = ["", "", "*", "+", "?", "{2}", "*?", "++"]
        listed = [chance.choice(atoms) + chance.choice(repeats) for _ in range(chance.randint(0, 2))]
        return "".join(listed) + chance.choice(["", "", "", r"\b", "(?<!a)", "(?=1)", "$"])

    for _ in range(300):
        expression = f"{part()}({part()}){part()}({part()})"
        name = "".join(chance.choices("a1-", k=10))
        try:
            found = Pattern(expression).search(name)
        except FormatError:
            continue
        expected = re.search(expression, name)
        assert (found and found.regs) == (expected and expected.regs)
        allowed += 1
    assert allowed > 290
