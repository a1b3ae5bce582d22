"""What each culling stage and the shadow cache save, found by switching them off."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from statistics import median_low
from typing import TypeAlias

from sightcull.app.cameras import Camera, tour
from sightcull.app.verifying import STEP_SECONDS
from sightcull.render.renderer import Renderer
from sightcull.scene.culling import Culling
from sightcull.scene.frame import Frame
from sightcull.scene.lights import LightNode
from sightcull.scene.scene import Scene

Costs: TypeAlias = dict[str, float]

# The default camera and one of each kind of stop. More would be slow, as each is also drawn unculled.
_ROUND, _FRAMES_A_STOP = 22, 3
_TRIES = 3
_UNDRAWN = dict.fromkeys(("shadow_passes", "shadow_casters", "drawing_ms"))


def savings(
    scene: Scene, frames: int, size: tuple[int, int], renderer: Renderer | None
) -> dict[str, dict[str, float | None]]:
    """By stage, the median of what a frame costs more without it."""
    frames = min(frames, _ROUND)
    pairs: list[tuple[str, Costs, Costs]] = []
    if scene.root.find_all(LightNode):
        with Renderer(shadow_cache=False) if renderer else nullcontext() as uncached:
            pairs += _of_lights(scene, frames, size, renderer, uncached)
    extras: dict[str, list[Costs]] = {}
    for stage, usual, without in (*_of_the_view(scene, frames, size, renderer), *pairs):
        extras.setdefault(stage, []).append({key: without[key] - usual[key] for key in usual})
    return {
        stage: _UNDRAWN | {key: median_low(row[key] for row in rows) for key in rows[0]}
        for stage, rows in extras.items()
    }


def _of_the_view(
    scene: Scene, frames: int, size: tuple[int, int], renderer: Renderer | None
) -> Iterator[tuple[str, Costs, Costs]]:
    """Each stage, with the costs of a frame that has it and of one that lacks it. The scene stands still."""

    def costs(camera: Camera, culling: Culling, drawer: Renderer | None) -> Costs:
        # The best of a few, so that neither cold caches nor another program's turn count against a choice.
        tries = [scene.cull(camera, size=size, culling=culling, passive=True) for _ in range(_TRIES)]
        return _costs(min(tries, key=lambda frame: sum(frame.stats.ms.values())), drawer)

    for camera in islice(tour(scene, size), 0, frames, _FRAMES_A_STOP):
        usual = costs(camera, scene.culling, renderer)
        yield "frustum", usual, costs(camera, replace(scene.culling, frustum=False), renderer)
        # It changes what is tested and never what is drawn.
        yield "hierarchy", usual, usual | costs(camera, replace(scene.culling, hierarchy=False), None)


def _of_lights(
    scene: Scene, frames: int, size: tuple[int, int], renderer: Renderer | None, uncached: Renderer | None
) -> Iterator[tuple[str, Costs, Costs]]:
    """The same, while the scene runs, since what a cache saves depends on what moves.

    A frame without caster culling gets nothing from the cache, so that stage is compared with no cache on
    either side. Then no saving counts twice.
    """
    unculled = replace(scene.culling, casters=False)
    for number, camera in enumerate(islice(tour(scene, size), frames)):
        scene.step(STEP_SECONDS)
        frame = scene.cull(camera, size=size)
        usual = _costs(frame, renderer)
        if number % _FRAMES_A_STOP == 0:
            baseline = scene.cull(camera, size=size, culling=unculled, passive=True)
            if uncached is not None:
                uncached.render(baseline)  # untimed: it has not drawn the frames before, so it must upload
            afresh = _costs(frame, uncached)
            yield "casters", afresh, _costs(baseline, uncached)
            if renderer is not None:
                yield "shadow_cache", usual, afresh


def _costs(frame: Frame, renderer: Renderer | None) -> Costs:
    stats = frame.stats
    costs: Costs = {name: getattr(stats, name) for name in ("tested", "drawn", "triangles", "lights")}
    costs["scene_ms"] = sum(stats.ms.values())
    if renderer is not None:
        renderer.render(frame)
        drawing = renderer.stats
        costs |= {"shadow_passes": drawing.shadow_passes, "shadow_casters": drawing.shadow_casters}
        costs["drawing_ms"] = sum(drawing.ms.values())
    return costs
