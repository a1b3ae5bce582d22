import base64
import math
import os
import struct
import subprocess
import sys
from urllib.parse import quote_from_bytes

import pytest
from formats.builder import TRIANGLE, glb_bytes
from numpy.testing import assert_array_equal

from sightcull.errors import BadTypeError, MissingFileError
from sightcull.formats.reading import read_document


@pytest.fixture(autouse=True)
def _one_triangle(gltf):
    gltf.model()


def assert_triangle(document):
    assert_array_equal(document.models[0][0].positions, TRIANGLE)


@pytest.mark.parametrize("name", ["a.gltf", "a.GLB", "a.vrm", "a"])
def test_the_content_decides_the_format(gltf, name):
    assert (gltf.read(gltf.glb(), name).format, gltf.read(gltf.text(), name).format) == ("glb", "gltf")


@pytest.mark.parametrize("content", ["v 0 0 0", '{"asset": {"version": "1.0"}, "nodes": []}'])
def test_an_unknown_kind_of_file_is_told_what_is_supported(gltf, refused, content):
    refused("not supported", ".gltf", ".glb", path=gltf.save(content, "model.other"))


def test_paths_that_name_no_regular_file_are_refused(gltf, refused):
    refused("no such file", path=gltf.folder / "absent.glb", error=MissingFileError)
    refused("is a folder", path=gltf.folder)
    with pytest.raises(BadTypeError, match="path must be text"):
        read_document(b"glTF")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_text_is_read_with_any_byte_order_mark(gltf, encoding):
    gltf.json["nodes"][0]["name"] = "Tür 門"
    document = gltf.read(gltf.text().replace("\n", "\r\n").encode(encoding))
    assert (document.names[1], document.warnings) == ("Tür 門", [])


def test_names_that_are_not_unicode_are_made_printable(gltf):
    gltf.json["nodes"][0]["name"] = "Tür"
    document = gltf.read(gltf.text().encode("latin-1"))
    assert document.names[1] == "T\ufffdr"
    assert "not valid UTF-8" in document.warnings[0]
    gltf.json["nodes"][0]["name"] = "a\ud800"
    assert gltf.read().names[1] == "a?"


def test_integers_may_be_written_as_floats_and_unused_values_may_be_nan(gltf):
    gltf.json["accessors"][0] |= {"count": 3.0, "componentType": 5126.0}
    assert_triangle(gltf.read())
    gltf.json["accessors"][0]["min"] = [math.nan] * 3
    assert_triangle(gltf.read())


@pytest.mark.parametrize(
    ("name", "uri"),
    [
        ("a b/é.bin", "a%20b/%C3%A9.bin"),
        ("a b/é.bin", "a b/é.bin"),
        ("a b/é.bin", "a b\\é.bin"),
        ("100%25 #1.bin", "100%25 #1.bin"),
        ("a b/c.bin", "./a%20b/../a%20b/c.bin"),
        ("rig:skin.bin", "rig%3Askin.bin"),
        ("rig:skin.bin", "rig:skin.bin"),
    ],
)
def test_files_are_found_however_their_names_are_encoded(gltf, name, uri):
    (gltf.folder / "a b").mkdir()
    gltf.save(gltf.binary, name)
    assert_triangle(gltf.read(gltf.text(uri)))


def test_data_uris_may_be_percent_encoded_or_wrapped_and_unpadded(gltf):
    assert_triangle(gltf.read(gltf.text("data:," + quote_from_bytes(gltf.binary))))
    wrapped = base64.encodebytes(gltf.binary + bytes(40)).decode().replace("=", "")
    assert_triangle(gltf.read(gltf.text("DATA:application/gltf-buffer;base64," + wrapped)))


@pytest.mark.parametrize(
    ("uri", "words"),
    [
        ("https://HOST/a.bin", "URLs are not fetched"),
        ("file:a.bin", "URLs are not fetched"),
        ("//HOST/a.bin", "URLs are not fetched"),
        ("%5C%5CHOST%5Ca.bin", "URLs are not fetched"),
        ("data:;base64,!!!!", "not valid base64"),
        ("data:nothing", "no comma"),
        ("a\0\n.bin", "cannot be read"),
        ("n" * 5000, "cannot be read"),
        (".", "is a folder"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_uris_are_refused(gltf, refused, shunned, uri, words):
    refused("buffers[0]", words, path=gltf.save(gltf.text(uri.replace("HOST", shunned))))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting_for_it(gltf, refused):
    os.mkfifo(gltf.folder / "pipe")
    refused("not a regular file", path=gltf.save(gltf.text("pipe")))


def test_a_missing_or_short_file_is_named_with_the_one_that_needs_it(gltf, refused):
    path = gltf.save(gltf.text("a.bin"))
    refused('buffers[0] ("a.bin"): no such file', path=path, error=MissingFileError)
    gltf.save(gltf.binary[:20], "a.bin")
    refused('buffers[0] ("a.bin"): it is cut short', path=path)
    gltf.textured_model(source=gltf.add("images", uri="b.png"))
    refused('images[0] ("b.png"): no such file', error=MissingFileError)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "the file is empty"),
        (b"<html>Not found", "starts with b'<html>Not found'"),
        (b'{"asset":\n {"version": "2.0"},,}', "damaged at line 2, column 21"),
        (b"{}", "asset: it is missing"),
        (b'{"extras": ' + b"[" * 100_000, "nested too deeply"),
        (b'{"a": NaN, "b": ' + b"1" * 5000 + b"}", "too many digits"),
        (b'{"asset": {"version": "1.0"}, "nodes": {}}', "glTF 1.0 is not supported"),
        (b'{"asset": {"version": "2.1", "minVersion": "2.1"}}', "asset.minVersion"),
        (b"glTF\2", "cut short inside the GLB header"),
        (b"glTF" + struct.pack("<II", 1, 12), "GLB version 1"),
        (b"glTF" + struct.pack("<II", 2, 12), "first GLB chunk is missing"),
        (glb_bytes(b"{}", bytes(8))[:-3], "37 of its 40 bytes"),
        (glb_bytes(b"{}", b"").replace(b"JSON", b"TEXT"), "must be JSON"),
        (glb_bytes(b"{}", b"").replace(b"\4\0\0\0", b"\xff\0\0\0"), "claims 255 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_containers_are_refused(gltf, refused, content, words):
    refused(words, path=gltf.save(content))


def test_an_unknown_second_chunk_is_not_taken_for_the_buffer(gltf, refused):
    refused("buffers[0]: it has no uri", path=gltf.save(gltf.glb().replace(b"BIN\0", b"XTRA")))


def test_an_optional_extension_that_is_lacking_warns_once(gltf):
    gltf.json["extensionsUsed"] = ["ACME_fur", "KHR_texture_transform", "ACME_fur"]
    assert gltf.read().warnings == ["extensionsUsed: ACME_fur is not supported and is ignored"]


def test_required_extensions_that_are_lacking_are_refused_by_name(gltf, refused):
    gltf.require("KHR_materials_unlit", "ACME_fur", "ACME_\x1b[2J")
    refused("extensionsRequired: sightcull does not support ACME_\\x1b[2J, ACME_fur")


def test_a_file_that_requires_animation_pointers_loads_with_a_warning(gltf):
    gltf.require("KHR_animation_pointer")
    document = gltf.read()
    assert_triangle(document)
    places = [warning.partition(":")[0] for warning in document.warnings]
    assert places == ["KHR_animation_pointer"]


def test_decoders_are_imported_only_when_a_file_needs_them(gltf):
    script = (
        "import sys; from sightcull.formats.reading import read_document; read_document(sys.argv[1]);"
        "print(sorted({'PIL', 'DracoPy', 'meshoptimizer'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, gltf.save()], text=True).strip() == "[]"
