"""The depth buffer against the real renderer, whose rounding opens cracks that exact arithmetic would not."""

from itertools import pairwise

import numpy as np
import pytest
from depth_oracle import QUAD, records

import sightcull as sc
from sightcull.cull.depth import DepthBuffer
from sightcull.cull.depth_shapes import Shapes
from sightcull.scene.camera import viewpoint_of

SIZE = (641, 359)
BLACK = sc.Material(color=(0, 0, 0), unlit=True)


def quads(corners):
    """A mesh of (N, 4, 3) corners."""
    indices = 4 * np.arange(len(corners))[:, None, None] + QUAD
    return sc.Mesh(np.reshape(corners, (-1, 3)), indices.reshape(-1, 3))


def bricks(rng, reach):
    """Rows that are cut at different places, so that they meet in T-junctions. They face +Z, roughly."""
    ys, corners = np.sort(rng.uniform(-reach, reach, 30)), []
    for low, high in pairwise(ys):
        xs = np.sort(rng.uniform(-reach, reach, 6))
        corners += [[(a, low), (b, low), (b, high), (a, high)] for a, b in pairwise(xs)]
    return quads(np.array(corners) @ (np.eye(2, 3) + rng.normal(0, 0.1, (2, 3))))


def depth_buffer(models, camera, size):
    viewpoint, shapes, buffer = viewpoint_of(camera, size), Shapes(), DepthBuffer()
    numbers = [shapes.add(model.mesh.positions, model.mesh._clustered()) for model in models]
    occluders = records(numbers, [np.asarray(model.world_matrix)[:3] for model in models])
    matrix = viewpoint.lens.projection(size) @ viewpoint._replace(eye=(0, 0, 0)).world_to_camera()
    buffer.draw(matrix, viewpoint.eye, size, shapes, occluders)
    return buffer


def picture(renderer, scene, camera, size):
    return renderer.render(scene.cull(camera, size=size, culling=sc.Culling.OFF))[..., 0]


def cracked_wall(renderer, seed, size=SIZE):
    """Where the GPU shows the background, and where the buffer has an occluder."""
    rng = np.random.default_rng(seed)
    reach = 10 ** rng.uniform(0, 2.5)
    with sc.Scene(threads=1) as scene:
        scene.background = (1, 1, 1)
        turn = rng.normal(size=4)
        place = rng.normal(size=3) * rng.choice([0, 100, 1e7])
        root = scene.add(sc.Node3D(position=place, rotation=turn / np.linalg.norm(turn)))
        if seed % 2:
            models = [root.add(sc.Model(bricks(rng, reach), BLACK))]
        else:  # tiles that touch, each with its own matrix, and every other one mirrored
            tile, step = quads([[(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]]), reach / 10
            models = [
                root.add(sc.Model(tile, BLACK, position=(2 * step * x, 2 * step * y, 0), scale=scale))
                for x in range(-5, 6)
                for y in range(-5, 6)
                for scale in [(step * (-1) ** (x + y), step, 1)]
            ]
        eye = rng.uniform(-0.5, 0.5, 3) * (reach, reach, 0) + (0, 0, reach * 10 ** rng.uniform(-1.5, 0))
        lens = {"ortho_height": reach} if seed % 5 == 4 else {"fov_y": rng.uniform(0.3, 2)}
        camera = root.add(
            sc.Camera3D(position=eye, near=reach * 10 ** rng.uniform(-4, -1.5), far=9e3, **lens)
        )
        camera.look_at(place + rng.normal(size=3) * reach / 4)
        return picture(renderer, scene, camera, size) > 0, depth_buffer(models, camera, size).depths() > 0


def boxes_behind_a_wall(renderer, seed):
    """How many thin boxes are called hidden, and how many pixels those put on the picture."""
    rng = np.random.default_rng(seed)
    distance, eye = 10 ** rng.uniform(0, 3), rng.normal(size=3) * rng.choice([0, 100, 1e7])
    with sc.Scene(threads=1) as scene:
        scene.background = (0, 0, 0)
        lens = {"ortho_height": distance} if seed % 3 == 2 else {}
        camera = scene.add(sc.Camera3D(position=eye, near=10 ** rng.uniform(-2, -0.5), far=5e3, **lens))
        camera.rotation = sc.Quat.from_axis_angle((0, 0, 1), rng.uniform(0, 6))
        side = distance * 10 ** rng.uniform(0, 2)
        mesh = quads([[(-side, -side, 0), (side, -side, 0), (side, side, 0), (-side, side, 0)]])
        wall = scene.add(sc.Model(mesh, BLACK, position=eye - (0, 0, distance)))
        gaps, half = 10 ** rng.uniform(-9, -0.5, 400), np.array([0.005, 0.005, 1e-9]) * distance
        centres = eye + np.column_stack([rng.uniform(-0.25, 0.25, (400, 2)), -1 - gaps]) * distance
        hidden = depth_buffer([wall], camera, SIZE).hidden(np.hstack([centres - half, centres + half]))
        prototype = sc.Model(sc.box(), sc.Material(unlit=True), scale=2 * half)
        scene.add_many(prototype, positions=centres[hidden])
        return hidden.sum(), np.count_nonzero(picture(renderer, scene, camera, SIZE))


def test_no_pixel_that_the_gpu_leaves_open_is_covered(renderer):
    cracks = solid = covered = 0
    for seed in range(10):
        is_open, is_covered = cracked_wall(renderer, seed)
        assert not (is_open & is_covered).any()
        cracks += np.sum(is_open[1:-1] & is_covered[2:] & is_covered[:-2])
        solid, covered = solid + np.sum(~is_open), covered + is_covered.sum()
    assert cracks
    assert covered > 0.97 * solid


@pytest.mark.parametrize("seed", range(3))
def test_a_box_too_near_a_wall_for_the_gpu_to_tell_is_kept(renderer, seed):
    hidden, pixels = boxes_behind_a_wall(renderer, seed)
    assert hidden > 20
    assert not pixels
