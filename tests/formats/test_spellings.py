"""Files that were named on Windows or macOS, on a disk that may tell more names apart."""

import os
import unicodedata
from pathlib import Path

import pytest
from formats.builder import image_bytes
from formats.svx.museum import Museum, derivative, ladder_of, scan

from sightcull.errors import MissingFileError
from sightcull.formats.reading import read_document
from sightcull.formats.resources import Folder

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "Tür/がÉ") for form in ("NFC", "NFD"))
# The name on the disk and in the file, without the extension.
NAMES = [
    ("Scans/Old Vase", "scans/old vase"),
    ("Scans/Old Vase", ".\\SCANS\\..\\scans\\old%20VASE"),
    ("scans/a", "scans%5CA"),
    ("50%25/a", "50%25\\A"),
    ("100% wool/a+b", "100% Wool/a+b"),
    ("Статуи/Ваза", "статуи\\%D0%92%D0%90%D0%97%D0%90"),
    (COMPOSED, DECOMPOSED),
    (DECOMPOSED, COMPOSED.upper()),
]


def put(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)


@pytest.mark.parametrize(("name", "uri"), NAMES, ids=ascii)
def test_a_gltf_file_finds_its_buffer_and_image(tmp_path, name, uri):
    gltf = scan(image=f"{uri}.png")
    put(tmp_path / f"{name}.PNG", image_bytes(size=(3, 5)))
    put(tmp_path / f"{name}.bin", gltf.binary)
    put(tmp_path / "Мой 門 #1.GLTF", gltf.text(f"{uri}.BIN").replace("\n", "\r\n").encode("utf-8-sig"))
    document = read_document(tmp_path / "Мой 門 #1.GLTF")
    ((mesh, material),) = document.models
    assert (mesh.triangle_count, material.texture.size, document.warnings) == (2, (3, 5), [])


@pytest.mark.parametrize(("name", "uri"), NAMES, ids=ascii)
def test_a_voyager_scene_finds_its_levels_and_they_their_images(tmp_path, name, uri):
    put(tmp_path / f"{name}1.glb", scan().glb())
    put(tmp_path / f"{name}2.GLB", scan(image="..\\skin.png").glb())
    put(tmp_path / "Skin.PNG", image_bytes(size=(3, 5)))
    svx = Museum(tmp_path)
    svx.node(model=svx.model(derivative("Thumb", f"{uri}1.GLB"), derivative("High", f"{uri}2.glb")))
    document = svx.read(path=svx.save("Зал 1.SVX.JSON", "utf-8-sig"), check_files=True)
    ((_, material),) = ladder_of(document).levels[1]._content().parts
    assert (document.names[0], material.texture.size) == ("Зал 1", (3, 5))


def test_the_exact_name_wins_and_a_doubt_is_told(gltf, refused):
    gltf.model()
    gltf.save(b"", "Aa.bin")
    if (gltf.folder / "aA.bin").exists():
        pytest.skip("this disk does not tell cases apart")
    gltf.save(gltf.binary, "aA.bin")
    assert len(gltf.read(gltf.text("aA.bin")).models) == 1
    refused('it could mean "Aa.bin" or "aA.bin"', path=gltf.save(gltf.text("aa.bin")))


def test_a_folder_is_listed_once_however_many_files_are_absent(tmp_path, monkeypatch):
    svx = Museum(tmp_path)
    for number in range(5):
        svx.node(model=svx.model(derivative("Thumb", f"{number}.glb")))
    path, listed, iterdir = svx.save(), [], Path.iterdir
    os.utime(tmp_path, (10**9, 10**9))
    monkeypatch.setattr(Path, "iterdir", lambda folder: listed.append(folder) or iterdir(folder))
    assert len(read_document(path).warnings) == 5
    assert listed == [tmp_path]


def test_a_file_that_arrives_later_is_found(tmp_path):
    os.utime(tmp_path, (10**9, 10**9))
    folder = Folder(tmp_path)
    with pytest.raises(MissingFileError):
        folder.open("late.glb")
    put(tmp_path / "Late.glb", b"here")
    assert folder.open("late.glb")[0] == b"here"
