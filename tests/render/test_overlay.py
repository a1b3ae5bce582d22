import numpy as np
import pytest
from flat_oracle import as_frame, assert_alike, flat_list, premultiplied, quads, rasterise
from render.flat_lists import random_pieces
from render.lists import BLUE, RED, WHITE, frame, group, head_on, quad_with, records, turn
from render.test_canvas import presented
from rendercanvas.offscreen import RenderCanvas

from sightcull.assets.material import Material
from sightcull.render.renderer import Renderer

SIZE = (64, 48)
BACKGROUNDS = [(10, 70, 130, 255), (0, 0, 0, 0), (200, 100, 50, 60)]


def solid(background):
    """A turned square whose colour and alpha run through many values."""
    mesh = quad_with(colors=[(1, 0, 0, 0), (0, 1, 0, 1), (0, 0, 1, 0), (1, 1, 1, 0.4)])
    square = records(rotation=turn((0, 0, 1), 0.3), scale=0.8)
    shape = group(Material(unlit=True, alpha_mode="blend"), square, mesh=mesh, blended=True)
    return frame(shape, view=head_on(SIZE), background=background)._draw_list


def scattered(**options):
    return flat_list(random_pieces(np.random.default_rng(0), 12, SIZE, paints=1), size=SIZE, **options)


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("background", BACKGROUNDS)
def test_an_overlay_is_drawn_crisply_over_the_finished_picture(backend, background, antialias):
    overlay = scattered(background=RED)
    with Renderer(antialias=antialias) as renderer:
        under = renderer.render(as_frame(solid(background)))
        pixels = renderer.render(as_frame(solid(background)._replace(overlay=overlay)))
        assert renderer.stats.draw_calls == 2
    assert_alike(pixels, rasterise(overlay, under))
    bare = rasterise(scattered())[..., 3] == 0
    assert 0.2 < bare.mean() < 0.9
    np.testing.assert_array_equal(pixels[bare], under[bare])


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("format", ["rgba8unorm-srgb", "bgra8unorm"])
@pytest.mark.parametrize("background", BACKGROUNDS)
def test_a_canvas_shows_2d_pictures_and_overlays_over_black(backend, background, format, antialias):
    canvas = RenderCanvas(size=SIZE, format=f"{format[:4]}-u8")
    canvas.get_wgpu_context().get_preferred_format = lambda adapter: format
    with Renderer(canvas=canvas, antialias=antialias) as renderer:

        def shown(draw_list):
            pixels = presented(canvas, renderer, as_frame(draw_list))
            return pixels[..., [format.index(channel) for channel in "rgba"]]

        flat = scattered(background=background)
        pixels = shown(flat)
        np.testing.assert_allclose(pixels[..., :3], 255 * premultiplied(rasterise(flat))[..., :3], atol=2)
        assert (pixels[..., 3] == 255).all()
        under = shown(solid(background))
        assert_alike(shown(solid(background)._replace(overlay=flat)), rasterise(flat, under))


def test_a_2d_picture_of_another_size_is_stretched_to_fill_the_canvas(backend):
    canvas = RenderCanvas(size=(40, 32))
    corner = flat_list(quads((0, 0, 4, 4)), size=(8, 8), background=BLUE)
    with Renderer(canvas=canvas) as renderer:
        pixels = presented(canvas, renderer, as_frame(corner))
    assert (
        (pixels[:14, :17] == WHITE).all() and (pixels[18:] == BLUE).all() and (pixels[:, 23:] == BLUE).all()
    )
