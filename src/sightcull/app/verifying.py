"""The check of the promise: a culled frame equals the frame with culling off."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.insets import lists_to_draw
from sightcull._drawlist.shadows import ShadowMap
from sightcull.app.cameras import Camera
from sightcull.app.detail import is_streamed, levels_drawn, settle
from sightcull.render.renderer import Renderer, RenderStats
from sightcull.scene.camera import Camera3D
from sightcull.scene.culling import Culling
from sightcull.scene.frame import Frame
from sightcull.scene.scene import Scene

STEP_SECONDS = 1 / 60
# The GPU's answers come a frame or two late, and a cell that they uncover may uncover another.
REST_FRAMES = 8
_LONGEST_REST = 10 * REST_FRAMES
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
    levels_drawn: list[int] = field(default_factory=list)  # models, by level from the coarsest
    worst_frame: int | None = None

    def count(
        self, frame: Frame, everything: Frame, drawing: RenderStats, levels: NDArray[np.integer]
    ) -> None:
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
        counts = zip_longest(self.levels_drawn, np.bincount(levels).tolist(), fillvalue=0)
        self.levels_drawn = [before + now for before, now in counts]


def verify(
    scene: Scene, cameras: Iterable[Camera], size: tuple[int, int], jumps_after: Callable[[int], bool]
) -> tuple[Verdict, NDArray[np.uint8] | None]:
    """Also returns the worst frame, if any differs: dimmed, with its differing pixels in magenta.

    `jumps_after` picks the numbers of the frames that end a stop. With occlusion by the GPU, what differs is
    only late, unless it does so right after a jump, or once camera and scene have rested at a stop's end.
    Each stop starts once its levels of detail have loaded, and they go on streaming while it moves.
    """
    verdict, worst_count, worst_picture = Verdict(), 0, None
    # The reference has a renderer of its own, so that it can neither read nor refresh the other's maps.
    with Renderer() as renderer, Renderer(shadow_cache=False) as uncached:
        for number, camera in enumerate(cameras):
            if has_jumped := number == 0 or jumps_after(number - 1):
                settle(scene, camera, size)
            frame, everything = scene.cull(camera, size=size), _unculled(scene, camera, size)
            reference = uncached.render(everything)
            differs = (renderer.render(frame) != reference).any(axis=2)
            verdict.count(frame, everything, renderer.stats, levels_drawn(scene, frame))
            if scene.culling.occlusion == "gpu" and isinstance(camera, Camera3D):
                wrong = differs & has_jumped
                differs &= not has_jumped
                verdict.late_pixels += int(differs.sum())
                verdict.late_frames += bool(differs.any())
                differs = wrong
                if jumps_after(number):
                    rested, everything = _rested(scene, camera, size, renderer)
                    if is_streamed(scene):  # levels may have changed meanwhile
                        reference = uncached.render(everything)
                    differs |= (rested != reference).any(axis=2)
            count = int(differs.sum())
            verdict.differing_pixels += count
            verdict.differing_frames += count > 0
            if count > worst_count:
                verdict.worst_frame, worst_count, worst_picture = number, count, reference // 3
                worst_picture[..., 3] = 255
                worst_picture[differs] = _MARK
            scene.step(STEP_SECONDS)
    return verdict, worst_picture


def _unculled(scene: Scene, camera: Camera, size: tuple[int, int]) -> Frame:
    """It is passive, and so has the levels of the last frame."""
    return scene.cull(camera, size=size, culling=Culling.OFF, passive=True)


def _rested(
    scene: Scene, camera: Camera, size: tuple[int, int], renderer: Renderer
) -> tuple[NDArray[np.uint8], Frame]:
    """The picture, and the unculled frame with its levels. A change of level starts the rest again."""
    calm, levels = 0, levels_drawn(scene, everything := _unculled(scene, camera, size))
    for _ in range(_LONGEST_REST):
        picture, calm = renderer.render(scene.cull(camera, size=size)), calm + 1
        if is_streamed(scene):
            before, levels = levels, levels_drawn(scene, everything := _unculled(scene, camera, size))
            calm *= np.array_equal(before, levels)
        if calm == REST_FRAMES:
            break
    return picture, everything


def _shadow_maps(frame: Frame) -> list[ShadowMap]:
    """Those of its camera textures too, since a renderer counts their passes."""
    lists = lists_to_draw(frame._draw_list)
    return [found for each in lists if isinstance(each, DrawList) for found in each.lighting.shadow_maps()]


def _casters_in(maps: list[ShadowMap]) -> int:
    return sum(len(each.casters.instances) for each in maps)
