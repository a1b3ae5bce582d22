"""What each culling stage saves, found by switching it off."""

from dataclasses import replace
from itertools import islice
from statistics import median_low

from sightcull.app.cameras import Camera, tour
from sightcull.render.renderer import Renderer
from sightcull.scene.culling import Culling
from sightcull.scene.scene import Scene

# The default camera and one of each kind of stop. More would be slow, as each is also drawn unculled.
_ROUND, _FRAMES_A_STOP = 22, 3
_TRIES = 3


def savings(
    scene: Scene, frames: int, size: tuple[int, int], renderer: Renderer | None
) -> dict[str, dict[str, float | None]]:
    """By stage, the median of what a frame costs more without it. The scene stands still meanwhile."""
    extras: dict[str, list[dict[str, float]]] = {"frustum": [], "hierarchy": []}
    for camera in islice(tour(scene, size), 0, min(frames, _ROUND), _FRAMES_A_STOP):
        usual = _costs(scene, camera, size, scene.culling, renderer)
        without = {
            "frustum": _costs(scene, camera, size, replace(scene.culling, frustum=False), renderer),
            # It changes what is tested and never what is drawn.
            "hierarchy": usual | _costs(scene, camera, size, replace(scene.culling, hierarchy=False), None),
        }
        for stage, costs in without.items():
            extras[stage].append({key: costs[key] - usual[key] for key in usual})
    return {
        stage: {"drawing_ms": None} | {key: median_low(row[key] for row in rows) for key in rows[0]}
        for stage, rows in extras.items()
    }


def _costs(
    scene: Scene, camera: Camera, size: tuple[int, int], culling: Culling, renderer: Renderer | None
) -> dict[str, float]:
    # The best of a few, so that neither cold caches nor another program's turn count against a choice.
    frames = [scene.cull(camera, size=size, culling=culling, passive=True) for _ in range(_TRIES)]
    stats, scene_ms = frames[0].stats, min(sum(frame.stats.ms.values()) for frame in frames)
    costs = {"tested": stats.tested, "drawn": stats.drawn, "triangles": stats.triangles, "scene_ms": scene_ms}
    if renderer is None:
        return costs
    renderer.render(frames[0])
    return costs | {"drawing_ms": sum(renderer.stats.ms.values())}
