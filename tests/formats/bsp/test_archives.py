"""Finding a map and its files in a game's folder."""

import os
import zipfile

import pytest
from formats.bsp.writer import Quake3, write_pak, write_pk3
from formats.builder import image_bytes

from sightcull.errors import MissingFileError
from sightcull.formats.reading import read_document


def level(texture="textures/it"):
    made = Quake3()
    made.face(name=texture)
    return made.content()


def shade(value):
    return {"Textures\\IT.png": image_bytes((value, 0, 0))}


def shade_in(path):
    document = read_document(path)
    assert document.warnings == []
    return document.models[0][1].texture.pixels[0, 0, 0]


@pytest.mark.parametrize(
    ("write", "name"), [(write_pak, "PAK0.PAK"), (write_pk3, "a.pk3"), (write_pk3, "z.pak")]
)
@pytest.mark.parametrize("path", ["{}", "{}/maps/one.bsp", "{}/MAPS/ONE.BSP", "maps/one.bsp"])
def test_a_map_is_found_in_an_archive_whatever_the_case(tmp_path, write, name, path):
    write(tmp_path / name, {"Maps/One.bsp": level(), **shade(5)})
    assert shade_in(tmp_path / path.format(name)) == 5


@pytest.mark.parametrize("write", [write_pak, write_pk3, None])
@pytest.mark.parametrize(
    ("asked", "saved"), [("Old Wall", "old wall"), ("ДВЕРЬ", "дверь"), ("Café", "CAFE\u0301"), ("壁", "壁")]
)
def test_names_may_have_spaces_and_other_scripts(game, write, asked, saved):
    files = {f"textures/{saved}.PNG": image_bytes((5, 0, 0)), f"maps/{saved}.BSP": level(f"textures/{asked}")}
    if write:
        write(game.path / f"{saved}.PK3", files)
    for name in () if write else files:
        game.put(name, files[name])
    assert shade_in(game.path / "maps" / f"{asked}.bsp") == 5


@pytest.mark.parametrize("write", [write_pak, write_pk3])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_names_whose_encoding_is_not_declared_match_by_their_bytes(tmp_path, write, encoding):
    wall, floor = "стена".encode(encoding), "полик".encode(encoding)
    one, other = "1" * len(wall), "2" * len(floor)
    files = {f"{other}.png": image_bytes(), f"{one}.png": image_bytes((5, 0, 0)), f"{other}.jpg": b""}
    archive = write(tmp_path / "a.pk3", files)
    archive.write_bytes(archive.read_bytes().replace(one.encode(), wall).replace(other.encode(), floor))
    (tmp_path / "a.bsp").write_bytes(level(one).replace(one.encode(), wall))
    assert shade_in(tmp_path / "a.bsp") == 5


def test_what_macos_adds_to_a_folder_or_an_archive_is_passed_over(game):
    game.put("._a.pk3", b"\0\5\x16\7")
    files = {"maps/one.bsp": level(), "__MACOSX/maps/._one.bsp": b"\0\5\x16\7", **shade(5)}
    assert shade_in(write_pk3(game.path / "a.pk3", files)) == 5


@pytest.mark.parametrize("folder", ["Textures", "textures"])
def test_folders_that_differ_in_case_alone_are_one(game, folder):
    game.put("Textures/a.png", b"")
    game.put("textures/b.png", b"")
    game.put(f"{folder}/it.png", image_bytes((5, 0, 0)))
    assert shade_in(game.put("maps/one.bsp", level())) == 5


def test_a_game_may_have_more_archives_than_a_process_may_have_open_files(game):
    resource = pytest.importorskip("resource")
    path, usual = game.put("maps/one.bsp", level()), resource.getrlimit(resource.RLIMIT_NOFILE)
    for number in range(150):
        write_pk3(game.path / f"{number}.pk3", {} if number else shade(5))
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(map(int, os.listdir("/dev/fd"))) + 50, usual[1]))  # noqa: PTH208
    try:
        assert shade_in(path) == 5
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)


def test_later_archives_win_and_loose_files_over_all_and_a_mod_over_its_base(game):
    path, base = game.put("maps/one.bsp", level()), game.path.parent / "baseq3"
    base.mkdir()
    archives = base / "zz.pk3", *(game.path / name for name in ("pak2.pak", "pak10.pak", "a.pk3", "B.pk3"))
    for value, archive in enumerate(archives):
        (write_pak if archive.suffix == ".pak" else write_pk3)(archive, shade(value))
        assert shade_in(path) == value
    game.put("textures/it.png", image_bytes((9, 0, 0)))
    assert shade_in(path) == 9


@pytest.mark.parametrize("name", ["../secret", "textures/../../secret", "/../secret"])
def test_no_name_leads_out_of_the_games_folder(game, name):
    game.put("../secret.png", image_bytes())
    (warning,) = read_document(game.put("maps/one.bsp", level(name))).warnings
    assert "not found" in warning


def test_a_damaged_archive_beside_the_map_is_passed_over(game):
    game.put("broken.pk3", b"PK\3\4")
    (warning,) = read_document(game.put("maps/one.bsp", level("wall"))).warnings
    assert "broken.pk3" in warning


def test_errors_list_the_maps_that_there_are(tmp_path, refused):
    archive = write_pk3(tmp_path / "a.pk3", {"maps/one.bsp": level(), "maps/two.bsp": level()})
    refused("holds 2 maps", "a.pk3/maps/one.bsp", path=archive)
    for path in (archive / "maps/three.bsp", tmp_path / "maps/three.bsp"):
        refused("the maps are one.bsp, two.bsp", path=path, error=MissingFileError)
    refused("holds no map", path=write_pak(tmp_path / "b.pak", shade(1)))


def test_an_archive_that_is_cut_short_or_packed_oddly_is_refused(tmp_path, refused):
    files = {"maps/one.bsp": level()}
    for path in (write_pak(tmp_path / "a.pak", files), write_pk3(tmp_path / "a.pk3", files)):
        path.write_bytes(path.read_bytes()[:-30])
        refused("archive", path=path)
    refused("must use deflate", path=write_pk3(tmp_path / "b.pk3", files, zipfile.ZIP_BZIP2))
