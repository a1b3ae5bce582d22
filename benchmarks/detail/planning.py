"""How good a plan is, and what making one costs."""

import itertools
import threading
import time
from collections.abc import Iterator

import numpy as np

import sightcull as sc
from benchmarks import ours, world
from benchmarks.measure import Row, medians, short_run
from sightcull.app.demos.gallery.plan import SPACING
from sightcull.app.demos.gallery.scans import levels_of

_CASES, _SMALL = 2000, 7
_SIDE = 100  # models
_SIZE = (1280, 720)


def measure() -> Iterator[Row]:
    shares = [_share_of_optimum(np.random.default_rng(seed)) for seed in range(_CASES)]
    for name, share in (("mean", np.mean(shares)), ("worst", min(shares))):
        yield Row(f"error removed, {name} of {_CASES:,} small cases", share, "the optimum", 1, "", share=0.98)

    culling, hall = ours.Engine(world.World(100_000)), _Hall()
    contenders = {
        "`plan_levels`, 10,000 models": short_run(lambda: hall.on_arrays(1)[1]),
        "`importance` and `plan_levels`": short_run(lambda: sum(hall.on_arrays(1))),
        "the same if all 10,000 want every level": short_run(lambda: sum(hall.on_arrays(0))),
        "the detail stage of a scene of 10,000, mean frame": lambda: np.mean(hall.in_scene()),
        "the same in the frames that plan": lambda: np.median(np.sort(hall.in_scene())[-8:]),
    }
    *times, cull = medians(9, *contenders.values(), short_run(lambda: culling.scene_time(None)))
    for name, ms in zip(contenders, times, strict=True):
        yield Row(name, ms, "culling 100,000", cull, "ms", within=1)


def _share_of_optimum(random: np.random.Generator) -> float:
    """The optimum is found by trying every plan."""
    count = random.integers(2, _SMALL + 1)
    costs = (random.integers(1, 100, (count, 4)) * random.choice([1, 4]) ** np.arange(4)).cumsum(axis=1)
    errors, weights = -np.sort(-random.uniform(1, 50, (count, 4))), random.lognormal(0, 1, count)
    budget, gains = (
        int(random.uniform(*costs[:, [0, -1]].sum(axis=0))),
        (errors[:, :1] - errors) * weights[:, None],
    )
    spent, gained = (sum(np.ix_(*table)) for table in (costs, gains))
    best = gained[spent <= budget].max()
    return gained[tuple(sc.plan_levels(costs, errors, budget, weights=weights))] / best if best else 1.0


class _Hall:
    """The gallery's scans at its spacing, with 256 MB beyond their coarsest levels, and a walk."""

    def __init__(self) -> None:
        places = np.array(list(itertools.product(range(_SIDE), [0], range(_SIDE)))) - (
            _SIDE / 2,
            0,
            _SIDE / 2,
        )
        places *= SPACING
        ladders = [levels_of(number % 20) for number in range(20)] * (len(places) // 20)
        self.costs = np.array([[level.cost for level in levels] for levels in ladders], float)
        self.errors = np.array([[level._flaw for level in levels] for levels in ladders])
        self.boxes, self.budget = places[:, None] + np.array([[-0.5], [0.5]]), self.costs[:, 0].sum() + 256e6
        self.plans, self.frames = {}, 0
        self.scene, self.camera = sc.Scene(memory_budget=256e6), sc.Camera3D(far=100)
        for place, levels in zip(places, ladders, strict=True):
            # The finer levels never arrive, so that this times planning and not loading.
            finer = [sc.Level(_never, cost=each.cost, error=each._flaw) for each in levels[1:]]
            self.scene.add(sc.Model(levels=[sc.Level(sc.box, error=levels[0]._flaw), *finer], position=place))

    def _walk(self) -> None:
        self.frames += 1
        self.camera.position = SPACING / 2, 0.3, 20 - 0.02 * self.frames
        self.camera.rotation = sc.Quat.from_euler(y=world.heading(self.frames))

    def in_scene(self) -> list[float]:
        """Milliseconds. A scene of this size plans in every third frame."""
        times = []
        for _ in range(24):
            self._walk()
            times.append(self.scene.cull(self.camera, size=_SIZE).stats.ms["detail"])
        return times

    def on_arrays(self, tolerance: float) -> tuple[float, float]:
        self._walk()
        eye, back = self.camera.position, self.camera.world_matrix[:3, 2]
        view, started = sc.View.perspective(eye=eye, target=eye - back, size=_SIZE), time.perf_counter()
        weights, sharpness = sc.importance(self.boxes, view)
        judged = time.perf_counter()
        demand = {"weights": weights, "sharpness": sharpness, "current": self.plans.get(tolerance)}
        plan = sc.plan_levels(self.costs, self.errors, self.budget, **demand, tolerance=tolerance)
        self.plans[tolerance] = plan
        return judged - started, time.perf_counter() - judged


def _never() -> sc.Mesh:
    threading.Event().wait()
    raise AssertionError
