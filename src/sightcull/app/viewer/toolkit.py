"""Opening a window of rendercanvas that the caller drives. This uses its subclass API, so it is pinned."""

import re
import sys
import warnings
from typing import Any

from sightcull.errors import GpuError

_ADVICE = "Without a display, use Renderer().render or `sightcull render`."
# X11 ends the process if a window is too large for it, and drivers draw no larger picture anyway.
_LARGEST_SIDE = 16_384


def open_canvas(size: tuple[int, int]) -> Any:
    """A canvas that belongs to no event loop: call its `poll`, and `force_draw` to draw.

    rendercanvas's own loop takes Ctrl-C for a request to close, waits for a host's other windows, and does
    not run at all inside a running asyncio loop, such as a notebook's.
    """
    if max(size) > _LARGEST_SIDE:
        raise GpuError(f"a window of {size[0]}x{size[1]} is too large: the limit is {_LARGEST_SIDE} a side")
    _start_glfw()
    import glfw
    from rendercanvas.base import BaseCanvasGroup
    from rendercanvas.glfw import GlfwRenderCanvas

    # rendercanvas takes these keys' codes for letters, some of them the same one.
    unnamed = {
        code: name.removeprefix("KEY_")
        for name, code in vars(glfw).items()
        if re.fullmatch(r"KEY_(KP_\w+|WORLD_\d|F1[3-9]|F2\d|MENU)", name)
    }

    class DrivenCanvas(GlfwRenderCanvas):  # type: ignore[misc]
        _rc_canvas_group = BaseCanvasGroup(None)

        def poll(self) -> None:
            self._process_events()

        def drawable_size(self) -> tuple[int, int]:
            """Only some systems give a minimised window no size."""
            return (0, 0) if self._is_minimized else self.get_physical_size()

        def capture_mouse(self) -> None:
            glfw.set_input_mode(self._window, glfw.CURSOR, glfw.CURSOR_DISABLED)

        def _on_key(self, window: Any, key: int, scancode: int, action: int, mods: int) -> None:
            if key not in unnamed:
                super()._on_key(window, key, scancode, action, mods)
            elif action != glfw.REPEAT:
                kind = "key_down" if action == glfw.PRESS else "key_up"
                self.submit_event({"event_type": kind, "key": unnamed[key]})

        def _time_to_paint(self) -> None:
            # Elsewhere polling blocks while a window is resized, so rendercanvas draws for each new size.
            # On Linux it does not, and those draws would pile up behind the pointer.
            if not (self._is_in_poll_events and sys.platform == "linux"):
                super()._time_to_paint()

    return DrivenCanvas(size=size, title="")


def _start_glfw() -> None:
    try:
        import glfw
    except ImportError as error:
        raise GpuError(f"cannot open a window: {error} {_ADVICE}") from error
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        started = glfw.init()
    if not started:
        told = str(caught[0].message) if caught else "glfw did not start"
        cause = re.sub(r"^\(\d+\) b?['\"](.*)['\"]$", r"\1", told)  # glfw shows a code and a bytes literal
        raise GpuError(f"cannot open a window ({cause}). {_ADVICE}")
