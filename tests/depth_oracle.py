"""A depth for each pixel, by casting a ray through it at every triangle."""

import numpy as np

from sightcull._kernels.depth_layout import OCCLUDER
from sightcull.assets.clusters import split
from sightcull.cull.depth import DepthBuffer
from sightcull.cull.depth_shapes import Shapes

CORNERS = np.array([[corner >> axis & 1 for axis in range(3)] for corner in range(8)])
FACES = np.array([[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]])
QUAD = [[0, 1, 2], [0, 2, 3]]


def box_triangles(box):
    """(12, 3, 3), facing outward."""
    low, high = np.reshape(box, (2, 3))
    return np.where(CORNERS, high, low)[FACES[:, QUAD].reshape(-1, 3)]


def wall(left, bottom, right, top, z):
    """(2, 3, 3), facing +Z."""
    return np.array([[left, bottom, z], [right, bottom, z], [right, top, z], [left, top, z]], float)[QUAD]


def true_depths(view, triangles, two_sided=False):
    width, height = view.size
    x, y = np.meshgrid((np.arange(width) + 0.5) * 2 / width - 1, 1 - (np.arange(height) + 0.5) * 2 / height)
    inverse = np.linalg.inv(view.matrix)
    start, end = (np.stack([x, y, 0 * x + z, 0 * x + 1], axis=-1) @ inverse.T for z in (1, 0.5))
    start, end = start[..., :3] / start[..., 3:], end[..., :3] / end[..., 3:]
    ray, depths = end - start, np.zeros((height, width))
    for a, b, c in triangles:
        normal = np.cross(b - a, c - a)
        with np.errstate(all="ignore"):
            along = (a - start) @ normal / (ray @ normal)
            points = start + along[..., None] * ray
            hit = (along >= 0) & (two_sided | (ray @ normal < 0))
            for p, q in ((a, b), (b, c), (c, a)):
                hit &= (points - p) @ np.cross(normal, q - p) >= -1e-12 * (normal @ normal)
        z, w = view.matrix[2:, :3] @ points[hit].T + view.matrix[2:, 3:]
        depths[hit] = np.maximum(depths[hit], z / w)
    return depths


def add_soup(shapes, triangles):
    positions = np.asarray(triangles, np.float32).reshape(-1, 3)
    return shapes.add(positions, split(positions, np.arange(len(positions), dtype=np.uint32).reshape(-1, 3)))


def records(numbers, matrices=None, two_sided=False, forced=True):
    occluders = np.zeros(len(numbers), OCCLUDER)
    occluders["shape"], occluders["matrix"] = numbers, np.eye(3, 4) if matrices is None else matrices
    occluders["two_sided"], occluders["forced"] = two_sided, forced
    with np.errstate(all="ignore"):
        occluders["mirrored"] = np.linalg.det(occluders["matrix"][..., :3]) < 0
    return occluders


def drawn(view, *soups, matrices=None, two_sided=False, forced=True, **options):
    """A buffer with an occluder for each (N, 3, 3) array, and the triangles that it counted."""
    shapes, buffer = Shapes(), DepthBuffer()
    occluders = records([add_soup(shapes, soup) for soup in soups], matrices, two_sided, forced)
    return buffer, buffer.draw(view.matrix, (0, 0, 0), view.size, shapes, occluders, **options)
