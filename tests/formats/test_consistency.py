"""Files whose parts disagree with each other, or with the specification."""

import numpy as np
import pytest
from formats.builder import TRIANGLE
from formats.compressing import draco_bytes, draco_model
from numpy.testing import assert_array_equal

UVS = [(0, 0)] * 3
SHIFT = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1]


@pytest.mark.parametrize(
    ("needed", "present", "warns"), [(0, [], True), (1, [0], True), (0, [1], True), (1, [1], False)]
)
def test_a_uv_set_that_the_material_needs_and_the_primitive_lacks_warns(gltf, needed, present, warns):
    use = {"index": gltf.add("textures", source=gltf.image()), "texCoord": needed}
    gltf.model(material=gltf.add("materials", emissiveTexture=use), **{f"TEXCOORD_{n}": UVS for n in present})
    warning = f"meshes[0].primitives[0]: it lacks TEXCOORD_{needed}, which its material's textures need"
    assert gltf.read().warnings == [warning] * warns


def test_a_texture_that_is_left_out_needs_no_uvs(gltf):
    gltf.model(material=gltf.add("materials", emissiveTexture={"index": gltf.add("textures")}))
    assert gltf.read().warnings == ["textures[0]: it has no supported image, so it is left out"]


@pytest.mark.parametrize("pose", [{"translation": [0, 0, 5]}, {"rotation": [1, 0, 0, 0]}, {"scale": [2] * 3}])
def test_a_matrix_wins_over_a_pose_beside_it_with_a_warning(gltf, pose):
    gltf.add("nodes", matrix=SHIFT, **pose)
    document = gltf.read()
    assert_array_equal(document.positions[1], (7, 0, 0))
    assert document.warnings == [
        "nodes[0]: it has a matrix, so its translation, rotation and scale are ignored"
    ]


def test_an_identity_beside_the_other_kind_of_transform_is_no_conflict(gltf):
    gltf.add("nodes", matrix=SHIFT, translation=[0, 0, 0], rotation=[0, 0, 0, 1], scale=[1, 1, 1])
    gltf.add("nodes", matrix=np.eye(4).ravel().tolist(), translation=[7, 0, 0])
    document = gltf.read()
    assert (document.positions[1:, 0].tolist(), document.warnings) == ([7, 7], [])


def test_a_view_must_end_inside_the_declared_length_of_its_buffer(gltf, refused):
    gltf.model()
    gltf.json["buffers"][0]["byteLength"] = 35
    refused("bufferViews[0]: it ends at byte 36, but buffers[0] has 35 bytes by its byteLength")


def animation(input=0, output=0, sampler=0, node=0):
    channel = {"sampler": sampler, "target": {"node": node, "path": "translation"}}
    return {"animations": [{"samplers": [{"input": input, "output": output}], "channels": [channel]}]}


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"nodes": [{"skin": 7}]}, "nodes[0].skin: skins[7]"),
        ({"nodes": [{"extensions": {"KHR_lights_punctual": {"light": 7}}}]}, ".light: lights[7]"),
        ({"skins": [{"joints": [0, 7]}]}, "skins[0].joints: nodes[7]"),
        ({"skins": [{"joints": [0], "skeleton": 7}]}, "skins[0].skeleton: nodes[7]"),
        ({"skins": [{"joints": [0], "inverseBindMatrices": 7}]}, "inverseBindMatrices: accessors[7]"),
        (animation(input=7), "animations[0].samplers[0].input: accessors[7]"),
        (animation(output=7), "animations[0].samplers[0].output: accessors[7]"),
        (animation(sampler=7), "channels[0].sampler: animations[0].samplers[7]"),
        (animation(node=7), "channels[0].target.node: nodes[7]"),
    ],
)
def test_an_index_out_of_range_is_refused_in_skins_lights_and_animations(gltf, refused, parts, words):
    gltf.model()
    gltf.json |= parts
    refused(f"{words} does not exist")


@pytest.mark.parametrize(
    ("primitive", "words"),
    [
        ({"JOINTS_0": 7}, "attributes.JOINTS_0: accessors[7]"),
        ({"_HEAT": 7}, "attributes._HEAT: accessors[7]"),
        ({"targets": [{"POSITION": 0}, {"NORMAL": 7}]}, "targets[1].NORMAL: accessors[7]"),
    ],
)
def test_an_index_out_of_range_is_refused_in_an_attribute_that_is_not_read(gltf, refused, primitive, words):
    gltf.model(**primitive)
    refused(f"meshes[0].primitives[0].{words} does not exist")


def test_an_accessor_that_is_not_read_must_still_have_its_view(gltf, refused):
    gltf.model(WEIGHTS_0=gltf.declare(3, "VEC4", bufferView=7))
    refused("accessors[0].bufferView: bufferViews[7] does not exist")


def test_the_indices_of_a_draco_primitive_must_exist(gltf, refused):
    draco_model(gltf, draco_bytes(), indices=7)
    refused("indices: accessors[7] does not exist")


@pytest.mark.parametrize(
    ("source", "extensions"),
    [(7, {"EXT_texture_webp": {"source": 0}}), (0, {"KHR_texture_basisu": {"source": 7}})],
)
def test_the_image_that_a_texture_does_not_use_must_exist(gltf, refused, source, extensions):
    gltf.image()
    gltf.textured_model(source=source, extensions=extensions)
    refused("textures[0]: images[7] does not exist")


@pytest.mark.parametrize(
    ("name", "width", "dtype", "found"),
    [
        ("POSITION", 3, "u4", "UNSIGNED_INT"),
        ("NORMAL", 3, "u1", "UNSIGNED_BYTE"),
        ("TANGENT", 4, "u2", "UNSIGNED_SHORT"),
        ("TEXCOORD_0", 2, "u4", "UNSIGNED_INT"),
        ("COLOR_0", 3, "i1", "BYTE"),
        ("JOINTS_0", 4, "i1", "BYTE"),
        ("WEIGHTS_0", 4, "i2", "SHORT"),
    ],
)
def test_a_component_type_that_an_attribute_cannot_have_is_refused(gltf, refused, name, width, dtype, found):
    gltf.model(**{name: gltf.accessor(np.ones((3, width)), dtype)})
    refused(f"attributes.{name}: the componentType of accessors[0] must be", f"not {found}")


def test_instance_translations_must_be_floats(gltf, refused):
    gltf.instances(gltf.mesh(), {"TRANSLATION": gltf.accessor(TRIANGLE, "u2")})
    refused("TRANSLATION", "must be FLOAT, not UNSIGNED_SHORT")


def test_an_applications_own_attributes_may_have_any_component_type(gltf):
    ids = gltf.accessor([1, 2, 3], "u4")
    gltf.model(_ID=ids, COLOR_ID=ids)
    assert gltf.read().warnings == []


def test_misaligned_data_is_read_where_it_lies_with_a_warning(gltf):
    rows = b"".join(b"\xff" + np.array(corner, "f4").tobytes() for corner in TRIANGLE)
    positions = gltf.declare(3, bufferView=gltf.view(rows, byteStride=13), byteOffset=1)
    view = gltf.view(b"\xff" + np.array([2, 0, 1], "u4").tobytes())
    gltf.json["bufferViews"][view]["byteOffset"] += 1
    gltf.json["bufferViews"][view]["byteLength"] -= 1
    gltf.model(positions, indices=gltf.declare(3, "SCALAR", "u4", bufferView=view))
    mesh = gltf.read_mesh()
    assert (mesh.positions.tolist(), mesh.indices.tolist()) == (np.array(TRIANGLE).tolist(), [[2, 0, 1]])
    assert mesh.positions.flags.aligned and mesh.indices.flags.aligned
    assert gltf.read().warnings == [
        "accessors[0] and 1 more: its data is misaligned, and is read where it lies"
    ]


@pytest.mark.parametrize(
    ("low", "high", "warns"),
    [
        ([0, 0, 0], [1, 1, 0], False),
        ([0, 0, 0.01], [0.99, 0.99, 0.01], False),
        ([-9, -9, -9], [9, 9, 9], False),
        ([0, 0, 0], [1, 0.5, 0], True),
        ([0, 0, 5], [1, 1, 5], True),
        ([0, 0, 0], [0, 0, 0], True),
        ([None] * 3, [None] * 3, False),
        ([0], "wide", False),
    ],
)
def test_positions_far_outside_their_declared_bounds_load_with_a_warning(gltf, low, high, warns):
    gltf.model(gltf.accessor(TRIANGLE, min=low, max=high))
    document = gltf.read()
    assert_array_equal(document.models[0][0].positions, TRIANGLE)
    assert ["far outside its min and max" in warning for warning in document.warnings] == [True] * warns


def test_the_bounds_of_normalised_positions_are_in_stored_numbers(gltf):
    gltf.model(gltf.accessor(np.add(TRIANGLE, 200), "u1", normalized=True, min=[200] * 3, max=[201] * 3))
    assert gltf.read().warnings == []
