"""MSFT_lod: which nodes become ladders, and what their levels hold."""

import numpy as np
import pytest
from formats.builder import SQUARE, TRIANGLE
from formats.soundness import read
from numpy.testing import assert_allclose

from sightcull.assets.flattening import flatten
from sightcull.assets.summary import summarize, world_matrices
from sightcull.formats.gltf.reader import read_gltf
from sightcull.formats.resources import Folder

SHEAR = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 3, 0, 0, 1]


def three_levels(gltf, **shared):
    """Nodes 0, 1 and 2, with 32, 8 and 2 triangles."""
    names = {"high": 4, "medium": 2, "low": 1}
    return gltf.levels(
        *(gltf.add("nodes", name=name, mesh=gltf.grid(side), **shared) for name, side in names.items())
    )


def contents(ladder):
    return [ladder.base, *(level._content(ladder.base) for level in ladder.levels[1:])]


def triangles(ladder):
    return [content.triangles for content in contents(ladder)]


def corners(parts, matrix=None):
    """Every triangle's corners, in an order that does not depend on how they are grouped."""
    matrix = np.eye(4) if matrix is None else matrix
    points = np.concatenate([mesh.positions[mesh.indices.ravel()] for mesh, _ in parts])
    return np.array(sorted((points @ matrix[:3, :3].T + matrix[:3, 3]).round(3).tolist()))


@pytest.mark.parametrize("listed", [None, [0], [2, 0, 1]])
def test_a_node_becomes_one_ladder_and_its_lower_nodes_are_not_drawn(gltf, listed):
    three_levels(gltf)
    gltf.require("MSFT_lod")
    if listed:
        gltf.add("scenes", nodes=listed)
    document = read(gltf)
    assert (document.names, document.models, list(document.ladders)) == (["scene", "high"], [], [1])
    ladder = document.ladders[1]
    assert triangles(ladder) == [level._triangles for level in ladder.levels] == [2, 8, 32]
    assert [level.name for level in ladder.levels] == [f"scene: nodes[{index}]" for index in (2, 1, 0)]
    summary = summarize(document)
    assert (summary.models, summary.triangles, summary.levels) == (1, 32, 3)


@pytest.mark.parametrize("parent", ["group", "main"])
def test_lower_nodes_are_not_drawn_as_children_either(gltf, parent):
    main = three_levels(gltf, translation=[0, 0, 5])
    if parent == "group":
        gltf.add("nodes", children=[2, main, 1])
    else:
        gltf.json["nodes"][main]["children"] = [1, 2]
    document = read(gltf)
    (ladder,) = document.ladders.values()
    assert (triangles(ladder), document.models) == ([2, 8, 32], [])
    assert ladder.base.bounds[0, 2] == (0 if parent == "group" else 5)


@pytest.mark.parametrize("main_pose", [{"translation": [5, 0, 0], "scale": [2, -1, 4]}, {"matrix": SHEAR}])
def test_each_level_lies_where_its_subtree_would_in_place_of_the_main_node(gltf, main_pose):
    red, blue = (gltf.add("materials") for _ in range(2))
    pair = gltf.mesh(gltf.primitive(material=red), gltf.primitive(SQUARE, mode=5, material=blue))
    tops = []
    for pose in (main_pose, {"rotation": [0, 0.6, 0, 0.8]}, {"matrix": [*SHEAR[:12], 0, 7, 0, 1]}):
        leaf = gltf.instances(pair, {"TRANSLATION": gltf.accessor(TRIANGLE)}, matrix=SHEAR)
        branch = gltf.add("nodes", children=[leaf], scale=[-1, 2, len(tops) + 1])
        tops.append(gltf.add("nodes", mesh=pair, children=[branch], **pose))
    group = gltf.add("nodes", translation=[0, 1, 0], scale=[1, 2, 3])
    gltf.add("scenes", nodes=[group])
    expected = []
    for top in reversed(tops):
        gltf.json["nodes"][group]["children"] = [top]
        expected.append(corners(flatten(gltf.read())))
    gltf.levels(*tops)
    document = read(gltf)
    ((row, ladder),) = document.ladders.items()
    assert document.models == []
    for content, wanted in zip(contents(ladder), expected, strict=True):
        assert len(content.parts) == 2
        assert_allclose(corners(content.parts, world_matrices(document)[row]), wanted, atol=2e-3)


@pytest.mark.parametrize("declared", [True, False])
def test_a_coarsest_level_of_nothing_has_the_box_of_a_finer_one(gltf, declared):
    finest = gltf.add("nodes", mesh=gltf.grid(2) if declared else gltf.mesh(), scale=[3, 3, 3])
    gltf.levels(finest, gltf.add("nodes"))
    document = read(gltf)
    ladder = document.ladders[1]
    assert (triangles(ladder), summarize(document).meshes) == ([0, 8 if declared else 1], 0)
    assert_allclose(summarize(document).bounds, [(0, 0, 0), (3, 3, 0)])


def test_levels_that_all_draw_nothing_and_empty_ids_make_no_ladder(gltf):
    gltf.levels(gltf.add("nodes", name="void"), gltf.add("nodes"))
    gltf.levels(gltf.model())
    document = read(gltf)
    assert (document.ladders, len(document.names), len(document.models)) == ({}, 3, 1)


@pytest.mark.parametrize("card", [1, 1.5])
def test_a_forest_shares_one_ladder(gltf, card):
    meshes, random = [gltf.grid(side) for side in (4, 2, 1)], np.random.default_rng(0)
    for _ in range(200):
        place, turn, size = random.uniform(-900, 900, 3), random.normal(size=4), random.uniform(1, 2)
        poses = [(place, size), (place, size), (place, size * card)]
        gltf.levels(
            *(
                gltf.add(
                    "nodes",
                    mesh=mesh,
                    translation=at.tolist(),
                    rotation=turn.tolist(),
                    scale=[float(np.float32(by))] * 3,
                )
                for mesh, (at, by) in zip(meshes, poses, strict=True)
            ),
            coverages=[0.5, 0.1, 0],
        )
    ladders = gltf.read().ladders
    assert (len(ladders), len(set(ladders.values()))) == (200, 1)
    assert_allclose(ladders[1].base.bounds[1], (card, card, 0), atol=1e-4)


def test_nodes_share_a_ladder_only_if_all_is_alike(gltf):
    fine, coarse = gltf.grid(2), gltf.grid(1)
    shared = gltf.add("nodes", mesh=coarse)
    for lower, coverages in [
        (shared, None),
        (shared, None),
        (gltf.add("nodes", mesh=coarse), None),
        (shared, [0.3]),
        (gltf.add("nodes", mesh=coarse, translation=[0.001, 0, 0]), None),
        (gltf.add("nodes", mesh=fine), None),
    ]:
        gltf.levels(gltf.add("nodes", mesh=fine), lower, coverages=coverages)
    ladders = list(read(gltf).ladders.values())
    assert [ladders.index(ladder) for ladder in ladders] == [0, 0, 0, 3, 4, 5]


def test_gpu_instances_that_all_levels_have_are_each_a_model(gltf):
    places = {"TRANSLATION": gltf.accessor(SQUARE)}
    gltf.levels(gltf.instances(gltf.grid(2), places), gltf.instances(gltf.grid(1), places), gltf.add("nodes"))
    document = read(gltf)
    (ladder,) = set(document.ladders.values())
    assert triangles(ladder) == [0, 2, 8]
    assert_allclose(document.positions[list(document.ladders)], SQUARE)


@pytest.mark.parametrize("lower_too", [False, True])
def test_the_main_node_stays_animated(gltf, lower_too):
    main = three_levels(gltf)
    gltf.clip(*(gltf.channel(node) for node in ((main, 1, 2) if lower_too else (main,))))
    document = read(gltf)
    assert document.animations[0].nodes == tuple(document.ladders) == (1,)


def obstacle(gltf, kind):
    """A node that cannot be flattened."""
    if kind == "a skin":
        return gltf.skinned_model()
    if kind == "morph targets":
        return gltf.model(targets=[{"POSITION": gltf.accessor(TRIANGLE)}])
    if kind == "a camera":
        lens = gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1})
        return gltf.add("nodes", camera=lens)
    if kind == "a light":
        return gltf.add("nodes", extensions=gltf.light())
    node = gltf.add("nodes")
    if kind == "a joint":
        gltf.add("skins", joints=[node])
    else:
        gltf.clip(gltf.channel(node))
    return node


@pytest.mark.parametrize("holder", [0, 2])
@pytest.mark.parametrize(
    "kind", ["a skin", "morph targets", "a camera", "a light", "a joint", "an animated node"]
)
def test_what_flattening_would_lose_makes_the_finest_level_ordinary_nodes(gltf, kind, holder):
    three_levels(gltf)
    child = obstacle(gltf, kind)
    gltf.json["nodes"][holder]["children"] = [child]
    document = read(gltf, f"nodes[0]: MSFT_lod is not streamed where a level has {kind},")
    assert document.ladders == {}
    assert document.models[document.model_of[1]][0].triangle_count == 32
    assert not {"medium", "low"} & set(document.names)
    assert (1 in document.parents) == (holder == 0)


def test_a_joint_in_a_lower_level_is_kept_for_its_skin(gltf):
    three_levels(gltf)
    gltf.skinned_model()
    gltf.json["nodes"][2]["children"] = gltf.json["skins"][0]["joints"]
    gltf.add("nodes", children=[0, 2])
    document = read(gltf, "a joint", "not in the scene")
    assert (len(document.skins), summarize(document).triangles) == (1, 33)


def test_levels_below_a_node_with_levels_are_streamed_in_its_place(gltf):
    inner = three_levels(gltf)
    gltf.levels(gltf.add("nodes", children=[inner]), gltf.model())
    (ladder,) = read(gltf, "nodes[3]: MSFT_lod is not streamed").ladders.values()
    assert triangles(ladder) == [2, 8, 32]


def test_a_flat_main_node_is_streamed_only_if_its_levels_are_as_flat(gltf):
    three_levels(gltf, scale=[0, 0, 0])
    assert len(read(gltf).ladders) == 1
    del gltf.json["nodes"][2]["scale"]
    assert read(gltf, "a scale of zero").ladders == {}


def test_too_many_instances_to_flatten_stay_instances(gltf, monkeypatch):
    monkeypatch.setattr("sightcull.formats.gltf.lod.plans.MOST_COPIED_VERTICES", 8)
    gltf.levels(gltf.instances(gltf.mesh(), {"TRANSLATION": gltf.accessor(SQUARE)}), gltf.model())
    assert summarize(read(gltf, "instances of over 8 vertices")).models == 4


def test_too_many_levels_are_thinned_out(gltf):
    middle = gltf.add("nodes", mesh=gltf.grid(2))
    gltf.levels(gltf.add("nodes", mesh=gltf.grid(3)), *[middle] * 40, gltf.add("nodes", mesh=gltf.grid(1)))
    (ladder,) = read(gltf, "only 32 of its levels").ladders.values()
    assert [level._triangles for level in ladder.levels] == [2, *[8] * 30, 18]


def test_as_a_level_the_finest_is_read_alone(gltf):
    paint = gltf.levels(gltf.painted(gltf.picture(8)), gltf.painted(gltf.picture(2)), kind="materials")
    gltf.levels(gltf.add("nodes", mesh=gltf.grid(3, material=paint)), gltf.model())
    document = read_gltf(gltf.glb(), "", Folder(gltf.folder), as_level=True)
    ((mesh, material),) = flatten(document)
    assert (document.ladders, mesh.triangle_count, material.texture.size) == ({}, 18, (8, 8))


@pytest.mark.parametrize("kind", ["nodes", "materials"])
@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ([1, 9], None, "[9] does not exist"),
        ([0], None, "level of itself"),
        ([1], [0], "in a cycle"),
        ([1], [2], "[1] has levels of its own"),
        ([-1], None, ">= 0"),
        ([1.5], None, "expected `int`"),
        ([None], None, "expected `int`"),
        (1, None, "expected `array`"),
    ],
)
def test_faults_in_ids_are_refused_with_their_place(gltf, refused, kind, first, second, words):
    for ids in (first, second, None):
        gltf.add(kind, extensions={} if ids is None else {"MSFT_lod": {"ids": ids}})
    refused(f"{kind}[0].extensions.MSFT_lod.ids", words)


def test_a_lower_level_cannot_hold_a_node_with_levels(gltf, refused):
    main = gltf.model()
    gltf.levels(main, gltf.add("nodes", children=[main]))
    refused("nodes[0].extensions.MSFT_lod.ids: nodes[1] holds the node itself, in a cycle")
    other = gltf.model()
    gltf.levels(other, 1)
    gltf.levels(main, gltf.add("nodes", children=[other]))
    refused("nodes[0].extensions.MSFT_lod.ids: nodes[3] holds nodes[2] with levels")
