"""The check of the promise: a culled frame equals the frame with culling off."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sightcull.app.cameras import Camera
from sightcull.render.renderer import Renderer
from sightcull.scene.culling import Culling
from sightcull.scene.scene import Scene

STEP_SECONDS = 1 / 60
_MARK = (255, 0, 255, 255)


@dataclass
class Verdict:
    """Counts are sums over all frames."""

    frames: int = 0
    differing_pixels: int = 0
    differing_frames: int = 0
    drawn: int = 0
    culled: int = 0
    drawn_triangles: int = 0
    culled_triangles: int = 0  # a tile layer is one object, so only these tell how much of it was culled
    worst_frame: int | None = None


def verify(
    scene: Scene, cameras: Iterable[Camera], size: tuple[int, int], renderer: Renderer
) -> tuple[Verdict, NDArray[np.uint8] | None]:
    """Also returns the worst frame, if any differs: dimmed, with its differing pixels in magenta."""
    verdict, worst_count, worst_picture = Verdict(), 0, None
    for number, camera in enumerate(cameras):
        frame = scene.cull(camera, size=size)
        everything = scene.cull(camera, size=size, culling=Culling.OFF, passive=True)
        reference = renderer.render(everything)
        differs = (renderer.render(frame) != reference).any(axis=2)
        count = int(differs.sum())
        verdict.frames += 1
        verdict.differing_pixels += count
        verdict.differing_frames += count > 0
        verdict.drawn += frame.stats.drawn
        verdict.culled += frame.stats.culled_frustum + frame.stats.culled_occlusion
        verdict.drawn_triangles += frame.stats.triangles
        verdict.culled_triangles += everything.stats.triangles - frame.stats.triangles
        if count > worst_count:
            verdict.worst_frame, worst_count, worst_picture = number, count, reference // 3
            worst_picture[..., 3] = 255
            worst_picture[differs] = _MARK
        scene.step(STEP_SECONDS)
    return verdict, worst_picture
