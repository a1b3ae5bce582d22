"""Each of the load's limits holds for a map, and can be raised."""

import struct

import pytest
from formats.bsp.bombs import BOMBS
from formats.bsp.conftest import GameFolder
from formats.bsp.writer import Quake1, Quake2, Quake3, entity, with_face, write_pak, write_pk3
from formats.builder import image_bytes
from formats.capped import assert_refused_under_caps

import sightcull as sc
from sightcull.formats.reading import read_document


def test_bombs_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    assert_refused_under_caps([save(GameFolder(tmp_path / f"{at}")) for at, save in enumerate(BOMBS)])


@pytest.mark.parametrize(
    ("name", "needed", "kind"),
    [
        ("nodes", 6, Quake3),
        ("image_pixels", 32 * 16, Quake1),
        ("image_pixels", 32 * 8, Quake2),
        ("image_pixels", 20 * 10, Quake3),
    ],
)
def test_a_limit_is_met_exactly(game, refused, name, needed, kind):
    game.put("wall.png", image_bytes(size=(20, 10)))
    level = with_face(kind)
    level.next_model()
    level.face()
    level.entities += 2 * entity("func_door", model="*1")
    path = game.save(level)
    assert read_document(path, limits=sc.Limits(**{name: needed})).warnings == []
    refused(f"Limits({name}=", path=path, limits=sc.Limits(**{name: needed - 1}))


@pytest.mark.parametrize("write", [write_pak, write_pk3])
@pytest.mark.parametrize("name", ["maps/a.bsp", "scripts/a.shader"])
def test_the_size_of_a_file_is_that_of_an_entry_and_not_of_its_archive(game, refused, write, name):
    files = {"maps/a.bsp": with_face(Quake3).content(), "scripts/a.shader": b"", "music.ogg": bytes(9000)}
    path = write(game.path / "a.pk3", files | {name: files[name].ljust(2000)})
    assert read_document(path, limits=sc.Limits(file_size=2000)).warnings == []
    refused(name, "Limits(file_size=", path=path, limits=sc.Limits(file_size=1999))


@pytest.mark.parametrize(
    ("kind", "lump", "content", "words"),
    [
        (Quake2, "nodes", bytes(28 * 10**4), "a tree of 10,000 nodes"),
        (Quake2, "mappings", bytes(76 * 10**4), "the mappings"),
        (
            Quake1,
            "textures",
            struct.pack("<2i16s6I", 1, 8, b"", 999, 999, 40, 0, 0, 0) + bytes(999**2),
            "999x999",
        ),
    ],
    ids=["nodes", "mappings", "textures"],
)
def test_a_lump_counts_for_what_is_made_of_it(game, refused, kind, lump, content, words):
    level = with_face(kind)
    level.changed[lump] = content
    refused(words, path=game.save(level), limits=sc.Limits(unpacked_size="1MB", unpack_ratio=0))


def test_the_visibility_data_is_never_unpacked(game):
    level = with_face(Quake3)
    level.changed["visibility"] = struct.pack("<2i", 2**31 - 1, 2**31 - 1)
    game.read(level)
