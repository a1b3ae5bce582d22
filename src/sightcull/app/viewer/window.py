"""The viewer's window and its loop."""

import math
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

from sightcull.app.viewer.state import HELP, Viewer
from sightcull.errors import GpuError
from sightcull.render.renderer import Renderer
from sightcull.scene.camera import Camera3D
from sightcull.scene.scene import Scene

_EVENTS = ("key_down", "key_up", "wheel", "pointer_down", "pointer_move")
_SECONDS_A_TITLE = 0.25
# After a stall, such as a dragged window, the scene goes on from where it was and does not leap.
_LONGEST_STEP = 0.1


def run(scene: Scene, camera: Camera3D | None, size: tuple[int, int], title: str, antialias: bool) -> None:
    viewer = Viewer(scene, camera, size)
    toolkit = _toolkit()
    canvas = toolkit.RenderCanvas(size=size, title=title, update_mode="continuous", max_fps=240)
    try:
        with Renderer(canvas=canvas, antialias=antialias) as renderer:
            window = _Window(canvas, renderer, viewer, title)
            print(HELP, file=sys.stderr)
            toolkit.loop.run()
    finally:
        canvas.close()
    if window.failure is not None:
        raise window.failure


def _toolkit() -> Any:
    advice = "Without a display, use Renderer().render or `sightcull render`."
    try:
        import glfw
    except ImportError as error:
        raise GpuError(f"cannot open a window: {error} {advice}") from error
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        started = glfw.init()
    if not started:
        cause = f" ({caught[0].message})" if caught else ""
        raise GpuError(f"cannot open a window{cause}. {advice}")
    from rendercanvas import glfw as toolkit

    return toolkit


class _Window:
    def __init__(self, canvas: Any, renderer: Renderer, viewer: Viewer, title: str) -> None:
        self._canvas, self._renderer, self._viewer, self._title = canvas, renderer, viewer, title
        self.failure: BaseException | None = None
        self._drawn_at: float | None = None
        self._titled_at, self._frames_since_title = -math.inf, 0
        canvas.add_event_handler(self._guarded(self._handle), *_EVENTS)
        canvas.request_draw(self._guarded(self._draw))

    def _guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        """rendercanvas would log an exception and go on, sixty times a second."""

        def call(*arguments: Any) -> None:
            if self.failure is None:
                try:
                    callback(*arguments)
                except BaseException as error:
                    self.failure = error
                    _close_soon(self._canvas)

        return call

    def _handle(self, event: dict[str, Any]) -> None:
        if event["event_type"] == "key_down" and event["key"] == "Escape":
            _close_soon(self._canvas)
        else:
            self._viewer.handle(event, max(1, self._canvas.get_logical_size()[1]))

    def _draw(self) -> None:
        size, now = self._canvas.get_physical_size(), time.perf_counter()
        if min(size) < 1:
            return
        dt = 0.0 if self._drawn_at is None else min(now - self._drawn_at, _LONGEST_STEP)
        self._drawn_at = now
        self._renderer.present(self._viewer.advance(dt, size))
        self._frames_since_title += 1
        if now - self._titled_at >= _SECONDS_A_TITLE:
            rate, calls = self._frames_since_title / (now - self._titled_at), self._renderer.stats.draw_calls
            self._canvas.set_title(
                f"{self._title} | {rate:.0f} fps | {calls} draws | {self._viewer.counters()}"
            )
            self._titled_at, self._frames_since_title = now, 0


def _close_soon(canvas: Any) -> None:
    """A window must not be destroyed in the middle of a draw."""
    _toolkit().loop.call_soon(canvas.close)
