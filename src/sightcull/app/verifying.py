"""The check of the promise: a culled frame equals the frame with culling off."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.shadows import ShadowMap
from sightcull.app.cameras import Camera
from sightcull.render.renderer import Renderer, RenderStats
from sightcull.scene.camera import Camera3D
from sightcull.scene.culling import Culling
from sightcull.scene.frame import Frame
from sightcull.scene.scene import Scene

STEP_SECONDS = 1 / 60
# The GPU's answers come a frame or two late, and a cell that they uncover may uncover another.
REST_FRAMES = 8
_MARK = (255, 0, 255, 255)


@dataclass
class Verdict:
    """Counts are sums over all frames."""

    frames: int = 0
    differing_pixels: int = 0
    differing_frames: int = 0
    late_pixels: int = 0  # that differed on the move, while the GPU answered for occlusion
    late_frames: int = 0
    drawn: int = 0
    culled: int = 0
    culled_occlusion: int = 0
    drawn_triangles: int = 0
    culled_triangles: int = 0  # a tile layer is one object, so only these tell how much of it was culled
    lights: int = 0
    culled_lights: int = 0
    casters: int = 0  # once for each map that holds them
    culled_casters: int = 0
    shadow_passes: int = 0
    cached_maps: int = 0
    worst_frame: int | None = None

    def count(self, frame: Frame, everything: Frame, drawing: RenderStats) -> None:
        stats, maps = frame.stats, _shadow_maps(frame)
        self.frames += 1
        self.drawn += stats.drawn
        self.culled += stats.culled_frustum + stats.culled_occlusion
        self.culled_occlusion += stats.culled_occlusion
        self.drawn_triangles += stats.triangles
        self.culled_triangles += everything.stats.triangles - stats.triangles
        self.lights += stats.lights
        self.culled_lights += everything.stats.lights - stats.lights
        self.casters += _casters_in(maps)
        self.culled_casters += _casters_in(_shadow_maps(everything)) - _casters_in(maps)
        self.shadow_passes += drawing.shadow_passes
        self.cached_maps += len(maps) - drawing.shadow_passes


def verify(
    scene: Scene, cameras: Iterable[Camera], size: tuple[int, int], jumps_after: Callable[[int], bool]
) -> tuple[Verdict, NDArray[np.uint8] | None]:
    """Also returns the worst frame, if any differs: dimmed, with its differing pixels in magenta.

    `jumps_after` picks the numbers of the frames that end a stop. With occlusion by the GPU, what differs is
    only late, unless it does so right after a jump, or once camera and scene have rested at a stop's end.
    """
    verdict, worst_count, worst_picture = Verdict(), 0, None
    # The reference has a renderer of its own, so that it can neither read nor refresh the other's maps.
    with Renderer() as renderer, Renderer(shadow_cache=False) as uncached:
        for number, camera in enumerate(cameras):
            frame = scene.cull(camera, size=size)
            everything = scene.cull(camera, size=size, culling=Culling.OFF, passive=True)
            reference = uncached.render(everything)
            differs = (renderer.render(frame) != reference).any(axis=2)
            verdict.count(frame, everything, renderer.stats)
            has_jumped = number == 0 or jumps_after(number - 1)
            if scene.culling.occlusion == "gpu" and isinstance(camera, Camera3D):
                wrong = differs & has_jumped
                differs &= not has_jumped
                verdict.late_pixels += int(differs.sum())
                verdict.late_frames += bool(differs.any())
                rested = _rested(scene, camera, size, renderer) if jumps_after(number) else reference
                differs = wrong | (rested != reference).any(axis=2)
            count = int(differs.sum())
            verdict.differing_pixels += count
            verdict.differing_frames += count > 0
            if count > worst_count:
                verdict.worst_frame, worst_count, worst_picture = number, count, reference // 3
                worst_picture[..., 3] = 255
                worst_picture[differs] = _MARK
            scene.step(STEP_SECONDS)
    return verdict, worst_picture


def _rested(scene: Scene, camera: Camera, size: tuple[int, int], renderer: Renderer) -> NDArray[np.uint8]:
    for _ in range(REST_FRAMES):
        picture = renderer.render(scene.cull(camera, size=size))
    return picture


def _shadow_maps(frame: Frame) -> list[ShadowMap]:
    """Those that have casters."""
    if not isinstance(frame._draw_list, DrawList):
        return []
    lighting = frame._draw_list.lighting
    maps = [face for shadow in lighting.lamp_shadows.values() for face in shadow.faces]
    maps += [cascade.map for sun in lighting.suns if sun.shadow for cascade in sun.shadow.cascades]
    return [each for each in maps if each is not None and len(each.casters.instances)]


def _casters_in(maps: list[ShadowMap]) -> int:
    return sum(len(each.casters.instances) for each in maps)
