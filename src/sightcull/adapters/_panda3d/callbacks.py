"""Being the cull callback of a camera's display regions, whichever those are by now."""

from collections.abc import Callable
from typing import Any

from panda3d import core

from sightcull.errors import BadValueError

_JUST_BEFORE_DRAWING = 49  # ShowBase draws in a task of sort 50


class Callbacks:
    """Filters move a camera to a new region whenever they are set up, so a task looks in each frame.

    No region is kept: one that a camera hands out dangles once its window has gone.
    """

    def __init__(self, camera: Any, cull: Callable[[Any], None], on_move: Callable[[], None]) -> None:
        regions = camera.get_display_regions()
        if not regions:
            raise BadValueError("the camera has no display region: give it one before making the Culler")
        if any(region.get_cull_callback() is not None for region in regions):
            raise BadValueError("the camera's display region already has a cull callback, or another Culler")
        self._camera, self._on_move = camera, on_move
        self._callback = core.PythonCallbackObject(cull)
        self._addresses: list[int] = []
        self._engines: dict[int, Any] = {}
        self._follow_camera()
        self._task = core.PythonTask(self._follow_camera, "sightcull")
        self._task.set_args((), False)
        self._task.set_sort(_JUST_BEFORE_DRAWING)
        core.AsyncTaskManager.get_global_ptr().add(self._task)

    def _follow_camera(self) -> int:
        regions = [region for region in self._camera.get_display_regions() if region.window is not None]
        if (addresses := [region.this for region in regions]) != self._addresses:
            self._addresses = addresses
            self._leave_regions()
            self._on_move()
        for region in regions:
            if region.get_cull_callback() is None:
                region.set_cull_callback(self._callback)
                self._engines[region.window.engine.this] = region.window.engine
        return int(core.AsyncTask.DS_cont)

    def _leave_regions(self) -> None:
        windows = [window for engine in self._engines.values() for window in engine.get_windows()]
        for holder in (self._camera, *windows):
            for region in holder.get_display_regions():
                callback = region.get_cull_callback()
                if callback is not None and callback.this == self._callback.this:
                    region.clear_cull_callback()

    def close(self) -> None:
        self._task.remove()
        self._leave_regions()
        # Python's collector cannot see the cycles that run through Panda3D's objects.
        self._task.set_function(None)
        self._callback.set_function(None)
