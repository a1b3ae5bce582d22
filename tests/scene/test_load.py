import json
import warnings
from importlib.util import find_spec

import numpy as np
import pytest
from formats.builder import Builder

import sightcull as sc


def write(path, **content):
    path.write_text(json.dumps({"asset": {"version": "2.0"}, **content}))
    return path


@pytest.mark.filterwarnings("ignore::sightcull.SightcullWarning")
def test_every_real_file_becomes_nodes_with_the_expected_triangles_and_bounds(data):
    files = json.loads((data / "gltf" / "expected.json").read_text())["files"]
    for name, expected in files.items():
        if "Meshopt" in name and not find_spec("meshoptimizer"):
            continue
        scene = sc.Scene()
        models = scene.load(data / "gltf" / name).find_all(sc.Model)
        frame = scene.cull(sc.Camera3D(), culling=sc.Culling.OFF)
        assert (frame.stats.triangles, frame.stats.drawn) == (
            expected["from_json"]["triangles"],
            len(models),
        ), name
        if models and expected["trimesh"].get("bounds_ok"):
            parts = [(node.mesh.positions[node.mesh.indices.ravel()], node.world_matrix) for node in models]
            points = np.concatenate([local @ world[:3, :3].T + world[:3, 3] for local, world in parts])
            bounds = np.array(expected["trimesh"]["bounds"])
            assert np.allclose(
                [points.min(axis=0), points.max(axis=0)], bounds, atol=2e-3 * np.ptp(bounds)
            ), name


def test_a_file_brings_names_poses_and_cameras_below_its_parent(scene, tmp_path):
    nodes = [{"name": "rig", "translation": [1, 0, 0], "children": [1]}, {"name": "eye", "camera": 0}]
    cameras = [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 2}}]
    parent = scene.add(sc.Node3D(position=(0, 5, 0)))
    top = scene.load(write(tmp_path / "shot.gltf", nodes=nodes, cameras=cameras), parent=parent)
    camera = top.find("eye")
    assert (top.name, top.parent, camera.parent.name, camera.world_position) == (
        "shot",
        parent,
        "rig",
        (1, 5, 0),
    )
    assert (type(camera), camera.fov_y, camera.near, camera.layers) == (sc.Camera3D, 0.5, 2, 2**32 - 1)


def test_lights_become_nodes_like_those_made_in_code(scene, tmp_path):
    gltf = Builder(tmp_path)
    cone = {"innerConeAngle": 0.25, "outerConeAngle": 0.5}
    gltf.add("nodes", name="sun", extensions=gltf.light("directional", intensity=3), children=[1])
    gltf.add("nodes", name="bulb", extensions=gltf.light(color=[1, 0.214041, 0]), translation=[1, 2, 3])
    gltf.add("nodes", name="torch", extensions=gltf.light("spot", range=7, spot=cone))
    twins = [
        sc.SunLight(name="sun", intensity=3),
        sc.PointLight(name="bulb", intensity=1, range=np.inf, color=(1, 0.5, 0), position=(1, 2, 3)),
        sc.SpotLight(name="torch", intensity=1, range=7, inner_angle=0.25, half_angle=0.5),
    ]
    top = scene.load(gltf.save())
    for twin in twins:
        light = top.find(twin.name)
        assert (type(light), light._sc_light, light.shadows) == (type(twin), twin._sc_light, False)
        assert (light.layers, light.position) == (twin.layers, twin.position)
        assert light.color == pytest.approx(twin.color, abs=1e-6)


def test_each_use_and_each_copy_of_a_light_shines_and_is_edited_alone(scene, tmp_path):
    gltf = Builder(tmp_path)
    use = gltf.light("directional", color=[1, 0.25, 0], intensity=2)
    gltf.json["nodes"] = [{"extensions": use}, {"extensions": use, "mesh": gltf.mesh()}]
    scene.add_many(scene.load(gltf.save()), positions=[(5, 0, 0), (9, 0, 0)])
    scene.root.find_all(sc.SunLight)[3].intensity = 8
    suns = scene.cull(sc.Camera3D())._draw_list.lighting.suns
    np.testing.assert_allclose(sorted(sun.illuminance for sun in suns), [(2, 0.5, 0)] * 5 + [(8, 2, 0)], 1e-5)


def test_a_light_follows_its_own_channel_and_the_joint_that_bears_it(scene, tmp_path):
    gltf = Builder(tmp_path)
    hand = gltf.add("nodes", extensions=gltf.light(), children=[1])
    gltf.add("nodes", extensions=gltf.light("spot", spot={}), mesh=gltf.mesh(), translation=[0, 0, 1])
    gltf.skinned_model(skin=gltf.add("skins", joints=[hand, hand]))
    gltf.clip(gltf.channel(hand, values=[(0, 0, 0), (2, 4, 6)]), name="raise")
    (copy,) = scene.add_many(scene.load(gltf.save()), positions=[(10, 0, 0)])
    copy.find_all(sc.Animator)[0].play("raise")
    scene.step(0.5)
    (bulb,), (torch,) = copy.find_all(sc.PointLight), copy.find_all(sc.SpotLight)
    assert (bulb.world_position, torch.world_position) == ((11, 2, 3), (11, 2, 4))


def test_a_warning_names_the_file_and_points_at_the_caller(scene, tmp_path):
    path = write(tmp_path / "odd.gltf", nodes=[{}], extensionsUsed=["VENDOR_sparkle"])
    with pytest.warns(sc.SightcullWarning, match="odd.gltf: .*VENDOR_sparkle") as caught:
        scene.load(path)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "content", [{"nodes": [{"children": [1]}, {"children": [0]}]}, {"extensionsUsed": ["X"]}]
)
def test_a_load_that_raises_leaves_the_scene_as_it_was(scene, tmp_path, content):
    with warnings.catch_warnings(action="error"), pytest.raises((sc.FormatError, sc.SightcullWarning)):
        scene.load(write(tmp_path / "bad.gltf", **content))
    assert not scene.root.children
