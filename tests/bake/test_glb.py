import io
import json
from pathlib import Path

import numpy as np
import pytest
from bake.samples import noise, sheet
from PIL import Image, JpegImagePlugin

import sightcull as sc
from sightcull.assets.texture import Sampling
from sightcull.bake.glb import write_glb
from sightcull.formats.gltf.container import split_glb
from sightcull.formats.gltf.reader import read_gltf
from sightcull.formats.resources import Folder


def read_back(*parts):
    document = read_gltf(write_glb(parts), "", Folder(Path()))
    assert document.warnings == []
    return document.models


def json_of(*parts):
    return json.loads(split_glb(write_glb(parts))[0])


def file_of(texture):
    return Image.open(io.BytesIO(texture._image.current.encoded))


def encoded(format):
    file = io.BytesIO()
    Image.fromarray(noise()).save(file, format)
    return file.getvalue()


def test_every_column_and_mode_comes_back():
    full = sheet(
        2,
        normals=lambda uvs: np.tile([0, 0, 1], (len(uvs), 1)),
        tangents=lambda uvs: np.tile([1, 0, 0, -1], (len(uvs), 1)),
        uvs2=lambda uvs: uvs / 2,
        colors=lambda uvs: np.hstack([uvs, uvs]),
    )
    meshes = [full, sc.Mesh(np.eye(3)[:2], mode="lines"), sc.Mesh(np.eye(3), mode="points")]
    material = sc.Material(occlusion_texture=sc.Texture(noise(2)).mapped(uv_set=1))
    models = read_back((full, material), *((mesh, None) for mesh in meshes[1:]))
    for mesh, (back, _) in zip(meshes, models, strict=True):
        assert back.mode == mesh.mode
        for name in ("positions", "indices", "normals", "tangents", "uvs", "uvs2", "colors"):
            if getattr(mesh, name) is not None:
                np.testing.assert_allclose(getattr(back, name), getattr(mesh, name), atol=1e-6)


def test_every_setting_of_a_material_comes_back():
    settings = {
        "color": (0.2, 0.5, 0.7, 0.9), "metallic": 0.3, "roughness": 0.4, "emissive": (0.1, 0.6, 1, 1),
        "emissive_strength": 4, "normal_scale": 2, "occlusion_strength": 0.5, "alpha_mode": "mask",
        "alpha_cutoff": 0.25, "double_sided": True, "unlit": True,
    }  # fmt: skip
    kinds = ["", "metallic_roughness_", "normal_", "occlusion_", "emissive_"]
    maps = {f"{kind}texture": sc.Texture(noise(4, seed)) for seed, kind in enumerate(kinds)}
    sampling = Sampling("nearest", "linear", "nearest", "clamp", "mirror")
    maps["texture"] = maps["texture"]._sampled(sampling).mapped(offset=(0.5, 0), rotation=1, scale=(2, 3))
    [(_, back)] = read_back((sheet(1), sc.Material(**settings, **maps)))
    for name, value in settings.items():
        assert getattr(back, name) == pytest.approx(value)
    for name, texture in maps.items():
        copy = getattr(back, name)
        assert (copy._sampling, copy._uv_matrix) == (texture._sampling, texture._uv_matrix)
        assert np.array_equal(copy.pixels, texture.pixels)


def test_an_image_gets_the_format_that_keeps_what_is_read_of_it():
    clear = np.dstack([noise(), noise()[..., 0]])
    (_, blended), (_, solid) = read_back(
        (sheet(1), sc.Material(texture=sc.Texture(clear), normal_texture=sc.Texture(noise()))),
        (sheet(1), sc.Material(texture=sc.Texture(clear), alpha_mode="opaque")),
    )
    assert blended.alpha_mode == "blend"
    assert np.array_equal(blended.texture.pixels, clear)
    assert file_of(solid.texture).format == "JPEG"
    assert JpegImagePlugin.get_sampling(file_of(blended.normal_texture)) == 0


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_an_image_file_is_copied_if_plain_gltf_has_its_format(format):
    content = write_glb([(sheet(1), sc.Material(texture=sc.Texture(encoded(format))))])
    assert (encoded(format) in content) == (format != "WEBP")


def test_it_keeps_the_rules_that_our_reader_would_forgive():
    material = sc.Material(texture=sc.Texture(noise(3)).mapped(uv_set=1))
    large = sc.Mesh(np.zeros((0x10000, 3)), [0, 1, 0xFFFF])
    gltf = json_of((sc.Mesh(np.eye(3)), material), (large, material))
    small, large = gltf["meshes"][0]["primitives"]
    assert set(small["attributes"]) == {"POSITION", "TEXCOORD_0", "TEXCOORD_1"}
    assert gltf["accessors"][small["attributes"]["POSITION"]]["max"] == [1, 1, 1]
    assert gltf["accessors"][large["indices"]]["componentType"] == 5125
    assert all(view["byteOffset"] % 4 == 0 for view in gltf["bufferViews"])
    assert len(gltf["images"]) == len(gltf["materials"]) == 1
    assert set(json_of()) == {"asset", "scene", "scenes"}
