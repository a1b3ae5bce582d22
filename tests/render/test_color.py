import numpy as np
import pytest
from render.lists import BLACK, BLUE, GREEN, RED, WHITE, frame, group, head_on, quad_with, records
from render.oracle import assert_shows, decode

from sightcull.assets.material import Material
from sightcull.assets.texture import Texture

LEVELS = np.arange(256)
EVERY_BYTE = np.column_stack([LEVELS, LEVELS[::-1], LEVELS * 7 % 256, np.full(256, 255)])
CLEAR = (0, 0, 0, 0)


def pane(color, z=0.0, **settings):
    return group(Material(unlit=True, **settings), records((0, 0, z), color=color), blended=True)


@pytest.mark.parametrize("background", [BLACK, CLEAR])
@pytest.mark.parametrize("source", ["instance", "material", "vertices", "texture"])
def test_an_unlit_colour_comes_out_as_the_same_bytes(renderer, source, background):
    places = np.outer(LEVELS - 127.5, (1, 0, 0))
    rows = list(zip(EVERY_BYTE / 255, map(records, places), strict=True))
    if source == "instance":
        groups = [group(None, records(places, color=EVERY_BYTE))]
    elif source == "material":
        groups = [group(Material(unlit=True, color=color), place) for color, place in rows]
    elif source == "vertices":
        groups = [group(None, place, mesh=quad_with(colors=color)) for color, place in rows]
    else:
        texture = Texture(EVERY_BYTE[None], filter="nearest")
        groups = [group(Material(unlit=True, texture=texture), records(scale=(256, 1, 1)))]
    pixels = renderer.render(frame(*groups, view=head_on(size=(256, 1)), background=background))
    np.testing.assert_array_equal(pixels[0], EVERY_BYTE)


@pytest.mark.parametrize("alpha", [255, 128, 3])
def test_the_background_comes_out_as_the_same_bytes(renderer, alpha):
    for red in range(0, 255, 3):
        color = (red, red + 1, red + 3, alpha)
        assert (renderer.render(frame(view=head_on(size=(1, 1)), background=color)) == color).all()


def test_material_texture_vertex_and_instance_colours_multiply_in_linear_light(renderer):
    factors = np.array([(250, 200, 180), (220, 240, 130), (200, 230, 250), (240, 150, 210)])
    material = Material(unlit=True, color=factors[0] / 255, texture=Texture(factors[None, 1:2]))
    quad = group(material, records(color=(*factors[2], 255)), mesh=quad_with(colors=factors[3] / 255))
    assert_shows(renderer.render(frame(quad)), decode(factors).prod(axis=0))


def test_vertex_colours_are_interpolated_in_linear_light(renderer):
    ramp = quad_with(colors=[(0, 0, 0), (1, 1, 1), (1, 1, 1), (0, 0, 0)])
    assert_shows(renderer.render(frame(group(mesh=ramp))), (np.arange(8)[:, None] + 0.5) / 8)


def test_layers_blend_in_linear_light_in_the_given_order(renderer):
    pixels = renderer.render(frame(pane((255, 0, 0, 153)), pane((0, 255, 0, 51), z=1), background=BLUE))
    assert_shows(pixels, (0.6 * 0.8, 0.2, 0.4 * 0.8), tolerance=1.5)
    assert (pixels[..., 3] == 255).all()


def test_blended_surfaces_test_depth_but_do_not_write_it(renderer):
    wall = group(None, records(color=RED))
    assert (renderer.render(frame(wall, pane(GREEN, z=-1))) == RED).all()
    assert (renderer.render(frame(wall, pane(GREEN, z=2), pane(BLUE, z=1))) == BLUE).all()


def test_the_four_alphas_multiply(renderer):
    material = Material(unlit=True, color=(1, 1, 1, 0.9), texture=Texture(np.array([[(1, 1, 1, 0.8)]])))
    mesh = quad_with(colors=(1, 1, 1, 0.7))
    quad = group(material, records(color=(255, 255, 255, 153)), mesh=mesh, blended=True)
    assert_shows(renderer.render(frame(quad)), 0.9 * 0.8 * 0.7 * 0.6)


def test_alpha_is_ignored_unless_the_batch_blends_and_the_material_allows_it(renderer):
    faint = (255, 0, 0, 20)
    assert (renderer.render(frame(group(None, records(color=faint)), background=CLEAR)) == RED).all()
    assert (renderer.render(frame(pane(faint, alpha_mode="opaque"), background=CLEAR)) == RED).all()


def test_a_mask_cuts_holes_in_colour_and_depth(renderer):
    texture = Texture(np.array([[(255, 0, 0, alpha) for alpha in (0, 70, 85, 255)]]), filter="nearest")
    leaf = group(Material(unlit=True, texture=texture, alpha_mode="mask", alpha_cutoff=0.3))
    pixels = renderer.render(frame(leaf, group(None, records((0, 0, -1)))))
    assert (pixels[:, :4] == WHITE).all()
    assert (pixels[:, 4:] == RED).all()


@pytest.mark.parametrize("alpha", [2, 40, 200])
def test_a_transparent_background_gives_straight_alpha(renderer, alpha):
    color = (200, 100, 30, alpha)
    pixels = renderer.render(frame(pane(color), view=head_on(height=2), background=(9, 99, 199, 0)))
    assert (pixels[2:6, 2:6] == color).all()
    assert (pixels[:2] == CLEAR).all()


def test_layers_over_a_translucent_background_add_their_coverage(renderer):
    pixels = renderer.render(frame(pane((255, 0, 0, 102)), background=(0, 0, 255, 85)))
    assert_shows(pixels, np.array([0.4, 0, 0.2]) / 0.6)
    assert (pixels[..., 3] == 153).all()
