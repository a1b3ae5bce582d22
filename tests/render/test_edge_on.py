"""What is seen edge-on, by the camera or by a light, stays behind what hides it."""

import numpy as np
import pytest

import sightcull as sc

SIZE = (320, 180)
BOX = sc.box()
GABLE = sc.Mesh([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.1, 0.5, 0)])
RED = sc.Material(color="#ff0000", unlit=True)
TWO_SIDED = sc.Material(color="#ff0000", unlit=True, double_sided=True)
turn = sc.Quat.from_euler
ISOMETRIC = turn(y=np.pi / 4) * turn(x=-np.arctan(0.5**0.5))


def scattered(count, extents, centre=(0, 0, 0)):
    return np.random.default_rng(0).uniform(-1, 1, (count, 3)) * extents + centre


def yaws(angles):
    return np.column_stack([0 * angles, np.sin(angles / 2), 0 * angles, np.cos(angles / 2)])


def orthographic(rotation):
    return sc.Camera3D(ortho_height=6, near=0, far=30, rotation=rotation)


def before(camera, places):
    """World positions for places in the camera's own space."""
    matrix = np.asarray(camera.world_matrix)
    return places @ matrix[:3, :3].T + matrix[:3, 3]


def rolled(scene, material=RED, pitch=0.0, **options):
    camera = scene.add(orthographic(turn(y=0.15) * turn(x=pitch) * turn(z=0.4)))
    places = before(camera, scattered(2500, (5, 3, 0.1), (0, 0, -10)))
    scene.add_many(sc.Model(BOX, material, **options), positions=places)
    return camera


def gables_from_above(scene):
    camera = scene.add(orthographic(turn(x=-np.pi / 2)))
    gables = scene.add_many(sc.Model(GABLE, RED), positions=scattered(2500, (5, 0.1, 3), (0, -10, 0)))
    gables.rotations = yaws(np.arange(2500.0))
    return camera


def ramps_in_an_isometric_view(scene):
    camera = scene.add(orthographic(ISOMETRIC))
    places = before(camera, scattered(2500, (5, 3, 0.1), (0, 0, -10.5)))
    scene.add_many(sc.Model(BOX, RED, rotation=turn(z=np.pi / 4)), positions=places)
    return camera


def tops_at_eye_height(scene):
    places = scattered(2500, (4, 0, 0.5), (0, -0.05, -11))
    scene.add_many(sc.Model(BOX, TWO_SIDED, scale=(1, 0.1, 1)), positions=places)
    return scene.add(sc.Camera3D(fov_y=0.6, rotation=turn(y=0.02) * turn(x=0.05) * turn(z=0.4)))


def lines_that_point_at_the_camera(scene):
    middles = scattered(30_000, (5, 3, 0), (0, 0, -10))
    half = np.random.default_rng(1).normal((0, 0, 0.95), (2e-4, 2e-4, 0), (30_000, 3))
    ends = np.stack([middles - half, middles + half], axis=1)
    scene.add(sc.Model(sc.Mesh(ends.reshape(-1, 3), mode="lines"), RED))
    return scene.add(orthographic(turn(z=0.4)))


def triangles_with_no_area(scene):
    random = np.random.default_rng(0)
    ways = random.normal(size=(20_000, 1, 3)) * random.uniform(-1, 1, (20_000, 3, 1))
    corners = scattered(20_000, (3, 2, 0), (0, 0, -11))[:, None] + 0.3 * ways
    scene.add(sc.Model(sc.Mesh(corners.reshape(-1, 3)), TWO_SIDED))
    return scene.add(sc.Camera3D(fov_y=0.6))


VIEWS = {
    "rolled": rolled,
    "nearly edge-on": lambda scene: rolled(scene, pitch=1e-5),
    "mirrored": lambda scene: rolled(scene, scale=(-1, 1, 1)),
    "from above": gables_from_above,
    "isometric": ramps_in_an_isometric_view,
    "perspective": tops_at_eye_height,
    "lines": lines_that_point_at_the_camera,
    "no area": triangles_with_no_area,
}


def odd_pixels(picture):
    return int((picture != np.median(picture[::9, ::9], axis=(0, 1))).any(axis=-1).sum())


@pytest.mark.parametrize("view", VIEWS)
def test_nothing_shows_through_a_wall(renderer, view):
    with sc.Scene() as scene:
        # Two walls that share the picture, so that one is drawn before what it hides, and one after.
        walls = [sc.Model(BOX, sc.Material(color="#888888", unlit=True), scale=(40, 40, 0.1)) for _ in "ab"]
        scene.add(walls[0])
        camera = VIEWS[view](scene)
        camera.add(walls[0]).position = (-19.9, 0, -8.9)
        camera.add(walls[1]).position = (19.9, 0, -8.9)
        culled, whole = (scene.cull(camera, size=SIZE, culling=c) for c in (None, sc.Culling.OFF))
        assert culled.stats.drawn == 2
        assert culled.stats.culled_occlusion
        assert odd_pixels(renderer.render(whole)) == 0


def test_a_lamp_that_reaches_nothing_lights_no_sliver(renderer):
    with sc.Scene() as scene:
        scene.add(sc.Model(BOX, position=(0, 0, -1)))  # something has to occlude
        lying = sc.Model(GABLE, sc.Material(double_sided=True), scale=(1, 3, 1), rotation=turn(x=np.pi / 2))
        scene.add_many(lying, positions=scattered(20_000, (5, 3, 0.1), (0, 0, -20)))
        for z in (-12, -28):
            scene.add(sc.PointLight(position=(0, 3, z), range=5.5, intensity=3000, color="#ff0000"))
        camera = orthographic(turn(y=0.03) * turn(z=0.4))
        culled, whole = (scene.cull(camera, size=SIZE, culling=c) for c in (None, sc.Culling.OFF))
        assert culled.stats.lights_skipped == 2
        assert (renderer.render(culled) != renderer.render(whole)).any(axis=-1).sum() == 0


def test_an_occluder_allows_for_being_pushed_back(renderer):
    # A pixel is a metre. The tread is a tenth of one high, and its far edge is just above a row of centres.
    profile = [(-40, -5), (0.403, -5), (0.503, -6), (40, -6)]
    corners = [(x, y, z) for y, z in profile for x in (-40, 40)]
    step = sc.Mesh(corners, [(k + a, k + b, k + c) for k in (0, 2, 4) for a, b, c in ((0, 1, 2), (2, 1, 3))])
    with sc.Scene() as scene:
        scene.add(sc.Model(step, occluder=True))
        behind = scene.add(sc.Model(BOX, RED, scale=(4, 4, 1)))
        camera = sc.Camera3D(ortho_height=32, near=0, far=30)
        for gap in (0.044, 0.2):
            behind.position = (0, 0, -6.5 - gap)
            culled = scene.cull(camera, size=(32, 32), passive=True)
            whole = scene.cull(camera, size=(32, 32), culling=sc.Culling.OFF)
            assert (renderer.render(culled) == renderer.render(whole)).all()
        assert culled.why(behind) == "occluded"


def sun_overhead(scene):
    scene.add(sc.SunLight(shadows=True, shadow_size=512, cascades=1, rotation=turn(x=-np.pi / 2)))
    gables = scene.add_many(sc.Model(GABLE, RED), positions=scattered(3000, (3, 0, 3), (0, -2.5, 0)))
    gables.rotations = yaws(np.arange(3000.0))


def fins_round_a_spot(scene):
    above = {"position": (0, 6, 0), "rotation": turn(x=-np.pi / 2)}
    scene.add(sc.SpotLight(shadows=True, shadow_size=512, half_angle=0.8, intensity=60, **above))
    angles = np.arange(6000.0)
    fin = sc.Mesh([(0.3, -2, 0), (4, -2, 0), (2, -3, 0)])
    scene.add_many(sc.Model(fin, RED), positions=np.zeros((6000, 3))).rotations = yaws(angles)


@pytest.mark.parametrize("fill", [sun_overhead, fins_round_a_spot])
def test_what_is_under_a_floor_casts_no_shadow_on_it(renderer, fill):
    with sc.Scene() as scene:
        scene.add(sc.Model(BOX, scale=(20, 0.1, 20)))
        fill(scene)
        camera = sc.Camera3D(ortho_height=6, near=0, far=2, position=(0, 1, 0), rotation=turn(x=-np.pi / 2))
        frames = [scene.cull(camera, size=(200, 200), culling=c) for c in (None, sc.Culling.OFF)]
        culled = renderer.render(frames[0])
        assert renderer.stats.shadow_casters == 1
        whole = renderer.render(frames[1])
        assert renderer.stats.shadow_casters > 1000
        assert (culled != whole).any(axis=-1).sum() == 0
