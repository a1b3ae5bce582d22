"""The CPU's depth rasteriser: its raw speed, and a level's occluders against a depth-only pass of wgpu."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import sightcull as sc
from benchmarks.measure import DATA, Row, medians, seconds
from sightcull._kernels.depth_layout import OCCLUDER
from sightcull._machine import usable_cores
from sightcull.assets.clusters import Clusters, split
from sightcull.cull.depth import DepthBuffer
from sightcull.cull.depth_shapes import Shapes
from sightcull.render.device import choose_adapter, open_gpu
from sightcull.scene.stepping.pool import Pool

_SIZE = (1920, 1080)
# By the pixels of a right triangle's short sides: how many to draw, and the millions a second of Intel's
# Masked Occlusion Culling library with AVX2, on one core of the machine in docs/performance.md.
_TRIANGLES = {10: (15_000, 14.5), 100: (5_000, 3.6), 500: (500, 0.27)}
_FILL_SIDE = 1024
_VIEWS = 8
_SHADER = """
@group(0) @binding(0) var<uniform> matrix: mat4x4f;
@vertex fn place(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return matrix * vec4f(position, 1.0);
}
"""


def _in_turn(positions: np.ndarray) -> np.ndarray:
    return np.arange(len(positions), dtype=np.uint32).reshape(-1, 3)


def _ours(
    positions: np.ndarray, clusters: Clusters, size: tuple[int, int], threads: int
) -> Callable[[np.ndarray], int]:
    """Draws with a matrix. The triangles are forced, so none is left out for being small."""
    shapes, buffer, pool = Shapes(), DepthBuffer(), Pool(threads)
    occluders = np.array([(np.eye(3, 4), shapes.add(positions, clusters), False, True, False)], OCCLUDER)
    return lambda matrix: buffer.draw(matrix, (0, 0, 0), size, shapes, occluders, pool=pool)


def _wgpu(corners: np.ndarray) -> tuple[str, Callable[[np.ndarray], None]]:
    gpu = open_gpu(*choose_adapter())
    device = gpu.device
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={
            "module": device.create_shader_module(code=_SHADER),
            "buffers": [
                {
                    "array_stride": 12,
                    "attributes": [{"format": "float32x3", "offset": 0, "shader_location": 0}],
                }
            ],
        },
        primitive={"cull_mode": "back"},
        depth_stencil={"format": "depth32float", "depth_write_enabled": True, "depth_compare": "greater"},
    )
    positions, indices = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    vertices = device.create_buffer_with_data(data=positions, usage="VERTEX")
    triangles = device.create_buffer_with_data(data=indices.astype(np.uint32), usage="INDEX")
    uniform = device.create_buffer(size=64, usage="UNIFORM|COPY_DST|COPY_SRC")
    fence = device.create_buffer(size=4, usage="MAP_READ|COPY_DST")
    group = device.create_bind_group(
        layout=pipeline.get_bind_group_layout(0), entries=[{"binding": 0, "resource": {"buffer": uniform}}]
    )
    depth = device.create_texture(size=(*_SIZE, 1), format="depth32float", usage="RENDER_ATTACHMENT")
    target = {
        "view": depth.create_view(),
        "depth_clear_value": 0.0,
        "depth_load_op": "clear",
        "depth_store_op": "store",
    }

    def draw(matrix: np.ndarray) -> None:
        device.queue.write_buffer(uniform, 0, np.ascontiguousarray(matrix.T, np.float32))
        encoder = device.create_command_encoder()
        drawing = encoder.begin_render_pass(color_attachments=[], depth_stencil_attachment=target)
        drawing.set_pipeline(pipeline)
        drawing.set_bind_group(0, group)
        drawing.set_vertex_buffer(0, vertices)
        drawing.set_index_buffer(triangles, "uint32")
        drawing.draw_indexed(indices.size)
        drawing.end()
        encoder.copy_buffer_to_buffer(uniform, 0, fence, 0, 4)
        device.queue.submit([encoder.finish()])
        fence.map_sync("READ")  # waits for the pass, and reads no depth back
        fence.unmap()

    return gpu.name, draw


def _raw_speed(side: int, count: int, millions: float) -> Row:
    """As in Intel's FillrateTest, each is turned at random, wholly in view, and nearer than all before it."""
    rng, size = np.random.default_rng(side), (_FILL_SIDE, _FILL_SIDE)
    turns = np.exp(2j * np.pi * rng.random((9 * count, 1)))
    places = rng.uniform(0, _FILL_SIDE, (9 * count, 1, 2))
    places = places + (turns * [0, side, side * 1j])[..., None].view(np.float64)
    places = places[((places > 0) & (places < _FILL_SIDE)).all(axis=(1, 2))][:count]
    depths = np.repeat(np.linspace(-9, -1, count), 3)
    positions = np.column_stack([places.reshape(-1, 2), depths]).astype(np.float32)
    # One cluster keeps that order, so that none is passed over as hidden.
    box = np.concatenate([positions.min(axis=0), positions.max(axis=0)])
    whole = Clusters(_in_turn(positions), np.array([0, count]), box[None])
    middle = _FILL_SIDE / 2, _FILL_SIDE / 2
    view = sc.View.orthographic(eye=(*middle, 0), target=(*middle, -1), height=_FILL_SIDE, size=size, far=10)
    draw = partial(_ours(positions, whole, size, 1), view.matrix)
    assert draw() == count
    each = medians(31, partial(seconds, draw))[0] / count
    name = f"a depth triangle with sides of {side} pixels ({1e-6 / each:.3g} million a second), 1 thread"
    return Row(name, each * 1e9, "Intel's AVX2 library, measured apart", 1e3 / millions, "ns")


def _level() -> Row:
    with sc.Scene() as scene:
        models = scene.load(DATA / "gltf/godot/zdm2/zdm2.glb").find_all(sc.Model)
        placed = [(model.mesh, np.asarray(model.world_matrix)) for model in models]
    corners = np.concatenate(
        [(m.positions @ world[:3, :3].T + world[:3, 3])[m.indices] for m, world in placed]
    )
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    floor = normals[:, 1] * (normals[:, 1] > 0.9 * np.linalg.norm(normals, axis=1))
    spots = np.random.default_rng(0).choice(corners.mean(axis=1), (_VIEWS, 2), p=floor / floor.sum())
    eyes = spots + np.array([0, 1.6, 0])
    matrices = [sc.View.perspective(eye=eye, target=target, size=_SIZE).matrix for eye, target in eyes]
    corners = corners.astype(np.float32)
    name, theirs = _wgpu(corners)

    def tour(draw: Callable[[np.ndarray], object]) -> Callable[[], float]:
        return lambda: seconds(lambda: [draw(matrix) for matrix in matrices]) / _VIEWS * 1e3

    positions = corners.reshape(-1, 3)
    ours = _ours(positions, split(positions, _in_turn(positions)), _SIZE, usable_cores())
    cpu, gpu = medians(15, tour(ours), tour(theirs))
    what = f"depth of zdm2's {len(corners):,} triangles at 1920x1080"
    return Row(what, cpu, f"a depth-only pass, {name}", gpu, "ms", faster=5)


def measure() -> Iterator[Row]:
    for side, (count, millions) in _TRIANGLES.items():
        yield _raw_speed(side, count, millions)
    if DATA.is_dir():
        yield _level()
    else:
        print(f"no test data at {DATA}: the level's depth pass is left out", file=sys.stderr)
