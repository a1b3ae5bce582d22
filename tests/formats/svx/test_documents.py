import math

import numpy as np
import pytest
from formats.svx.museum import ASSET, ladder_of, world_of
from numpy.testing import assert_allclose

from sightcull.errors import BadTypeError, BadValueError
from sightcull.formats.reading import read_document
from sightcull.geometry.transforms import compose

QUARTER_ABOUT_Z = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
EIGHTH_ABOUT_Z = [0, 0, math.sin(math.pi / 8), math.cos(math.pi / 8)]
METRES = {
    "mm": 0.001,
    "cm": 0.01,
    "m": 1,
    "km": 1000,
    "in": 0.0254,
    "ft": 0.3048,
    "yd": 0.9144,
    "mi": 1609.344,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "root"), [("a.b.SVX.Json", "a.b"), ("doc.json", "doc"), ("doc", "doc")])
def test_a_document_is_known_by_its_suffix_or_its_type(svx, name, root, encoding):
    svx.node("Tür 門", extras={"accessors": 1, "tilewidth": 2})
    document = svx.read(path=svx.save(name, encoding))
    assert (document.format, document.names) == ("svx", [root, "Tür 門"])


def test_a_gltf_file_that_mentions_voyager_is_still_gltf(gltf):
    gltf.add("nodes", name=ASSET["type"], extras={"derivatives": []})
    assert gltf.read(gltf.text(), "a.gltf").format == "gltf"


@pytest.mark.parametrize("unit", METRES)
def test_every_unit_comes_out_in_metres(svx, unit):
    svx.scene["units"] = unit
    svx.node("inherits", translation=[2, 0, 0], model=svx.model(units="inherit"))
    svx.node("own", translation=[2, 0, 0], model=svx.model(units="cm", translation=[0, 50, 0]))
    document, metres = svx.read(), METRES[unit]
    assert_allclose(world_of(document, "inherits") @ (1, 0, 0, 1), (3 * metres, 0, 0, 1))
    assert_allclose(world_of(document, "own") @ (100, 0, 0, 1), (2 * metres + 1, 0.5, 0, 1))


@pytest.mark.parametrize(("model", "metres"), [("mm", 0.001), ("inherit", 0.01)])
def test_a_scene_without_a_unit_has_that_of_its_first_model(svx, model, metres):
    del svx.scene["units"]
    svx.node("a", translation=[5, 0, 0], model=svx.model(units=model))
    assert_allclose(world_of(svx.read(), "a") @ (1, 0, 0, 1), (6 * metres, 0, 0, 1))


@pytest.mark.parametrize("visible", [True, False])
@pytest.mark.parametrize("scale", [[1, 1, 1], [3, 1, -2]])
def test_a_models_pose_and_unit_reach_neither_its_children_nor_its_camera(svx, scale, visible):
    svx.scene["units"] = "cm"
    room = svx.node("room", translation=[100, 0, 0], rotation=QUARTER_ABOUT_Z)
    model = svx.model(units="mm", translation=[10, 20, 30], rotation=EIGHTH_ABOUT_Z, visible=visible)
    lens = svx.add("cameras", type="perspective", perspective={"yfov": 40})
    svx.node("label", svx.node("vase", room, scale=scale, model=model, camera=lens), translation=[0, 200, 0])
    document = svx.read()
    chain = compose((1, 0, 0), QUARTER_ABOUT_Z, scale)
    pose = np.diag([0.001] * 3 + [1]) @ compose((10, 20, 30), EIGHTH_ABOUT_Z, (1, 1, 1))
    assert_allclose(world_of(document, "vase"), chain @ pose, atol=1e-12)
    assert_allclose(world_of(document, "label")[:, 3], chain @ (0, 2, 0, 1), atol=1e-12)
    vase, label = document.names.index("vase"), document.names.index("label")
    assert (list(document.ladders), len(document.cameras)) == ([vase], 1)
    assert document.hidden == ([] if visible else [vase])
    ancestors = [label]
    while ancestors[-1]:
        ancestors.append(document.parents[ancestors[-1]])
    assert (vase in ancestors) == visible


def test_matrices_may_shear_and_rotations_need_no_unit_length(svx):
    svx.scene["units"] = "cm"
    matrix = np.array([(1, 0.5, 0, 100), (0, 1, 0, 200), (0, 0, -2, 300), (0, 0, 0, 1)])
    svx.node("sheared", matrix=matrix.T.ravel().tolist(), scale=[2, 2, 2])
    svx.node("long", rotation=[0, 0, 3, 3])
    svx.node("zero", rotation=[0, 0, 0, 0])
    document = svx.read("nodes[0]: it has a matrix", "nodes[2].rotation: a rotation of length zero")
    matrix[:3, 3] = 1, 2, 3
    assert_allclose(world_of(document, "sheared"), matrix, atol=1e-12)
    assert_allclose(world_of(document, "long")[:3, 0], (0, 1, 0), atol=1e-12)
    assert_allclose(world_of(document, "zero"), np.eye(4))


def test_a_node_without_a_name_takes_its_metas_title(svx):
    for collection in ({"titles": {"FR": "Vase", "EN": "Urn"}}, {"title": "Old"}, {"titles": {"FR": "Bol"}}):
        svx.node(meta=svx.add("metas", collection=collection))
    svx.node("Own", meta=0)
    assert svx.read().names[1:] == ["Urn", "Old", "Bol", "Own"]


def test_a_deep_chain_needs_no_recursion(svx):
    parent = None
    for _ in range(1200):
        parent = svx.node(parent=parent)
    assert len(svx.read().names) == 1201


def test_faults_in_parts_that_are_not_drawn_only_warn(svx):
    svx.exhibit("Thumb", annotations=7, boundingBox={"min": [None] * 3, "max": [None] * 3})
    svx.json["models"][0]["derivatives"].append({"usage": "Print3D", "assets": 3})
    svx.node(meta=5)
    svx.node(meta=svx.add("metas", collection=[]))
    svx.navigation(orbit={"orbit": "up"})
    places = "setups[0].navigation.orbit.orbit: ", "models[0].boundingBox.min[0]: ", "metas[5] does not"
    assert ladder_of(svx.read(*places, "metas[0].collection: ")).base.triangles == 2
    svx.json |= {"metas": "none", "setups": None}
    svx.read("scenes[0].setup: setups[0] does not exist", "boundingBox", "metas[5]", "metas[0] does not")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"asset": {}}, "asset.type: it is missing"),
        ({"scene": 1}, "scene: scenes[1] does not exist"),
        ({"scenes": [{"nodes": [4]}]}, "scenes[0].nodes: nodes[4] does not exist"),
        ({"scenes": [{"units": "furlong"}]}, "scenes[0].units: 'furlong' is unknown (the units are mm,"),
        ({"nodes": [{"children": [0]}]}, "nodes[0]: it is its own ancestor"),
        ({"nodes": [{"children": [1]}, {"children": [0]}]}, "in a cycle"),
        ({"nodes": [{"children": [2]}, {"children": [2]}, {}]}, "nodes[2]: it has two parents"),
        ({"nodes": [{"children": [1, 1]}, {}]}, "nodes[0].children: nodes[1] is listed twice"),
        ({"nodes": [{}, {"children": [0]}]}, "nodes[0] cannot be a root"),
        ({"nodes": [{"children": [-1]}]}, "nodes[0].children[0]: expected `int` >= 0"),
        ({"nodes": [{"model": 0}]}, "nodes[0].model: models[0] does not exist"),
        ({"nodes": [{"camera": 0}]}, "nodes[0].camera: cameras[0] does not exist"),
        ({"nodes": [{"light": 0}]}, "nodes[0].light: lights[0] does not exist"),
        ({"nodes": [{"scale": [1, math.nan, 1]}]}, "nodes[0].scale[1]: expected a finite number"),
        ({"nodes": [{"matrix": [1] * 16}]}, "nodes[0].matrix: its last row"),
        ({"nodes": [{"scale": [1e30] * 3, "children": [1]}, {"scale": [1e30] * 3}]}, "nodes[1]: its world"),
        (
            {"nodes": [{"model": 0}], "models": [{"derivatives": [{"assets": [{"type": "Model"}]}]}]},
            "models[0].derivatives[0].assets[0].uri: it is missing",
        ),
    ],
)
def test_a_fault_is_refused_with_its_json_path(svx, refused, change, words):
    svx.node()
    svx.json |= change
    refused(words, path=svx.save())


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "is empty"), (b"[]", "expected `object`"), (b'{\n"a",', "line 2"), (b"[" * 10**5, "too deeply")],
    ids=["empty", "array", "damaged", "deep"],
)
def test_text_that_is_no_document_is_refused(gltf, refused, content, words):
    refused(words, path=gltf.save(content, "a.svx.json"))


@pytest.mark.parametrize(
    ("option", "value", "error"),
    [
        ("allow_network", "no", BadTypeError),
        ("timeout", 0, BadValueError),
        ("limits", {"nodes": 9}, BadTypeError),
        ("progress", True, BadTypeError),
    ],
)
def test_options_are_checked(svx, option, value, error):
    with pytest.raises(error, match=option):
        read_document(svx.save(), **{option: value})
