"""Whatever the damage, reading gives a sound document or a `FormatError`."""

import random
import struct

import pytest
from formats.bsp.writer import FLOOR, KINDS, Quake1, Quake3, entity, write_pak, write_pk3
from formats.soundness import ROUNDS, loads

ODD_WORDS = [
    *(struct.pack("<i", each) for each in (-(2**31), -2, -1, 0, 1, 2, 3, 1000, 2**16, 2**31 - 1)),
    *(struct.pack("<f", each) for each in (1e7, -3e38, float("inf"), float("nan"))),
]
SCRIPT = """wall { cull none\n { map wall.png\n rgbGen wave sin 0 1 0 1\n tcMod scale 2 2\n blendFunc add }
{ map $lightmap\n alphaGen const 0.5\n blendFunc gl_dst_color gl_zero } }
sky { skyParms env/box 512 -\n { animMap 2 wall wall\n rgbGen const ( 1 0 0 ) } }"""


def rich(kind):
    level = kind()
    level.light = bytes(3 * 128 * 128 if kind is Quake3 else 90)
    level.face(light=0)
    level.face(name="sky", flags=4)
    level.next_model()
    level.face([(x, y, x) for x, y, _ in FLOOR])
    if kind is Quake3:
        level.face([(64 * x, 64 * y, 40 * (x == 1)) for y in range(3) for x in range(3)], grid=(3, 3))
    level.entities += entity("func_door", model="*1") + entity("info_player_start", origin="1 2 3", angle=9)
    return level


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_numbers(game, kind):
    level = rich(kind)
    intact, loaded = level.content(), 0
    light = intact.index(level.light)
    places = [at for at in range(0, len(intact), 4) if not light <= at < light + len(level.light)]
    for seed in range(ROUNDS // 2):
        chance, content = random.Random(seed), bytearray(intact)
        for at in chance.sample(places, chance.randint(1, 4)):
            content[at : at + 4] = chance.choice(ODD_WORDS)
        loaded += loads(game.put("maps/level.bsp", content))
    assert 0.025 * ROUNDS < loaded < 0.475 * ROUNDS


def test_damaged_scripts_never_stop_a_map(game):
    path, words = game.save(rich(Quake3)), SCRIPT.split(" ")
    for seed in range(ROUNDS // 5):
        chance, damaged = random.Random(seed), list(words)
        for at in chance.sample(range(len(words)), 3):
            damaged[at] = chance.choice(["", "\n", "{", "}", "nan", "1e999", "-1", "0", "/*", *words])
        game.put("scripts/a.shader", " ".join(damaged))
        assert loads(path)


@pytest.mark.parametrize(("write", "name"), [(write_pak, "a.pak"), (write_pk3, "a.pk3")])
def test_damaged_archives(tmp_path, write, name):
    path = write(tmp_path / name, {"maps/a.bsp": rich(Quake1).content(), "gfx/palette.lmp": bytes(768)})
    intact, loaded = path.read_bytes(), 0
    for seed in range(ROUNDS // 5):
        chance, content = random.Random(seed), bytearray(intact)
        content[chance.randrange(-150, 40)] = chance.choice([0, 0xFF, chance.randrange(256)])
        path.write_bytes(content)
        loaded += loads(path)
    assert 0 < loaded < ROUNDS // 5


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"\x1e\0\0\0", "Half-Life"),
        (b"IBSP\x2f\0\0\0", "IBSP 47"),
        (b"IBSP\x3b\0\0\0", "IBSP 59"),
        (b"VBSP", "Source"),
        (b"2PSB", "2PSB"),
        (b"<html>", "not a Quake map"),
    ],
)
def test_another_version_is_refused_by_name(game, refused, start, name):
    refused(name, "sightcull reads BSP29", path=game.put("a.bsp", start + bytes(200)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_that_is_cut_short_is_refused(game, refused, kind):
    content = rich(kind).content()
    refused("inside its header", path=game.put("a.bsp", content[:40]))
    refused("but the file has", path=game.put("a.bsp", content[:-9]))


@pytest.mark.parametrize(
    ("kind", "lump", "content", "cause"),
    [
        (Quake1, "face edges", struct.pack("<12i", *[99] * 12), "a face refers to number 99 of 13 edges"),
        (Quake1, "vertices", bytes(12), "an edge refers to number 1 of 1 vertices"),
        (Quake1, "vertices", bytes(13), "no multiple of 12"),
        (Quake1, "light", bytes(3), "samples of light"),
        (Quake1, "models", b"", "no models"),
        (Quake3, "nodes", struct.pack("<3i24x", 0, 0, ~0), "in a cycle"),
        (Quake3, "nodes", struct.pack("<3i24x", 0, ~7, ~0), "number 7 of 2 leaves"),
        (Quake3, "planes", bytes(16), "divides no space"),
        (Quake3, "indices", struct.pack("<18i", *[4] * 18), "number 4 of 4 vertices"),
        (Quake3, "shaders", b"", "of 0 shaders"),
    ],
)
def test_a_number_that_points_nowhere_is_named(game, refused, kind, lump, content, cause):
    level = rich(kind)
    level.changed[lump] = content
    refused(cause, path=game.save(level))
