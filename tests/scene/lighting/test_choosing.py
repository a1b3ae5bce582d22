"""Which lights a frame gets, which of them get shadows, and what it says about them."""

import math

import numpy as np
import pytest
from scene.lighting.test_casters import SIZE, random_camera, receivers_of
from scene.lighting.yard import LIGHTS, add_box, add_floor, looking, maps

import sightcull as sc

POINT_BYTES = 6 * 256 * 256 * 4


def lamps_of(frame):
    return frame._draw_list.lighting.lamps


def test_every_lamp_that_lights_a_point_in_view_is_kept_and_few_others(scene):
    random, lights = np.random.default_rng(0), []
    for _ in range(200):
        place = {"position": random.uniform(-40, 40, 3), "rotation": random.normal(size=4)}
        spot = sc.SpotLight(half_angle=random.uniform(0.2, math.pi), **place)
        lights.append(scene.add(spot if random.random() < 0.6 else sc.PointLight(**place)))
        lights[-1].range = random.uniform(5, 25)
    positions, ranges = (
        np.array([each.position for each in lights]),
        np.array([each.range for each in lights]),
    )
    axes = np.array([-each.world_matrix[:3, 2] for each in lights])
    cosines, needed, kept = np.cos([getattr(each, "half_angle", math.pi) for each in lights]), 0, 0
    for _ in range(15):
        frame = scene.cull(random_camera(random), size=SIZE)
        rays = receivers_of(frame, random, 2000)[0][:, None] - positions
        lengths = np.linalg.norm(rays, axis=2)
        lit = ((lengths <= ranges) & ((rays * axes).sum(axis=2) >= lengths * cosines)).any(axis=0)
        drawn = np.array([frame.why(each) == "drawn" for each in lights])
        assert drawn[lit].all()
        np.testing.assert_array_equal(lamps_of(frame)["position"], positions[drawn])
        assert (frame.stats.lights, frame.stats.lights_skipped) == (drawn.sum(), (~drawn).sum())
        needed, kept = needed + lit.sum(), kept + drawn.sum()
    assert 300 < needed <= kept < 1.3 * needed


def test_a_wide_spot_lights_what_is_behind_its_apex(scene):
    add_box(scene, (9, 0, -5))
    spot = scene.add(sc.SpotLight(position=(0, 0, -1), rotation=(0, 1, 0, 0), shadows=True))
    camera = sc.Camera3D(position=(0, 0, -2), fov_y=2.8)
    spot.half_angle = math.radians(120)
    assert len(scene.cull(camera).casters(spot)) == 1
    spot.half_angle = 1.5
    assert scene.cull(camera).why(spot) == "outside"


@pytest.mark.parametrize("kind", LIGHTS)
def test_why_explains_a_light_for_the_moment_of_the_frame(scene, camera, kind):
    camera.layers = 1
    lights = [
        scene.add(LIGHTS[kind](**each)) for each in ({}, {"visible": False}, {"layers": 2}, {"intensity": 0})
    ]
    frame = scene.cull(camera)
    for light in lights:
        light.visible = not light.visible
    late = scene.add(LIGHTS[kind]())
    scene.cull(camera)
    assert [frame.why(each) for each in lights] == ["drawn", "hidden", "other layer", "outside"]
    assert [frame.casters(each) for each in lights] == [[], None, None, None]
    assert (frame.stats.lights, frame.stats.lights_skipped, frame.stats.shadows) == (1, 1, 1)
    for ask in (frame.why, frame.casters):
        with pytest.raises(sc.StaleFrameError, match="added"):
            ask(late)
    with pytest.raises(sc.SightcullError, match="not a light"):
        frame.casters(camera)
    assert scene.cull(sc.Camera2D()).why(late) == "other layer"


def test_the_most_important_lights_get_the_shadows_that_fit_whatever_is_culled(scene):
    add_floor(scene)
    lights = scene.add_many(LIGHTS["point"](), positions=[(0, 3, z) for z in (-60, -10, -80, 50, -30)])
    lights[2].intensity = 3000
    camera, scene.shadow_budget = sc.Camera3D(position=(0, 2, 0)), 2 * POINT_BYTES + 1
    for culling in (sc.Culling(), sc.Culling.OFF):
        frame = scene.cull(camera, culling=culling)
        assert [frame.casters(each) is not None for each in lights] == [False, True, True, False, False]
        assert (frame.stats.shadows, frame.stats.shadows_over_budget) == (2, 2)
    sun = scene.add(LIGHTS["sun"](shadow_size=256))
    assert [scene.cull(camera).casters(each) is not None for each in (sun, *lights[1:3])] == [
        True,
        False,
        True,
    ]
    sun.shadow_size = 4096  # what can never fit leaves its room to others
    stats = scene.cull(camera).stats
    assert (stats.lights, stats.shadows, stats.shadows_over_budget) == (5, 2, 3)


def test_a_lamp_with_no_range_ends_where_it_is_too_faint_to_see(scene, camera):
    scene.add(sc.PointLight(range=math.inf, intensity=50, color=(1, 0.5, 0)))
    for scene.exposure in (1, 0.01):
        (lamp,) = lamps_of(scene.cull(camera))
        np.testing.assert_allclose(lamp["intensity"], np.array((50, 10.702, 0)) * scene.exposure, rtol=1e-4)
        assert 0.00025 < lamp["intensity"][0] / lamp["range"] ** 2 <= 0.001


def test_a_lamp_follows_its_parents_and_ignores_their_scale(scene, camera):
    holder = scene.add(
        sc.Node3D(position=(1, 0, 0), rotation=sc.Quat.from_euler(y=math.pi / 2), scale=(2, 0, 3))
    )
    holder.add(sc.SpotLight(position=(0, 0, -1), range=7))
    (lamp,) = lamps_of(scene.cull(camera))
    np.testing.assert_allclose([lamp["position"], lamp["axes"][2]], [(-2, 0, 0), (1, 0, 0)], atol=1e-12)
    np.testing.assert_allclose(lamp["axes"] @ lamp["axes"].T, np.eye(3), atol=1e-12)
    assert lamp["range"] == 7


@pytest.mark.parametrize("kind", LIGHTS)
def test_extreme_lights_and_cameras_give_finite_frames(scene, kind):
    add_floor(scene)
    add_box(scene, (0, 1, 0), scale=1e200).add(sc.Model(sc.box(), scale=1e200))
    cameras = [looking(scene, (0, 2, 5), (0, 0, 0), far=math.inf), sc.Camera3D(position=(1e300, 0, 0))]
    cameras += sc.Camera3D(ortho_height=1e-30, near=-1e300, far=1e300), sc.Camera3D(fov_y=3.14159, near=1e-30)
    for name, values in {
        "scale": (0, 1e-300, 1e300),
        "position": [(1e300, 0, 0)],
        "intensity": (1e-300, 1e300),
        "range": (1e-300, 1e300),
        "half_angle": (1e-300, math.pi),
        "shadow_distance": (1e-300, 1e300),
    }.items():
        for value in values:
            light = scene.add(LIGHTS[kind]())
            setattr(light, name, value)
            for frame in map(scene.cull, cameras):
                assert np.isfinite(lamps_of(frame).view(np.float64)).all()
                assert all(np.isfinite(each.viewpoint.lens.projection((1, 1))).all() for each in maps(frame))
            light.remove()


def test_lights_keep_their_settings_in_copies_and_in_another_scene(scene, camera):
    light = scene.add(sc.SpotLight(range=3, intensity=5))
    scene.add_many(light, count=2)[0].range = 4
    with sc.Scene() as other:
        other.add(light)
        light.intensity = 6
        assert lamps_of(other.cull(sc.Camera3D()))["intensity"].tolist() == [[6, 6, 6]]
    assert lamps_of(scene.cull(camera))["range"].tolist() == [4, 3]


def test_a_threaded_group_can_edit_its_lights(scene, camera):
    class Flicker(sc.PointLight):
        def process(self, dt):
            self.intensity += 1
            self.range += 1

    for _ in range(4):
        scene.add(Flicker(intensity=1, range=5, process_group=sc.ProcessGroup()))
    scene.cull(camera)
    scene.step(0.1)
    lamps = lamps_of(scene.cull(camera))
    assert (lamps["intensity"][:, 0].tolist(), lamps["range"].tolist()) == ([2] * 4, [6] * 4)


@pytest.mark.parametrize(
    ("name", "value"), [("exposure", -1), ("shadow_budget", "lots"), ("shadow_budget", 0)]
)
def test_a_bad_setting_of_the_scene_is_refused(scene, name, value):
    before = getattr(scene, name)
    with pytest.raises(sc.SightcullError, match=name):
        setattr(scene, name, value)
    assert getattr(scene, name) == before
