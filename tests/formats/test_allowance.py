import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from formats.builder import image_bytes
from formats.compressing import draco_bytes, draco_model, meshopt_view

from sightcull import Limits
from sightcull.formats.gltf import textures


def zeros_without_bytes(gltf):
    gltf.model(gltf.declare(3 * 10**9))
    return "accessors[0]"


def instances_without_bytes(gltf):
    gltf.instances(gltf.mesh(), {"_ID": gltf.declare(10**8, "SCALAR", "u1")})
    return "100,000,000 instances"


def nodes_times_primitives(gltf):
    mesh = gltf.mesh(*[gltf.primitive()] * 2000)
    gltf.json["nodes"] = [{"mesh": mesh}] * 2000
    return "meshes[0]: 4,000,000 models"


def meshopt_count(gltf):
    pytest.importorskip("meshoptimizer")
    gltf.model(gltf.declare(3, bufferView=meshopt_view(gltf, bytes(40), 80_000_000, 12)))
    return "bufferViews[0]"


def draco_count(gltf):
    content = draco_bytes(faces=None)
    draco_model(gltf, content[:11] + struct.pack("<I", 10**9) + content[15:], mode=0)
    return "1,000,000,000 Draco vertices"


def image_size(gltf):
    png = image_bytes()
    header = b"IHDR" + struct.pack(">II", 10_000, 10_000) + png[24:29]
    gltf.textured_model(
        source=gltf.image(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    )
    return "images[0]: 10000x10000 pixels"


def targets_times_vertices(gltf):
    gltf.model(gltf.declare(30_000), targets=[{}] * 10_000)
    return "10,000 morph targets of 30,000 vertices"


def instances_times_targets(gltf):
    mesh = gltf.mesh(gltf.primitive(targets=[{}] * 10_000))
    gltf.instances(mesh, {"_ID": gltf.declare(10_000, "SCALAR", "u1")})
    return "10,000 morph targets"


def sets_of_weights(gltf):
    zeros = gltf.declare(30_000, "VEC4", "u1")
    sets = {f"{kind}_{number}": zeros for kind in ("JOINTS", "WEIGHTS") for number in range(1000)}
    gltf.skinned_model(gltf.declare(30_000), **sets)
    return "30,000 vertices"


def keys_without_bytes(gltf):
    gltf.clip(gltf.channel(gltf.model(), times=gltf.declare(10**9, "SCALAR")))
    return "1,000,000,000 elements"


def clips_times_instances(gltf):
    mesh = gltf.mesh(gltf.primitive(targets=[{}]))
    node = gltf.instances(mesh, {"_ID": gltf.declare(1000, "SCALAR", "u1")})
    gltf.clip(gltf.channel(node, "weights", [0, 1]))
    gltf.json["animations"] *= 1000
    return "1,000 tracks"


@pytest.mark.parametrize(
    "build",
    [
        zeros_without_bytes,
        instances_without_bytes,
        nodes_times_primitives,
        meshopt_count,
        draco_count,
        image_size,
        targets_times_vertices,
        instances_times_targets,
        sets_of_weights,
        keys_without_bytes,
    ],
)
def test_a_small_file_that_asks_for_much_is_refused_before_it_is_allocated(gltf, refused, build):
    place = build(gltf)
    tracemalloc.start()
    try:
        refused(place, "past the limit")
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def nodes_times_joints(gltf):
    node = gltf.skinned_model(skin=gltf.add("skins", joints=[0] * 20_000))
    gltf.json["nodes"] += [gltf.json["nodes"][node]] * 2000
    return "20,000 joints"


def shapes_times_vertices(gltf):
    mesh = gltf.mesh(gltf.primitive(gltf.declare(300_000), targets=[{}]))
    gltf.json["nodes"] = [{"mesh": mesh, "weights": [1]}] * 1000
    return "1 morph targets"


def delays_times_keys(gltf):
    node = gltf.model()
    long = gltf.channel(node, values=gltf.declare(100_000), times=gltf.declare(100_000, "SCALAR"))
    for delay in range(100):
        gltf.clip(long, gltf.channel(node, "scale", times=[-delay, 0]))
    return "100,000 elements"


def morphed_instances(gltf):
    gltf.instances(gltf.mesh(gltf.primitive(targets=[{}])), {"_ID": gltf.declare(10_000, "SCALAR", "u1")})
    return "1 morph targets"


def instances_times_animated_weights(gltf):
    mesh = gltf.mesh(gltf.primitive(targets=[{}] * 1000))
    gltf.instances(mesh, {"_ID": gltf.declare(300, "SCALAR", "u1")})
    gltf.clip(gltf.channel(0, "weights", np.zeros(1000), [0]))
    return "300 tracks"


@pytest.mark.parametrize(
    "build",
    [
        clips_times_instances,
        nodes_times_joints,
        shapes_times_vertices,
        delays_times_keys,
        morphed_instances,
        instances_times_animated_weights,
    ],
)
def test_uses_of_shared_skins_targets_and_keys_add_up(gltf, refused, build):
    refused(build(gltf), "past the limit", limits=Limits(unpacked_size="32MiB", unpack_ratio=0))


def test_copies_of_one_array_add_up(gltf, refused):
    limits = Limits(unpacked_size=1)
    gltf.model(np.zeros((30_000, 3)))
    assert len(gltf.read(limits=limits).models) == 1
    for _ in range(200):
        gltf.model(gltf.declare(30_000, bufferView=0))
    refused("past the limit", limits=limits)


def test_a_file_raises_the_limit_once_by_whatever_name_it_is_fetched(gltf, refused):
    limits = Limits(unpacked_size=1, unpack_ratio=3)
    (gltf.folder / "up").mkdir()
    gltf.save(image_bytes(format="BMP", size=(100, 100)), "a.bmp")
    gltf.textured_model(source=gltf.add("images", uri="a.bmp"))
    assert len(gltf.read(limits=limits).models) == 1
    gltf.textured_model(source=gltf.add("images", uri="up/../a.bmp"))
    refused("images[1]", "past the limit", limits=limits)


def add_images_of_one_mebibyte(gltf, count):
    for shade in range(count):
        gltf.textured_model(source=gltf.image(image_bytes((shade, 0, 0), "WEBP", (512, 512))))


def test_images_may_add_up_to_more_than_the_limit_and_only_the_first_stay_decoded(gltf, monkeypatch):
    monkeypatch.setattr(textures, "KEPT_PIXEL_BYTES", 2 * 2**20)
    add_images_of_one_mebibyte(gltf, 20)
    gltf.read()  # so that imports are not measured
    tracemalloc.start()
    try:
        document = gltf.read(limits=Limits(unpacked_size="4MiB"))
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 2 * 2**20 < held < 3 * 2**20
    assert peak < 6 * 2**20
    assert [material.texture.pixels[0, 0, 0] for _, material in document.models] == list(range(20))


def test_an_image_that_does_not_stay_decoded_is_still_checked_at_load(gltf, refused, monkeypatch):
    monkeypatch.setattr(textures, "KEPT_PIXEL_BYTES", 0)
    gltf.textured_model(source=gltf.image(image_bytes(size=(512, 512))[:200]))
    refused("images[0]", "cannot be decoded")


def test_running_out_of_memory_is_a_format_error(gltf, refused):
    gltf.model(gltf.declare(2**53))
    refused("not enough memory", limits=Limits(unpacked_size=2**62))
