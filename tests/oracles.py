"""Slow, obvious versions of what the engine does fast."""

import itertools
import math

import numpy as np

import sightcull as sc


def corners(boxes):
    """(N, 2, 3) boxes as (N, 8, 3) corners."""
    picks = np.array(list(itertools.product((0, 1), repeat=3)))
    return np.asarray(boxes, np.float64)[:, picks, (0, 1, 2)]


def depth_inside(boxes, planes):
    """For each box, how far its best corner is inside its worst plane. Negative means culled."""
    return (corners(boxes) @ planes[:, :3].T + planes[:, 3]).max(axis=1).min(axis=1)


def rows_in_view(boxes, view):
    return np.flatnonzero(depth_inside(boxes, view.planes) >= 0)


def random_boxes(random, count, spread=100.0, centre=0.0):
    """Mostly small boxes, with some points, flat ones and huge ones."""
    middles = random.uniform(-spread, spread, (count, 3)) + centre
    halves = random.exponential(1, (count, 3)) * random.choice([0, 1, 1, 1, 1, 30], (count, 1))
    halves[random.random((count, 3)) < 0.05] = 0
    return np.stack([middles - halves, middles + halves], axis=1)


def random_view(random, spread=100.0, centre=0.0):
    eye, target = random.uniform(-spread, spread, (2, 3)) + centre
    size, far = tuple(random.integers(1, 2000, 2)), random.uniform(0.2, 3) * spread
    if random.random() < 0.3:
        return sc.View.orthographic(eye=eye, target=target, height=far / 2, size=size, near=-5, far=far)
    far = math.inf if random.random() < 0.2 else far
    return sc.View.perspective(eye=eye, target=target, fov_y=random.uniform(0.05, 2.5), size=size, far=far)


def matrix_of(position, rotation, scale):
    """By Rodrigues' formula, which the engine does not use."""
    *vector, w = np.array(rotation) / np.linalg.norm(rotation)
    sine = np.linalg.norm(vector)
    x, y, z = np.array(vector) / (sine or 1)
    angle, cross = 2 * math.atan2(sine, w), np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross) * scale
    matrix[:3, 3] = position
    return matrix
