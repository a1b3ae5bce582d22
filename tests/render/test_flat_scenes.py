"""Pictures of real 2D scenes."""

import math

import numpy as np
import pytest
from flat_oracle import assert_alike, rasterise
from render.flat_lists import noise
from render.lists import BLUE, RED

import sightcull as sc


def test_a_sprite_shows_its_region_mirrored_turned_and_enlarged(renderer):
    atlas = noise(np.random.default_rng(0), 20, 16, least_alpha=1)
    scene = sc.Scene(background=(0, 0, 0, 0))
    texture = sc.Texture(atlas, filter="nearest")
    place = (10_000_000, -3_000_000)
    scene.add(sc.Sprite(texture, region=(3, 2, 7, 5), position=place, rotation=math.pi / 2, flip_x=True))
    pixels = renderer.render(scene.cull(scene.add(sc.Camera2D(position=place, zoom=3)), size=(32, 32)))
    expected = np.rot90(atlas[2:7, 3:10][:, ::-1], -1).repeat(3, axis=0).repeat(3, axis=1)
    np.testing.assert_array_equal(pixels[5:26, 8:23], expected)
    assert np.count_nonzero(pixels[..., 3]) == 21 * 15


@pytest.mark.parametrize(("zoom", "rotation"), [(1, 0), (0.37, 0.4), (40, 2)])
def test_culling_changes_no_pixel_of_a_crowded_scene(renderer, zoom, rotation):
    random, scene = np.random.default_rng(1), sc.Scene()
    textures = [
        sc.Texture(noise(random, *size) // 2 + 100, filter=filter)
        for size in ((9, 9), (16, 12), (300, 20))
        for filter in ("nearest", "linear")
    ]
    scene.add(sc.Sprite(textures[3], repeat=True, parallax=(0.5, 0.5)))
    for number in range(60):
        place = random.uniform(-300, 300, 2) * (number > 0)
        window = scene.add(sc.Node2D(position=place, rotation=number % 3, clip=((-30, -20), (30, 25))))
        sprite = sc.Sprite(textures[number % 6], size=(18, 14))
        scene.add_many(sprite, positions=random.uniform(-50, 50, (12, 2)), parent=window)
    camera = scene.add(sc.Camera2D(zoom=zoom, rotation=rotation))
    culled, whole = (
        scene.cull(camera, size=(96, 64), culling=each) for each in (sc.Culling(), sc.Culling.OFF)
    )
    assert len(culled.visible) < len(whole.visible) / 2
    pixels = renderer.render(culled)
    np.testing.assert_array_equal(renderer.render(whole), pixels)
    assert_alike(pixels, rasterise(culled._draw_list), 3)


def test_a_screen_fixed_sprite_lies_over_a_3d_view(renderer):
    scene = sc.Scene(background=(0, 0, 0))
    scene.add(sc.Model(sc.box(), sc.Material(color=(0, 0, 1), unlit=True)))
    camera = scene.add(sc.Camera3D(position=(0, 0, 3)))
    expected = renderer.render(scene.cull(camera, size=(48, 32)))
    assert (expected[16, 24] == BLUE).all()
    scene.add(sc.Sprite(size=(30, 4), color=(1, 0, 0), screen_fixed=True, screen_anchor=(0.5, 0.5)))
    expected[14:18, 9:39] = RED
    np.testing.assert_array_equal(renderer.render(scene.cull(camera, size=(48, 32))), expected)
    assert renderer.stats.draw_calls == 2
