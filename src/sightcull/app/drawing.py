"""The one picture of `sightcull render`."""

from sightcull.app.cameras import Camera, default_camera
from sightcull.app.detail import settle
from sightcull.app.flat.framing import framing_camera
from sightcull.app.flat.whole import draw_whole
from sightcull.app.png import Png
from sightcull.app.sources import Opened
from sightcull.app.verifying import REST_FRAMES, STEP_SECONDS
from sightcull.geometry.view import DEFAULT_SIZE
from sightcull.render.renderer import Renderer, RenderStats
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.frame_stats import FrameStats


def draw(
    opened: Opened, size: tuple[int, int] | None, steps: int, renderer: Renderer
) -> tuple[Png, FrameStats, RenderStats]:
    scene, rect = opened.scene, opened.map_rect
    if rect is not None:
        for node in scene.root.find_all(Node2D):
            node.parallax = 1  # or it would push the outer layers of a world out of the picture
    if rect is not None and size is None:
        for _ in range(steps):
            scene.step(STEP_SECONDS)
        return draw_whole(scene, rect, renderer)
    size = size or DEFAULT_SIZE
    if rect is not None and (rect[0] < rect[1]).all():
        camera: Camera = framing_camera(rect, size)
    else:
        camera = default_camera(scene, size)
    settle(scene, camera, size)
    frame = scene.cull(camera, size=size)
    if steps:
        renderer.render(frame)  # so that the last frame's times leave out compiling and uploading
    for left in reversed(range(steps)):
        scene.step(STEP_SECONDS)
        frame = scene.cull(camera, size=size)
        if scene.culling.occlusion == "gpu" and 0 < left < REST_FRAMES:
            renderer.render(frame)  # only a frame that is drawn gets answers
    if steps and settle(scene, camera, size):
        # The new levels need their uploads, and their answers.
        for _ in range(REST_FRAMES if scene.culling.occlusion == "gpu" else 1):
            renderer.render(scene.cull(camera, size=size))
        frame = scene.cull(camera, size=size)
    return Png(renderer.render(frame)), frame.stats, renderer.stats
