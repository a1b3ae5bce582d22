import itertools
import math

import numpy as np
import pytest
from app.hands import LEFT, MIDDLE, RIGHT, SIZE, drag, press, send, shows

import sightcull as sc
from sightcull.app.solid.edges import edges_of_cone, edges_of_planes
from sightcull.app.viewer.state import Viewer

REACH, PLANES, CASTERS = (255, 255, 255, 255), (56, 225, 255, 255), (255, 106, 43, 255)
DOWN = sc.Quat.from_euler(x=-math.pi / 2)


@pytest.fixture
def viewer():
    """Lamps over boxes, 8, 14 and 300 metres ahead of the camera and 20 behind it, and a hidden sun."""
    scene = sc.Scene(ambient=(0.1, 0.1, 0.1))
    scene.add(sc.Model(sc.plane(800), sc.Material(color=(0.5, 0.5, 0.5)), casts_shadow=False))
    for name, z in {"far": -14, "beyond": -300, "near": -8, "behind": 20}.items():
        scene.add(sc.Model(sc.box(), color=(0.5, 0.5, 0.5), position=(0, 0.5, z)))
        kind, options = (sc.SpotLight, {"rotation": DOWN}) if name == "near" else (sc.PointLight, {})
        scene.add(kind(name=name, position=(0.3, 3, z), intensity=10, range=4, shadows=True, **options))
    scene.add(sc.SunLight(visible=False))
    return Viewer(scene, scene.add(sc.Camera3D(position=(0, 2, 0), far=100)), SIZE)


def line_after(viewer, *keys):
    press(viewer, *keys)
    return viewer.chosen.line


def test_keys_go_through_the_lights_that_reach_the_view_and_then_the_others(viewer):
    assert [line_after(viewer, "l") for _ in range(6)] == [
        'SpotLight "near": drawn, 1 caster',
        'PointLight "far": drawn, 1 caster',
        "SunLight: hidden, no shadow",
        'PointLight "behind": outside, no shadow',
        'PointLight "beyond": outside, no shadow',
        'SpotLight "near": drawn, 1 caster',
    ]
    assert "beyond" in line_after(viewer, "k")
    assert line_after(viewer, "n") == ""
    assert "beyond" in line_after(viewer, "k")


def test_a_chosen_light_shows_its_reach_planes_casters_and_line(viewer):
    plain, chosen = press(viewer), press(viewer, "l")
    for color in (REACH, PLANES, CASTERS):
        assert shows(chosen, color) and not shows(plain, color)
    with sc.Renderer() as renderer:
        assert renderer.render(chosen)[-20:, :30, :3].min(axis=2).max() > 200
        np.testing.assert_array_equal(renderer.render(press(viewer, "n")), renderer.render(plain))


@pytest.mark.parametrize("ortho_height", [None, 30])
def test_a_lights_lines_show_faintly_through_a_wall_where_they_are_without_it(viewer, ortho_height):
    viewer.camera.ortho_height = ortho_height
    viewer.scene.root.find("near").range = 15  # so that some lines pass the camera
    with sc.Renderer() as renderer:
        in_the_open = (renderer.render(press(viewer, "l")) == REACH).all(axis=2)[:70]
        black = sc.Material(color=(0, 0, 0), unlit=True)
        viewer.scene.add(sc.Model(sc.box((99, 99, 0.1)), black, position=(0, 0, -0.5), casts_shadow=False))
        behind_the_wall = renderer.render(press(viewer))[:70, :, 0]
    assert in_the_open.sum() > 10 and 0 < np.percentile(behind_the_wall[in_the_open], 10) < 200


def test_overlays_cause_no_shadow_pass(viewer):
    with sc.Renderer() as renderer:
        passes = []
        for keys in ([], [], ["l"], ["l", "b"], ["f"], ["n"]):
            renderer.render(press(viewer, *keys))
            passes.append(renderer.stats.shadow_passes)
    assert passes[0] > 0 and not any(passes[1:])


def test_counters_tell_of_lights_and_3_switches_their_culling(viewer):
    def after(*keys):
        with sc.Renderer() as renderer:
            renderer.render(press(viewer, *keys))
            return viewer.counters(renderer.stats).split(" | ")[4:]

    assert after() == ["2 lights, 2 skipped", "2 shadows, 0 over budget", "2 passes, 2 casters"]
    assert after("3") == [
        "4 lights, 0 skipped",
        "4 shadows, 0 over budget",
        "4 passes, 4 casters",
        "casters off",
    ]
    viewer.scene.shadow_budget = 1
    assert after("3") == ["2 lights, 2 skipped", "0 shadows, 2 over budget", "0 passes, 0 casters"]


def test_a_frozen_camera_keeps_its_lights_and_their_planes(viewer):
    line = line_after(viewer, "l", "f")
    planes = viewer.frame._caster_planes(viewer.chosen.light)
    drag(viewer, RIGHT, 520, 0)  # to face the lamp behind
    assert line_after(viewer) == line and viewer.frame.why(viewer.scene.root.find("behind")) == "outside"
    np.testing.assert_allclose(viewer.frame._caster_planes(viewer.chosen.light), planes, atol=1e-9)
    assert line_after(viewer, "f") == 'SpotLight "near": outside, no shadow'


@pytest.mark.parametrize("light", ["sun", "lamp"])
def test_shadows_within_a_frozen_view_are_right_from_another_place(light):
    scene = sc.Scene()
    scene.add(sc.Model(sc.plane(100)))
    scene.add(sc.Model(sc.box(), position=(0, 1, 0)))
    sun = sc.SunLight(rotation=sc.Quat.from_euler(x=-1, y=1), shadows=True)
    scene.add(sun if light == "sun" else sc.PointLight(position=(2, 4, 1), shadows=True))
    camera = scene.add(sc.Camera3D(position=(0, 20, 40), fov_y=0.6))
    camera.look_at((0, 0, 0))
    viewer = Viewer(scene, camera, SIZE)
    press(viewer, "f")
    drag(viewer, LEFT, 100, 100)
    send(viewer, "wheel", dy=-1200)
    with sc.Renderer() as renderer:
        frozen, thawed = renderer.render(press(viewer)), renderer.render(press(viewer, "f"))
        scene.root.find_all(sc.Model).casts_shadow = False
        assert (renderer.render(press(viewer)) != thawed).any(axis=2).sum() > 50
    np.testing.assert_array_equal(frozen, thawed)


@pytest.mark.parametrize("ortho_height", [None, 20])
def test_a_sun_shows_the_planes_of_its_cascades(viewer, ortho_height):
    viewer.scene.add(sc.SunLight(name="sun", rotation=sc.Quat.from_euler(x=-1, y=1), shadows=True))
    viewer.camera.ortho_height = ortho_height
    assert line_after(viewer, "l", "f") == 'SunLight "sun": drawn, 2 casters'
    drag(viewer, LEFT, 150, 60)
    drag(viewer, MIDDLE, 0, 10)
    send(viewer, "wheel", dy=600)
    assert shows(press(viewer), PLANES)


@pytest.mark.parametrize("leave", [sc.Node.remove, sc.Node.detach])
def test_a_light_that_leaves_the_scene_is_let_go(viewer, leave):
    press(viewer, "l")
    leave(viewer.chosen.light)
    assert line_after(viewer) == ""
    assert "far" in line_after(viewer, "l")


def test_a_lamp_with_no_end_or_no_size_can_be_chosen(viewer):
    near = viewer.scene.root.find("near")
    near.range, near.name = math.inf, "街\n" * 10_000
    assert shows(press(viewer, "l"), REACH)
    near.scale = 0
    assert line_after(viewer).endswith("outside, no shadow") and len(viewer.chosen.line) < 200


@pytest.mark.parametrize("node", [sc.Model(sc.box()), sc.Sprite()], ids=["3D", "2D"])
def test_with_no_light_the_keys_show_nothing(node):
    scene = sc.Scene()
    scene.add(node)
    viewer = Viewer(scene, None, SIZE)
    assert line_after(viewer, "l", "3") == "" and len(viewer.counters().split(" | ")) == 4


@pytest.mark.parametrize("seed", range(20))
def test_the_edges_of_planes_join_the_corners_of_their_volume(seed):
    random = np.random.default_rng(seed)
    normals = np.concatenate([np.eye(3), -np.eye(3), random.normal(size=(6, 3))])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    planes = np.column_stack([normals, random.uniform(1, 2, 12) - normals @ random.normal(size=3)])
    triples = [planes[list(rows)] for rows in itertools.combinations(range(12), 3)]
    points = [np.linalg.solve(each[:, :3], -each[:, 3]) for each in triples if np.linalg.det(each[:, :3])]
    corners = np.array([point for point in points if (planes @ (*point, 1) > -1e-9).all()])
    ends = edges_of_planes(planes, 100).reshape(-1, 3)
    meets = np.linalg.norm(ends[:, None] - corners, axis=2) < 1e-6
    assert (meets.sum(axis=0) == 3).all() and meets.any(axis=1).all()


def test_an_open_volumes_edges_end_at_the_reach_and_an_empty_one_has_none():
    octant = np.eye(3, 4)
    np.testing.assert_allclose(edges_of_planes(octant, 5).sum(axis=1), 5 * np.eye(3)[::-1])
    assert not len(edges_of_planes(np.vstack([octant, (-1, 0, 0, -1)]), 5))


@pytest.mark.parametrize("half_angle", [0.3, 2.0, math.pi])
def test_a_cones_outline_reaches_its_angle_and_its_range(half_angle):
    points = edges_of_cone(half_angle).reshape(-1, 3)
    lengths = np.linalg.norm(points, axis=1)
    assert set(lengths.round(9)) == ({1} if half_angle == math.pi else {0, 1})
    assert -points[lengths > 0, 2].max() == pytest.approx(math.cos(half_angle))
