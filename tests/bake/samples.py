import json
import os
from collections import Counter

import numpy as np

import sightcull as sc
from sightcull.bake.glb import write_glb
from sightcull.bake.task import run_task


def sheet(cells=16, *, x=0.0, bumps=0.0, **columns):
    """The unit square from (x, 0), facing +Z, with UVs. Each of `columns` is a function of the UVs."""
    u, v = (each.ravel() for each in np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2))
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()
    quads = first[:, None] + (0, 1, cells + 2, 0, cells + 2, cells + 1)
    positions = np.column_stack([u + x, v, bumps * np.sin(5 * (u + x)) * np.sin(7 * v)])
    uvs = np.column_stack([u, v])
    columns = {"uvs": uvs} | {name: make(uvs) for name, make in columns.items()}
    return sc.Mesh(positions, quads.reshape(-1, 3), **columns)


def noise(size=64, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (size, size, 3), np.uint8)


def save(path, mesh=None, material=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(write_glb([(mesh or sc.box(), material)]))
    return path


def scene_of(folder):
    return json.loads((folder / "scene.svx.json").read_text())


def names_in(folder):
    return [node["name"] for node in scene_of(folder)["nodes"]]


def contents_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def statuses(report):
    return [model.status for model in report.models]


def open_edges(parts):
    """By position, so that a seam is none and a crack is."""
    edges = Counter()
    for mesh, _ in parts:
        for corners in mesh.positions[mesh.indices].tolist():
            for place in range(3):
                edges[tuple(corners[place - 1]), tuple(corners[place])] += 1
    return {edge for edge, count in edges.items() if edges.get(edge[::-1]) != count}


def deadly_task(task):
    if "deadly" in task.name:
        os._exit(9)
    return run_task(task)
