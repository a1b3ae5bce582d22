import numpy as np
import pytest
from render.lists import BLACK, RED, WHITE, frame, group, head_on
from render.oracle import assert_shows, decode

from sightcull.assets.material import Material
from sightcull.assets.texture import Texture


def disc(inside, outside):
    return np.where(np.hypot(*(np.indices((32, 32)) - 15.5))[..., None] < 12, inside, outside)


def showing(texture, side, background, **settings):
    material = Material(unlit=True, texture=texture, **settings)
    quad = group(material, blended=material.alpha_mode in ("blend", "auto"))
    return frame(quad, view=head_on((side, side)), background=background)


@pytest.mark.parametrize("alpha_mode", ["auto", "blend", "mask"])
@pytest.mark.parametrize("side", [5, 13, 100])
def test_the_colour_of_clear_texels_makes_no_halo(renderer, alpha_mode, side):
    texture = Texture(disc(WHITE, (0, 0, 0, 0)))
    assert renderer.render(showing(texture, side, WHITE, alpha_mode=alpha_mode)).min() >= 253
    over_black = renderer.render(
        showing(Texture(disc(RED, (0, 255, 0, 0))), side, BLACK, alpha_mode=alpha_mode)
    )
    assert over_black[..., 0].max() == 255 and not over_black[..., 1].any()


def test_a_shrunk_sprite_is_the_mean_of_what_its_texels_show(renderer):
    pixels = np.random.default_rng(0).integers(0, 256, (8, 8, 4))
    shown = decode(pixels[..., :3]) * pixels[..., 3:] / 255
    picture = renderer.render(showing(Texture(pixels).mapped(scale=(64, 64)), 2, BLACK))
    assert_shows(picture, shown.mean(axis=(0, 1)), tolerance=2)


@pytest.mark.parametrize("settings", [{"alpha_mode": "opaque"}, {"alpha_mode": "mask", "alpha_cutoff": 0}])
def test_a_material_that_hides_nothing_shows_the_colour_of_clear_texels(renderer, settings):
    pixels = disc((10, 200, 90, 3), (70, 20, 250, 0))
    texture = Texture(pixels, filter="nearest")
    renderer.render(showing(texture, 32, BLACK, alpha_mode="blend"))
    assert (renderer.render(showing(texture, 32, BLACK, **settings))[..., :3] == pixels[..., :3]).all()


@pytest.mark.parametrize("alpha_mode", ["blend", "mask"])
def test_the_opaque_texels_of_a_translucent_image_keep_their_bytes(renderer, alpha_mode):
    pixels = np.random.default_rng(1).integers(0, 256, (32, 32, 4))
    pixels[::2, :, 3] = 255
    pixels[::4, :, 0] = np.arange(256).reshape(8, 32)
    picture = renderer.render(showing(Texture(pixels, filter="nearest"), 32, WHITE, alpha_mode=alpha_mode))
    assert (picture[::2] == pixels[::2]).all()


def test_a_cut_out_without_mipmaps_keeps_its_coverage_at_a_distance(renderer):
    solid = (np.random.default_rng(2).random((64, 64)) < 0.35).repeat(4, axis=0).repeat(4, axis=1)
    texture = Texture(solid[..., None] * np.array(WHITE), mipmaps=False)
    picture = renderer.render(showing(texture, 15, BLACK, alpha_mode="mask"))
    assert (picture[..., 0] > 0).mean() == pytest.approx(0.35, abs=0.1)
