"""What camera textures cost a cull, and what they leave alone. None of this draws."""

import copy
import pickle

import numpy as np
import pytest
from lod.stand_ins import add, let_loads_end, settle
from render.screens import SIZE, screen_of

import sightcull as sc
from sightcull.scene.screens import stage

FAR = np.array([5000, 0, 0])


@pytest.fixture
def scene():
    with sc.Scene(memory_budget="100MB") as opened:
        yield opened


@pytest.fixture
def camera(scene):
    return scene.add(sc.Camera3D())


@pytest.fixture
def texture(scene):
    """Its camera is far from all that the other sees."""
    return sc.CameraTexture(scene.add(sc.Camera3D(position=FAR)), size=(320, 180))


def views(scene, camera, **options):
    return scene.cull(camera, size=SIZE, **options).stats.camera_textures


def test_many_surfaces_of_every_kind_share_one_cull(scene, camera, texture, monkeypatch):
    scene.add_many(screen_of(texture, position=(0, 0, -5)), count=3)
    scene.add(sc.Billboard(texture.mapped(scale=(-1, 1)), position=(1, 0, -4)))
    scene.add(sc.Polygon([(0, 0), (9, 0), (0, 9)], texture=texture, screen_fixed=True))
    calls, solid_frame = [], stage.solid_frame
    monkeypatch.setattr(stage, "solid_frame", lambda *given: calls.append(given) or solid_frame(*given))
    assert views(scene, camera) == len(calls) == 1


@pytest.mark.parametrize(
    ("change", "unculled"), [({"position": (0, 0, 5)}, 1), ({"visible": False}, 0), ({"layers": 4}, 0)]
)
def test_a_screen_that_is_not_drawn_is_not_culled_for(scene, camera, texture, change, unculled):
    screen, camera.layers = scene.add(screen_of(texture, position=(0, 0, -5))), 1
    assert views(scene, camera) == 1
    for name, value in change.items():
        setattr(screen, name, value)
    assert (views(scene, camera), views(scene, camera, culling=sc.Culling.OFF)) == (0, unculled)


def test_a_map_that_an_unlit_material_ignores_is_not_culled_for(scene, camera, texture):
    material = sc.Material(emissive_texture=texture)
    scene.add(sc.Model(sc.box(), material, position=(0, 0, -5)))
    assert views(scene, camera) == 1
    material.unlit = True
    assert views(scene, camera) == 0


def test_occlusion_never_rests_while_all_that_it_hides_is_a_screen(scene, camera, texture):
    screen = scene.add(screen_of(texture, position=(0, 0, -9)))
    scene.add(sc.Model(sc.box(), position=(0, 0, -5), scale=(4, 4, 0.1)))
    scene.add_many(sc.Model(sc.box(0.1), position=(0, 0, -3)), count=30)
    assert [views(scene, camera) for _ in range(8)] == [0] * 8
    assert scene.cull(camera, size=SIZE).why(screen) == "occluded"


def test_a_screen_leaves_its_cameras_own_history_and_the_frames_depths_alone(scene, camera):
    scene.add(sc.Model(sc.box(), position=(0, 0, -5), scale=2))
    narrow = sc.CameraTexture(camera, size=(4, 48))
    screen = scene.add(screen_of(narrow, position=(2, 0, -4)))
    assert screen in scene.cull(camera, size=SIZE).entered
    camera.position = 0, 0, 0.01
    assert not scene.cull(camera, size=SIZE).entered
    assert scene.cull(camera, size=SIZE, passive=True)._occlusion.depths().shape == SIZE[::-1]


def test_what_only_a_screen_shows_is_outside_and_picking_meets_the_screen(scene, camera):
    crate = scene.add(sc.Model(sc.box(), position=FAR - (0, 0, 9)))
    clear = sc.CameraTexture(sc.Camera3D(position=FAR), background=(0, 0, 0, 0))
    screen = scene.add(screen_of(clear, position=(0, 0, -2)))
    sprite = scene.add(sc.Sprite(clear, size=(8, 8), screen_fixed=True))
    frame = scene.cull(camera, size=SIZE)
    assert frame.why(crate) == "outside" and frame.visible == [screen, sprite]
    assert frame.pick((25, 20)).node is screen and frame.pick((0, 0)).node is sprite


def test_a_sprite_follows_the_size_of_its_texture_into_view(scene, texture):
    sprite = scene.add(sc.Sprite(texture, position=(300, 0)))
    assert views(scene, sc.Camera2D()) == 0
    texture.size = 600, 10
    assert views(scene, sc.Camera2D()) == 1 and sprite.size == (600, 10)


def test_levels_load_for_a_screen_only_while_it_is_drawn(scene, camera, texture):
    screen, statue = scene.add(screen_of(texture, position=(0, 0, 5))), add(scene, FAR - (0, 0, 1))
    settle(scene, camera)
    screen.position = 0, 0, -5
    assert views(scene, camera, passive=True) == 1
    assert scene.wait_for_detail() and statue.scan.calls == [0]
    assert settle(scene, camera).stats.pending_loads == 0 and statue.level == 3

    screen.position = 0, 0, 5
    assert views(scene, camera) == 0
    late = add(scene, FAR - (0.1, 0, 1))
    settle(scene, camera)
    assert late.scan.calls == [0]


def test_a_screen_stays_active_while_any_camera_draws_it(scene, camera, texture):
    scene.add(screen_of(texture, position=(0, 0, -5)))
    away = scene.add(sc.Camera3D(position=(0, 0, -9)))
    statue = add(scene, -FAR)
    assert (views(scene, camera), views(scene, away)) == (1, 0)
    statue.position = FAR - (0, 0, 1)
    assert scene.wait_for_detail() and statue.level == 3


def test_a_level_that_arrives_during_a_cull_waits_for_the_next(scene, camera, texture, monkeypatch):
    scene.add(screen_of(texture, position=(0, 0, -5)))
    statue, feeds_in = add(scene, (0.8, 0, -1), (0, 3)), stage.feeds_in
    monkeypatch.setattr(stage, "feeds_in", lambda listed: let_loads_end(scene) or feeds_in(listed))
    assert (views(scene, camera), statue.level) == (1, 0)
    assert (views(scene, camera), statue.level) == (1, 1)


def test_the_levels_of_another_scene_arrive_for_a_screen_of_it(scene, camera):
    with sc.Scene() as other:
        statue = add(other, (0, 0, -1), (0, 3))
        scene.add(sc.Sprite(sc.CameraTexture(other.add(sc.Camera3D())), screen_fixed=True))
        views(scene, camera), let_loads_end(other), views(scene, camera)
        assert statue.level == 1


@pytest.mark.parametrize("culling", [sc.Culling(), sc.Culling.OFF])
@pytest.mark.parametrize("kind", ["model", "sprite"])
def test_what_pauses_off_screen_runs_while_a_screen_in_view_shows_it(scene, camera, texture, culling, kind):
    class Walker(sc.Model):
        steps = 0

        def process(self, dt):
            self.steps += 1

    walker = scene.add(Walker(sc.box(), position=FAR - (0, 0, 9), pause_off_screen=True))
    scene.add(screen_of(texture, position=FAR - (0, 0, 20)))  # which sees itself
    screen = scene.add(screen_of(texture) if kind == "model" else sc.Sprite(texture, screen_fixed=True))
    for x, steps in ((0, 1), (900, 1), (0, 2)):
        screen.position = (x, 0, -5) if kind == "model" else (x, 0)
        views(scene, camera, culling=culling)
        scene.step(0.1)
        assert walker.steps == steps


def test_a_threaded_group_cannot_cull_its_own_scene_through_a_screen_in_another(scene, texture):
    class Peeker(sc.Node):
        def process(self, dt):
            with sc.Scene() as own:
                own.add(sc.Sprite(texture))
                own.cull(sc.Camera2D())

    scene.add(Peeker(process_group=sc.ProcessGroup(threaded=True)))
    with pytest.raises(sc.ThreadGuardError, match="only the main thread may"):
        scene.step(0.1)


def test_the_fault_of_a_screens_camera_names_it(scene, camera, texture):
    scene.add(screen_of(texture, position=(0, 0, -5)))
    texture.camera.name, texture.camera.scale = "guard", 0
    with pytest.raises(ValueError, match=r"CameraTexture of .*guard.*has no direction"):
        views(scene, camera)
    texture.camera.scale = 1
    assert views(scene, camera) == 1


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda _: sc.CameraTexture(sc.Node3D()), TypeError, "must be a Camera2D or Camera3D"),
        (lambda each: sc.CameraTexture(each.camera, size=(0, 4)), ValueError, "the width in size"),
        (lambda each: sc.CameraTexture(each.camera, background="red"), ValueError, "background"),
        (lambda each: each.camera.remove() or sc.CameraTexture(each.camera), ReferenceError, "removed"),
        (lambda each: setattr(each, "camera", None), TypeError, "must be a Camera2D or Camera3D"),
        (lambda each: each.pixels, TypeError, "no pixels to read"),
        (lambda each: each.update([[0]]), TypeError, "cannot be updated"),
        (pickle.dumps, TypeError, "cannot be pickled"),
        (copy.deepcopy, TypeError, "deeply copied"),
    ],
)
def test_misuse_is_named(texture, misuse, error, message):
    with pytest.raises(error, match=message) as caught:
        misuse(texture)
    assert isinstance(caught.value, sc.SightcullError) and texture.size == (320, 180)
