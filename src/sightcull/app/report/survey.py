"""The tour once more, for the report's map. It has a run of its own so that it disturbs no timed frame."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.app.cameras import Camera, is_flat
from sightcull.app.report.marks import Fineness, layer
from sightcull.app.report.names import NameTally
from sightcull.app.report.plans import FlatPlan, Seen, SolidPlan
from sightcull.app.verifying import STEP_SECONDS
from sightcull.render.renderer import Renderer
from sightcull.scene.frame import Frame
from sightcull.scene.scene import Scene

# There is one layer for the whole scene, and two for each frame.
_WHOLE, _OF_A_FRAME = Fineness(4096, 1536, bytes((0, 130, 200, 255))), Fineness(256, 360, bytes((0, 190)))


def survey(
    scene: Scene,
    cameras: Iterable[Camera],
    size: tuple[int, int],
    renderer: Renderer | None,
    charted: Collection[int],
) -> dict[str, Any]:
    flat = is_flat(scene)
    plan = FlatPlan(scene, size) if flat else SolidPlan(scene)
    span = (plan.subject[1] - plan.subject[0]).max()
    limit = plan.subject + np.array([[-span], [span]])  # or a sky dome would take up the whole picture
    everything = layer(plan.everything, limit, _WHOLE)
    tally, views = NameTally(scene._tree), []
    for number, camera in enumerate(cameras):
        scene.step(STEP_SECONDS)
        frame = scene.cull(camera, size=size)
        if renderer is not None and scene.culling.occlusion == "gpu":
            renderer.render(frame)  # only a frame that is drawn gets answers
        tally.add(frame)
        if number in charted:
            views.append(_view(frame, plan.seen(frame), limit))
    return {
        "map": {"flat": flat, "subject": plan.subject.tolist(), "everything": everything, "views": views},
        "names": tally.heaviest(),
    }


def _view(frame: Frame, seen: Seen, limit: NDArray[np.float64]) -> dict[str, Any]:
    stats = frame.stats
    return {
        "eye": seen.eye,
        "ahead": seen.ahead,
        "corners": list(dict.fromkeys(map(tuple, seen.corners.tolist()))),
        "drawn": layer(seen.drawn, limit, _OF_A_FRAME),
        "occluded": layer(seen.occluded, limit, _OF_A_FRAME),
        "counts": {"drawn": stats.drawn, "occluded": stats.culled_occlusion, "outside": stats.culled_frustum},
        "tests_occlusion": frame._occlusion is not None,
    }
