"""What is culled on walks through a level, and what their frames cost. Each camera backs off as it likes."""

import time
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks.occlusion.levels import CPU, FRUSTUM, GPU, LEVEL_LAYER, Level

_WALKS, _GPU_WALKS, _SAMPLED_EVERY = 12, 2, 20
_SIDES = {"cpu": CPU, "frustum": FRUSTUM}


class Sample(NamedTuple):
    camera: sc.Camera3D
    drawn: NDArray[np.bool_]  # of the props
    in_frustum: NDArray[np.bool_]


def by_cpu(level: Level) -> tuple[Counter[str], list[Sample]]:
    """All frames are culled both ways in turn. Some are kept as samples."""
    tally, samples = Counter[str](), []
    for number, cameras in enumerate(zip(level.walks(_WALKS), level.walks(_WALKS), strict=True)):
        frames = []
        for (name, culling), camera in zip(_SIDES.items(), cameras, strict=True):
            start = time.perf_counter()
            frames.append(level.cull(camera, culling))
            tally[f"{name} scene ms"] += (time.perf_counter() - start) * 1e3
        stats = frames[0].stats
        tally.update({"cpu culls": 1, "cpu queries": stats.cell_queries, "cpu cells": stats.cells})
        if number % _SAMPLED_EVERY == _SAMPLED_EVERY // 2:
            lens = {"fov_y": camera.fov_y, "near": camera.near, "far": camera.far}
            kept = sc.Camera3D(position=camera.position, rotation=camera.rotation, **lens)
            samples.append(Sample(kept, *map(level.props_in, frames)))
            tally.update(
                {"views": 1, "drawn": samples[-1].drawn.sum(), "in frustum": samples[-1].in_frustum.sum()}
            )
    return tally, samples


def whole_frames(level: Level, size: tuple[int, int]) -> Counter[str]:
    """All frames are culled, and the samples are drawn, by a renderer that drew the frame before.

    The third side has no props. No culling could do better than that.
    """
    tally, sides = Counter[str](), {**_SIDES, "bare": CPU}
    renderers = [sc.Renderer() for _ in sides]
    for renderer in renderers:  # uploads and shaders
        renderer.render(level.cull(sc.Camera3D(), sc.Culling.OFF, passive=True))
    for number, cameras in enumerate(zip(*(level.walks(_WALKS) for _ in sides), strict=True)):
        until_drawn, cameras[-1].layers = (_SAMPLED_EVERY // 2 - number) % _SAMPLED_EVERY, LEVEL_LAYER
        for (name, culling), camera, renderer in zip(sides.items(), cameras, renderers, strict=True):
            start = time.perf_counter()
            frame = level.scene.cull(camera, size=size, culling=culling)
            if until_drawn <= 1:
                renderer.render(frame)
            if until_drawn == 0:
                tally[f"{name} {size} ms"] += (time.perf_counter() - start) * 1e3
    return tally


def by_gpu(level: Level, renderer: sc.Renderer) -> Counter[str]:
    tally = Counter[str]()
    for camera in level.walks(_GPU_WALKS):
        frame = level.cull(camera, GPU)
        renderer.render(frame)
        tally.update(
            {"gpu culls": 1, "gpu queries": renderer.stats.occlusion_queries, "gpu cells": frame.stats.cells}
        )
    return tally
