import math

import pytest
from formats.builder import data_uri, image_bytes
from numpy.testing import assert_allclose

from sightcull.assets.summary import summarize

KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(60)
LINEAR_HALF = 0.214041  # 0.5 in sRGB


def first_pixel(texture):
    return tuple(texture.pixels[0, 0, :3].tolist())


def material_of(gltf, **given):
    gltf.model(material=gltf.add("materials", **given))
    return gltf.read_material()


def test_a_primitive_without_a_material_gets_the_default_of_gltf(gltf):
    gltf.model()
    material = gltf.read_material()
    assert (material.color, material.metallic, material.roughness) == ((1, 1, 1, 1), 1, 1)
    assert (material.alpha_mode, material.double_sided, material.unlit) == ("opaque", False, False)


def test_factors_are_read_and_colours_become_srgb(gltf):
    pbr = {"baseColorFactor": [LINEAR_HALF, 0, 1, 0.25], "metallicFactor": 0.1, "roughnessFactor": 0.2}
    extensions = {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 8}}
    material = material_of(
        gltf,
        pbrMetallicRoughness=pbr,
        emissiveFactor=[0, LINEAR_HALF, 0],
        doubleSided=True,
        extensions=extensions,
    )
    assert_allclose(material.color, (0.5, 0, 1, 0.25), atol=1e-6)
    assert_allclose(material.emissive[:3], (0, 0.5, 0), atol=1e-6)
    assert (material.metallic, material.roughness, material.emissive_strength) == (0.1, 0.2, 8)
    assert material.unlit
    assert material.double_sided


@pytest.mark.parametrize("mode", ["OPAQUE", "MASK", "BLEND"])
def test_the_alpha_mode_is_explicit(gltf, mode):
    material = material_of(gltf, alphaMode=mode, alphaCutoff=0.3)
    assert (material.alpha_mode, material.alpha_cutoff) == (mode.lower(), 0.3)


@pytest.mark.parametrize(("factor", "wanted", "warnings"), [(1.00001, 1, 0), (1.5, 1, 1), (-0.2, 0, 1)])
def test_factors_out_of_range_are_clamped(gltf, factor, wanted, warnings):
    assert material_of(gltf, pbrMetallicRoughness={"roughnessFactor": factor}).roughness == wanted
    assert len(gltf.read().warnings) == warnings


def test_emission_above_one_becomes_strength(gltf):
    material = material_of(gltf, emissiveFactor=[4, 4 * LINEAR_HALF, 0])
    assert_allclose((*material.emissive[:3], material.emissive_strength), (1, 0.5, 0, 4), atol=1e-6)


def test_each_map_goes_to_its_slot(gltf):
    uses = [{"index": gltf.add("textures", source=gltf.image(image_bytes((red, 0, 0))))} for red in range(5)]
    material = material_of(
        gltf,
        pbrMetallicRoughness={"baseColorTexture": uses[0], "metallicRoughnessTexture": uses[1]},
        normalTexture=uses[2] | {"scale": -2},
        occlusionTexture=uses[3] | {"strength": 0.5},
        emissiveTexture=uses[4],
    )
    assert [first_pixel(texture)[0] for texture in material._values.textures[:5]] == [0, 1, 2, 3, 4]
    assert (material.normal_scale, material.occlusion_strength) == (-2, 0.5)


@pytest.mark.parametrize(
    ("sampler", "wanted", "warnings"),
    [
        ({}, ("linear", "linear", "linear", "repeat", "repeat"), 0),
        ({"magFilter": 9728, "minFilter": 9985}, ("nearest", "linear", "nearest", "repeat", "repeat"), 0),
        (
            {"minFilter": 9728, "wrapS": 33071, "wrapT": 33648},
            ("linear", "nearest", None, "clamp", "mirror"),
            0,
        ),
        ({"minFilter": -1, "wrapS": 0}, ("linear", "linear", "linear", "repeat", "repeat"), 1),
    ],
)
def test_samplers_are_read(gltf, sampler, wanted, warnings):
    gltf.textured_model(source=gltf.image(), sampler=gltf.add("samplers", **sampler))
    assert gltf.read_material().texture._sampling == wanted
    assert len(gltf.read().warnings) == warnings


def test_a_texture_transform_scales_turns_offsets_and_can_choose_the_uv_set(gltf):
    transform = {"offset": [5, 6], "rotation": math.pi / 2, "scale": [2, 3], "texCoord": 1}
    use = {
        "index": gltf.add("textures", source=gltf.image()),
        "extensions": {"KHR_texture_transform": transform},
    }
    texture = material_of(gltf, emissiveTexture=use).emissive_texture
    assert_allclose(texture._uv_matrix, (0, 3, 5, -2, 0, 6), atol=1e-12)
    assert texture._uv_set == 1


def test_any_two_uv_sets_can_be_used_and_a_third_is_left_out(gltf):
    index = gltf.add("textures", source=gltf.image())
    slots = {"normalTexture": 3, "occlusionTexture": 2, "emissiveTexture": 0}
    material = gltf.add("materials", **{slot: {"index": index, "texCoord": n} for slot, n in slots.items()})
    gltf.model(material=material, **{f"TEXCOORD_{n}": [(n, n)] * 3 for n in range(4)})
    document = gltf.read()
    mesh, material = document.models[0]
    sets = (mesh.uvs[0, 0], mesh.uvs2[0, 0])
    assert (sets[material.normal_texture._uv_set], sets[material.occlusion_texture._uv_set]) == (3, 2)
    assert material.emissive_texture is None
    assert document.warnings == ["materials[0].emissiveTexture: it needs a third UV set and is left out"]


def test_textures_share_their_image(gltf):
    image = gltf.image()
    gltf.textured_model(source=image)
    gltf.textured_model(source=image, sampler=gltf.add("samplers", wrapS=33071))
    summary = summarize(gltf.read())
    assert (summary.materials, summary.textures) == (2, 1)


def test_images_come_from_data_uris_and_files(gltf):
    (gltf.folder / "blue sky.jpg").write_bytes(image_bytes((0, 0, 254), "JPEG"))
    gltf.textured_model(source=gltf.add("images", uri=data_uri(image_bytes((1, 2, 3)))))
    gltf.textured_model(source=gltf.add("images", uri="blue%20sky.jpg"))
    pixels = [first_pixel(material.texture) for _, material in gltf.read().models]
    assert_allclose(pixels, [(1, 2, 3), (0, 0, 254)], atol=1)


def test_webp_is_preferred_and_its_fallback_is_not_read(gltf):
    webp = {"EXT_texture_webp": {"source": gltf.image(image_bytes((9, 8, 7), "WEBP"))}}
    gltf.textured_model(source=gltf.add("images", uri="absent.png"), extensions=webp)
    assert first_pixel(gltf.read_material().texture) == (9, 8, 7)


@pytest.mark.parametrize("has_fallback", [False, True])
def test_a_required_ktx2_texture_warns_and_the_geometry_loads(gltf, has_fallback):
    gltf.require("KHR_texture_basisu")
    fallback = {"source": gltf.image()} if has_fallback else {}
    gltf.textured_model(extensions={"KHR_texture_basisu": {"source": gltf.image(KTX2)}}, **fallback)
    document = gltf.read()
    mesh, material = document.models[0]
    assert mesh.triangle_count == 1
    assert (material.texture is not None) == has_fallback
    assert "KTX2" in document.warnings[0]


def test_ktx2_as_a_plain_source_warns(gltf):
    gltf.textured_model(source=gltf.image(KTX2))
    assert gltf.read().warnings == ["images[0]: KTX2 is not decoded, so the image is left out"]


@pytest.mark.parametrize("content", [b"no picture", image_bytes(size=(64, 64))[:-40]], ids=["other", "cut"])
def test_a_damaged_image_is_an_error_that_names_both_files(gltf, refused, content):
    (gltf.folder / "wood.png").write_bytes(content)
    gltf.textured_model(source=gltf.add("images", uri="wood.png"))
    refused('images[0] ("wood.png"): the image')


@pytest.mark.parametrize(
    ("texture", "words"),
    [
        ({"source": 2}, "textures[0]: images[2] does not exist"),
        ({"source": 0, "sampler": 0}, "textures[0].sampler: samplers[0] does not exist"),
        ({"source": 1}, "images[1]: it has neither a uri nor a bufferView"),
    ],
)
def test_textures_must_refer_to_something(gltf, refused, texture, words):
    gltf.image()
    gltf.add("images")
    gltf.textured_model(**texture)
    refused(words)


def test_a_missing_material_is_refused(gltf, refused):
    gltf.model(material=0)
    refused("meshes[0].primitives[0].material: materials[0] does not exist")
