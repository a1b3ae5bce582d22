"""A scene and a renderer, with more or less culling, and what their frames cost."""

import math
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

import sightcull as sc
from benchmarks import world

# Occlusion skips lamps too, so it is off on both sides where the culling of casters is measured.
BASELINE, CASTERS = sc.Culling(casters=False, occlusion="off"), sc.Culling(occlusion="off")
DEFAULT = sc.Culling()
WITH_OCCLUSION = "with occlusion too"


class Cost(NamedTuple):
    scene_ms: float  # the edits and `scene.cull`
    whole_ms: float  # NaN if it was not drawn
    passes: float
    casters: float


def mean(costs: Iterable[Cost]) -> Cost:
    return Cost(*np.nanmean(list(costs), axis=0).tolist())


class Studio:
    def __init__(self, scene: sc.Scene, culling: sc.Culling, size: tuple[int, int] = world.SIZE) -> None:
        self.scene, self.size = scene, size
        scene.culling = culling
        self.renderer = sc.Renderer(shadow_cache=culling != BASELINE)

    def warm_up(self, camera: sc.Camera3D) -> None:
        """Uploads every mesh and compiles the shaders. Being passive, it leaves no map in a cache."""
        self.renderer.render(self.scene.cull(camera, size=self.size, culling=sc.Culling.OFF, passive=True))

    def rehearse(self, edit: Callable[[], sc.Camera3D]) -> Cost:
        """A frame that is not drawn. `edit` moves what moves, and gives the camera."""
        return Cost(self._cull(edit), math.nan, *self.offered())

    def shoot(self, edit: Callable[[], sc.Camera3D]) -> Cost:
        scene_ms, start = self._cull(edit), time.perf_counter()
        self.picture = self.renderer.render(self.frame)
        whole_ms, stats = scene_ms + (time.perf_counter() - start) * 1e3, self.renderer.stats
        return Cost(scene_ms, whole_ms, stats.shadow_passes, stats.shadow_casters)

    def offered(self) -> tuple[int, int]:
        """The passes and caster draws of the last frame, for a renderer that holds none of its maps."""
        maps = self.frame._draw_list.lighting.shadow_maps()
        return len(maps), sum(len(each.casters.instances) for each in maps)

    def _cull(self, edit: Callable[[], sc.Camera3D]) -> float:
        start = time.perf_counter()
        self.frame = self.scene.cull(edit(), size=self.size)
        return (time.perf_counter() - start) * 1e3
