import gc

import numpy as np
import pytest
from flat_oracle import as_frame, flat_list, paint, quads
from render.costs import live
from render.flat_lists import ALONE, drawn, noise
from render.lists import BLUE, RED, frame, group, head_on

from sightcull.assets.material import Material
from sightcull.assets.texture import Texture
from sightcull.render.renderer import Renderer

RECORD_BYTES = 96
WHOLE = quads((0, 0, 32, 32))


def at_every_level(textures):
    """Each texture at its own size and at six smaller ones."""
    rects, regions, which = [], [], []
    for number, texture in enumerate(textures):
        for level in range(7):
            scale = 0.6**level / 2 ** (level // 2)
            rects.append(
                (640 * (1 - 0.5**level), 80 * number, *np.multiply(texture.size, scale) + 0.9 * (level > 0))
            )
            regions.append((0, 0, *texture.size))
            which.append(number)
    pieces = quads(rects, regions, paint=which)
    return as_frame(flat_list(pieces, size=(640, 80 * len(textures)), paints=map(paint, textures)))


def test_an_image_goes_up_once_and_a_patch_costs_its_own_size(renderer):
    texture, unused = Texture(np.zeros((32, 32), np.uint8)), paint(np.ones((50, 50)))
    costs = []
    for step in range(3):
        if step == 2:
            texture.update([[RED]], at=(20, 9))
        pixels = drawn(renderer, quads((0, 0, 32, 32), (0, 0, 32, 32)), paints=[paint(texture), unused])
        costs.append(renderer.stats.uploaded_bytes - RECORD_BYTES)
    assert costs == [32 * 32 * 4, 0, 8 * 8 * 4]
    np.testing.assert_array_equal(pixels, texture.pixels)


@pytest.mark.parametrize("seed", range(2))
def test_a_warm_renderer_draws_what_a_fresh_one_does(renderer, seed):
    random = np.random.default_rng(seed)

    def pixels():
        return noise(random, random.choice([1, 7, 32, 45, 64, ALONE]), random.integers(1, 70))

    textures, frames = [Texture(pixels()) for _ in range(5)], []
    for step in range(16):
        for number in random.integers(0, 5, 4):
            size = np.array(textures[number].size)
            match random.integers(5):
                case 0:
                    textures[number] = Texture(pixels())
                case 1:
                    textures[number].update(pixels())
                case _:
                    part = random.integers(1, size // 3 + 2)
                    textures[number].update(noise(random, *part), at=random.integers(0, size - part + 1))
        if step % 3 == 0:  # this reads no mipmaps, so they fall behind
            drawn(renderer, quads([(0, 0, 1, 1)] * 5, paint=range(5)), paints=map(paint, textures))
            continue
        frames = [*frames[-2:], at_every_level(textures)]
        shown = frames[-1 if random.random() < 0.7 else 0]
        with Renderer() as fresh:
            np.testing.assert_array_equal(renderer.render(shown), fresh.render(shown))


def test_mipmaps_catch_up_with_more_patches_than_are_remembered(renderer, monkeypatch):
    monkeypatch.setattr("sightcull.render.images._MOST_STALE", 3)
    texture = Texture(np.zeros((64, 64), np.uint8))
    renderer.render(at_every_level([texture]))
    for place in range(0, 64, 8):
        texture.update(np.ones((8, 8)), at=(place, place))
        drawn(renderer, WHOLE, paints=[paint(texture)])
    with Renderer() as fresh:
        shown = at_every_level([texture])
        np.testing.assert_array_equal(renderer.render(shown), fresh.render(shown))


def test_one_picture_can_show_two_versions_of_an_image(renderer):
    texture = Texture([[RED]])
    old = paint(texture)
    texture.update([[BLUE]])
    pixels = drawn(renderer, quads([(0, 0, 1, 1), (1, 0, 1, 1)], paint=[0, 1]), paints=[old, paint(texture)])
    assert (pixels[0, :2] == [RED, BLUE]).all()


def test_one_texture_serves_a_model_and_an_overlay_and_its_patches_reach_both(renderer):
    texture = Texture(noise(np.random.default_rng(0), 16, 16, least_alpha=255), filter="nearest")
    for _ in range(2):
        solid = frame(group(Material(unlit=True, texture=texture)), view=head_on((16, 16)))._draw_list
        overlay = flat_list(quads((0, 0, 16, 8), (0, 8, 16, 8)), size=(16, 16), paints=[paint(texture)])
        pixels = renderer.render(as_frame(solid._replace(overlay=overlay)))
        np.testing.assert_array_equal(pixels, np.vstack([texture.pixels[8:]] * 2))
        texture.update(np.full((3, 3), 77), at=(2, 10))


def test_sheets_are_freed_with_their_images_but_for_one(renderer):
    drawn(renderer, WHOLE, paints=[paint([[RED]])])
    textures = live("Texture")
    sizes = [(ALONE, 1), *[(256, 1)] * 70]  # 64 of the latter fill a sheet
    paints = [paint(np.ones(size)) for size in sizes]
    drawn(renderer, quads([(0, 0, 1, 1)] * 71, paint=range(71)), paints=paints)
    assert live("Texture") == textures + 2
    del paints
    assert live("Texture") == textures


def test_the_room_of_small_images_serves_large_ones_once_they_are_gone(renderer):
    keeper = paint([[RED]])
    drawn(renderer, WHOLE, paints=[keeper])
    textures = live("Texture")
    for side, count in ((64, 1000), (256, 63), (128, 255)):
        paints = [paint(np.full((1, side), number % 256)) for number in range(count)]
        pieces = quads([(number, 0, 1, 1) for number in range(count)], paint=range(count))
        pixels = drawn(renderer, pieces, size=(count, 1), paints=paints)
        assert (pixels[0, :, 0] == np.arange(count) % 256).all() and live("Texture") == textures
        del paints
        gc.collect()
    assert (drawn(renderer, WHOLE, paints=[keeper]) == RED).all()


@pytest.mark.parametrize("images_live", [True, False])
def test_a_closed_renderer_frees_its_sheets_and_records(backend, images_live):
    textures = [Texture(np.ones((9, 9))), Texture(np.ones((9, ALONE)))]
    before = live("Buffer"), live("Texture")
    with Renderer() as renderer:
        renderer.render(at_every_level(textures))
        if not images_live:
            textures.clear()
    assert (live("Buffer"), live("Texture")) == before
