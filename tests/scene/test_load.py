import json
import warnings
from importlib.util import find_spec

import numpy as np
import pytest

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
