"""The viewer's window and its loop."""

import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sightcull.app.viewer.devices import EVENTS
from sightcull.app.viewer.state import Picture, Viewer
from sightcull.app.viewer.toolkit import open_canvas
from sightcull.render.renderer import Renderer
from sightcull.scene.stepping.input import Input

_SECONDS_A_TITLE = 0.25
# Not every display makes a frame wait.
_SHORTEST_STEP, _IDLE_STEP = 1 / 240, 1 / 20
# After a stall, such as a dragged window, the scene goes on from where it was and does not leap.
_LONGEST_STEP = 0.1


def run(
    viewer: Viewer, size: tuple[int, int], title: str, antialias: bool, capture_mouse: bool = False
) -> None:
    canvas = open_canvas(size)
    try:
        if capture_mouse:
            canvas.capture_mouse()
        with Renderer(canvas=canvas, antialias=antialias) as renderer:
            if viewer.controls:
                print(viewer.help, file=sys.stderr)
            _Window(canvas, renderer, viewer, title).loop()
    finally:
        canvas.close()
        viewer.scene.input = Input()  # no window is left to tell that a key went up


class _Window:
    """rendercanvas logs what its callbacks raise and goes on, so they do little, and the loop the rest."""

    def __init__(self, canvas: Any, renderer: Renderer, viewer: Viewer, title: str) -> None:
        self._canvas, self._renderer, self._viewer = canvas, renderer, viewer
        self._title = title.encode(errors="replace").decode()  # a file's name need not be valid UTF-8
        self._largest_side = renderer._driver.gpu.max_texture_size
        self._events: deque[dict[str, Any]] = deque()
        self._picture: Picture | None = None
        self._failure: Exception | None = None
        canvas.set_title(self._title)
        canvas.add_event_handler(self._events.append, *EVENTS)
        canvas.request_draw(self._present)

    def loop(self) -> None:
        stepped_at = titled_at = time.perf_counter()
        frames = 0
        while self._take_input():
            now, size = time.perf_counter(), self._canvas.drawable_size()
            dt, stepped_at = min(now - stepped_at, _LONGEST_STEP), now
            if is_drawn := min(size) > 0 and max(size) <= self._largest_side:  # or else the scene waits
                self._draw(self._viewer.advance(dt, size))
                frames += 1
            elapsed = time.perf_counter() - titled_at
            if elapsed >= _SECONDS_A_TITLE:
                self._show_counters(frames / elapsed, size)
                titled_at, frames = titled_at + elapsed, 0
            due_at = stepped_at + (_SHORTEST_STEP if is_drawn else _IDLE_STEP)
            time.sleep(max(0, due_at - time.perf_counter()))

    def _take_input(self) -> bool:
        """False once the user has closed the window."""
        with _interrupt_delayed():
            self._canvas.poll()
        while self._events:
            self._viewer.handle(self._events.popleft(), self._canvas.get_pixel_ratio())
        return not (self._viewer.wants_to_close or self._canvas.get_closed())

    def _draw(self, picture: Picture) -> None:
        self._picture = picture
        with _interrupt_delayed():
            self._canvas.force_draw()
        if self._failure is not None:
            raise self._failure

    def _present(self) -> None:
        """On Windows and macOS the toolkit also calls this while the window is being resized."""
        fits = max(self._canvas.drawable_size()) <= self._largest_side
        if fits and self._picture is not None and self._failure is None:
            try:
                self._renderer.present(self._picture)
            except Exception as error:
                self._failure = error

    def _show_counters(self, rate: float, size: tuple[int, int]) -> None:
        drawing = self._renderer.stats
        counters = f"{rate:.0f} fps | {drawing.draw_calls} draws | {self._viewer.counters(drawing)}"
        if max(size) > self._largest_side:
            counters = f"0 fps | paused: the device draws at most {self._largest_side} pixels a side"
        self._canvas.set_title(f"{self._title} | {counters}")


@contextmanager
def _interrupt_delayed() -> Iterator[None]:
    """Ctrl-C inside wgpu can leave a picture half presented, or be lost in a callback or a finaliser."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if received:
        handler(signal.SIGINT, None)
