import dataclasses
import json
import pickle
import random
import struct
import zlib

import numpy as np
import pytest
from formats.builder import Builder, image_bytes
from formats.capped import assert_refused_under_caps
from formats.svx.museum import Museum, derivative, ladder_of, scan
from formats.test_allowance import draco_count, instances_without_bytes, zeros_without_bytes
from PIL import Image

import sightcull as sc
from sightcull.formats import json_limits
from sightcull.formats.json_limits import check_json
from sightcull.formats.level_files import read_level_file

NAMES = [field.name for field in dataclasses.fields(sc.Limits)]


def test_limits_are_immutable_values_with_sizes_as_text():
    limits = sc.Limits(file_size="2 GiB", nodes=np.int64(7))
    assert (limits.file_size, limits.nodes, limits.nesting) == (2**31, 7, sc.Limits().nesting)
    assert pickle.loads(pickle.dumps(limits)) == limits != dataclasses.replace(limits, nodes=8)
    with pytest.raises(AttributeError):
        limits.nodes = 8


@pytest.mark.parametrize("name", NAMES)
def test_a_bad_limit_is_refused_by_name(name):
    for value in (-1, "lots", None, float("nan")):
        with pytest.raises(sc.SightcullError, match=name):
            sc.Limits(**{name: value})


def png_that_claims(width, height):
    png = image_bytes()
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def vast_image(gltf):
    gltf.textured_model(source=gltf.image(png_that_claims(40_000, 40_000)))


def copies(gltf):
    """They are cheap in a scene, but not as one level of detail."""
    gltf.instances(
        gltf.mesh(gltf.primitive(gltf.declare(30_000))), {"_ID": gltf.declare(9000, "SCALAR", "u1")}
    )


def past_the_defaults(folder):
    """Files, each with the limit that it is past and the figure."""

    def built(build):
        build(gltf := Builder(folder))
        return gltf.save(name=f"{build.__name__}.glb")

    def written(name, content):
        return Builder(folder).save(content, name)

    def as_level(path):
        svx = Museum(folder)
        svx.node(model=svx.model(derivative("Thumb", path.name)))
        return svx.save(f"{path.stem}.svx.json")

    with (hollow := folder / "hollow.glb").open("wb") as file:
        file.truncate(20 * 10**9)
    yield hollow, "file_size", "20,000,000,000 bytes"
    yield as_level(hollow), "file_size", "20,000,000,000 bytes"
    yield written("beside.glb", scan(image=hollow.name).glb()), "file_size", "20,000,000,000 bytes"
    yield written("many.gltf", b'{"nodes":[' + b"{}," * 20_000_000 + b"{}]}"), "objects", "20,000,003"
    for name in ("deep.gltf", "deep.svx.json"):
        yield written(name, b'{"extras":' + b"[" * 999_999), "nesting", "1,000,000 levels"
    yield built(instances_without_bytes), "nodes", "100,000,001 nodes"
    yield built(vast_image), "image_pixels", "1,600,000,000"
    yield as_level(built(vast_image)), "image_pixels", "1,600,000,000"
    yield built(zeros_without_bytes), "unpacked_size", "36,000,000,000 bytes"
    yield built(draco_count), "unpacked_size", "1,000,000,000 Draco vertices"
    yield as_level(built(copies)), "unpacked_size", "9,000 instances"


def test_files_past_the_default_limits_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    assert_refused_under_caps(past_the_defaults(tmp_path))


@pytest.mark.parametrize(
    ("name", "needed"),
    [("file_size", 9000), ("objects", 28), ("nesting", 6), ("nodes", 1 + 4), ("image_pixels", 64)],
)
def test_a_file_loads_at_each_limit_and_not_below(gltf, name, needed):
    mesh = gltf.mesh(gltf.primitive(material=gltf.painted(gltf.picture(8))))
    gltf.instances(mesh, {"_ID": gltf.declare(4, "SCALAR", "u1")})
    path = gltf.save(gltf.text().ljust(9000), "a.gltf")
    with sc.Scene(threads=1) as scene, pytest.warns(sc.SightcullWarning, match="TEXCOORD"):
        with pytest.raises(sc.FormatError, match=f"{needed:,}.*past the limit of {needed - 1:,};.*{name}="):
            scene.load(path, limits=sc.Limits(**{name: needed - 1}))
        assert not scene.root.children
        assert len(scene.load(path, limits=sc.Limits(**{name: needed})).find_all(sc.Model)) == 4


def random_json(chance, room):
    """A value, how many objects and arrays it has, and how deep they go."""
    if not room or chance.random() < 0.3:
        return "".join(chance.choices('[]{}"\\\\ ≛孻', k=chance.randrange(6))), 0, 0
    parts = [random_json(chance, room - 1) for _ in range(chance.randrange(4))]
    values = [value for value, _, _ in parts]
    whole = values if chance.random() < 0.5 else {f'{at}"{{': value for at, value in enumerate(values)}
    return whole, 1 + sum(part[1] for part in parts), 1 + max((part[2] for part in parts), default=0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_json_is_measured_as_a_parser_would_read_it(monkeypatch, encoding):
    monkeypatch.setattr(json_limits, "_MARKS_AT_ONCE", 7)
    chance = random.Random(1)
    for _ in range(60):
        value, objects, depth = random_json(chance, 5)
        text = json.dumps([[value]], ensure_ascii=False).encode(encoding)
        check_json(text, sc.Limits(objects=objects + 2, nesting=depth + 2))
        for less in ({"objects": objects + 1}, {"nesting": depth + 1}):
            with pytest.raises(sc.FormatError, match=f"{next(iter(less))}="):
                check_json(text, sc.Limits(**less))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "BMP", "TGA"])
def test_our_limit_on_an_image_stands_in_for_pillows(gltf, monkeypatch, kind):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 2**16)
    encoded = image_bytes((255, 255, 255), kind, (400, 400))
    gltf.textured_model(source=gltf.image(encoded))
    assert (gltf.read_material().texture.pixels == 255).all()
    assert (read_level_file(gltf.save())[0][1].texture.pixels == 255).all()
    with pytest.raises(sc.FormatError, match="exceeds limit"):
        sc.Texture(encoded)


def test_images_that_are_only_checked_add_up_too(gltf, refused, monkeypatch):
    monkeypatch.setattr("sightcull.formats.gltf.textures.KEPT_PIXEL_BYTES", 0)
    view = gltf.view(image_bytes(format="WEBP", size=(64, 64)))
    for _ in range(100):
        gltf.textured_model(source=gltf.add("images", bufferView=view))
    refused("64x64 pixels", "unpacked_size", limits=sc.Limits(unpacked_size="50kB", unpack_ratio=0))


def test_finer_voyager_levels_keep_to_the_limits_of_their_load(tmp_path):
    svx = Museum(tmp_path)
    svx.exhibit("Thumb", "Low", "High")
    _, low, high = ladder_of(svx.read(limits=sc.Limits(image_pixels=16**2))).levels
    assert low._content().triangles == 2
    with pytest.raises(sc.FormatError, match="64x64 pixels.*image_pixels"):
        high._content()


def test_the_coarsest_levels_of_a_voyager_scene_add_up(gltf):
    gltf.model(gltf.declare(3000))
    gltf.save(name="a.glb")
    svx, limits = Museum(gltf.folder), sc.Limits(unpacked_size="500kB", unpack_ratio=1)
    svx.node(model=svx.model(derivative("Thumb", "a.glb")))
    svx.read(limits=limits)
    for count in range(1, 10):
        svx.node(model=svx.model(derivative("Thumb", "./" * count + "a.glb")))
    with pytest.raises(sc.FormatError, match="with those of the other models.*unpacked_size"):
        svx.read(limits=limits)
    assert len(svx.read(limits=sc.Limits(unpacked_size="500kB")).ladders) == 10


def test_the_nodes_of_a_voyager_scene_include_those_that_its_lights_need(tmp_path):
    svx = Museum(tmp_path)
    svx.light("ambient")
    assert len(svx.read(limits=sc.Limits(nodes=5)).names) == 1 + 5
    with pytest.raises(sc.FormatError, match="5 nodes"):
        svx.read(limits=sc.Limits(nodes=4))
