"""What each culling stage and the shadow cache save, found by switching them off."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from statistics import median_low
from typing import TypeAlias

from sightcull.app.cameras import Camera, Tour
from sightcull.app.detail import is_streamed, settle
from sightcull.app.verifying import STEP_SECONDS
from sightcull.render.renderer import Renderer
from sightcull.scene.camera import Camera3D
from sightcull.scene.culling import Culling
from sightcull.scene.frame import Frame
from sightcull.scene.lights import LightNode
from sightcull.scene.scene import Scene

Costs: TypeAlias = dict[str, float]
Pair: TypeAlias = tuple[Costs, Costs]  # with a stage, and without it

_TRIES = 3
_UNDRAWN = dict.fromkeys(("shadow_passes", "shadow_casters", "drawing_ms"))


def compare(
    scene: Scene, tour: Tour, frames: int, size: tuple[int, int], renderer: Renderer | None
) -> dict[str, list[Pair]]:
    """By stage, the costs of some frames with it and without it.

    Occlusion is off in all but its own comparison, so that no saving counts twice. Both sides of a
    comparison have the same levels of detail, which are loaded and uploaded before it.
    """
    frames = min(frames, tour.round)  # more would be slow, as each stop is also drawn unculled
    found = list(_of_occlusion(scene, tour, frames, size, renderer))
    if scene.root.find_all(LightNode):
        with Renderer(shadow_cache=False) if renderer else nullcontext() as uncached:
            found += _of_lights(scene, tour, frames, size, renderer, uncached)
    pairs: dict[str, list[Pair]] = {}
    for stage, usual, without in (*_of_the_view(scene, tour, frames, size, renderer), *found):
        pairs.setdefault(stage, []).append((usual, without))
    return pairs


def savings(pairs: Mapping[str, Sequence[Pair]]) -> dict[str, dict[str, float | None]]:
    """By stage, the median of what a frame costs more without it."""
    return {
        stage: _UNDRAWN | {key: median_low(off[key] - on[key] for on, off in rows) for key in rows[0][0]}
        for stage, rows in pairs.items()
    }


def compare_with_nothing(
    scene: Scene, tour: Tour, frames: int, size: tuple[int, int], renderer: Renderer | None
) -> Iterator[Pair]:
    """The last frame of each stop, as it is and with `Culling.OFF`. The scene runs, for the shadow cache."""
    for number, camera in enumerate(islice(tour, min(frames, tour.round))):
        scene.step(STEP_SECONDS)
        if tour.ends_a_stop(number):
            _prepare(scene, camera, size, renderer)
        usual = _costs(scene.cull(camera, size=size), renderer)
        if tour.ends_a_stop(number):
            yield usual, _costs(scene.cull(camera, size=size, culling=Culling.OFF, passive=True), renderer)


def _of_the_view(
    scene: Scene, tour: Tour, frames: int, size: tuple[int, int], renderer: Renderer | None
) -> Iterator[tuple[str, Costs, Costs]]:
    """Each stage, with the costs of a frame that has it and of one that lacks it. The scene stands still."""

    def costs(camera: Camera, culling: Culling, drawer: Renderer | None) -> Costs:
        # The best of a few, so that neither cold caches nor another program's turn count against a choice.
        tries = [scene.cull(camera, size=size, culling=culling, passive=True) for _ in range(_TRIES)]
        return _costs(min(tries, key=lambda frame: sum(frame.stats.ms.values())), drawer)

    unoccluded, has_lights = replace(scene.culling, occlusion="off"), bool(scene.root.find_all(LightNode))
    for number, camera in enumerate(islice(tour, frames)):
        if tour.ends_a_stop(number):
            _prepare(scene, camera, size, renderer)
            if renderer is not None and has_lights:  # or only the first side would make room for shadow maps
                renderer.render(scene.cull(camera, size=size, culling=unoccluded, passive=True))
            usual = costs(camera, unoccluded, renderer)
            yield "frustum", usual, costs(camera, replace(unoccluded, frustum=False), renderer)
            # It changes what is tested and never what is drawn.
            yield "hierarchy", usual, usual | costs(camera, replace(unoccluded, hierarchy=False), None)


def _of_occlusion(
    scene: Scene, tour: Tour, frames: int, size: tuple[int, int], renderer: Renderer | None
) -> Iterator[tuple[str, Costs, Costs]]:
    """The same, from two runs of the tour, since backing off and the GPU's answers need a history."""

    def run(culling: Culling) -> list[Costs]:
        return [
            _costs(scene.cull(each, size=size, culling=culling), renderer) for each in islice(tour, frames)
        ]

    if scene.culling.occlusion == "off" or not isinstance(next(iter(tour)), Camera3D):
        return
    unoccluded = replace(scene.culling, occlusion="off")
    if not is_streamed(scene):
        for usual, without in zip(run(scene.culling), run(unoccluded), strict=True):
            yield "occlusion", usual, without
        return
    # A second run would choose other levels, so each frame is compared with a passive one.
    for number, camera in enumerate(islice(tour, frames)):
        if has_jumped := number == 0 or tour.ends_a_stop(number - 1):
            _prepare(scene, camera, size, renderer)
        frame = scene.cull(camera, size=size)
        usual = _costs(frame, renderer)
        if has_jumped or not frame.stats.pending_loads:  # or only one side would upload what is coming
            baseline = scene.cull(camera, size=size, culling=unoccluded, passive=True)
            yield "occlusion", usual, _costs(baseline, renderer)


def _of_lights(
    scene: Scene,
    tour: Tour,
    frames: int,
    size: tuple[int, int],
    renderer: Renderer | None,
    uncached: Renderer | None,
) -> Iterator[tuple[str, Costs, Costs]]:
    """The same, while the scene runs, since what a cache saves depends on what moves.

    A frame without caster culling gets nothing from the cache, so that stage is compared with no cache on
    either side. Then no saving counts twice.
    """
    unoccluded = replace(scene.culling, occlusion="off")
    unculled = replace(unoccluded, casters=False)
    for number, camera in enumerate(islice(tour, frames)):
        scene.step(STEP_SECONDS)
        if tour.ends_a_stop(number):
            _prepare(scene, camera, size, renderer)
        frame = scene.cull(camera, size=size, culling=unoccluded)
        usual = _costs(frame, renderer)
        if tour.ends_a_stop(number):
            baseline = scene.cull(camera, size=size, culling=unculled, passive=True)
            if uncached is not None:
                uncached.render(baseline)  # untimed: it has not drawn the frames before, so it must upload
            afresh = _costs(frame, uncached)
            yield "casters", afresh, _costs(baseline, uncached)
            if renderer is not None:
                yield "shadow_cache", usual, afresh


def _prepare(scene: Scene, camera: Camera, size: tuple[int, int], renderer: Renderer | None) -> None:
    """Load and upload the levels for a view, so that neither side of a comparison pays for that."""
    if settle(scene, camera, size) and renderer is not None:
        everything = replace(scene.culling, frustum=False)
        renderer.render(scene.cull(camera, size=size, culling=everything, passive=True))


def _costs(frame: Frame, renderer: Renderer | None) -> Costs:
    stats = frame.stats
    costs: Costs = {name: getattr(stats, name) for name in ("tested", "drawn", "triangles", "lights")}
    costs["scene_ms"] = sum(stats.ms.values()) - stats.ms.get("detail", 0)  # a passive cull plans nothing
    if renderer is not None:
        renderer.render(frame)
        drawing = renderer.stats
        costs |= {"shadow_passes": drawing.shadow_passes, "shadow_casters": drawing.shadow_casters}
        costs["drawing_ms"] = sum(drawing.ms.values())
    return costs
