"""Which casters a frame's maps get, against points that are put between lights and what they light."""

import math

import numpy as np
import pytest
from cull.test_shadow_volume import exact_hull
from oracles import depth_inside
from scene.lighting.yard import BOX, LIGHTS, add_box, add_floor, cascades, holds, lamp_maps, looking, maps

import sightcull as sc
from sightcull._drawlist.shadows import FACE_AXES, footprint

SIZE = (400, 300)


def random_camera(random, centre=0.0):
    camera = sc.Camera3D(position=random.uniform(-15, 15, 3) + centre, rotation=random.normal(size=4))
    camera.far = random.choice([20, 300, 1e6])
    if random.random() < 0.25:
        camera.ortho_height, camera.near = random.uniform(5, 40), random.choice([-200, -5, 0, 3])
    else:
        camera.fov_y, camera.near = random.uniform(0.1, 2.5), random.choice([0.01, 2])
    return camera


def random_light(random, kind, centre=0.0):
    light = LIGHTS[kind](shadow_size=random.choice([128, 1024]), shadow_bias=random.choice([0, 1, 4]))
    light.position, light.rotation = random.uniform(-15, 15, 3) + centre, random.normal(size=4)
    if kind == "sun":
        light.shadow_distance, light.cascades = random.choice([15, 100, 2000]), random.integers(1, 5)
    else:
        light.range = random.uniform(5, 50)
    if kind == "spot":
        light.half_angle = random.choice([random.uniform(0.05, 1), random.uniform(1, math.pi)])
    return light


def within_ball(random, count):
    """On its surface, mostly."""
    ways = random.normal(size=(count, 3))
    return ways / np.linalg.norm(ways, axis=1, keepdims=True) * random.uniform(0, 5, (count, 1)).clip(0, 1)


def receivers_of(frame, random, count=3000):
    viewpoint = frame._draw_list.viewpoint
    near, far = viewpoint.lens.near, viewpoint.lens.far
    pixels = (random.uniform(-0.3, 1.3, (count, 2)).clip(0, 1) * 2 - 1) * viewpoint.lens.half_extents(SIZE)
    depths = (near + np.exp(random.uniform(-3, 6.5, count)) - 0.1).clip(near, far)
    across = pixels @ np.array([viewpoint.right, viewpoint.up])
    across *= depths[:, None] if viewpoint.lens.ortho_height is None else 1
    return viewpoint.eye + across - depths[:, None] * viewpoint.back, depths


def lamp_needs(frame, light, random):
    """Points that may darken something in view, each with the face that it must be in."""
    rays = receivers_of(frame, random)[0] - light.position
    lengths, axes = np.linalg.norm(rays, axis=1), np.eye(3)
    lit = lengths <= light.range
    if isinstance(light, sc.SpotLight):
        axes = light.world_matrix[:3, :3].T
        lit &= rays @ -axes[2] >= lengths * math.cos(light.half_angle)
    if not lit.any():
        return np.zeros((0, 3)), []
    (shadow,) = frame._draw_list.lighting.lamp_shadows.values()
    tangent, face_axes = math.tan(shadow.lens.fov_y / 2), FACE_AXES[: len(shadow.faces)] @ axes
    reach = footprint(shadow.bias) * 2 * tangent / shadow.size * lengths[lit, None]
    rays = rays[lit] + within_ball(random, lit.sum()) * reach
    faces = (rays @ -face_axes[:, 2].T).argmax(axis=1)
    local = np.einsum("nij,nj->ni", face_axes[faces], rays)
    on_map = abs(local[:, :2]).max(axis=1) <= -local[:, 2] * tangent
    points = light.position + rays * random.uniform(0.01, 1.5, (len(rays), 1)).clip(0, 1)
    return points[on_map], faces[on_map]


def sun_needs(frame, light, random):
    (receivers, depths), points, numbers = receivers_of(frame, random, 600), [np.zeros((0, 3))], []
    unserved, fading = np.ones(len(depths), bool), np.zeros(len(depths), bool)
    for number, cascade in enumerate(cascades(frame)):
        first = unserved & (depths >= cascade.start) & (depths <= cascade.end)
        read, unserved, fading = (
            receivers[first | fading],
            unserved & ~first,
            first & (depths >= cascade.fade),
        )
        viewpoint = cascade.map.viewpoint
        looked = read + within_ball(random, len(read)) * (
            footprint(light.shadow_bias) * viewpoint.lens.ortho_height / light.shadow_size
        )
        assert (looked @ viewpoint.planes()[:, :3].T + viewpoint.planes()[:, 3] >= 0).all()
        points.append(looked + viewpoint.back * random.choice([0, 1, 50, 1e5], (len(read), 1)))
        numbers += [number] * len(read)
    is_flat = frame._draw_list.viewpoint.lens.ortho_height is not None
    assert not (unserved & (is_flat | (depths < light.shadow_distance * 0.999))).any()
    return np.concatenate(points), numbers


def count_needed_casters(scene, camera, light, random):
    """Asserts that each is in the map that needs it."""
    is_sun = isinstance(light, sc.SunLight)
    everywhere = scene.add(sc.Model(BOX, position=camera.position, scale=1e7, casts_shadow=False))
    frame = scene.cull(camera, size=SIZE, passive=True)
    points, places = (sun_needs if is_sun else lamp_needs)(frame, light, random)
    specks = scene.add_many(sc.Model(BOX, scale=0), positions=points)
    frame = scene.cull(camera, size=SIZE, passive=True)
    if len(points):
        shadows = frame._draw_list.lighting.lamp_shadows
        found = [each.map for each in cascades(frame)] if is_sun else shadows[0].faces
        for place in set(places):
            assert found[place] is not None
            assert np.isin(
                specks._members[np.equal(places, place)] & 0xFFFFFFFF, found[place].casters.keys
            ).all()
    specks.remove()
    everywhere.remove()
    return len(points)


@pytest.mark.parametrize("centre", [0.0, 1e7])
@pytest.mark.parametrize("kind", LIGHTS)
def test_no_needed_caster_is_dropped(scene, kind, centre):
    random, checked = np.random.default_rng(0), 0
    for _ in range(60):
        light = scene.add(random_light(random, kind, centre))
        checked += count_needed_casters(scene, random_camera(random, centre), light, random)
        light.remove()
    assert checked > 10_000


@pytest.mark.parametrize("kind", ["sun", "point"])
def test_hardly_more_are_kept_than_by_the_exact_hull(scene, kind):
    random, kept, exact = np.random.default_rng(1), 0, 0
    places = random.uniform(-30, 30, (4000, 3))
    scene.add_many(sc.Model(BOX), positions=places)
    light, scene.shadow_budget = scene.add(LIGHTS[kind](shadow_size=4096)), "1GB"
    if kind == "point":
        light.range = 200
    for _ in range(15):
        light.position, light.rotation = random.uniform(-30, 30, 3), random.normal(size=4)
        frame = scene.cull(sc.Camera3D(rotation=random.normal(size=4), far=25), size=SIZE)
        place = {"direction": -light.world_matrix[:3, 2]} if kind == "sun" else {"position": light.position}
        boxes = np.stack([places - 0.5, places + 0.5], axis=1)
        exact += (depth_inside(boxes, exact_hull(frame.view, place)) >= 0).sum()
        kept += len(frame.casters(light))
    assert 2000 < kept <= 1.05 * exact


def test_a_point_light_may_sweep_across_the_line_of_a_frustum_edge(scene):
    random, camera, light = np.random.default_rng(2), sc.Camera3D(far=50), scene.add(LIGHTS["point"]())
    edge = np.array((math.tan(0.5) * 4 / 3, math.tan(0.5), -1))
    for along in (-3, 0, 5):
        for aside in (-1e-3, -1e-9, 0, 1e-15, 1e-6):
            light.position = edge * along + (aside, 0, 0)
            assert count_needed_casters(scene, camera, light, random) > 500


@pytest.mark.parametrize("lift", [0, 1, -1], ids=["at the eye", "on the top plane", "on the bottom plane"])
def test_a_torch_keeps_its_casters_as_the_camera_moves(scene, lift):
    random, camera, light = (
        np.random.default_rng(3),
        sc.Camera3D(far=50),
        scene.add(sc.SpotLight(shadows=True)),
    )
    for eye in random.uniform(-1000, 1000, (8, 3)):
        camera.position, light.position = eye, eye + abs(lift) * np.array((0, lift * math.tan(0.5), -1))
        assert count_needed_casters(scene, camera, light, random) > 300


def test_a_sun_with_a_far_plane_of_a_million_metres_keeps_casters_and_culls_the_rest(scene):
    add_floor(scene, 1e4)
    sun, camera = scene.add(LIGHTS["sun"]()), sc.Camera3D(position=(0, 2, 0), far=1e6)
    high, behind = add_box(scene, (0, 0, 0)), add_box(scene, (0, 0, 0))
    for turn in np.linspace(0, math.tau, 25):
        ahead = sc.Vec3(-math.sin(turn), 0, -math.cos(turn))
        camera.rotation, high.position, behind.position = (
            sc.Quat.from_euler(y=turn),
            ahead * 20 + (0, 5000, 0),
            ahead * -9,
        )
        casters = scene.cull(camera).casters(sun)
        assert high in casters
        assert behind not in casters


@pytest.mark.parametrize("ortho_height", [None, 9])
def test_a_sun_may_be_parallel_to_frustum_planes(scene, ortho_height):
    random, sun = np.random.default_rng(4), scene.add(sc.SunLight(shadows=True))
    camera = sc.Camera3D(ortho_height=ortho_height, far=60)
    for direction in [(0, 0, -1), (0, 0, 1), (1, 0, 0), (0, -1, 0), (0, math.tan(0.5), -1)]:
        sun.look_at(direction)
        assert count_needed_casters(scene, camera, sun, random) > 500


def test_cascades_end_at_the_far_plane_if_that_comes_before_the_shadow_distance(scene):
    add_floor(scene, 1000)
    sun = scene.add(LIGHTS["sun"](shadow_distance=5000))
    beyond, camera = add_box(scene, (0, 1, -60)), sc.Camera3D(position=(0, 1, 0), far=40)
    frame = scene.cull(camera)
    sun.shadow_distance = 40
    assert [each.map.viewpoint for each in cascades(frame)] == [
        each.viewpoint for each in maps(scene.cull(camera))
    ]
    assert beyond not in frame.casters(sun)


def test_a_caster_that_shades_only_the_nearest_cascade_is_absent_from_the_others(scene):
    add_floor(scene)
    scene.add(LIGHTS["sun"]())
    box = add_box(scene, (0, 30, -3))
    frame = scene.cull(sc.Camera3D(position=(0, 1, 0)))
    assert [holds(each.map, box) for each in cascades(frame)] == [True, False, False, False]


def test_a_cascade_or_a_face_that_shines_on_nothing_in_view_is_skipped(scene):
    add_floor(scene)
    scene.add(LIGHTS["sun"]())
    scene.add(LIGHTS["point"]())
    frame = scene.cull(looking(scene, (0, 30, 0), (0, 0, 0), fov_y=0.1))
    assert [each.map is not None for each in cascades(frame)] == [False, False, True, False]
    assert [each.viewpoint.back for each in lamp_maps(frame)] == [(0, 1, 0)]


def test_a_projection_depends_on_neither_casters_nor_culling_and_texels_stand_still(scene):
    add_floor(scene, 1000)
    scene.add(LIGHTS["sun"]()).look_at((1, -2, 3))
    camera, random, widths = sc.Camera3D(position=(0, 1, 0)), np.random.default_rng(5), set()
    for _ in range(10):
        camera.position += (random.random(), 0, 0)
        camera.rotation = sc.Quat.from_euler(y=random.uniform(0, 6))
        before = [each.viewpoint for each in maps(scene.cull(camera))]
        add_box(scene, random.uniform(0, 300, 3))
        assert before == [each.viewpoint for each in maps(scene.cull(camera, culling=sc.Culling.OFF))]
        for viewpoint in before:
            texels = (
                np.dot([viewpoint.right, viewpoint.up], viewpoint.eye) / viewpoint.lens.ortho_height * 1024
            )
            np.testing.assert_allclose(texels, texels.round(), atol=1e-6)
            widths.add(viewpoint.lens.ortho_height)
    assert len(widths) == 4


def test_the_baseline_takes_every_light_and_all_casters_in_its_own_volume(scene):
    add_floor(scene, casts_shadow=False)
    light = scene.add(LIGHTS["point"](range=10))
    inside = [add_box(scene, place) for place in [(0, 2, 0), (0, 14, 0), (6, 8, 0)]]
    add_box(scene, (8, 16, 8))
    camera = looking(scene, (50, 2, 0), (60, 0, 0))
    culled, whole = scene.cull(camera), scene.cull(camera, culling=sc.Culling(casters=False))
    assert (culled.why(light), culled.casters(light), culled.stats.lights_skipped) == ("outside", None, 1)
    assert (whole.why(light), whole.casters(light), whole.stats.lights_skipped) == ("drawn", inside, 0)
    assert len(maps(whole)) == 6


@pytest.mark.parametrize("kind", LIGHTS)
def test_what_casts(scene, kind):
    add_floor(scene, casts_shadow=False)
    light, place = scene.add(LIGHTS[kind](caster_layers=0b0111)), (0, 3, 0)
    holed = sc.Texture(np.array([[(1, 1, 1, 0), (1, 1, 1, 1.0)]]))

    def with_material(**settings):
        return add_box(scene, place, material=sc.Material(**settings))

    solid = [add_box(scene, place), add_box(scene, place, layers=0b1010), with_material(color=(1, 1, 1, 0.6))]
    solid += [with_material(color=(1, 1, 1, 0.1), texture=holed, alpha_mode="opaque")]
    solid += [scene.add(sc.Billboard(position=place, casts_shadow=True))]
    masked = [with_material(texture=holed), add_box(scene, place, color=(1, 1, 1, 0.5))]
    masked += [with_material(texture=holed, alpha_mode="mask", alpha_cutoff=0.9)]
    for options in [{"casts_shadow": False}, {"visible": False}, {"layers": 0b1000}, {"layers": 0b0100}]:
        add_box(scene, place, **options)
    with_material(color=(1, 1, 1, 0.3))
    scene.add(sc.Billboard(position=place))
    scene.add(sc.Model(sc.Mesh([(0, 2, 0), (0, 3, 0)], mode="lines")))
    frame = scene.cull(looking(scene, (0, 2, 3), (0, 0, 0), layers=0b1011))
    assert frame.casters(light) == solid + masked
    casters = max(maps(frame), key=lambda each: len(each.casters.keys)).casters
    cut_out = [
        casters.keys[each.start : each.stop]
        for each in casters.batches
        if each.material.values.alpha_mode == "mask"
    ]
    assert sorted(np.concatenate(cut_out)) == [node._sc_row for node in masked]
    assert len(casters.batches) == 5  # the solid boxes share one, whatever their materials


def test_casts_shadow_can_be_set_on_many_models_and_on_nothing_else(scene):
    models = scene.add_many(sc.Model(BOX), count=3)
    models.casts_shadow = [True, False, True]
    assert [node.casts_shadow for node in models] == models.casts_shadow.tolist() == [True, False, True]
    for other in (sc.Sprite(flip_x=True), sc.Node3D()):
        mixed = sc.Nodes([models[0], scene.add(other)])
        with pytest.raises(sc.SightcullError, match="casts_shadow"):
            mixed.casts_shadow = False
        with pytest.raises(sc.SightcullError, match="casts_shadow"):
            _ = mixed.casts_shadow
    assert models[0].casts_shadow
