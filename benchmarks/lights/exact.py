"""Slow and plain geometry to hold caster culling against. Boxes are (N, 2, 3), and lights are homogeneous."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from sightcull.geometry.viewpoint import Viewpoint

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_TRIPLES = np.array(list(itertools.combinations(range(9), 3)))


def corners(viewpoint: Viewpoint) -> Floats:
    """Of the view, homogeneous and relative to the eye. With no far plane, four are directions."""
    lens, (half_width, half_height) = viewpoint.lens, viewpoint.lens.half_extents(viewpoint.size)
    found = []
    for x, y, depth in itertools.product(
        (-half_width, half_width), (-half_height, half_height), (lens.near, lens.far)
    ):
        found.append((x, y, -1, 1 / depth) if lens.ortho_height is None else (x, y, -depth, 1))
    points = np.array(found)
    points[:, :3] = points[:, :3] @ np.array([viewpoint.right, viewpoint.up, viewpoint.back])
    return points


def in_hull(boxes: Floats, viewpoint: Viewpoint, light: Floats, margin: float = 0.0) -> Mask:
    """By each plane through three of the corners and the light that has all the others on one side."""
    eye = np.array(viewpoint.eye)
    points = np.vstack([corners(viewpoint), [*light[:3] - eye * light[3], light[3]]])
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    planes = np.linalg.svd(points[_TRIPLES])[2][:, 3]
    planes = np.concatenate([planes, -planes])
    planes = planes[(planes @ points.T > -1e-12).all(axis=1)]
    centres, halves = boxes.mean(axis=1) - eye, (boxes[:, 1] - boxes[:, 0]) / 2
    deepest = centres @ planes[:, :3].T + halves @ abs(planes[:, :3].T) + planes[:, 3]
    return (deepest >= -margin * np.linalg.norm(planes[:, :3], axis=1)).all(axis=1)


def in_ball(boxes: Floats, centre: Floats, radius: float) -> Mask:
    return np.linalg.norm(np.clip(centre, boxes[:, 0], boxes[:, 1]) - centre, axis=1) <= radius


def lit_by(points: Floats, position: Floats, radius: float, axis: Floats, half_angle: float) -> Floats:
    lengths = np.linalg.norm(points - position, axis=1)
    return points[(lengths <= radius) & ((points - position) @ axis >= lengths * math.cos(half_angle))]


def in_the_way(boxes: Floats, receivers: Floats, light: Floats) -> Mask:
    """Which boxes a ray from some receiver meets before it reaches the light."""
    met, end = np.zeros(len(boxes), bool), 1.0 if light[3] else math.inf
    lows, highs = np.ascontiguousarray(boxes.transpose(1, 2, 0))
    for start in receivers[:, :, None]:
        with np.errstate(divide="ignore", invalid="ignore"):
            inverse = 1 / (light[:3, None] - start * light[3])
            first, second = (lows - start) * inverse, (highs - start) * inverse
        enter, leave = np.minimum(first, second).max(axis=0), np.maximum(first, second).min(axis=0)
        met |= enter.clip(min=0) <= leave.clip(max=end)
    return met
