"""Whatever the damage, loading gives a scene that can be culled, or a `FormatError`."""

import random
import re
import struct
from contextlib import suppress

import numpy as np
import pytest
from formats.bsp.writer import FLOOR, KINDS, Quake1, Quake2, Quake3, entity, write_pak, write_pk3
from formats.fuzzing import LIMITS, damaged_bytes, fuzz, reaches_a_frame
from formats.soundness import ROUNDS, assert_sound

from sightcull.errors import FormatError
from sightcull.formats.bsp.visibility import read_visibility
from sightcull.formats.reading import read_document

ODD_NUMBERS = [
    *(struct.pack("<i", each) for each in (-(2**31), -2, -1, 0, 1, 2, 3, 4, 1000, 2**16, 2**31 - 1)),
    *(struct.pack("<f", each) for each in (1, -64, 1e-44, 1e-20, 1e7, -(2**24), -3e38, np.inf, np.nan)),
]
ODD_WORDS = [
    "",
    "\n",
    "{",
    "}",
    '"',
    "nan",
    "1e999",
    "1e-320",
    "-1",
    "0",
    "99999",
    "/*",
    "(",
    "*1",
    "*0",
    "é",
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
    level.entities = entity("worldspawn", wateralpha=0.5, sky="box") + entity("light", style=32, spawnflags=1)
    level.entities += entity("func_door", model="*1", alpha=0.5, origin="0 0 8")
    level.entities += entity("info_player_start", origin="-99 2 3", angle=9) + entity("a", angles="1 2 3")
    level.changed["visibility"] = struct.pack("<3iB", 1, 1 if kind is Quake3 else 12, 12, 1)
    return level


def loads(path):
    if loaded := reaches_a_frame(path):
        assert_sound(read_document(path, limits=LIMITS))
    return loaded


def with_other_words(text, chance):
    words = re.split(r'([ "\n])', text)
    for _ in range(chance.randint(1, 3)):
        words[2 * chance.randint(0, len(words) // 2)] = chance.choice([*ODD_WORDS, *words[::2]])
    return "".join(words)


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_numbers(game, kind):
    level = rich(kind)
    intact = level.content()
    # The header, and each small lump as often as each large one.
    lumps = np.frombuffer(intact, "<i4", 2 * len(level.order), len(level.magic)).reshape(-1, 2).tolist()
    parts = [(0, lumps[0][0]), *((start, min(size, 1000)) for start, size in lumps[1:] if size >= 4)]

    def attempt(chance):
        content = bytearray(intact)
        for _ in range(chance.randint(1, 4)):
            start, size = chance.choice(parts)
            at = start + 4 * chance.randrange(size // 4)
            content[at : at + 4] = chance.choice(ODD_NUMBERS)
        path = game.put("maps/level.bsp", content)
        with suppress(FormatError):
            if visibility := read_visibility(path):
                visibility.sees((0, 1, 0), [[(0, 0, 0), (1, 1, 1)]])
        return loads(path)

    fuzz(attempt, 50)


@pytest.mark.parametrize("kind", [Quake1, Quake2])
def test_damaged_entities(game, kind):
    def attempt(chance):
        level = rich(kind)
        level.entities = with_other_words(level.entities, chance)
        return loads(game.save(level))

    fuzz(attempt, 20)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (Quake3, "scripts/a.shader"),
        (Quake3, "wall.png"),
        (Quake2, "textures/wall.wal"),
        (Quake1, "maps/level.lit"),
    ],
)
def test_damage_to_the_games_other_files_never_stops_a_map(game, kind, name):
    path, _ = game.save(rich(kind)), game.put("scripts/a.shader", SCRIPT)
    game.put("env/box_up.png", (game.path / "wall.png").read_bytes())
    game.put("maps/level.lit", b"QLIT\1\0\0\0" + bytes(270))
    intact = (game.path / name).read_bytes()

    def attempt(chance):
        is_script = name.endswith(".shader")
        game.put(
            name, with_other_words(SCRIPT, chance) if is_script else damaged_bytes(intact, chance, 0, 60)
        )
        assert loads(path)

    for seed in range(max(15, ROUNDS // 30)):
        attempt(random.Random(seed))


@pytest.mark.parametrize(("write", "name"), [(write_pak, "a.pak"), (write_pk3, "a.pk3")])
def test_damaged_archives(tmp_path, write, name):
    path = write(tmp_path / name, {"maps/a.bsp": rich(Quake1).content(), "gfx/palette.lmp": bytes(768)})
    intact = path.read_bytes()

    def attempt(chance):
        path.write_bytes(damaged_bytes(intact, chance, *chance.choice([(0, 40), (len(intact) - 150, None)])))
        return loads(path)

    fuzz(attempt, 40)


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
