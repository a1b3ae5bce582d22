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
    # Twice, so that the choice that comes first does not warm the processor's caches for the others.
    scene.cull(camera, size=size, culling=culling, passive=True)
    frame = scene.cull(camera, size=size, culling=culling, passive=True)
    stats = frame.stats
    costs = {"tested": stats.tested, "drawn": stats.drawn, "triangles": stats.triangles}
    if renderer is None:
        return {**costs, "scene_ms": sum(stats.ms.values())}
    renderer.render(frame)
    return {**costs, "scene_ms": sum(stats.ms.values()), "drawing_ms": sum(renderer.stats.ms.values())}
