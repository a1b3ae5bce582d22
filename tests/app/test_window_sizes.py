"""The window's loop on a canvas whose size follows a script, against a clock that the test moves."""

from types import SimpleNamespace

import numpy as np
import pytest
from app.hands import SIZE, click

import sightcull as sc
from sightcull.app.viewer import window
from sightcull.app.viewer.state import Viewer

MINIMISED, TOO_LARGE = (0, 0), (10**5, 100)


class Clock:
    now = 0.0

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


class Canvas:
    """Each poll takes the next size, and the seconds for which it blocks."""

    def __init__(self, clock, script):
        self.clock, self.script, self.titles = clock, iter(script), []
        self.set_title = self.titles.append

    def poll(self):
        self.size, seconds = next(self.script, (None, 0))
        self.clock.sleep(seconds)

    def get_closed(self):
        return self.size is None

    def drawable_size(self):
        return self.size

    def request_draw(self, draw):
        self.force_draw = draw

    def add_event_handler(self, *arguments):
        pass


@pytest.mark.parametrize("flat", [False, True], ids=["3D", "2D"])
def test_any_size_is_survived_and_the_scene_does_not_catch_up_afterwards(monkeypatch, flat):
    class Stopwatch(sc.Node):
        def process(self, dt):
            steps.append(dt)

    scene, steps, pictures, clock = sc.Scene(), [], [], Clock()
    scene.add(Stopwatch())
    scene.add(sc.Sprite(size=10) if flat else sc.Model(sc.box()))
    viewer = Viewer(scene, None, SIZE)
    assert "drawn" in click(viewer, 100, 50)  # so that there is a caption to fit in
    steps.clear()
    sizes = [SIZE, MINIMISED, MINIMISED, (1, 1), (200, 0), (4000, 2), TOO_LARGE, (2, 2000), MINIMISED, SIZE]
    canvas = Canvas(clock, [(size, 3600) for size in sizes] + [(SIZE, 0)])
    monkeypatch.setattr(window, "time", clock)
    with sc.Renderer() as renderer:
        screen = SimpleNamespace(_driver=renderer._driver, stats=renderer.stats)
        screen.present = lambda picture: pictures.append(renderer.render(picture))
        window._Window(canvas, screen, viewer, "title").loop()
    assert [each.shape[1::-1] for each in pictures] == [SIZE, (1, 1), (4000, 2), (2, 2000), SIZE, SIZE]
    np.testing.assert_array_equal(pictures[-1], pictures[0])
    assert steps == pytest.approx([0.1] * 5 + [1 / 240])
    assert ["paused" in title for title in canvas.titles[1:]] == [size == TOO_LARGE for size in sizes]
