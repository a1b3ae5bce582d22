"""Opens windows, draws in them, and checks the screen. It needs an X server with nothing else on it."""

import time

import glfw
import numpy as np
from PIL import ImageGrab
from render.lists import frame, group, head_on, records
from rendercanvas.glfw import RenderCanvas

from sightcull.render.renderer import Renderer

TOP, BOTTOM = (200, 120, 30), (20, 60, 180)
SHOWN = frame(
    group(None, records((0, 0.5, 0), scale=(9, 1, 1), color=(*TOP, 255))),
    view=head_on((64, 48)),
    background=(*BOTTOM, 255),
)


def expect_on_screen(canvas, size):
    deadline = time.monotonic() + 20
    while True:
        glfw.poll_events()
        canvas.force_draw()
        screen = np.asarray(ImageGrab.grab())
        rows, columns = np.nonzero(screen.any(axis=-1))
        if len(rows) == size[0] * size[1]:
            window = screen[rows, columns].reshape(size[1], size[0], 3).astype(int)
            if max(abs(window[:20] - TOP).max(), abs(window[-20:] - BOTTOM).max()) <= 1:
                return
        assert time.monotonic() < deadline, (
            f"{len(rows)} pixels are lit, in {set(map(tuple, screen[rows, columns]))}"
        )


def open_window(format=None):
    canvas = RenderCanvas(size=(64, 48))
    if format:
        canvas.get_wgpu_context().get_preferred_format = lambda adapter: format
    renderer = Renderer(canvas=canvas)
    canvas.request_draw(lambda: renderer.present(SHOWN))
    return canvas, renderer


def main():
    offscreen = Renderer()  # opened first, and so with no knowledge of the display
    canvas, renderer = open_window()
    expect_on_screen(canvas, (64, 48))
    canvas.set_logical_size(100, 90)
    expect_on_screen(canvas, (100, 90))
    assert (renderer.render(SHOWN) == offscreen.render(SHOWN)).all()
    canvas.close()
    renderer.present(SHOWN)
    renderer.close()

    left_open = open_window("bgra8unorm")
    expect_on_screen(left_open[0], (64, 48))
    print(left_open[1].adapter)
    return left_open
