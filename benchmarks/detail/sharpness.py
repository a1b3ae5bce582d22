"""The error on screen over a tour, against a policy of fixed angular sizes that has the same budget."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks.detail.museum import BUDGET, SIZE, Visit
from benchmarks.measure import Row
from sightcull.scene.extents import extents

_STOPS = 80
_SQUARE_RADIANS = (0.06, 0.12, 0.42)  # above which the baseline wants Low, Medium and High


def measure(folder: str) -> Iterator[Row]:
    visit, painted = Visit(), _Painted(folder)
    models = visit.open(folder)
    costs = np.array([[level.cost for level in model.levels] for model in models])
    errors = np.array(
        [[math.hypot(each.error, each.texel_size) for each in model.levels] for model in models]
    )
    boxes, camera, everyone = extents(visit.scene).boxes[-len(models) :], visit.camera, range(len(models))
    focal, means = SIZE[1] / (2 * math.tan(camera.fov_y / 2)), []
    for seconds in np.linspace(0, visit.route.seconds, _STOPS, endpoint=False):
        visit.go_to(seconds)
        visit.settle()
        pixels = painted.pixels(seconds)
        if pixels.any():
            distances = np.linalg.norm(boxes.mean(axis=1) - camera.position, axis=1)
            plans = [model.level for model in models], _baseline(boxes, costs, camera)
            on_screen = [errors[everyone, plan] * focal / distances for plan in plans]
            means.append(
                [[np.average(each, weights=by) for each in on_screen] for by in (pixels, pixels > 0)]
            )
    by_pixel, by_model = np.mean(means, axis=0)
    yield Row("mean error of a scan's pixel", by_pixel[0], "the baseline", by_pixel[1], "px", within=0.5)
    yield Row("mean error of a visible scan", by_model[0], "the baseline", by_model[1], "px", within=0.5)


def _baseline(boxes: NDArray[np.float64], costs: NDArray[np.int64], camera: sc.Camera3D) -> NDArray[np.int64]:
    """It pays for no coarsest level beside a finer one, and never waits for a load."""
    ways, halves = boxes.mean(axis=1) - camera.position, (boxes[:, 1] - boxes[:, 0]) / 2
    distances = np.linalg.norm(ways, axis=1)
    widths, heights = 2 * np.arctan2([np.hypot(halves[:, 0], halves[:, 2]), halves[:, 1]], distances)
    angles = np.arccos(np.clip(-ways @ camera.world_matrix[:3, 2] / distances, -1, 1))
    ranks = widths * heights * np.maximum(1 - distances / camera.far, 0.1) * (1 - angles / math.pi)
    levels = np.searchsorted(_SQUARE_RADIANS, widths * heights)
    for model in ranks.argsort():
        while levels[model] and np.take_along_axis(costs, levels[:, None], 1).sum() > BUDGET:
            levels[model] -= 1
    return levels


class _Painted:
    """The same room in black, with each scan in a colour of its own."""

    def __init__(self, folder: str) -> None:
        self._visit, self._renderer = Visit((640, 360)), sc.Renderer()
        scene, flat = self._visit.scene, sc.Material(unlit=True)
        for model in scene.root.find_all(sc.Model):
            model.visible = model.visible and model.material.alpha_mode != "blend"
            model.material, model.color = flat, (0, 0, 0)
        self._models, scene.detail_tolerance, scene.background = self._visit.open(folder), 1e9, "#000000"
        for number, model in enumerate(self._models, 1):
            model.material, model.color = flat, (number / 255, 0, 0)

    def pixels(self, seconds: float) -> NDArray[np.int64]:
        self._visit.go_to(seconds)
        numbers = self._renderer.render(self._visit.cull())[..., 0]
        return np.bincount(numbers.ravel(), minlength=len(self._models) + 1)[1:]
