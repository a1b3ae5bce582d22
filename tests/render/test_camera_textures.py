"""The pictures of camera textures."""

import numpy as np
import pytest
from render.costs import NEXT_TO_NOTHING, live
from render.lists import BLUE, RED
from render.screens import SIZE, Studio, screen_of
from rendercanvas.offscreen import RenderCanvas

import sightcull as sc

BLACK, GREEN = (0, 0, 0, 255), (0, 255, 0, 255)


def colored(color, **options):
    """A texture whose camera sees nothing but the background of a scene of its own."""
    return sc.CameraTexture(sc.Scene(background=color).add(sc.Camera3D()), size=(8, 8), **options)


def filled_with(texture):
    scene = sc.Scene(background=(1, 1, 1))
    scene.add(screen_of(texture, position=(0, 0, -1), scale=3))
    return scene, scene.add(sc.Camera3D())


def test_screens_look_like_uploaded_pictures_of_their_cameras(renderer):
    studio = Studio(0)
    for camera in (studio.solid, studio.flat) * 2:
        studio.shake()
        frame = studio.scene.cull(camera, size=SIZE)
        assert frame.stats.camera_textures
        # The GPU and NumPy round a premultiplied texel each in its own way, once at each depth.
        np.testing.assert_allclose(renderer.render(frame), studio.plainly_drawn(renderer, camera), atol=2)


def test_culling_changes_no_pixel_of_a_screen(renderer):
    studio, saved = Studio(1), 0
    with sc.Renderer(shadow_cache=False) as other:
        for camera in (studio.solid, studio.solid, studio.flat) * 2:
            studio.shake()
            frame = studio.scene.cull(camera, size=SIZE)
            whole = studio.scene.cull(camera, size=SIZE, culling=sc.Culling.OFF, passive=True)
            np.testing.assert_array_equal(renderer.render(frame), other.render(whole))
            saved += whole.stats.camera_textures - frame.stats.camera_textures
    assert saved


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("background", [(0.2, 0.4, 0.6, 1), (0, 0, 0, 0)])
def test_a_sprite_that_lies_texel_on_pixel_has_the_very_bytes_of_the_view(backend, background, antialias):
    solid, flat = sc.Scene(background=background), sc.Scene(background=(0, 0, 0, 0))
    glass = sc.Material(unlit=True, color=(0.9, 0.5, 0.1, 0.6))
    solid.add(sc.Model(sc.box(), glass, position=(0, 0, -2), rotation=(1, 2, 0, 4)))
    camera = solid.add(sc.Camera3D())
    flat.add(sc.Sprite(sc.CameraTexture(camera, size=SIZE, background=background)))
    with sc.Renderer(antialias=antialias) as renderer:
        expected = renderer.render(solid.cull(camera, size=SIZE))
        np.testing.assert_array_equal(renderer.render(flat.cull(sc.Camera2D(), size=SIZE)), expected)


def test_a_screen_that_sees_itself_ends_blank_at_the_third_and_keeps_nothing_of_earlier_frames(renderer):
    scene = sc.Scene(background=(0, 0, 1))
    camera = scene.add(sc.Camera2D())
    scene.add(sc.Sprite(sc.CameraTexture(camera, size=(32, 32), filter="nearest"), size=(16, 16)))
    scene.add(sc.Sprite(size=(4, 32), position=(-14, 0), color=(1, 0, 0)))
    for _ in range(2):
        frame = scene.cull(camera, size=(32, 32))
        row = renderer.render(frame)[16, :16]
        np.testing.assert_array_equal(
            row, np.repeat([RED, BLUE] * 3 + [BLACK], [4, 4, 2, 2, 1, 1, 2], axis=0)
        )
        assert frame.stats.camera_textures == 1


def test_screens_that_all_see_one_another_are_culled_once_and_drawn_twice(renderer):
    scene = sc.Scene()
    for x in range(6):
        scene.add(sc.Sprite(sc.CameraTexture(sc.Camera2D(), size=(16, 16)), position=(x, 0), size=(4, 4)))
    frame = scene.cull(sc.Camera2D(), size=(16, 16))
    renderer.render(frame)
    assert (frame.stats.camera_textures, renderer.stats.draw_calls) == (6, 1 + 2 * 6)


def test_a_frame_keeps_its_view_whatever_happens_later(renderer):
    inner = sc.Scene(background=(1, 0, 0))
    texture = sc.CameraTexture(inner.add(sc.Camera3D()), size=(8, 8))
    scene, camera = filled_with(texture)
    frames = [scene.cull(camera, size=SIZE)]
    inner.background, texture.size = (0, 1, 0), (5, 300)
    frames.append(scene.cull(camera, size=SIZE))
    texture.camera = colored((0, 0, 1)).camera
    frames.append(scene.cull(camera, size=SIZE))
    texture.camera.remove()
    frames.append(scene.cull(camera, size=SIZE))
    inner.close(), scene.close()
    for place in (0, 3, 1, 0, 2):
        assert (renderer.render(frames[place]) == [RED, GREEN, BLUE, BLACK][place]).all()


def test_the_camera_of_a_closed_scene_shows_the_textures_own_background(renderer):
    inner = sc.Scene()
    inner.add(screen_of(None, position=(0, 0, -1)))
    scene, camera = filled_with(sc.CameraTexture(inner.add(sc.Camera3D()), background=(0, 0, 1)))
    inner.close()
    assert (renderer.render(scene.cull(camera, size=SIZE)) == BLUE).all()


def test_a_clear_picture_casts_the_shadow_of_its_whole_surface_without_being_culled(renderer):
    scene, pictures = sc.Scene(), []
    scene.add(sc.Model(sc.box(), scale=(9, 9, 0.1), position=(0, 0, -3)))
    scene.add(sc.PointLight(position=(0, 0, 3), intensity=60, shadows=True, shadow_size=128))
    material = sc.Material(alpha_mode="mask")
    caster = scene.add(sc.Model(sc.box(0.5), material, position=(0, 0, 1.5)))
    for material.texture, caster.visible in ((colored((0, 0, 0), background=(0,) * 4), True), (None, True)):
        frame = scene.cull(sc.Camera3D(), size=SIZE)
        pictures.append(renderer.render(frame))
        assert frame.stats.camera_textures == 0
    np.testing.assert_array_equal(*pictures)
    assert pictures[0][24, 32, 0] < pictures[0][24, 2, 0]


def test_the_picture_is_never_uploaded_and_its_memory_goes_with_the_texture(renderer):
    scene, camera = filled_with(None)
    material = scene.root.children[0].material
    renderer.render(scene.cull(camera, size=SIZE))
    before = live("Texture")
    material.texture = colored((1, 0, 0))
    for material.texture.size in ((200, 100), (64, 64), (64, 64)):
        assert (renderer.render(scene.cull(camera, size=SIZE)) == RED).all()
    assert renderer.stats.uploaded_bytes < 2 * NEXT_TO_NOTHING
    material.texture = None
    renderer.render(scene.cull(camera, size=SIZE))
    assert live("Texture") == before


def test_a_canvas_shows_screens_and_the_gpu_answers_for_every_view(backend):
    scene = sc.Scene(culling=sc.Culling(occlusion="gpu"), background=(0, 0, 1))
    for x in range(4):
        scene.add(screen_of(sc.CameraTexture(sc.Camera3D(), size=SIZE), position=(x - 1.5, 0, -4)))
    places = np.random.default_rng(0).uniform((-5, -5, -40), (5, 5, -9), (900, 3))
    scene.add_many(screen_of(None, scale=0.1), positions=places)
    canvas, camera = RenderCanvas(size=SIZE), sc.Camera3D()
    frame = next(
        filter(lambda each: each.stats.cell_queries, (scene.cull(camera, size=SIZE) for _ in range(40)))
    )
    with sc.Renderer(canvas=canvas) as renderer:
        canvas.request_draw(lambda: renderer.present(frame))
        shown, asked = np.asarray(canvas.draw()), renderer.stats.occlusion_queries
        np.testing.assert_allclose(shown, renderer.render(frame), atol=1)
        assert asked == renderer.stats.occlusion_queries > frame.stats.cell_queries > 0
