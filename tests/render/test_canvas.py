import os
import shutil

import numpy as np
import pytest
from render.lists import BLUE, RED, frame, group, head_on, records, turn
from render.oracle import assert_shows, decode
from render.processes import run
from rendercanvas.offscreen import RenderCanvas

from sightcull.errors import BadValueError, ClosedError
from sightcull.render.renderer import Renderer

SQUARE = group(
    None, records((0.1, 0.2, 0), rotation=turn((0, 0, 1), 0.3), scale=0.5, color=(200, 90, 20, 255))
)


def presented(canvas, renderer, shown):
    canvas.request_draw(lambda: renderer.present(shown))
    return np.asarray(canvas.draw())


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("format", ["rgba8unorm-srgb", "rgba8unorm", "bgra8unorm-srgb", "bgra8unorm"])
def test_a_canvas_of_any_format_shows_what_render_returns(backend, format, antialias):
    canvas = RenderCanvas(size=(40, 30), format=f"{format[:4]}-u8")
    canvas.get_wgpu_context().get_preferred_format = lambda adapter: format
    shown = frame(SQUARE, view=head_on((40, 30)), background=(10, 70, 130, 255))
    with Renderer(canvas=canvas, antialias=antialias) as renderer:
        pixels = presented(canvas, renderer, shown)[..., [format.index(channel) for channel in "rgba"]]
        assert renderer.stats.draw_calls == 1
        np.testing.assert_allclose(pixels, renderer.render(shown), atol=1)


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("size", [(8, 8), (90, 70)])
def test_a_frame_of_another_size_is_stretched_to_fill_the_canvas(backend, size, antialias):
    canvas = RenderCanvas(size=(40, 32))
    corner = group(None, records((-5, 5, 0), scale=10, color=RED))
    with Renderer(canvas=canvas, antialias=antialias) as renderer:
        pixels = presented(canvas, renderer, frame(corner, view=head_on(size), background=BLUE))
    assert pixels.shape == (32, 40, 4)
    assert (pixels[:10, :12] == RED).all()
    assert (pixels[22:] == BLUE).all() and (pixels[:, 28:] == BLUE).all()


def test_a_translucent_picture_is_shown_over_black(backend):
    canvas = RenderCanvas(size=(8, 8))
    with Renderer(canvas=canvas) as renderer:
        pixels = presented(canvas, renderer, frame(background=(200, 100, 50, 51)))
    assert_shows(pixels, 0.2 * decode((200, 100, 50)))
    assert (pixels[..., 3] == 255).all()


def test_present_needs_a_canvas(renderer):
    with pytest.raises(BadValueError, match="canvas="):
        renderer.present(frame())


def test_a_closed_canvas_is_refused(backend):
    canvas = RenderCanvas()
    canvas.close()
    with pytest.raises(ClosedError, match="canvas is closed"):
        Renderer(canvas=canvas)


def test_a_window_shows_the_picture_through_a_resize_and_exits_cleanly(renderer):
    if not shutil.which("xvfb-run"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("xvfb-run is not installed")
    launcher = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 320x240x24")
    program = "from render.window_program import main; left_open = main()"
    shown_by = run(program, launcher=launcher, WAYLAND_DISPLAY=None, XDG_RUNTIME_DIR="/nonexistent")
    assert shown_by.split(" on ")[-1] == renderer.adapter.split(" on ")[-1]
