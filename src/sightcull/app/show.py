"""The public way into the viewer."""

from sightcull.errors import BadTypeError
from sightcull.geometry import checks
from sightcull.geometry.view import DEFAULT_SIZE
from sightcull.scene.camera import Camera3D
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.scene import Scene


def show(
    scene: Scene,
    camera: Camera2D | Camera3D | None = None,
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    title: str = "sightcull",
    antialias: bool = True,
    controls: bool = True,
    capture_mouse: bool = False,
) -> None:
    """Open a window on a scene, step it in real time, and return when the window closes.

    `camera` is by default the scene's first, or one that frames the scene. `antialias` smooths 3D edges only.
    Keys and mouse go to `scene.input`, and with `controls` they also move the camera and work the viewer.
    `capture_mouse` hides the pointer and gives it no edge to stop at, for looking round in the first person.
    An exception in a node's callback, or Ctrl-C, closes the window and comes out of this call.
    """
    from sightcull.app.viewer import state, window  # here, because most programs never open one

    checks.instance(scene, "scene", Scene)
    if not isinstance(camera, Camera2D | Camera3D | None):
        raise BadTypeError(f"camera must be a Camera2D or Camera3D, not {checks.describe(camera)}")
    size, title = checks.pixel_size(size), checks.instance(title, "title", str)
    antialias, controls = checks.flag(antialias, "antialias"), checks.flag(controls, "controls")
    capture_mouse = checks.flag(capture_mouse, "capture_mouse")
    window.run(state.Viewer(scene, camera, size, controls=controls), size, title, antialias, capture_mouse)
