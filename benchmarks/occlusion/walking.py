"""What is culled on walks through a level, and what their frames cost. Each camera backs off as it likes."""

import time
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks.occlusion.levels import CPU, FRUSTUM, GPU, Level

_WALKS, _GPU_WALKS, _DRAWN_EVERY = 12, 2, 20


class Sample(NamedTuple):
    camera: sc.Camera3D
    drawn: NDArray[np.bool_]  # of the props
    in_frustum: NDArray[np.bool_]


def by_cpu(level: Level, renderer: sc.Renderer) -> tuple[Counter[str], list[Sample]]:
    """All frames are culled both ways in turn. Some are drawn, by a renderer that drew the frame before."""
    tally, samples = Counter[str](), []
    sides = ("cpu", CPU, renderer), ("frustum", FRUSTUM, sc.Renderer())
    for *_, each in sides:  # uploads and shaders
        each.render(level.cull(sc.Camera3D(), sc.Culling.OFF, passive=True))
    for number, pairs in enumerate(zip(level.walks(_WALKS), level.walks(_WALKS), strict=True)):
        frames, until_drawn = [], (_DRAWN_EVERY // 2 - number) % _DRAWN_EVERY
        for (name, culling, its_renderer), camera in zip(sides, pairs, strict=True):
            start = time.perf_counter()
            frames.append(level.cull(camera, culling))
            tally[f"{name} scene ms"] += (time.perf_counter() - start) * 1e3
            if until_drawn <= 1:
                start = time.perf_counter()
                its_renderer.render(frames[-1])
                tally[f"{name} drawing ms"] += (time.perf_counter() - start) * 1e3 * (until_drawn == 0)
        stats = frames[0].stats
        tally.update({"cpu culls": 1, "cpu queries": stats.cell_queries, "cpu cells": stats.cells})
        if until_drawn == 0:
            lens = {"fov_y": camera.fov_y, "near": camera.near, "far": camera.far}
            kept = sc.Camera3D(position=camera.position, rotation=camera.rotation, **lens)
            samples.append(Sample(kept, *map(level.props_in, frames)))
            tally.update(
                {"views": 1, "drawn": samples[-1].drawn.sum(), "in frustum": samples[-1].in_frustum.sum()}
            )
    return tally, samples


def by_gpu(level: Level, renderer: sc.Renderer) -> Counter[str]:
    tally = Counter[str]()
    for camera in level.walks(_GPU_WALKS):
        frame = level.cull(camera, GPU)
        renderer.render(frame)
        tally.update(
            {"gpu culls": 1, "gpu queries": renderer.stats.occlusion_queries, "gpu cells": frame.stats.cells}
        )
    return tally
