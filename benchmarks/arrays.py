"""The array layer against the least that reading its input can cost."""

from collections.abc import Iterator

import numpy as np

import sightcull as sc
from benchmarks import world
from benchmarks.measure import Row, medians, seconds


def measure() -> Iterator[Row]:
    layout = world.World(1_000_000)
    boxes = (layout.positions[:, None] + [[-0.5], [0.5]]).astype(np.float32)
    target = boxes.copy()
    eye, ahead = (0, world.EYE_HEIGHT, 0), (1, world.EYE_HEIGHT, -2)
    wide, narrow = (
        sc.View.perspective(eye=eye, target=ahead, far=world.FAR * scale) for scale in (10**0.5, 1)
    )
    index = sc.Index3D(boxes)
    index.query(narrow)

    cull, copy = medians(
        50,
        lambda: seconds(lambda: sc.cull_boxes(boxes, wide)),
        lambda: seconds(lambda: np.copyto(target, boxes)),
    )
    yield Row(
        "`cull_boxes`, 1,000,000 boxes, 5% in view", cull * 1e3, "`np.copyto`", copy * 1e3, "ms", within=2
    )
    query, cull = medians(
        50,
        lambda: seconds(lambda: index.query(narrow)),
        lambda: seconds(lambda: sc.cull_boxes(boxes, narrow)),
    )
    yield Row("`Index3D.query`, those boxes, 0.5% in view", query * 1e3, "`cull_boxes`", cull * 1e3, "ms")
